"""The artifacts of a chain in order: briefs, plans and what each step handed off, and what each follows."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from holdco.company.tasks import State
from holdco.names import PURGED
from holdco.transcript import Message, Reply, Said, ToolResult
from holdco.views.journal import Entry
from holdco.views.reading import Reader, artifact
from holdco.views.why.histories import History, history, neighbours, task_of
from holdco.views.why.runs import messages_of

SUMMARY = "summary"
WRITING_TOOLS = ("write_file", "edit_file")


class Sort(StrEnum):
    BRIEF = "brief"
    PLAN = "plan"
    STEP = "step"


class Piece(NamedTuple):
    name: str
    text: str
    before: str | None = None  # a file's text before the step; None for what is no file


@dataclass(slots=True)
class Artifact:
    key: int  # the seq of its journal entry
    sort: Sort
    task: int
    direction: str
    title: str
    author: str
    pieces: list[Piece]
    follows: list[int] = field(default_factory=list)  # keys
    run: int | None = None
    commit: str | None = None  # if its step made one
    is_undone: bool = False  # rejected, or taken back with a later step

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.author}{', undone' * self.is_undone})"


async def handoffs(reader: Reader, task_id: int) -> list[Artifact]:
    """Of the whole that the task is part of, the tasks before it and those after it. Files are not read."""
    task = await task_of(reader, task_id)
    while task.parent:
        task = await task_of(reader, task.parent)
    (earlier, _), (later, _) = [await neighbours(reader, task.id, earlier=way) for way in (True, False)]
    gathering = _Gathering(reader)
    for number in (*earlier, task.id, *later):
        if number not in gathering.last:
            await gathering.add(await history(reader, number), [])
    return gathering.found


async def inputs(reader: Reader, artifacts: Sequence[Artifact]) -> dict[int, list[Piece]]:
    """By artifact: what its run was told, what its tools answered, and its role's instructions."""
    return {each.key: await _inputs_of(reader, each.direction, each.run) for each in artifacts if each.run}


async def _inputs_of(reader: Reader, direction: str, run: int) -> list[Piece]:
    pieces = [*_heard(await messages_of(reader, direction, run))]
    for (setup,) in await reader.rows("SELECT setup FROM runs WHERE id = ? AND setup IS NOT NULL", run):
        pieces.append(
            Piece("its instructions", json.loads(await artifact(reader, direction, setup))["system"])
        )
    return pieces


def as_lines(value: object) -> str:
    """Without JSON's escapes, which would hide a phrase that runs over a line's end."""
    if isinstance(value, dict):
        return "\n".join(
            f"{name}: {as_lines(each)}" for name, each in value.items() if each not in ([], None)
        )
    if isinstance(value, list):
        return "\n".join("- " + as_lines(each).replace("\n", "\n  ") for each in value)
    return value if isinstance(value, str) else json.dumps(value)


def _heard(messages: Sequence[Message]) -> Iterator[Piece]:
    """A file that the run has written to would only tell it its own words."""
    sources: dict[str, str | None] = {}
    written = set()
    for message in messages:
        match message:
            case Said():
                yield Piece("its brief", message.text)
            case Reply():
                for call in message.calls:
                    texts = (each for each in call.input.values() if isinstance(each, str))
                    about = str(call.input.get("path") or next(texts, ""))
                    if call.name in WRITING_TOOLS:
                        written.add(about)
                    sources[call.id] = None if about in written else f"{call.name} {about[:80]}".strip()
            case ToolResult():
                if source := sources.get(message.call_id):
                    yield Piece(source, message.text)


class _Gathering:
    def __init__(self, reader: Reader) -> None:
        self.found: list[Artifact] = []
        self.last: dict[int, list[int]] = {}  # by task: the artifacts that its followers build on
        self._reader = reader
        self._parents: dict[int, int | None] = {}
        self._commits: set[str | None] = {None}

    async def add(self, past: History, given_by: list[int]) -> None:
        self._parents[past.task.id] = past.task.parent
        brief = await self._brief(past, given_by)
        start = [brief.key, *(key for needs in past.after for key in self.last.get(needs, ()))]
        standing: dict[int, Artifact] = {}  # by step
        parts, open_parts = list(past.parts), list[int]()

        def before(step: int) -> list[int]:
            latest = max((each.key for number, each in standing.items() if number < step), default=0)
            return [latest] if latest > start[0] else start

        def undo_from(step: int) -> None:
            for number in [each for each in standing if each >= step]:
                self._undo(standing.pop(number))

        for entry in (*past.entries, None):
            while parts and (not entry or parts[0].first_seq < entry.seq):
                await self.add(part := parts.pop(0), before(2**31))
                if part.task.state == State.CANCELLED:
                    self._undo_task(part.task.id)
                else:
                    open_parts += self.last[part.task.id]
            if not entry:
                break
            step = entry.figures.get("step", 0)
            if entry.event == "task_planned":
                start = [(await self._plan(past, entry, before(2**31))).key]
            elif entry.event == "step_submitted":
                undo_from(step)
                standing[step] = await self._result(past, entry, open_parts or before(step))
                open_parts = []
            elif entry.event in ("step_rejected", "steps_undone", "task_replanning"):
                undo_from(step)
            self._commits.add(entry.figures.get("commit"))
        self.last[past.task.id] = before(2**31)

    def _undo(self, result: Artifact) -> None:
        """A panel's parts go with its result. What a lead has given out stands."""
        result.is_undone = True
        for each in self.found if result.run is None else ():
            if each.key in result.follows and self._parents.get(each.task) == result.task:
                self._undo_task(each.task)

    def _undo_task(self, task: int) -> None:
        for each in self.found:
            each.is_undone |= each.task == task
        for part in [number for number, parent in self._parents.items() if parent == task]:
            self._undo_task(part)

    async def _brief(self, past: History, given_by: list[int]) -> Artifact:
        task, contract, added = past.task, past.contract, past.entry("task_added")
        said = {
            "title": contract.title,
            "brief": contract.brief.strip(),
            "criteria": contract.criteria,
            "constraints": contract.constraints,
            "checks": contract.checks,
            "notes": [each.told for each in past.entries if each.event in ("note_sent", "task_reopened")],
        }
        pieces = _pieces(said)
        for name, stored in contract.attachments.items():
            text = (await artifact(self._reader, task.unit, stored)).decode(errors="replace")
            pieces.append(Piece(f"attachment {name}", text))
        author, title = added.actor if added else contract.owner, f"{task.label} brief"
        found = Artifact(past.first_seq, Sort.BRIEF, task.id, task.direction, title, author, pieces, given_by)
        self.found.append(found)
        return found

    async def _plan(self, past: History, entry: Entry, follows: list[int]) -> Artifact:
        """As it was submitted, since the steps of a plan that is given up are deleted."""
        messages = await messages_of(self._reader, past.task.direction, entry.run or 0)
        calls = [call for each in messages if isinstance(each, Reply) for call in each.calls]
        given = calls[-1].input.get("steps", ()) if calls else ()
        steps = [
            "\n".join(filter(None, (each["title"], each.get("criterion"), *each.get("checks", ()))))
            for each in given
            if isinstance(each, dict)
        ]
        return self._keep(past, entry, Sort.PLAN, "plan", _pieces({"steps": steps or entry.told}), follows)

    async def _result(self, past: History, entry: Entry, follows: list[int]) -> Artifact:
        figures = entry.figures
        said: dict[str, Any] = {SUMMARY: entry.told}
        stored = figures.get("handoff") and await artifact(self._reader, entry.unit, figures["handoff"])
        if stored and stored != PURGED.encode():
            fields = json.loads(stored)
            said |= {f"output {name}": value for name, value in fields.pop("outputs", {}).items()}
            said |= {name.replace("_", " "): value for name, value in fields.items()}
        number = figures.get("step", 0)
        is_replanned = any(
            each.event == "task_replanning" and each.seq > entry.seq and each.figures["step"] <= number
            for each in past.entries
        )
        step = None if is_replanned else past.steps.get(number)
        title = f"step {number}" + (f" {step.title}" if step else "")
        found = self._keep(past, entry, Sort.STEP, title, _pieces(said), follows)
        # A step that changes nothing hands on the commit that it was given.
        if figures.get("commit") not in self._commits and not past.is_purged:
            found.commit = figures["commit"]
        return found

    def _keep(
        self, past: History, entry: Entry, sort: Sort, title: str, pieces: list[Piece], follows: list[int]
    ) -> Artifact:
        task = past.task
        where = (entry.seq, sort, task.id, task.direction)
        self.found.append(Artifact(*where, f"{task.label} {title}", entry.actor, pieces, follows, entry.run))
        return self.found[-1]


def _pieces(said: Mapping[str, object]) -> list[Piece]:
    return [Piece(name, as_lines(value)) for name, value in said.items() if value not in ("", [], None)]
