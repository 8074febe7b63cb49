"""One run: exactly what it was given, and all that was said in it."""

import json
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

from holdco.company.runs import TRANSCRIPT_QUERY, Run, digest_after
from holdco.company.tasks import Task
from holdco.names import PURGED, run_label
from holdco.refusal import Refusal
from holdco.transcript import Message, Said, from_json
from holdco.views.reading import Reader, artifact
from holdco.views.why.histories import task_of


class Recalled(NamedTuple):
    id: int
    version: int
    text: str | None  # None if it has been corrected or deleted since

    @property
    def told(self) -> str:
        text = self.text or "Corrected or deleted since. The brief has it as it was."
        return f"M-{self.id:03}, version {self.version}: {text}"


@dataclass(frozen=True, slots=True)
class RunRecord:
    run: Run
    task: Task
    models: list[str]  # the one that it began with, then any fallback
    commit: str | None
    instructions: str
    tools: list[dict[str, Any]]
    memories: list[Recalled]
    messages: list[Message]  # the first is the brief
    calls: int
    usd: int
    has_kept_setup: bool  # false if its instructions or tools were changed between two of its calls

    @property
    def label(self) -> str:
        return run_label(self.run.id)

    @property
    def title(self) -> str:
        run = self.run
        step = f" step {run.step}" * bool(run.step) + f", attempt {run.attempt}" * (run.attempt > 1)
        return f"{self.label} {run.role}: {run.duty} {self.task.label}{step}"

    @property
    def brief(self) -> str:
        first = self.messages[0] if self.messages else None
        return first.text if isinstance(first, Said) else ""

    @property
    def caveat(self) -> str | None:
        if self.messages:
            changed = "Its instructions or tools changed while it ran. These are those of its last call."
            return None if self.has_kept_setup else changed
        is_purged = self.task.title == PURGED
        return "Its text has been purged." if is_purged else "Nothing was sent to a model in this run."


async def run_record(reader: Reader, run_id: int) -> RunRecord:
    if not (rows := await reader.rows("SELECT * FROM runs WHERE id = ?", run_id)):
        raise Refusal("unknown_run", f"There is no run {run_label(run_id)}.")
    run = Run._make(rows[0])
    task, versions = await task_of(reader, run.task), json.loads(run.versions)
    setup = json.loads(await artifact(reader, task.unit, run.setup)) if run.setup else {}
    calls = await reader.rows(
        "SELECT model, cost FROM journal WHERE task = ? AND run = ? AND cost IS NOT NULL ORDER BY seq",
        *(task.id, run.id),
    )
    return RunRecord(
        run,
        task,
        [*dict.fromkeys(filter(None, [versions.get("model"), *(model for model, _ in calls)]))],
        versions.get("commit"),
        setup.get("system", ""),
        setup.get("tools", []),
        [await _recalled(reader, *each) for each in versions.get("memory", [])],
        await messages_of(reader, task.direction, run.id),
        len(calls),
        sum(cost for _, cost in calls),
        await _has_kept_setup(reader, run),
    )


async def messages_of(reader: Reader, direction: str, run_id: int) -> list[Message]:
    return [from_json(body) for (body,) in await reader.rows(TRANSCRIPT_QUERY, direction, run_id)]


async def _has_kept_setup(reader: Reader, run: Run) -> bool:
    """A run's digest takes in each new setup, so it shows one that is no longer kept."""
    bodies = await reader.rows("SELECT body FROM messages WHERE run = ? ORDER BY position", run.id)
    return reduce(digest_after, [run.setup or "", *(body for (body,) in bodies)], "") == run.digest


async def _recalled(reader: Reader, number: int, version: int) -> Recalled:
    rows = await reader.rows("SELECT unit, text FROM memories WHERE id = ? AND version = ?", number, version)
    return Recalled(number, version, (await artifact(reader, *rows[0])).decode() if rows else None)
