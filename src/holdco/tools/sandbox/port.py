"""The "run this command" port."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Protocol

from holdco.tools.processes import Finished, Mask


@dataclass(frozen=True)
class Command:
    shell: str
    folder: Path
    hidden: tuple[str, ...] = ()  # paths inside the folder that it may neither read nor change
    seconds: float = 300
    memory_mb: int = 2048
    processes: int = 256

    def __post_init__(self) -> None:
        for path in map(PurePosixPath, self.hidden):
            if path.is_absolute() or ".." in path.parts:
                raise ValueError(f"A hidden path must lie inside the folder, and {str(path)!r} does not.")
        for name in ("seconds", "memory_mb", "processes"):
            if not getattr(self, name) > 0:
                raise ValueError(f"A command's {name} must be above zero.")


class Shell(Protocol):
    async def run(
        self, command: Command, mask: Mask, on_output: Callable[[str], None] | None = None
    ) -> Finished:
        """Raises OSError if the command never started."""


@dataclass(frozen=True)
class NoSandbox:
    reason: str
    remedy: str
