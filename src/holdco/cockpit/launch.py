"""Opening the cockpit, and ending its runtime however the cockpit ends."""

import os
import signal
import sys

from holdco.cockpit.terminal import Terminal
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from holdco.runtime.host import Host

FINISH_SECONDS = 30
CUT_SECONDS = 10
UNANNOUNCED_SECONDS = 0.5


def open_cockpit(desk: Desk) -> None:
    # A busy runtime thread starves the screen at the defaults. Textual reads its rate on import.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    sys.setswitchinterval(0.0002)
    from holdco.cockpit.app import Cockpit
    from holdco.cockpit.driver import Driver

    host = Host(desk.workspace)
    app = Cockpit(desk, host)
    app.driver_class = Driver
    with Terminal(on_end=app.end_from_any_thread) as terminal:
        try:
            app.run()
        finally:
            _end_runtime(host, terminal)
    if app.return_code and not terminal.is_gone:
        raise Refusal("cockpit_failed", "The cockpit failed, as shown above. The work is saved.")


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
