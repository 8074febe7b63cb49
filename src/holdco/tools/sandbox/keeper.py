"""A small program that stands between the runtime and one command.

It starts the command, holds it to its limits, and ends every process of it when the command exits or
the line to the runtime closes. Being a process of its own, it does so even if the runtime is stalled,
suspended or killed. It starts once per command, so it imports little, and nothing from holdco.

The line brings one marshalled order, and takes back lines of "word value".
"""

from __future__ import annotations

import errno
import marshal
import os
import resource
import select
import signal
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

    from psutil import Process

MEGABYTE = 1024 * 1024
WATCH_SECONDS = 0.1
PR_SET_CHILD_SUBREAPER = 36


class Tree:
    """The command and everything that it started."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.status: int | None = None
        self.seen: set[Process] = set()

    def reap(self) -> bool:
        """Collect the dead. True while any child of ours lives."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self.pid:
                    self.status = os.waitstatus_to_exitcode(ended[1])
        except ChildProcessError:
            return False
        return True

    def members(self) -> set[Process]:
        import psutil

        # macOS does not hand us orphans, so whoever was once seen is remembered.
        found = set(psutil.Process().children(recursive=True))
        self.seen = found | {member for member in self.seen - found if member.is_running()}
        return self.seen

    def excess(self, limits: dict[str, int]) -> str | None:
        members = self.members()
        if len(members) - limits["wrapper_processes"] > limits["processes"]:
            return f"Ended for running more than {limits['processes']:,} processes at once."
        # RLIMIT_AS would stop Node, Java and Go, which reserve far more than they use. Resident sizes
        # are quick to read but count a shared page once per process; the exact figure confirms them.
        allowed = limits["memory_mb"] * MEGABYTE
        if all(sum(memory(member, exact) for member in members) > allowed for exact in (False, True)):
            return f"Ended for using more than {limits['memory_mb']:,} MB of memory."
        return None

    def end(self) -> None:
        # Killing the group is nearly always enough, and much quicker than a search.
        kill(-self.pid)
        search_after = time.monotonic() + 0.02
        while self.reap():
            if time.monotonic() > search_after:
                for member in self.members():
                    kill(-member.pid)
                    kill(member.pid)
            if time.monotonic() > search_after + 5:  # not ours to kill (sudo), or stuck in the kernel
                return
            time.sleep(0.001)
        for member in self.seen:
            if member.is_running():
                kill(member.pid)


def kill(target: int) -> None:
    try:
        os.kill(target, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):
        return


def memory(member: Process, exact: bool) -> int:
    import psutil

    try:
        if exact and sys.platform == "linux":
            return member.memory_full_info().pss
        return member.memory_info().rss
    except psutil.Error:
        return memory(member, False) if exact else 0


def say(line: int, word: str, value: object) -> None:
    try:
        os.write(line, f"{word} {value}\n".encode())
    except ConnectionError:
        return


def become_command(line: int, order: dict[str, Any]) -> NoReturn:
    try:
        os.setsid()
        say(line, "pid", os.getpid())
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        if order["limits"]:
            lower(resource.RLIMIT_CORE, 0)
            lower(resource.RLIMIT_FSIZE, order["limits"]["file_mb"] * MEGABYTE)
            volunteer_for_the_memory_killer()
        os.execvpe(order["argv"][0], order["argv"], order["env"])
    except Exception as fault:
        say(line, "unstarted", getattr(fault, "errno", None) or errno.EINVAL)
    finally:
        os._exit(127)


def lower(kind: int, most: int) -> None:
    most = min([most, *(held for held in resource.getrlimit(kind) if held != resource.RLIM_INFINITY)])
    resource.setrlimit(kind, (most, most))


def volunteer_for_the_memory_killer() -> None:
    """If memory runs out between two looks, Linux takes the command and not the founder's programs."""
    try:
        os.write(os.open("/proc/self/oom_score_adj", os.O_WRONLY), b"1000")
    except OSError:
        return


def watch(tree: Tree, line: int, signals: int, order: dict[str, Any]) -> tuple[str, object]:
    limits, seconds = order["limits"], order["seconds"]
    deadline = time.monotonic() + seconds
    next_look = time.monotonic() + WATCH_SECONDS
    while tree.reap() and tree.status is None:
        now = time.monotonic()
        if now >= deadline:
            return "limit", f"Ended at its time limit of {seconds:g} second{'' if seconds == 1 else 's'}."
        if now >= next_look:
            if limits and (excess := tree.excess(limits)):
                return "limit", excess
            next_look = time.monotonic() + WATCH_SECONDS
        ready = select.select([line, signals], [], [], min(deadline, next_look) - now)[0]
        if line in ready or (ready and set(os.read(signals, 4096)) != {signal.SIGCHLD}):
            return "stopped", ""
    assert tree.status is not None
    if limits and tree.status in (-signal.SIGXFSZ, 128 + signal.SIGXFSZ):
        return "limit", f"Ended for writing a file of more than {limits['file_mb']:,} MB."
    return "exit" if tree.status >= 0 else "signal", abs(tree.status)


def keep(inherited_line: int) -> None:
    line = os.dup(inherited_line)  # low enough for select(), and not passed on to the command
    os.close(inherited_line)
    with os.fdopen(line, "rb", closefd=False) as orders:
        order = marshal.load(orders)
    sys.path += order["import_path"]
    if sys.platform == "linux":
        import ctypes

        # Orphans come to us, so neither a double fork nor a new session leaves the tree.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    signals, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    if select.select([line], [], [], 0)[0]:  # cancelled already
        return
    tree = Tree(os.fork() or become_command(line, order))
    try:
        say(line, *watch(tree, line, signals, order))
    finally:
        tree.end()
        say(line, "swept", "")


if __name__ == "__main__":
    keep(int(sys.argv[1]))
    os._exit(0)
