"""The real command on a real pseudo-terminal."""

import fcntl
import os
import select
import signal
import struct
import subprocess
import sys
import termios
from contextlib import contextmanager, suppress

from tests.support.holding import SCRIPTED, Holding, call, eventually, run
from tests.support.messages_server import cooperative, held
from tests.support.runtimes import model_on

# Takes its input as its controlling terminal, as a login would.
LOGIN = "import fcntl, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0)"
HOLDCO = "from holdco.cli.main import main; main()"


class Session:
    def __init__(self, process, terminal):
        self.process, self.terminal, self.shown = process, terminal, b""

    def read(self):
        with suppress(OSError):
            while select.select([self.terminal], [], [], 0)[0] and (chunk := self.terminal.read(65536)):
                self.shown += chunk
        return self.shown.decode(errors="replace")

    def sees(self, text):
        eventually(lambda: text in self.read())

    def ends(self):
        eventually(lambda: self.read() and self.process.poll() is not None)
        return self.process.returncode


@contextmanager
def session(holding, first=LOGIN, command=()):
    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 40, 140, 0, 0))
    words = [sys.executable, "-c", f"{first}\n{HOLDCO}", "-w", str(holding.root), *command]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with (
        subprocess.Popen(words, start_new_session=True, **streams) as process,
        os.fdopen(ours, "r+b", 0) as terminal,
    ):
        os.close(theirs)
        try:
            yield Session(process, terminal)
        finally:
            process.kill()


def working(tmp_path, pace_seconds):
    holding = Holding(tmp_path / "acme")
    holding.mandate(model=SCRIPTED | {"pace_seconds": pace_seconds})
    holding.add()
    return holding


def call_in_flight(holding, cockpit):
    cockpit.sees("1 of 3 in use")
    eventually(lambda: cockpit.read() and holding.budget("site", "calls")["reserved"])


def assert_ended_cleanly(holding):
    assert holding.states() == ["queued"]
    assert holding.events("call_settled")
    assert not holding.events("call_failed")
    assert not holding.events("recovered")


def test_sigterm_ends_it_even_on_a_terminal_that_has_stopped_reading(holding, server, tmp_path):
    server.respond = lambda request: held(cooperative(request))
    holding.mandate(model=model_on(server))
    holding.add()
    is_ending = tmp_path / "is_ending"
    telltale = (  # so that the reply comes after the signal, however slow the machine is
        "from holdco.runtime.host import Host; end = Host.end\n"
        f"Host.end = lambda *given, **named: (end(*given, **named), open({str(is_ending)!r}, 'w').close())"
    )
    with session(holding, f"{LOGIN}\n{telltale}") as cockpit:
        call_in_flight(holding, cockpit)
        cockpit.terminal.write(b"z" * 60)
        cockpit.process.send_signal(signal.SIGTERM)
        eventually(is_ending.exists)
        server.release()
        assert cockpit.process.wait(30) == 0
    assert_ended_cleanly(holding)


def test_quitting_waits_for_the_call_and_ctrl_c_cuts_it(tmp_path):
    holding = working(tmp_path, 600)
    with session(holding) as cockpit:
        call_in_flight(holding, cockpit)
        cockpit.terminal.write(b"q\r")
        cockpit.sees("Letting the calls in flight finish")
        cockpit.terminal.write(b"\x03")
        assert cockpit.ends() == 0
    assert len(holding.events("call_failed")) == 1
    assert not holding.events("recovered")


def test_a_crash_report_shows_no_local_variables(tmp_path):
    sabotage = (
        "from holdco.cockpit.board import Board\n"
        "def fail(self):\n    token = 'hun' + 'ter2'\n    raise ValueError('boom')\n"
        "Board.action_zoom = fail"
    )
    with session(working(tmp_path, 0), sabotage) as cockpit:
        cockpit.sees("Portfolio")
        cockpit.terminal.write(b"z")
        assert cockpit.ends() == 1
        assert "ValueError: boom" in cockpit.read()
        assert "hunter2" not in cockpit.read()


def test_the_first_frame_needs_no_rules_and_no_provider():
    probe = "import sys, holdco.cockpit.app; print({'pydantic', 'anthropic', 'tomlkit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "set()\n"


def test_a_new_card_rings_the_terminal_and_the_next_visit_opens_on_the_digest(holding):
    holding.mandate(top={"notify": {"bell": True, "group_seconds": 0}})
    holding.script(run("execute", call("ask_founder", question="Go on?")))
    with session(holding) as cockpit:
        cockpit.sees("runtime here")
        eventually(lambda: cockpit.read() and holding.json("digest")["since"])
        rings = cockpit.read().count("\a")
        holding.add("Ask", "--route", "direct")
        eventually(lambda: cockpit.read().count("\a") == rings + 1)
        cockpit.process.terminate()
        assert cockpit.ends() == 0
    with session(holding) as cockpit:
        cockpit.sees("1 for you")


def test_the_sigcont_that_comes_with_a_hang_up_leaves_no_process_behind(tmp_path):
    holding = working(tmp_path, 600)
    with session(holding) as cockpit:
        call_in_flight(holding, cockpit)
        cockpit.terminal.write(b"q\r")
        cockpit.sees("Letting the calls in flight finish")
        os.killpg(cockpit.process.pid, signal.SIGCONT)
        os.killpg(cockpit.process.pid, signal.SIGINT)
        assert cockpit.ends() == 0
