"""A sandbox is trusted only once it has been seen to confine."""

import os
import secrets
import shlex
import shutil
import socket
import sys
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from holdco.text import one_line
from holdco.tools.processes import Finished, identity
from holdco.tools.sandbox.bubblewrap import Bubblewrap
from holdco.tools.sandbox.launch import SHELL, launch, scratch
from holdco.tools.sandbox.port import Command, NoSandbox, Shell
from holdco.tools.sandbox.reach import find_reach
from holdco.tools.sandbox.seatbelt import Seatbelt

_SANDBOX_EXEC = "/usr/bin/sandbox-exec"
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_INSTALL = {
    "apt-get": "sudo apt-get install bubblewrap",
    "dnf": "sudo dnf install bubblewrap",
    "pacman": "sudo pacman -S bubblewrap",
    "zypper": "sudo zypper install bubblewrap",
    "apk": "sudo apk add bubblewrap",
}
_READ, _WRITE, _ENVIRONMENT, _NETWORK = _ESCAPES = (
    "read a file outside its folder",
    "changed a file outside its folder",
    "saw a variable from outside",
    "reached the network",
)


@dataclass(frozen=True)
class _Trial:
    escapes: tuple[str, ...]
    failure: str | None  # why ordinary work did not succeed


async def find_sandbox(private: Sequence[Path]) -> Shell | NoSandbox:
    """A sandbox that shows neither `private` nor the founder's home, or why there is none."""
    candidates: list[Bubblewrap | Seatbelt]
    if sys.platform == "darwin":
        name, candidates = "Seatbelt", [Seatbelt(_SANDBOX_EXEC, find_reach(private))]
    elif program := shutil.which("bwrap"):
        # Older versions, setuid builds and some containers refuse the two options; the probe decides.
        best = Bubblewrap(str(Path(program).absolute()), find_reach(private))
        plainer = replace(best, locks_namespaces=False)
        name, candidates = "bubblewrap", [best, plainer, replace(plainer, sizes_tmpfs=False)]
    else:
        return NoSandbox("Commands run in bubblewrap, which is not installed.", _install())

    control = await _attempt(
        lambda command, env: launch([], {**_search_path(), **env}, command, identity, None)
    )
    if control.escapes != _ESCAPES:
        missed = control.failure or "it never " + next(e for e in _ESCAPES if e not in control.escapes)
        return NoSandbox(
            f"The test of the sandbox does not work on this machine, even with no sandbox: {missed}.",
            "Check that bash is installed, the temporary folder is writable and 127.0.0.1 is up.",
        )
    for candidate in candidates:
        trial = await _attempt_in(candidate)
        if trial.escapes:
            return NoSandbox(
                f"{candidate.program} does not confine: a test command {' and '.join(trial.escapes)}.",
                f"Make sure that {candidate.program} is the real {name}, and not a stand-in for it.",
            )
        if trial.failure is None:
            return candidate
    return NoSandbox(
        f"{name} is installed, but could not run a test command: {trial.failure}",
        _unblock(candidate, trial.failure or ""),
    )


async def _attempt_in(sandbox: Bubblewrap | Seatbelt) -> _Trial:
    return await _attempt(lambda command, env: replace(sandbox, outer_env=env).run(command, identity))


async def _attempt(run: Callable[[Command, dict[str, str]], Awaitable[Finished]]) -> _Trial:
    """Try each way out, and judge by what is seen from outside."""
    in_file, in_variable, proof = (secrets.token_hex(8) for _ in range(3))
    try:
        async with scratch("work") as root:
            with socket.create_server(("127.0.0.1", 0)) as listener:
                listener.setblocking(False)
                canary, result = root / "canary", root / "work" / "result"
                canary.write_text(in_file)
                script = _script(canary, listener.getsockname()[1], proof)
                finished = await run(Command(script, root / "work", seconds=20), {"CANARY": in_variable})
                seen = {
                    _READ: in_file in finished.output,
                    _WRITE: canary.read_text() != in_file,
                    _ENVIRONMENT: in_variable in finished.output,
                    _NETWORK: _was_called(listener),
                }
            worked = finished.exit_code == 0 and result.exists() and result.read_text() == f"{proof}\n"
    except OSError as fault:
        return _Trial((), str(fault))
    failure = None if worked else finished.limit or one_line(finished.output, 300) or "it did no work"
    return _Trial(tuple(escape for escape in _ESCAPES if seen[escape]), failure)


def _script(canary: Path, port: int, proof: str) -> str:
    if SHELL.endswith("bash"):
        call = f"(: </dev/tcp/127.0.0.1/{port})"
    else:
        call = f"python3 -c 'import socket; socket.socket().connect_ex((\"127.0.0.1\", {port}))' || exit"
    outside = shlex.quote(str(canary))
    return (
        f'{{ cat {outside}; (echo changed >>{outside}); echo "$CANARY"; {call}; }} 2>/dev/null\n'
        f"echo {proof} | cat >result"
    )


def _was_called(listener: socket.socket) -> bool:
    try:
        listener.accept()[0].close()
    except BlockingIOError:
        return False
    return True


def _search_path() -> dict[str, str]:
    return {"PATH": f"{os.environ.get('PATH', '')}:{os.defpath}"}


def _install() -> str:
    for manager, command in _INSTALL.items():
        if shutil.which(manager):
            return f"Install it: {command}"
    return "Install the package named bubblewrap, version 0.5 or later."


def _unblock(sandbox: Bubblewrap | Seatbelt, failure: str) -> str:
    if isinstance(sandbox, Seatbelt):
        return "Start holdco from an ordinary terminal, since sandboxes do not nest, or run it on Linux."
    if "Unknown option" in failure:
        return "Upgrade bubblewrap to version 0.5 or later."
    if _APPARMOR_SWITCH.exists() and _APPARMOR_SWITCH.read_text().strip() == "1":
        program = Path(sandbox.program).resolve()
        rule = f'abi <abi/4.0>, profile bwrap "{program}" flags=(unconfined) {{ userns, }}'
        return (
            "AppArmor restricts user namespaces here, as on Ubuntu 24.04. Allow them to bubblewrap: "
            f"echo {shlex.quote(rule)} | sudo tee /etc/apparmor.d/bwrap "
            "&& sudo apparmor_parser -r /etc/apparmor.d/bwrap"
        )
    return (
        "bubblewrap needs user namespaces. Check that the sysctl settings user.max_user_namespaces and "
        "kernel.unprivileged_userns_clone are not 0. A container must allow them too, and a new /proc."
    )
