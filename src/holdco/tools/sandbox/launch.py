"""What every way of running a command shares: the shell, the environment, the limits."""

import asyncio
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from holdco.tools.processes import Finished, Limits, Mask, run_process
from holdco.tools.sandbox.port import Command
from holdco.tools.sandbox.reach import PYTHON_ALIASES, real

# Models write bash, whatever they are told.
SHELL = "/bin/bash" if Path("/bin/bash").exists() else "/bin/sh"
_IN_SETUP = {"POETRY_VIRTUALENVS_IN_PROJECT": "true", "PIPENV_VENV_IN_PROJECT": "1"}
_AFTER_SETUP = {"UV_NO_SYNC": "1"}  # or `uv run` would try to install, with no network
# Programs, although they are kept among the caches.
_INSTALLED_IN_CACHE = ("node/corepack", "ms-playwright", "puppeteer", "Cypress")


def environment(
    command: Command, folder: Path, search_path: str, home: Path, temporary: Path
) -> dict[str, str]:
    """`folder` is where the command sees its files."""
    own = [folder / each for each in command.programs]
    if command.setup_folder:
        own.append(home / ".local/bin")
    tools = [
        each / "bin" if (each / "bin").is_dir() else each for each in command.toolchains if each.is_dir()
    ]
    return {
        "PATH": ":".join([*map(str, (*own, *tools)), search_path]),
        "HOME": str(home),
        "TMPDIR": str(temporary),
        "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
        "TERM": "dumb",
        "NO_COLOR": "1",
        "PYTHONUNBUFFERED": "1",
        "PYTHONDONTWRITEBYTECODE": "1",  # __pycache__ would count as a change to the task's files
        **(_IN_SETUP if command.is_setup else _AFTER_SETUP if command.setup_folder else {}),
        **command.variables,
    }


def setups_home(command: Command) -> dict[Path, Path]:
    """What the setup has installed in its home, such as ~/.cargo, by its place there. Caches are left out."""
    if (
        not command.setup_folder
        or command.is_setup
        or not (home := real(command.setup_folder / "home")).is_dir()
    ):
        return {}
    entries = [each for each in sorted(home.iterdir()) if each.name not in (".cache", ".npm")]
    entries += (home / ".cache" / each for each in _INSTALLED_IN_CACHE)
    return {each.relative_to(home): each for each in entries if real(each) == each and each.exists()}


def home_in(command: Command, root: Path) -> Path:
    """For a sandbox that cannot mount: a fresh home, with links to what the setup has installed."""
    if command.is_setup and command.setup_folder:
        return command.setup_folder / "home"
    for place, installed in setups_home(command).items():
        (root / "home" / place).parent.mkdir(parents=True, exist_ok=True)
        (root / "home" / place).symlink_to(installed)
    return root / "home"


def write_aliases(folder: Path, python: Path | None) -> None:
    """Scripts, not links: a virtual environment made through a link breaks when this folder is removed."""
    for name in PYTHON_ALIASES if python else ():
        (folder / name).write_text(f'#!/bin/sh\nexec {shlex.quote(str(python))} "$@"\n')
        (folder / name).chmod(0o700)


async def launch(
    wrapper: Sequence[str],
    env: Mapping[str, str],
    command: Command,
    mask: Mask,
    on_output: Callable[[str], None] | None,
    wrapper_processes: int = 0,
) -> Finished:
    return await run_process(
        [*wrapper, SHELL, "-c", "--", command.shell],
        cwd=command.folder,
        env=env,
        timeout_seconds=command.seconds,
        mask=mask,
        on_output=on_output,
        limits=Limits(command.memory_mb, command.processes, wrapper_processes=wrapper_processes),
    )


@asynccontextmanager
async def scratch(*names: str) -> AsyncIterator[Path]:
    """A folder of the named empty folders, removed afterwards."""
    root = Path(tempfile.mkdtemp(prefix="holdco-")).resolve()
    try:
        for name in names:
            (root / name).mkdir()
        yield root
    finally:
        # A large one goes on being removed after we return, so that it cannot hold up a stop.
        await asyncio.wait([asyncio.get_running_loop().run_in_executor(None, _remove, root)], timeout=0.1)


def _remove(root: Path) -> None:
    # TemporaryDirectory follows a command's links when it resets permissions, before Python 3.11.8.
    for parent, folders, _ in os.walk(root):
        for folder in (Path(parent, name) for name in folders):
            with suppress(OSError):
                if not folder.is_symlink():
                    folder.chmod(0o700)
    shutil.rmtree(root, ignore_errors=True)
