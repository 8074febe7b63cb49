"""What an errand would do. It is tried again when it is confirmed, and goes ahead only if nothing differs."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from holdco.cockpit import errand_process, keys
from holdco.cockpit.dialogs.report import Report
from holdco.cockpit.drawing import Hint
from holdco.cockpit.errand_process import Outcome
from holdco.cockpit.forms.errand import Errand
from holdco.cockpit.forms.form import Answers
from holdco.refusal import Refusal

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

CHANGED = "This has changed since it was shown, so nothing was done. Read it again."

Stamps = dict[Path, tuple[int, int]]


class Trial(NamedTuple):
    outcome: Outcome
    stamps: Stamps  # of the files that it read, since it prints only part of them


class Preview(Report):
    """Only `y` confirms it, so the Enter that asked for it cannot."""

    BINDINGS: ClassVar = keys.bind({"y": "proceed", "n": "leave", "enter": "nothing"})
    LEAVING_EARLY = "back"

    def __init__(
        self, cockpit: "Cockpit", errand: Errand, answers: Answers, proceed: Callable[[], Awaitable[object]]
    ) -> None:
        super().__init__(cockpit, f"{errand.title}: a preview", errand.trial(answers))
        self._errand, self._paths, self._proceed = errand, errand.paths(answers), proceed
        self._shown: Trial | None = None

    def present(self, outcome: Outcome) -> list[Hint]:
        self.cockpit.keyboard.expect_reading()
        return [*[("y", "do it")] * outcome.has_succeeded, *super().present(outcome)]

    async def action_proceed(self) -> None:
        if not self.outcome or not self.outcome.has_succeeded:
            return
        try:
            await self.cockpit.keyboard.require_seen()
        except Refusal as refusal:
            self.refuse(refusal.sentence)
            return
        self.outcome = None
        self.refuse(None)
        self.show_keys([("esc", "stop: it is checking that nothing has changed")])
        self.cockpit.run_worker(self._run())

    async def _run(self) -> None:
        trial = await self._try()
        if self.is_left:
            return
        if trial == self._shown and self.is_active:
            self.action_leave()
            await self._proceed()
            return
        self.refuse(CHANGED if self._shown else None)
        self._shown = trial
        self._show(trial.outcome)

    async def _try(self) -> Trial:
        root = self.cockpit.desk.workspace.root
        stamps = await asyncio.to_thread(_stamps, [root / each for each in self._paths])
        outcome = await errand_process.run(root, self._words)
        if self._errand.repeats and outcome.printed:  # it refuses only for want of --yes
            outcome = Outcome(True, outcome.printed, "")
        return Trial(outcome, stamps)


def _stamps(paths: Sequence[Path]) -> Stamps:
    """A folder stands for its subagent files. What cannot be read is for the errand to report."""
    stamps = Stamps()
    for path in paths:
        with suppress(OSError, ValueError):
            for file in path.rglob("*.md") if path.is_dir() else [path]:
                status = file.stat()
                stamps[file] = status.st_size, status.st_mtime_ns
    return stamps
