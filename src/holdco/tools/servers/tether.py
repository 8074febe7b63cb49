"""A small program that runs a server and leaves nothing of it behind: `tether.py RUNTIME_PID COMMAND...`.

The SDK starts it as the leader of a process group, and signals that group only if the server will not exit.
This also ends the group when the server exits before its children, and when the runtime has been killed.
"""

import os
import signal
import subprocess
import sys
import threading
import time

WATCH_SECONDS = 0.25
GRACE_SECONDS = 2


def _end_after(runtime: int) -> None:
    while os.getppid() == runtime:
        time.sleep(WATCH_SECONDS)
    for number in (signal.SIGTERM, signal.SIGKILL):  # the server has seen its input close by now
        time.sleep(GRACE_SECONDS)
        os.killpg(os.getpid(), number)


def _main(runtime: str, *command: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)  # the server gets it too, and may take time to exit
    threading.Thread(target=_end_after, args=(int(runtime),), daemon=True).start()
    try:
        subprocess.call(command)
    except OSError as error:
        print(error, file=sys.stderr, flush=True)
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    _main(*sys.argv[1:])
