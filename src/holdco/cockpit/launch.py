"""Opening the cockpit, and ending its runtime or leaving it running, however the cockpit ends."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

from holdco.cockpit.foreground import Foreground
from holdco.cockpit.terminal import Terminal, leave_terminal
from holdco.cockpit.waiter import HUNG_UP
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from holdco.runtime.host import Host

FINISH_SECONDS = 30
CUT_SECONDS = 10
UNANNOUNCED_SECONDS = 0.5


def open_cockpit(make_desk: Callable[[], Desk], may_stay: bool) -> None:
    """`may_stay` lets its runtime outlive it."""
    foreground = Foreground() if may_stay else None
    desk = make_desk()
    # A busy runtime thread starves the screen at the defaults. Textual reads its rate on import.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    usual_interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    from holdco.cockpit.app import Cockpit
    from holdco.cockpit.driver import Driver

    host = Host(desk.workspace, may_stay)
    app = Cockpit(desk, host)
    app.driver_class = Driver

    def end_cockpit(has_hung_up: bool) -> None:
        if has_hung_up and host.can_stay:
            host.stay("its cockpit lost its terminal")
        else:
            host.end()
        app.end_from_any_thread()

    hang_up = HUNG_UP if foreground else signal.SIGHUP
    signal.signal(hang_up, lambda *_: None)  # for when the terminal no longer listens
    signal.signal(signal.SIGTERM, lambda *_: host.end())
    with Terminal(end_cockpit, hang_up) as terminal:
        try:
            app.run()
        finally:
            terminal.look()  # Textual may have met the hang-up first
            if not (stays := host.is_staying):
                _end_runtime(host, terminal)
        if stays:
            terminal.write(
                f"The work goes on in the background, in process {os.getpid()}. "
                "`holdco` attaches to it, and `holdco shutdown` ends it.\n"
            )
    if stays and foreground:
        sys.setswitchinterval(usual_interval)
        _carry_on(desk, host, foreground)
    elif app.return_code and not terminal.is_gone:
        raise Refusal("cockpit_failed", "The cockpit failed, as shown above. The work is saved.")


def _carry_on(desk: Desk, host: Host, foreground: Foreground) -> None:
    leave_terminal()
    with suppress(OSError), desk.workspace.background_log.open("a") as log:
        os.dup2(log.fileno(), sys.stderr.fileno())
    foreground.release()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: host.end(cut=host.is_ending))
    host.join()
    if host.trouble:
        raise Refusal("runtime_failed", desk.vault(host.trouble))


def _end_runtime(host: Host, terminal: Terminal) -> None:
    # Not KeyboardInterrupt: raised inside a join, it leaves a running thread marked as ended.
    before = signal.signal(signal.SIGINT, lambda *_: host.end(cut=True))
    host.end()
    if not host.join(UNANNOUNCED_SECONDS):
        terminal.write(
            f"Letting the calls in flight finish, for up to {FINISH_SECONDS} s. "
            "Ctrl-C cuts them, and a cut call is charged in full.\n"
        )
    if not host.join(FINISH_SECONDS):
        host.end(cut=True)
        host.join(CUT_SECONDS)
    signal.signal(signal.SIGINT, before)
