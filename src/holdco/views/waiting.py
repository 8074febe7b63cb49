"""Why a task that nothing has blocked is not moving."""

from collections.abc import Sequence
from dataclasses import dataclass

from holdco.company import working_hours
from holdco.company.capacity import QUERIES, Capacity, Lane
from holdco.company.tasks import AT_WORK, State, Task
from holdco.names import lineage, task_label
from holdco.views.reading import Reader

HOLDERS_SHOWN = 3


async def reasons(reader: Reader, tasks: Sequence[Task]) -> list[str | None]:
    """For each task, what it waits for; None if it is moving or finished."""
    queue = (
        await _queue(reader)
        if any(task.state == State.QUEUED or _waits_for_lead(task) for task in tasks)
        else None
    )
    calls = await _calls(reader) if any(task.state in AT_WORK for task in tasks) else None

    def reason(task: Task) -> str | None:
        if queue and task.state == State.QUEUED:
            return queue.why_waiting(task)
        if queue and _waits_for_lead(task) and (halt := queue.capacity.halt(Lane.of(task))):
            return str(halt)  # which keeps its lead asleep
        return task.waiting_on or (calls.why_waiting(task) if calls else None)

    return [reason(task) for task in tasks]


def _waits_for_lead(task: Task) -> bool:
    return (task.wait or "").startswith(("roadmap:", "checkpoint:"))


@dataclass(frozen=True)
class _Queue:
    capacity: Capacity
    has_runtime: bool
    agents_free: dict[str, int]

    def why_waiting(self, task: Task) -> str:
        capacity, lane = self.capacity, Lane.of(task)
        lacking = capacity.lacking(lane)
        if halt := capacity.halt(lane):
            return str(halt)
        if name := next((name for name in lacking if not capacity.places.get(name)), None):
            problem = "is set to 0 in" if name in capacity.places else "is no longer in"
            return f"Waits for {name}, which {problem} [resources] of holding.toml. Add it, or cancel this"
        if capacity.is_behind_money(lane):
            ahead, reason = capacity.starved[task.unit]
            return f"Waits behind {task_label(ahead)}, which waits for money. {reason or ''}".strip()
        if opening := capacity.closed_until(lane):
            begin = working_hours.show(opening, capacity.zone)
            return f"Waits for working hours, from {begin}, or for `holdco night-shift {task.direction}`"
        if not self.has_runtime:
            return "Waits for a runtime: open the cockpit, or run `holdco run`"
        payer = next((unit for unit in lineage(task.unit) if unit in self.agents_free), None)
        if payer and self.agents_free[payer] < 1:
            return f"Waits for an agent: all those in the budget of {payer} are at work"
        if lacking:
            return "Waits for " + ", and for ".join(map(self._held, lacking))
        used, slots = capacity.slots_used[task.direction], capacity.limits[task.direction].slots
        kept = "; the rest are kept for fixes" if used < slots and not capacity.has_slot(lane) else ""
        return f"Waits for a slot in {task.direction} ({used} in use{kept})"

    def _held(self, resource: str) -> str:
        holders = sorted(self.capacity.holders[resource])
        more = f" and {len(holders) - HOLDERS_SHOWN} more" if len(holders) > HOLDERS_SHOWN else ""
        return f"{resource}, held by {', '.join(map(task_label, holders[:HOLDERS_SHOWN]))}{more}"


@dataclass(frozen=True)
class _Calls:
    """The turnstile's line is not stored. A run that holds nothing while every place is taken is in it."""

    limit: int
    in_flight: int
    busy: set[int]

    def why_waiting(self, task: Task) -> str | None:
        if task.state in AT_WORK and task.run and task.id not in self.busy and self.in_flight >= self.limit:
            return f"Waits for its turn to call a model (rules.concurrent_calls is {self.limit})"
        return None


async def _queue(reader: Reader) -> _Queue:
    agents = await reader.rows(
        "SELECT unit, cap - reserved - delegated FROM budgets WHERE dimension = 'agents' AND cap IS NOT NULL"
    )
    return _Queue(
        Capacity(reader.now, [await reader.rows(query) for query in QUERIES]),
        has_runtime=(await reader.rows("SELECT runtime_pid FROM holding"))[0][0] is not None,
        agents_free=dict(agents),
    )


async def _calls(reader: Reader) -> _Calls:
    held = await reader.rows("SELECT task, model IS NOT NULL FROM reservations")
    limit = (await reader.rows("SELECT concurrent_calls FROM holding"))[0][0]
    return _Calls(limit, sum(is_call for _, is_call in held), {task for task, _ in held})
