import socket
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from holdco.tools.processes import identity
from holdco.tools.sandbox import Command, find_sandbox
from tests.support.sandbox import needs_sandbox

pytestmark = [needs_sandbox, pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap needs Linux")]


def plant(path, text="planted"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture
def folder(tmp_path):
    return plant(tmp_path / "workspace" / "task" / "page.md", "open").parent


@pytest.fixture
async def sandbox(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return await find_sandbox([folder.parent])


@pytest.fixture
def run(sandbox, folder):
    return lambda script, **options: sandbox.run(Command(script, folder, **options), identity)


@pytest.mark.parametrize("name", ["workspace/holding.toml", "home/notes"])
async def test_no_path_or_link_leads_to_a_file_outside(run, folder, tmp_path, name):
    outside = plant(tmp_path / name)
    (folder / "link").symlink_to(outside)
    ways = f"{outside} ../../{name} link /proc/1/root{outside}"
    finished = await run(f"cat page.md; for way in {ways}; do cat $way; echo changed >$way; done")
    assert finished.output.startswith("open") and "planted" not in finished.output
    assert outside.read_text() == "planted"


async def test_the_system_is_read_only_and_its_secrets_are_absent(run):
    writable = "for p in / /usr /etc /dev /proc/sys/kernel/core_pattern; do test -w $p && echo $p; done"
    present = "for p in /etc/shadow /etc/ssh /etc/ssl/private /var /sys; do test -e $p && echo $p; done"
    assert (await run(f"{writable}; {present}; pwd")).output == "/workspace\n"


async def test_listeners_outside_are_unreachable_but_its_own_loopback_works(run, folder):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        plant(
            folder / "call.py",
            "import socket\n"
            f"print(socket.socket().connect_ex({listener.getsockname()}) == 0)\n"
            "own = socket.create_server(('127.0.0.1', 0))\n"
            "print(socket.socket().connect_ex(own.getsockname()) == 0)\n",
        )
        assert (await run("python3 call.py")).output == "False\nTrue\n"


async def test_it_holds_no_capability(run):
    assert (await run("grep CapEff /proc/self/status")).output.split() == ["CapEff:", "0" * 16]


async def test_it_cannot_make_user_namespaces_where_bubblewrap_can_forbid_them(run, sandbox):
    refused = "unshare failed" in (await run("unshare --user true")).output
    assert refused or not sandbox.locks_namespaces


async def test_temporary_space_is_bounded(run, sandbox):
    fill = "for p in /tmp ~ /dev/shm; do head -c 20000000 /dev/zero >$p/big; done"
    refusals = (await run(fill, memory_mb=64)).output.count("No space left")
    assert refusals == (3 if sandbox.sizes_tmpfs else 0)


async def test_an_older_bubblewrap_still_has_temporary_space(sandbox, folder):
    older = replace(sandbox, sizes_tmpfs=False, locks_namespaces=False)
    assert (await older.run(Command("touch /tmp/a ~/b /dev/shm/c", folder), identity)).exit_code == 0


async def test_hidden_paths_can_be_neither_read_nor_changed_nor_moved(run, folder):
    files = [plant(folder / name) for name in (".env", "legal/deal.md", "a/b/--key $x")]
    hidden = (".env", "legal", "legal/deal.md", "a/b/--key $x")
    script = (
        "cat page.md; cat .env legal/deal.md a/b/*; ln .env copy; cat copy; echo x >.env; echo x >legal/new;"
        "rm -rf .env legal; mv a/b a/c; mv a z; echo kept >a/b/new"
    )
    finished = await run(script, hidden=hidden)
    assert finished.output.startswith("open") and "planted" not in finished.output
    assert [file.read_text() for file in files] == ["planted"] * 3
    assert not (folder / "legal/new").exists()
    assert (folder / "a/b/new").read_text() == "kept\n"


async def test_hiding_a_link_or_a_missing_path_creates_and_reveals_nothing(run, folder, tmp_path):
    (folder / "out").symlink_to(plant(tmp_path / "outside" / "file").parent)
    (folder / "in").symlink_to(plant(folder / "target").name)
    (folder / "loop").symlink_to("loop")
    before = set(tmp_path.rglob("*"))
    finished = await run("cat page.md in out/file", hidden=("out/file", "in", "loop", "not/there"))
    assert finished.output.startswith("open") and "planted" not in finished.output
    assert set(tmp_path.rglob("*")) == before


async def test_a_private_folder_under_a_system_folder_is_covered(run, folder):
    script = "ls -A /usr/share | wc -l"
    assert int((await run(script)).output) > 0
    covering = await find_sandbox([Path("/usr/share")])
    assert int((await covering.run(Command(script, folder), identity)).output) == 0


@pytest.mark.parametrize("name", ["python", "python3"])
async def test_python_is_the_founders_own(run, name):
    finished = await run(f"{name} -c 'import sqlite3, ssl, sys; print(sys.version)'")
    assert finished.output == f"{sys.version}\n"


async def test_a_python_in_the_home_brings_nothing_else_of_the_home(folder, tmp_path, monkeypatch):
    prefix = tmp_path / "home" / "conda"
    plant(prefix / "bin" / "python3", "#!/bin/sh\necho ours").chmod(0o755)
    plant(prefix / ".condarc")
    plant(tmp_path / "home" / "notes")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setattr(sys, "base_prefix", str(prefix))
    sandbox = await find_sandbox([])
    script = f"python; touch {prefix}/bin/new 2>/dev/null; find {tmp_path} -type f"
    assert (await sandbox.run(Command(script, folder), identity)).output == f"ours\n{prefix}/bin/python3\n"


@pytest.mark.parametrize("place", ["home", "home/.local", "workspace/python", "."])
async def test_a_python_whose_prefix_is_private_stays_out(folder, tmp_path, monkeypatch, place):
    python = plant(tmp_path / place / "bin" / "python3")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path / place))
    sandbox = await find_sandbox([folder.parent])
    assert "No such file" in (await sandbox.run(Command(f"cat {python}", folder), identity)).output
