import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from holdco.runtime.office import holding_pages
from holdco.runtime.office.markup import Markup
from holdco.runtime.upkeep import refresher
from tests.support.holding import call, eventually, reject, result, run
from tests.support.runtimes import hosted

HOSTILE = (
    "<img src=x> [a](http://x.test) www.x.test | `b` **c** &amp; \x1b[2J\n# Forged\n```\n| a |\n|---|\nx\n==="
)
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
SIGNS = [*"`*_[]()<>&|~#!\\-+=.:1a \n\t", "```", "http://a.b", "www.a.b", "a@b.c", "    "]


def page(holding, name):
    return (holding.workspace.office / name).read_text("utf-8")


def stamps(holding):
    office = holding.workspace.office
    files = (file for file in office.rglob("*") if file.is_file())
    return {str(file.relative_to(office)): (file.stat().st_ino, file.stat().st_mtime_ns) for file in files}


def pages(holding):
    return {name: page(holding, name) for name in stamps(holding) if name.endswith(".md")}


def tokens(text):
    return [each for token in PARSER.parse(text) for each in (token, *(token.children or []))]


def test_a_leads_steering_is_not_listed_as_shipped(holding):
    holding.direction(lead="lead", goal="Readers")
    holding.script(run("steer", call("submit_decisions", summary="Nothing is worth doing.")))
    holding.add("Paint the door", "--route", "direct")
    holding.run()
    assert set(holding.states()) == {"done"} and len(holding.states()) > 1
    assert "Paint the door" in (status := page(holding, "STATUS.md")) and "Steer" not in status


def test_the_pages_follow_a_task_from_the_backlog_through_a_card_to_its_hand_off(holding):
    holding.script(run("execute", call("ask_founder", question="Which colour?"), result("Painted it.")))
    holding.add("Paint the door", "--route", "direct", "--criterion", "No drips")
    assert "## Queued\n\n- [T-0001](tasks/T-0001/TASK.md) Paint the door" in page(holding, "BACKLOG.md")
    assert page(holding, "tasks/T-0001/TASK.md") == (
        "# T-0001: Paint the door\n\n- Direction: site\n- Kind: feature\n- Route: direct\n\n"
        "## Criteria\n\n- No drips\n"
    )
    holding.run()
    assert "## Q-001: Which colour?" in page(holding, "FOUNDER_QUEUE.md")
    assert "Waiting on: Waits for Q-001" in page(holding, "tasks/T-0001/HANDOFF.md")
    holding.cli("card", "approve", "Q-001", "--note", "Green", "--condition", "It is matt")
    assert "Nothing needs you." in page(holding, "FOUNDER_QUEUE.md")
    assert "Green" in page(holding, "DECISIONS.md")
    assert "- It is matt" in page(holding, "tasks/T-0001/TASK.md")
    holding.run()
    assert "State: done" in (handoff := page(holding, "tasks/T-0001/HANDOFF.md")) and "Painted it." in handoff
    assert "Tasks: 1 done" in page(holding, "STATUS.md")
    assert "No unfinished tasks." in page(holding, "BACKLOG.md")


def test_only_the_files_whose_content_changes_are_touched(holding):
    holding.add("One")
    holding.run()
    before = stamps(holding)
    holding.run()
    holding.cli("status")
    assert stamps(holding) == before
    holding.add("Two")
    changed = {name for name, stamp in stamps(holding).items() if before.get(name) != stamp}
    assert changed == {"STATUS.md", "BACKLOG.md", "tasks/T-0002/TASK.md"}


def test_a_task_with_no_new_entry_is_not_even_looked_at(holding):
    holding.add("One")
    holding.put("office/tasks/T-0001/TASK.md", "scribble")
    holding.add("Two")
    assert page(holding, "tasks/T-0001/TASK.md") == "scribble"


@pytest.mark.parametrize("damage", [b"", b"7:another journal", b"\xff\0", None])
def test_a_lost_position_or_folder_gives_the_same_pages_again(holding, damage):
    holding.script(run("review", reject(), attempt=1))
    holding.add("One")
    holding.add("Two", "--after", "T-0001")
    holding.run()
    before = pages(holding)
    shutil.rmtree(holding.workspace.office / ("" if damage is None else "tasks"))
    if damage is not None:
        (holding.workspace.state / "office.position").write_bytes(damage)
    holding.cli("status")
    assert pages(holding) == before


def test_commands_alone_do_not_mark_the_workspace_as_having_run(holding):
    holding.add()
    assert not holding.workspace.has_run_marker.exists()


def test_a_runtime_writes_other_processes_changes_and_leaves_no_trace_of_itself(holding, monkeypatch):
    monkeypatch.setattr(refresher, "GATHER_SECONDS", 0.01)
    holding.add("One")
    with hosted(holding):
        holding.add("Two")
        eventually(lambda: "Tasks: 2 done" in page(holding, "STATUS.md"))
        running = page(holding, "STATUS.md")
    holding.cli("status")
    assert page(holding, "STATUS.md") == running


def test_waiting_for_another_runtime_to_be_idle_leaves_the_pages_up_to_date(holding, monkeypatch):
    monkeypatch.setattr(refresher, "GATHER_SECONDS", 600)
    with hosted(holding):
        holding.add()
        holding.run()
        assert "State: done" in page(holding, "tasks/T-0001/HANDOFF.md")


def test_an_office_that_cannot_be_written_stops_nothing_and_catches_up_later(holding):
    blocker = holding.put("office", "a file where the folder belongs")
    holding.add()
    holding.run()
    assert holding.states() == ["done"]
    assert any("office/ is out of date" in note for note in holding.json("check")["notes"])
    blocker.unlink()
    holding.cli("status")
    assert "State: done" in page(holding, "tasks/T-0001/HANDOFF.md")


def test_a_long_list_is_cut_and_says_so(holding, monkeypatch):
    monkeypatch.setattr(holding_pages, "MOST_TASKS", 2)
    for title in "abcde":
        holding.add(title)
    assert page(holding, "BACKLOG.md").endswith("b (site, feature)\n- and 3 more\n")


def test_outside_text_adds_no_markup_to_any_page(holding):
    holding.mandate(top={"name": HOSTILE})
    asking = call("ask_founder", question=HOSTILE, options=[HOSTILE[:40], "b"])
    holding.script(run("execute", asking, result(HOSTILE)))
    holding.add(HOSTILE, "--route", "direct", "--criterion", HOSTILE)
    holding.run()
    seen = list(pages(holding).values())
    holding.cli("card", "approve", "Q-001", "--note", HOSTILE, "--option", "b")
    holding.run()
    assert all("<img" in text for name, text in pages(holding).items() if name[0] not in "BF")
    for text in (*seen, *pages(holding).values()):
        assert "\x1b" not in text
        for token in tokens(text):
            assert not re.match("html|table|image|strong", token.type)
            assert token.type != "text" or not re.search("Forged|x.test", token.content)
            assert token.type != "link_open" or re.fullmatch(r"[\w/-]+\.md", token.attrs["href"])


@given(st.lists(st.sampled_from(SIGNS), max_size=8).map("".join))
@example("a\n===")
@example("1. a")
@example("a _b_ c_d")
@example("`a` ``")
def test_any_text_is_rendered_as_text_or_as_code(text):
    markup = Markup(str)
    for written in (f"Said: {markup.line(text)}", markup.block(text), markup.items([text])):
        found = tokens(f"{written}\n\n# End")
        kinds = {token.type.removesuffix("_open").removesuffix("_close") for token in found[:-4]}
        lists = {"bullet_list", "list_item"} if written.startswith("- ") else set()
        assert kinds <= {"paragraph", "inline", "text", "softbreak", "code_inline", "fence", *lists}
        assert found[-4].tag == "h1"
        shown = "".join(
            token.content for token in found[:-4] if token.type in ("text", "code_inline", "fence")
        )
        assert "".join(shown.removeprefix("Said:").split()) == "".join(text.split())


def test_a_secret_is_masked_even_if_it_was_stored_before_it_was_declared(holding, monkeypatch):
    secret = "tok_*9d2e41c7b6a05f83"
    holding.add(f"Use {secret}")
    monkeypatch.setenv("BLOG_TOKEN", secret)
    holding.direction(secrets={"SITE_TOKEN": {"env": "BLOG_TOKEN"}})
    holding.run()
    with closing(sqlite3.connect(holding.workspace.store)) as store:
        assert secret in store.execute("SELECT title FROM tasks").fetchone()[0]
    holding.cli("pause")
    assert "[secret]" in page(holding, "STATUS.md")
    assert not [name for name, text in pages(holding).items() if "9d2e41" in text]


def test_the_refresher_gathers_changes_into_one_write_and_then_sleeps(holding, monkeypatch):
    writes = []
    monkeypatch.setattr(refresher, "write_office", lambda *arguments: writes.append(arguments))
    monkeypatch.setattr(refresher, "GATHER_SECONDS", 0)
    holding.add()
    writer = refresher.Refresher(holding.workspace, str)
    for _ in range(100):
        writer.note_change(is_busy=False)
    writer.start()
    eventually(lambda: writes)
    holding.cli("status")
    assert len(writes) == 1
    writer.close(cut=False)
