"""What holds with a sandbox and without one."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

from holdco.tools.processes import identity
from holdco.tools.sandbox import Command, Unconfined, find_sandbox
from tests.support.processes import Sleepers, until
from tests.support.sandbox import needs_sandbox

RUNTIME = """
import asyncio, pathlib, sys
from holdco.tools.sandbox import Command, Unconfined, find_sandbox
async def main(kind, script):
    shell = Unconfined() if kind == "unconfined" else await find_sandbox([])
    await shell.run(Command(script, pathlib.Path.cwd()), str)
asyncio.run(main(*sys.argv[1:]))
"""


@pytest.fixture(params=[pytest.param("confined", marks=needs_sandbox), "unconfined"])
def kind(request):
    return request.param


@pytest.fixture
async def run(kind, tmp_path):
    shell = Unconfined() if kind == "unconfined" else await find_sandbox([])
    return lambda script, **limits: shell.run(Command(script, tmp_path, **limits), identity)


async def test_a_command_works_on_the_files_of_its_folder(run, tmp_path):
    (tmp_path / "in").write_text("b\na\n")
    finished = await run("sort in >out; echo sorted; exit 5")
    assert (finished.exit_code, finished.output) == (5, "sorted\n")
    assert (tmp_path / "out").read_text() == "a\nb\n"


async def test_the_founders_variables_are_absent(run, monkeypatch):
    monkeypatch.setenv("SITE_TOKEN", "planted")
    output = (await run("env")).output
    assert "PATH=" in output and "planted" not in output


async def test_home_and_the_temporary_folder_are_new_each_time(run):
    first = await run('mkdir ~/d && touch ~/d/a "$TMPDIR/b" && chmod 0 ~/d && printf %s ~')
    assert first.exit_code == 0
    found = (await run('find ~ "$TMPDIR" -mindepth 1 -maxdepth 1')).output.splitlines()
    python = Path(sys.base_prefix)  # shown wherever it is installed, under /tmp too
    assert [path for path in found if not python.is_relative_to(path)] == []
    await until(lambda: not Path(first.output).exists())


async def test_python_is_there_on_a_machine_without_that_name_and_its_venv_lasts(run, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    made = await run("python -m venv --without-pip .venv && printf %s ~")
    assert made.exit_code == 0, made.output
    await until(lambda: not Path(made.output).parent.exists())
    assert (await run(".venv/bin/python -c 'import sys; print(sys.version)'")).output == f"{sys.version}\n"


async def test_a_timeout_leaves_no_child(run):
    sleepers = Sleepers()
    finished = await run(f"{sleepers.command} & {sleepers.command}", seconds=0.3)
    assert finished.exit_code is None and "time limit" in finished.limit
    assert not sleepers.alive()


async def test_cancelling_leaves_no_child(run):
    sleepers = Sleepers()
    task = asyncio.create_task(run(f"{sleepers.command} & {sleepers.command}"))
    await until(lambda: len(sleepers.alive()) == 2)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    await until(lambda: not sleepers.alive())


async def test_killing_the_runtime_ends_its_commands(kind, tmp_path):
    sleepers = Sleepers()
    argv = [sys.executable, "-c", RUNTIME, kind, f"{sleepers.command} & {sleepers.command}"]
    with subprocess.Popen(
        argv, cwd=tmp_path, env={"TMPDIR": str(tmp_path), "PATH": "/usr/bin:/bin"}
    ) as runtime:
        try:
            await until(lambda: len(sleepers.alive()) == 2)
        finally:
            runtime.kill()
    await until(lambda: not sleepers.alive())


async def test_too_many_processes_end_the_command(run):
    sleepers = Sleepers()
    finished = await run(f"({sleepers.command} &); " * 8 + sleepers.command, processes=5, seconds=20)
    assert (finished.exit_code, finished.limit) == (None, "Ended for running more than 5 processes at once.")
    assert not sleepers.alive()


async def test_exactly_the_allowed_number_of_processes_may_run(run):
    assert (await run("sleep 0.4 & sleep 0.4 & wait", processes=3)).exit_code == 0


async def test_memory_is_counted_over_the_whole_tree(run):
    hold = "python3 -c 'import time; held = b\"x\" * 40_000_000; time.sleep(60)' & "
    finished = await run(hold * 3 + "wait", memory_mb=100, seconds=20)
    assert (finished.exit_code, finished.limit) == (None, "Ended for using more than 100 MB of memory.")


async def test_memory_that_is_only_reserved_is_not_counted(run):
    reserve = "import mmap, time; held = mmap.mmap(-1, 1 << 30); time.sleep(0.4)"
    assert (await run(f"python3 -c '{reserve}'", memory_mb=100)).exit_code == 0


@pytest.mark.parametrize(
    "wrong",
    [{"hidden": ("../x",)}, {"hidden": ("/etc",)}, {"seconds": 0}, {"memory_mb": 0}, {"processes": -1}],
)
def test_a_command_that_makes_no_sense_is_refused(wrong, tmp_path):
    with pytest.raises(ValueError, match="must"):
        Command("true", tmp_path, **wrong)
