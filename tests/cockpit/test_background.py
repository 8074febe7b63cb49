"""A runtime that outlives its cockpit, on real pseudo-terminals."""

import os
import signal
import termios
from contextlib import contextmanager, suppress

import psutil
import pytest

from holdco.runtime.lock import ATTACHED, is_held
from tests.cockpit.test_launch import LOGIN, call_in_flight, session, working
from tests.support.holding import eventually
from tests.support.messages_server import cooperative, held
from tests.support.runtimes import micros, model_on


@contextmanager
def hosting(holding, first=LOGIN):
    """With the process of its runtime, which is killed afterwards if it is still there."""
    with session(holding, first) as cockpit:
        call_in_flight(holding, cockpit)
        runtime = psutil.Process(holding.json("status")["runtime_pid"])
        try:
            yield cockpit, runtime
        finally:
            with suppress(psutil.NoSuchProcess):
                runtime.kill()


def set_flow(process, flow):
    with open(process.terminal(), "wb", opener=lambda path, _: os.open(path, os.O_NOCTTY)) as device:
        termios.tcflow(device, flow)


def has_screen(holding):
    return holding.json("status")["runtime_has_screen"]


def test_a_stall_then_a_hang_up_cuts_no_call_and_the_next_cockpit_attaches(holding, server):
    server.respond = lambda request: held(cooperative(request))
    holding.mandate(model=model_on(server))
    holding.add()
    with hosting(holding) as (cockpit, runtime):
        assert f"kill {runtime.pid}" in holding.cli("shutdown", status=1)
        set_flow(runtime, termios.TCOOFF)
        cockpit.terminal.write(b"z" * 40 + b"p")
        eventually(lambda: holding.json("status")["state"] == "paused")  # the stall has not blocked its loop
        set_flow(runtime, termios.TCOON)
        cockpit.sees("‖ paused")
        set_flow(runtime, termios.TCOOFF)
        holding.cli("resume")
        cockpit.terminal.close()
        assert cockpit.process.wait(30) == 0
        eventually(lambda: not has_screen(holding))
        with session(holding) as second:
            eventually(lambda: "attached" in second.read().lower())  # in the header, or the digest
            eventually(lambda: is_held(holding.workspace, ATTACHED))
            server.release()
            eventually(lambda: second.read() and holding.states() == ["done"])
            second.terminal.close()
            assert second.process.wait(30) == 0
        assert holding.json("status")["runtime_pid"] == runtime.pid
        assert holding.cli("shutdown") == "The runtime has ended.\n"
    assert micros(holding.budget()["spent"]) == server.micros
    assert not holding.events("call_failed") + holding.events("recovered")


@pytest.mark.parametrize("way", ["by choice", "with no signal"])
def test_leaving_frees_the_shell_and_the_terminal_and_keeps_the_call(tmp_path, way):
    holding = working(tmp_path, 600)
    with hosting(holding, LOGIN if way == "by choice" else "") as (cockpit, runtime):
        if way == "by choice":
            cockpit.terminal.write(b"q")
            cockpit.sees("leave it running")
            cockpit.terminal.write(b"b")
            cockpit.sees(f"goes on in the background, in process {runtime.pid}")
        else:
            cockpit.terminal.close()
        assert cockpit.process.wait(30) == 0
        cockpit.terminal.close()
        runtime.send_signal(signal.SIGHUP)
        eventually(lambda: holding.events("left_running"))
        assert (os.getsid(runtime.pid), has_screen(holding)) == (runtime.pid, False)
        assert holding.budget("site", "calls")["reserved"] == 1
        assert not holding.events("call_failed")


def test_kill_9_of_the_shells_child_leaves_no_runtime(tmp_path):
    holding = working(tmp_path, 600)
    with hosting(holding) as (cockpit, _):
        cockpit.process.kill()
        eventually(lambda: not is_held(holding.workspace, "runtime"))


def test_a_hang_up_ends_the_editor_and_not_the_runtime(tmp_path, monkeypatch):
    monkeypatch.setenv("VISUAL", "sh -c 'echo in the editor; exec sleep 60'")
    holding = working(tmp_path, 600)
    with hosting(holding) as (cockpit, runtime):
        cockpit.terminal.write(b"1ge")
        cockpit.sees("in the editor")
        cockpit.terminal.close()
        assert cockpit.process.wait(30) == 0
        eventually(lambda: holding.events("left_running"))
        assert holding.json("status")["runtime_pid"] == runtime.pid
