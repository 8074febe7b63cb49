"""Each trigger, with its last firing and its next."""

from dataclasses import dataclass

from holdco.company.triggers.triggers import Cause, Trigger
from holdco.company.units import Halt
from holdco.views.reading import Reader


@dataclass(frozen=True, slots=True)
class TriggerLine:
    trigger: Trigger
    held_by: str | None  # why it cannot fire
    next_at: int | None  # past, when it is due and no runtime has fired it yet

    @property
    def condition(self) -> str:
        subject, terms = self.trigger.subject, self.trigger.terms
        return {
            Cause.TASK_DONE: f"a task like {subject!r} is done",
            Cause.EVENT: f"the journal has a {subject}",
            Cause.SCHEDULE: f"{subject} ({terms or 'local time'})",
            Cause.INBOX: f"a file arrives in {subject}/",
            Cause.METRIC: f"{subject} goes {terms}",
        }[Cause(self.trigger.cause)]


async def trigger_lines(reader: Reader, direction: str | None = None) -> list[TriggerLine]:
    halted = await reader.rows("SELECT name, state, reason FROM units WHERE state != 'active'")
    halts = {row[0]: str(Halt(*row)) for row in halted}
    rows = await reader.rows(
        "SELECT * FROM triggers WHERE direction = coalesce(?, direction) ORDER BY direction, name", direction
    )
    lines = []
    for trigger in map(Trigger._make, rows):
        halt = next((halts[unit] for unit in trigger.units if unit in halts), None)
        next_at = trigger.due_at if trigger.cause == Cause.SCHEDULE and not halt else None
        lines.append(TriggerLine(trigger, halt or trigger.problem, next_at))
    return lines
