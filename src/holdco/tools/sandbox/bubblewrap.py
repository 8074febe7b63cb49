"""Linux: a command sees an allow-list of mounts, in namespaces of its own."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from holdco.tools.processes import MEGABYTE, Finished, Mask
from holdco.tools.sandbox import relay as relay_program
from holdco.tools.sandbox.launch import environment, launch, scratch, setups_home
from holdco.tools.sandbox.port import Command
from holdco.tools.sandbox.ports import sockets_to
from holdco.tools.sandbox.reach import (
    PYTHON_ALIASES,
    Reach,
    hidden_and_pinned,
    inside,
    outermost,
    real,
    toolchains,
)

WORKTREE = Path("/workspace")
_HOME = Path("/run/holdco/home")
_ALIASES = Path("/run/holdco/bin")
_PORTS, _RELAY = Path("/run/holdco/ports"), Path("/run/holdco/relay.py")
_FOR_THE_NETWORK = tuple(
    map(Path, ("/etc/resolv.conf", "/etc/pki/tls/certs", "/etc/pki/ca-trust", "/etc/ca-certificates"))
)
_TEMPORARY = {"tmp": Path("/tmp"), "shm": Path("/dev/shm"), "home": _HOME}
_SEARCH_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin:/usr/local/go/bin"

# Not /opt, /var or /srv: services keep their settings and their sockets there.
_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32", "nix/store")
_NOT_SYSTEM = (Path("/usr/src"), Path("/usr/local/src"), Path("/usr/local/etc"))
_HARMLESS_IN_ETC = (
    *("alternatives", "ld.so.cache", "ld-musl-*.path", "os-release", "localtime", "timezone"),
    *("passwd", "group", "hosts", "nsswitch.conf", "protocols", "services", "mime.types", "fonts"),
    *("ssl/certs", "ssl/openssl.cnf", "crypto-policies", "java", "java-*", "maven/m2.conf", "maven/logging"),
)


@dataclass(frozen=True)
class Bubblewrap:
    has_one_path: ClassVar[bool] = True
    program: str
    reach: Reach
    sizes_tmpfs: bool = True  # from bubblewrap 0.7
    locks_namespaces: bool = True  # from 0.8
    outer_env: Mapping[str, str] = field(default_factory=dict)  # for the probe's canary

    async def run(
        self, command: Command, mask: Mask, on_output: Callable[[str], None] | None = None
    ) -> Finished:
        argv = [self.program, "--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session"]
        argv += ["--share-net"] * command.has_network
        if self.locks_namespaces:
            argv += ["--unshare-user", "--disable-userns"]
        argv += ["--hostname", "localhost", "--clearenv"]
        search_path = self.reach.search_path(_ALIASES, _SEARCH_PATH)
        for name, value in environment(command, WORKTREE, search_path, _HOME, _TEMPORARY["tmp"]).items():
            argv += ["--setenv", name, value]
        argv += ["--proc", "/proc", "--dev", "/dev"]
        async with AsyncExitStack() as stack:
            if self.sizes_tmpfs:
                for place in _TEMPORARY.values():
                    argv += ["--size", str(command.memory_mb * MEGABYTE // 4), "--tmpfs", str(place)]
            else:  # a tmpfs with no size could take half of the machine's memory
                root = await stack.enter_async_context(scratch(*_TEMPORARY))
                for name, place in _TEMPORARY.items():
                    argv += ["--bind", str(root / name), str(place)]
            argv += [*self._system_mounts, *_worktree_mounts(command), *self._founders_mounts(command)]
            relay = []
            if command.ports and not command.has_network:
                argv += [
                    "--ro-bind",
                    str(await stack.enter_async_context(sockets_to(command.ports))),
                    str(_PORTS),
                ]
                argv += ["--ro-bind", relay_program.__file__, str(_RELAY)]
                relay = ["/bin/sh", "-c", f'{self._python} -I -S {_RELAY} {_PORTS} && exec "$@"', "sh"]
            # Root needs no capability to write to /proc/sys, and the other two are tmpfs with no size.
            argv += ["--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/"]
            argv += ["--chdir", str(WORKTREE), "--", *_thread_ceiling(command), *relay]
            return await launch(
                argv, self.outer_env, command, mask, on_output, wrapper_processes=2 + bool(relay)
            )

    @property
    def _python(self) -> str:
        return str(_ALIASES / "python3") if self.reach.python else "python3"

    def _founders_mounts(self, command: Command) -> Iterator[str]:
        for path in (*toolchains(self.reach, command), *_FOR_THE_NETWORK * command.has_network):
            yield from ("--ro-bind-try", str(real(path)), str(path))
        if command.is_setup and command.setup_folder:
            yield from ("--bind", str(command.setup_folder / "home"), str(_HOME))
        for place, installed in setups_home(command).items():
            yield from ("--ro-bind", str(installed), str(_HOME / place))

    @cached_property
    def _system_mounts(self) -> list[str]:
        argv: list[str] = []
        shown: list[Path] = []
        for path in (Path("/", name) for name in _SYSTEM):
            if path.is_symlink():
                argv += ["--symlink", str(path.readlink()), str(path)]
            elif path.exists():
                shown.append(path)
        for pattern in _HARMLESS_IN_ETC:
            found = sorted(Path("/etc").glob(pattern))
            shown += [path for path in found if not inside(real(path), self.reach.private)]
        closed = [*self.reach.private, *(real(path) for path in _NOT_SYSTEM)]
        covered = outermost(path for path in closed if inside(path, shown) and path.exists())
        python = [
            part for part in self.reach.python_parts if inside(part, covered) or not inside(part, shown)
        ]
        for path in shown:
            argv += ["--ro-bind-try", str(path), str(path)]
        for path in covered:
            argv += ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", "/dev/null", str(path)]
        for path in python:
            argv += ["--ro-bind-try", str(path), str(path)]
        for path in covered:
            argv += ["--remount-ro", str(path)]
        for name in PYTHON_ALIASES if self.reach.python else ():
            argv += ["--symlink", str(self.reach.python), str(_ALIASES / name)]
        return argv


def _worktree_mounts(command: Command) -> Iterator[str]:
    folder = real(command.folder)
    hidden, pinned = hidden_and_pinned(command)
    for path in (Path(), *pinned):  # a mount point cannot be renamed
        (folder / path).mkdir(exist_ok=True)
        yield from ("--bind", str(folder / path), str(WORKTREE / path))
    for name in command.made if command.setup_folder else ():
        yield from ("--ro-bind", f"{command.setup_folder}/files/{name}", str(WORKTREE / name))
    for name in command.scratch:
        yield from ("--tmpfs", str(WORKTREE / name))
    for path in hidden:
        place = str(WORKTREE / path)
        if (folder / path).is_dir():
            yield from ("--perms", "0000", "--tmpfs", place, "--remount-ro", place)
        else:  # this mount allows no devices, so opening it is refused
            yield from ("--ro-bind", "/dev/null", place)


def _thread_ceiling(command: Command) -> list[str]:
    """A wall for whatever multiplies faster than the keeper looks. It does not bind root.

    It is set inside, where Linux counts this sandbox alone, and set high, because it counts threads.
    """
    most = 1024 + 4 * command.processes
    return ["/bin/sh", "-c", f'{{ ulimit -u {most} || ulimit -p {most}; }} 2>/dev/null; exec "$@"', "sh"]
