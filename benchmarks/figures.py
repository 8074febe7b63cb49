"""What a row is given, and what it reports."""

import operator
import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

_TESTS = {"<": operator.lt, "<=": operator.le, ">=": operator.ge}


@dataclass(frozen=True)
class Bench:
    scratch: Path
    stores: Path  # the large stores, which outlive the run
    peers: Path  # the bin/ folder of the environment that has the peers
    scale: float
    repeats: int
    minutes: float

    def sized(self, full: int, share: float = 1) -> int:
        return max(1, round(full * self.scale * share))

    def peer(self, program: str) -> str:
        if not (found := shutil.which(program, path=os.pathsep.join([str(self.peers), *os.get_exec_path()]))):
            raise SystemExit(f"{program} is not in {self.peers} or on the PATH. See docs/benchmarks.md.")
        return found

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def medians(self, *measures: Callable[[], float]) -> list[float]:
        """The measures take turns, so that a slow spell of the machine falls on all of them."""
        rounds = [[measure() for measure in measures] for _ in range(self.repeats)]
        return [median(taken) for taken in zip(*rounds, strict=True)]


@dataclass(frozen=True)
class Figure:
    label: str
    value: float
    unit: str
    target: tuple[str, float] | None = None  # such as ("<", 0.4)

    @property
    def is_missed(self) -> bool:
        return self.target is not None and not _TESTS[self.target[0]](self.value, self.target[1])

    def __str__(self) -> str:
        digits = f"{self.value:,.0f}" if abs(self.value) >= 100 else f"{self.value:.3g}"
        line = f"  {self.label:<66}{digits:>9} {self.unit:<9}"
        if self.target:
            line += f"{self.target[0]:>2} {self.target[1]:<6g}{'MISSED' if self.is_missed else 'met'}"
        return line.rstrip()
