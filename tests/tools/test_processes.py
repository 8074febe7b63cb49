import asyncio
import os
import sys
import tracemalloc

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdco.tools.processes import LONGEST_SECRET, OUTPUT_CHARACTERS, Limits, _Output, run_process
from tests.support.processes import Sleepers, until

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans to the keeper")
LONG_SECRET = "\n".join("Ω" * 3 + "Z" * (n % 50) for n in range(400))[:LONGEST_SECRET]


@pytest.fixture
def run(tmp_path):
    def run(program, **options):
        argv = ["/bin/sh", "-c", program] if isinstance(program, str) else program
        defaults = {"cwd": tmp_path, "env": {"PATH": os.environ["PATH"]}, "timeout_seconds": 30}
        return run_process(argv, **defaults | options)

    return run


def hiding(*values):
    def mask(text):
        for value in values:
            text = text.replace(value, "[secret]")
        return text

    return mask


async def test_it_reports_the_exit_code_and_both_streams_in_order(run):
    finished = await run("echo one; echo two >&2; echo three; exit 3")
    assert (finished.exit_code, finished.output, finished.limit) == (3, "one\ntwo\nthree\n", None)


async def test_the_program_gets_exactly_the_given_environment(run):
    assert (await run(["/usr/bin/env"], env={"ONLY": "é $x"})).output == "ONLY=é $x\n"


async def test_a_relative_program_is_found_in_the_given_folder(run, tmp_path):
    (tmp_path / "publish").write_text('#!/bin/sh\nprintf "%s|" "$@"')
    (tmp_path / "publish").chmod(0o755)
    assert (await run(["./publish", "a b", "$(c)"])).output == "a b|$(c)|"


async def test_large_input_arrives_whole_and_need_not_be_read(run):
    assert (await run("wc -c", stdin=b"x" * 3_000_000)).output.strip() == "3000000"
    assert (await run("true", stdin=b"x" * 3_000_000)).exit_code == 0


@pytest.mark.parametrize(
    ("argv", "options", "cause"),
    [
        (["./missing"], {}, "No such file.*missing"),
        (["/dev/null"], {}, "Permission denied"),
        (["true"], {"cwd": "/no/such/folder"}, "no/such/folder"),
        (["echo", "a\0b"], {}, "invalid character"),
        (["echo", "\ud800"], {}, "invalid character"),
        (["/bin/sh"], {"env": {"A=B": "c"}}, "invalid character"),
        (["echo", "x" * 3_000_000], {}, "too long"),
        ([], {}, "empty"),
    ],
)
async def test_a_program_that_cannot_start_raises_the_cause(run, argv, options, cause):
    with pytest.raises(OSError, match=cause):
        await run(argv, **options)


async def test_death_by_a_signal_is_an_unknown_outcome(run):
    finished = await run("kill -9 $$")
    assert (finished.exit_code, finished.limit) == (None, None)


async def test_a_closed_pipe_ends_a_writer_quietly_as_in_a_terminal(run):
    assert (await run("yes | head -n 1")).output == "y\n"


async def test_a_timeout_ends_even_a_program_that_ignores_signals(run):
    sleepers = Sleepers()
    finished = await run(
        f"trap '' TERM INT HUP; {sleepers.command} & {sleepers.command}", timeout_seconds=0.3
    )
    assert (finished.exit_code, finished.limit) == (None, "Ended at its time limit of 0.3 seconds.")
    assert not sleepers.alive()


async def test_a_background_child_that_holds_the_pipe_is_ended_not_awaited(run):
    sleepers = Sleepers()
    finished = await run(f"{sleepers.command} & echo done")
    assert (finished.exit_code, finished.output) == (0, "done\n")
    assert not sleepers.alive()


@linux_only
async def test_a_daemon_in_a_session_of_its_own_is_not_left_behind(run):
    sleepers = Sleepers()
    daemon = f"(setsid sh -c 'echo >ready; exec {sleepers.command}' &)"
    assert (await run(f"mkfifo ready; {daemon}; cat ready")).exit_code == 0
    assert not sleepers.alive()


async def test_closing_its_output_does_not_end_a_program(run):
    assert (await run("exec >&- 2>&-; sleep 0.05; exit 4")).exit_code == 4


async def test_cancelling_at_any_moment_leaves_no_process_and_no_descriptor(run):
    sleepers, me = Sleepers(), psutil.Process()
    await run("true")
    descriptors, children = me.num_fds(), set(me.children())
    for milliseconds in range(0, 40, 2):
        task = asyncio.create_task(run(f"{sleepers.command} & {sleepers.command}"))
        asyncio.get_running_loop().call_later(milliseconds / 1000, task.cancel)
        with pytest.raises(asyncio.CancelledError):
            await task
    await until(lambda: not sleepers.alive() and set(me.children()) <= children)
    assert me.num_fds() <= descriptors


async def test_a_killed_keeper_takes_the_program_with_it(run):
    sleepers = Sleepers()
    finished = await run(f"kill -9 $PPID; {sleepers.command}")
    assert finished.exit_code is None
    await until(lambda: not sleepers.alive())


async def test_many_run_at_once_on_a_loop_in_another_thread(run):
    async def many():
        return await asyncio.gather(*(run(f"echo {number}") for number in range(12)))

    results = await asyncio.to_thread(asyncio.run, many())
    assert [finished.output for finished in results] == [f"{number}\n" for number in range(12)]


async def test_long_output_keeps_its_head_and_tail_in_bounded_memory(run, monkeypatch):
    monkeypatch.setattr("holdco.tools.processes.WHOLE_CHARACTERS", 1_000_000)
    tracemalloc.start()
    try:
        finished = await run("echo first; head -c 40000000 /dev/zero; echo last", mask=hiding("token"))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert finished.output.startswith("first\n") and finished.output.endswith("last\n")
    assert f"[... {40_000_011 - OUTPUT_CHARACTERS:,} characters left out ...]" in finished.output
    assert len(finished.output) < OUTPUT_CHARACTERS + 100
    assert peak < 8_000_000


async def test_a_flood_of_output_ends_the_program(run):
    finished = await run("yes", limits=Limits(100, 10, output_mb=1))
    assert (finished.exit_code, finished.limit) == (None, "Ended after printing more than 1 MB.")


async def test_a_file_cannot_outgrow_the_limit(run, tmp_path):
    finished = await run("head -c 3000000 /dev/zero >big", limits=Limits(100, 10, file_mb=1))
    assert finished.limit == "Ended for writing a file of more than 1 MB."
    assert (tmp_path / "big").stat().st_size == 1024 * 1024


async def test_bytes_that_are_not_text_are_replaced(run):
    assert (await run(r"printf 'a\377b\303'")).output == "a�b�"


@pytest.mark.parametrize("before", [14_999, 11_000, 65_000, 99_000])
@pytest.mark.parametrize("after", [14_999, 11_000, 50_000])
async def test_no_cut_leaves_part_of_a_secret(run, before, after):
    text, shown = "." * before + LONG_SECRET + "." * after, []
    finished = await run("cat", stdin=text.encode(), mask=hiding(LONG_SECRET), on_output=shown.append)
    assert not {"Ω", "Z"} & set(finished.output)
    assert "".join(shown) == "." * before + "[secret]" + "." * after


async def test_a_flood_of_one_secret_shows_no_part_of_it(run):
    limits = Limits(100, 10, output_mb=1)
    finished = await run(["yes", "QQ-WW-XX"], mask=hiding("QQ-WW-XX"), limits=limits)
    assert "[secret]" in finished.output and not set("QWX") & set(finished.output)


@given(
    st.lists(st.sampled_from(["key", "[s-key-é]", "ke", "y", "[s", "é", "\n", "aaa", "a"]), max_size=60),
    st.integers(1, 30),
)
def test_masking_in_pieces_equals_masking_the_whole(words, size):
    mask, raw = hiding("[s-key-é]", "key", "aaa"), "".join(words).encode()
    mask.longest = 9
    output = _Output(mask, None, None)
    for start in range(0, len(raw), size):
        output.add(raw[start : start + size])
    assert output.finish() == mask(raw.decode())


async def test_output_is_shown_while_the_program_runs_if_the_mask_knows_its_longest_secret(run):
    mask, shown = hiding("token"), []
    mask.longest = 5
    task = asyncio.create_task(
        run(f"echo a token, and more; {Sleepers().command}", mask=mask, on_output=shown.append)
    )
    await until(lambda: "".join(shown) == "a [secret], and ")
    task.cancel()
    await asyncio.wait([task])


async def test_a_fault_in_the_listener_ends_the_program_and_is_raised(run):
    sleepers = Sleepers()
    with pytest.raises(ZeroDivisionError):
        await run(f"echo hello; {sleepers.command}", on_output=lambda text: 1 / 0)
    assert not sleepers.alive()
