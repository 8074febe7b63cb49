"""The "run this command" port."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import ClassVar, Protocol

from holdco.tools.processes import Finished, Mask


@dataclass(frozen=True)
class Command:
    shell: str
    folder: Path
    hidden: tuple[str, ...] = ()  # paths inside the folder that it may neither read nor change
    seconds: float = 300
    memory_mb: int = 2048
    processes: int = 256
    toolchains: tuple[Path, ...] = ()  # shown read-only
    variables: Mapping[str, str] = field(default_factory=dict)
    ports: tuple[int, ...] = ()
    has_network: bool = False
    setup_folder: Path | None = None  # holds the setup's files/ and home/
    is_setup: bool = False  # so it may write that home
    made: tuple[str, ...] = ()  # paths inside the folder that are the setup's, and read-only
    scratch: tuple[str, ...] = ()  # folders inside those, which it gets empty
    programs: tuple[str, ...] = ()  # folders inside the folder that go first on PATH

    def __post_init__(self) -> None:
        for path in map(PurePosixPath, (*self.hidden, *self.made)):
            if path.is_absolute() or ".." in path.parts:
                raise ValueError(f"A hidden path must lie inside the folder, and {str(path)!r} does not.")
        for name in ("seconds", "memory_mb", "processes"):
            if not getattr(self, name) > 0:
                raise ValueError(f"A command's {name} must be above zero.")


class Shell(Protocol):
    has_one_path: ClassVar[bool]  # every command sees its folder at the same place

    async def run(
        self, command: Command, mask: Mask, on_output: Callable[[str], None] | None = None
    ) -> Finished:
        """Raises OSError if the command never started."""


@dataclass(frozen=True)
class NoSandbox:
    reason: str
    remedy: str
