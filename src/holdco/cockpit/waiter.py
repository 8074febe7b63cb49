"""The program that the shell waits on while a cockpit is open. It imports no holdco, to stay small."""

import os
import signal
import sys
from contextlib import suppress

HUNG_UP = signal.SIGUSR1  # how a SIGHUP is passed on
PASSED_ON = {signal.SIGHUP: HUNG_UP, signal.SIGTERM: signal.SIGTERM, signal.SIGWINCH: signal.SIGWINCH}
HANDLED = {signal.SIGINT, *PASSED_ON}  # blocked until it has started


def wait_for(child: int, line: int) -> int:
    """Until the child ends, or writes to the line that it has let go of the terminal."""

    def pass_on(number: int, _: object) -> None:
        with suppress(ProcessLookupError):
            os.kill(child, PASSED_ON[signal.Signals(number)])
        if number == signal.SIGHUP and os.getsid(0) == os.getpid():  # no shell is there to tell an editor
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            os.killpg(0, signal.SIGHUP)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the child by itself
    for number in PASSED_ON:
        signal.signal(number, pass_on)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, HANDLED)
    status = 0 if os.read(line, 1) else os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(wait_for(*map(int, sys.argv[1:])))
