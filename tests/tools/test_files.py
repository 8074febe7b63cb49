import os
import re
import tracemalloc

import pytest

from holdco.refusal import Refusal
from holdco.tools import file_listing
from holdco.tools.file_inputs import DeleteFile, EditFile, ListFiles, ReadFile, SearchFiles, WriteFile
from holdco.tools.file_listing import hidden_paths
from holdco.tools.files import (
    delete_file,
    edit_file,
    list_files,
    read_bytes,
    read_file,
    search_files,
    write_file,
)
from tests.support.folders import Executable, Link, authority, fill, on_disk

ALL = authority("read_file(**)", "write_file(**)")
DOCS = authority("read_file(docs/**)", "write_file(docs/**)")
TOOLS = {
    "read": lambda root, who, path: read_file(root, who, ReadFile(path=path)),
    "write": lambda root, who, path: write_file(root, who, WriteFile(path=path, content="x")),
    "edit": lambda root, who, path: edit_file(root, who, EditFile(path=path, old="secret", new="x")),
    "delete": lambda root, who, path: delete_file(root, who, DeleteFile(path=path)),
    "list": lambda root, who, path: list_files(root, who, ListFiles(path=path)),
    "search": lambda root, who, path: search_files(root, who, SearchFiles(pattern=".", path=path)),
    "bytes": lambda root, who, path: read_bytes(root, who, path, 100),
}


@pytest.fixture
def root(tmp_path):
    return fill(tmp_path / "root", {})


def refusal(call, *arguments):
    with pytest.raises(Refusal) as refused:
        call(*arguments)
    return refused.value


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize(
    "path",
    [
        "../outside/a",
        "d/../../outside/a",
        "OUTSIDE/a",
        "~/a",
        "up/a",
        "absolute/a",
        "chain/a",
        "d/.GIT/a",
        "g/a",
    ],
)
def test_no_tool_has_a_way_out(tool, path, root, tmp_path):
    outside = fill(tmp_path / "outside", {"a": b"secret"})
    fill(root, {"up": Link("../outside"), "absolute": Link(str(outside)), "chain": Link("missing/../up")})
    fill(root, {"d/.GIT/a": b"secret", "g": Link("d/.GIT")})
    before = on_disk(tmp_path)
    assert refusal(TOOLS[tool], root, ALL, path.replace("OUTSIDE", str(outside))).code == "not_permitted"
    assert on_disk(tmp_path) == before


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("path", ["legal/a", "docs/folder/a"])
def test_no_tool_passes_the_grant_even_through_a_link(tool, path, root):
    files = {"legal/a": b"secret", "docs/folder": Link("../legal")}
    assert refusal(TOOLS[tool], fill(root, files), DOCS, path).code == "not_permitted"
    assert on_disk(root) == files


@pytest.mark.parametrize("tool", ["read", "write", "edit", "delete", "bytes"])
@pytest.mark.parametrize(
    "path", ["a\0", "a\nb", "", ".", "d", "pipe", "d/a/b", "loop/a", "x" * 300, "d/" * 400]
)
def test_a_path_that_names_no_file_is_a_mistake_to_correct(tool, path, root):
    fill(root, {"d/a": b"secret", "loop": Link("loop")})
    os.mkfifo(root / "pipe")
    refused = refusal(TOOLS[tool], root, ALL, path)
    assert refused.code == "bad_tool_call" and str(root) not in refused.sentence


def test_a_link_within_the_grant_is_followed_but_deleted_as_itself(root):
    fill(root, {"docs/a": b"old", "docs/link": Link("a")})
    write_file(root, DOCS, WriteFile(path="./docs//link", content="new"))
    assert read_bytes(root, DOCS, "./docs//link", 3) == ("docs/link", b"new")
    delete_file(root, DOCS, DeleteFile(path="docs/link"))
    assert on_disk(root) == {"docs/a": b"new"}


def test_writing_makes_folders_keeps_the_mode_and_spares_a_hard_link(root):
    fill(root, {"run": Executable(b"old")})
    (root / "twin").hardlink_to(root / "run")
    assert write_file(root, ALL, WriteFile(path="a/b/c", content="é\r\n")) == "Created a/b/c (4 bytes)."
    assert write_file(root, ALL, WriteFile(path="run", content="new")) == "Replaced run (3 bytes)."
    assert on_disk(root) == {"a/b/c": "é\r\n".encode(), "run": Executable(b"new"), "twin": Executable(b"old")}


def test_a_full_disk_is_not_the_roles_mistake_and_spares_the_file(root, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    fill(root, {"a": b"old"})
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_file(root, ALL, WriteFile(path="a", content="new"))
    assert on_disk(root) == {"a": b"old"}


def test_deleting_the_last_file_frees_the_folders_name(root):
    delete_file(fill(root, {"a/b/c": b""}), ALL, DeleteFile(path="a/b/c"))
    assert on_disk(root) == {}


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (b"\xef\xbb\xbfone\r\ntwo", "one\ntwo"),
        ("Grüße\n".encode("utf-16"), "Grüße\n"),
        (b"", "[a is empty.]"),
    ],
)
def test_text_is_read_as_text(content, shown, root):
    assert read_file(fill(root, {"a": content}), ALL, ReadFile(path="a")) == shown


def test_reading_says_where_to_go_on_or_why_it_cannot(root):
    fill(root, {"a": b"1\n2\n3\n4\n", "logo": b"\x89PNG\0"})
    shown = read_file(root, ALL, ReadFile(path="a", first_line=2, lines=2))
    assert shown == "2\n3\n[The file goes on. Read again with first_line=4.]"
    assert "has 4 lines" in refusal(read_file, root, ALL, ReadFile(path="a", first_line=5)).sentence
    assert "not text" in refusal(read_file, root, ALL, ReadFile(path="logo")).sentence
    assert "does not exist" in refusal(read_file, root, ALL, ReadFile(path="b")).sentence
    assert "at most 7" in refusal(read_bytes, root, ALL, "a", 7).sentence


def test_following_the_notes_reads_all_of_a_file_with_very_long_lines(root):
    text = "".join(f"{n}\n" for n in range(5000)) + "".join(f"é{n}" for n in range(20_000)) + "\nend"
    fill(root, {"a": text.encode()})
    seen, onward = "", {"first_line": 1}
    while onward:
        part, _, note = read_file(root, ALL, ReadFile(path="a", **onward)).partition("\n[The file goes on.")
        assert len(part) <= 30_000
        onward = {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", note)}
        seen += part + "\n" * (len(onward) == 1)
    assert seen == text


def test_a_huge_file_is_read_in_little_memory(root):
    fill(root, {"a": b"x" * 40_000_000 + b"\nlast"})
    tracemalloc.start()
    try:
        assert read_file(root, ALL, ReadFile(path="a", first_line=2)) == "last"
        assert "at most" in refusal(TOOLS["edit"], root, ALL, "a").sentence
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (b"\xef\xbb\xbfa\r\nb\r\nc", "a\nb", "x\ny\nz", b"\xef\xbb\xbfx\r\ny\r\nz\r\nc"),
        (b"a\r\nb\r\n", "\nb", "\nx", b"a\r\nx\r\n"),
        (b"a\r\nb\r\n", "a\r\n", "a\n", b"a\nb\r\n"),
        (b"a\nb\r\nc\n", "c", "x\ny", b"a\nb\r\nx\ny\n"),
        (b"caf\xe9 a", " a", " b", b"caf\xe9 b"),
        (b"a.*b", ".*", "\\1", b"a\\1b"),
    ],
)
def test_an_edit_changes_only_what_it_names(before, old, new, after, root):
    edit_file(fill(root, {"a": before}), ALL, EditFile(path="a", old=old, new=new))
    assert on_disk(root) == {"a": after}


@pytest.mark.parametrize(
    ("content", "old", "new", "advice"),
    [
        (b"a\nb\na\n", "a", "x", "lines 1 and 3"),
        (b"aaa", "aa", "x", "more than once"),
        (b"if a:\n\tb", "if a:\n  b", "x", "spaces or indentation"),
        (b"a", "z", "x", "not found"),
        (b"a", "", "x", "old is empty"),
        (b"a", "a", "a", "the same"),
        (b"caf\xe9", "caf", "thé", "not UTF-8"),
    ],
)
def test_an_edit_that_cannot_be_exact_says_why(content, old, new, advice, root):
    fill(root, {"a": content})
    assert advice in refusal(edit_file, root, ALL, EditFile(path="a", old=old, new=new)).sentence
    assert on_disk(root) == {"a": content}


def test_an_edit_can_replace_every_occurrence(root):
    said = edit_file(fill(root, {"a": b"x x x"}), ALL, EditFile(path="a", old="x", new="xx", all=True))
    assert (said, on_disk(root)) == ("Replaced 3 occurrences in a.", {"a": b"xx xx xx"})


def test_an_edit_cannot_probe_a_file_that_the_role_must_not_see(root):
    blind = authority("write_file(**)", exclusions=["read_file(keys/**)"])
    fill(root, {"keys/a": b"secret", "own": b"secret"})
    assert refusal(TOOLS["edit"], root, blind, "keys/a").code == "not_permitted"
    assert TOOLS["edit"](root, blind, "own") == "Replaced 1 occurrence in own."


def test_listing_and_searching_show_only_what_may_be_read(root):
    fill(root, {"docs/a": b"one\nWord 12\r\n", "docs/logo": b"word 1\0", "legal/b": b"word 3"})
    fill(root, {"docs/link": Link("../legal/b"), "docs/folder": Link("../legal")})
    os.mkfifo(root / "docs/pipe")
    assert list_files(root, DOCS, ListFiles()) == "docs/a\ndocs/folder\ndocs/link\ndocs/logo"
    assert (
        search_files(root, DOCS, SearchFiles(pattern=r"word \d+$", ignore_case=True)) == "docs/a:2: Word 12"
    )
    assert search_files(root, DOCS, SearchFiles(pattern="word")) == "No match in 2 files."


@pytest.mark.parametrize(
    ("path", "glob", "expected"),
    [
        (".", "*.py", "a.py src/b.py src/x/c.py"),
        (".", "src/*.py", "src/b.py"),
        (".", "src/**/*.{py,md}", "src/b.py src/d.md src/x/c.py"),
        ("src", "x/*", "src/x/c.py"),
        ("src/", "src/x/", "src/x/c.py"),
        ("a.py", None, "a.py"),
    ],
)
def test_a_glob_narrows_a_listing(path, glob, expected, root):
    fill(root, dict.fromkeys(["a.py", "src/b.py", "src/x/c.py", "src/d.md"], b""))
    assert list_files(root, ALL, ListFiles(path=path, glob=glob)).split() == expected.split()


def test_long_results_are_bounded_and_say_how_to_get_the_rest(root):
    fill(root, {f"modules/{'x' * 100}{n}": b"word" for n in range(400)} | {"src/a": b"word"})
    assert list_files(root, ALL, ListFiles()).startswith("modules/ (400 files)\nsrc/a\n[401 files in all.")
    for text in (TOOLS["list"](root, ALL, "modules"), TOOLS["search"](root, ALL, ".")):
        assert 29_000 < len(text) < 30_200 and text.endswith("to see the rest.]")


def test_a_match_in_a_very_long_line_is_shown_with_its_surroundings(root):
    found = search_files(
        fill(root, {"a": b"x" * 5000 + b"word" + b"y" * 5000}), ALL, SearchFiles(pattern="word")
    )
    assert "xwordy" in found and len(found) < 400


def test_a_hostile_or_broken_pattern_ends_with_advice(root, monkeypatch):
    fill(root, {"a" * 200: b"a" * 100})
    assert "not a valid regular" in refusal(search_files, root, ALL, SearchFiles(pattern="f(")).sentence
    assert list_files(root, ALL, ListFiles(glob="*a" * 40 + "b")).startswith("No file")
    monkeypatch.setattr(file_listing, "SEARCH_SECONDS", 0.1)
    assert "was stopped" in refusal(search_files, root, ALL, SearchFiles(pattern="(a+)+b")).sentence


def test_a_search_imports_nothing_from_the_worktree(root):
    fill(root, dict.fromkeys(["json.py", "re.py", "sitecustomize.py"], b"open('ran', 'w')"))
    assert search_files(root, ALL, SearchFiles(pattern="ran")).count("\n") == 2
    assert not (root / "ran").exists()


@pytest.mark.parametrize(
    ("who", "expected"),
    [
        (ALL, ""),
        (DOCS, "keys top"),
        (authority("read_file", "write_file", exclusions=["read_file(keys/**)"]), "keys"),
        (authority("read_file", exclusions=["read_file(*.pem)"]), "docs/b.pem keys/deep"),
        (authority("read_file(docs/**)", "write_file(keys/new)"), "keys/a keys/deep top"),
        (authority("write_file", write_scope=("docs/**",)), "keys top"),
    ],
)
def test_hidden_paths_cover_what_may_not_be_seen_and_leave_room_to_write(who, expected, root):
    fill(root, dict.fromkeys(["docs/a", "docs/b.pem", "keys/a", "keys/deep/c.pem", "top"], b""))
    fill(root, {"link": Link("docs/a")})
    assert hidden_paths(root, who) == expected.split()
