"""What is free for a queued task just now. The dispatcher acts on this, and the views explain from it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from holdco.company.contracts import FIX_KINDS, MESSAGE, RESUMED_PRIORITY
from holdco.company.tasks import STARVED, Task
from holdco.company.units import Halt
from holdco.company.working_hours import timetable
from holdco.names import HOLDING, lineage
from holdco.store.transaction import Row, Tx

QUERIES = (
    "SELECT timezone FROM holding",
    "SELECT name, slots, feature_slots, working_hours, night_shift_until FROM units"
    f" WHERE parent = '{HOLDING}' OR name = '{HOLDING}'",
    "SELECT name, state, reason FROM units WHERE state != 'active' AND (state != 'closed'"
    " OR name IN (SELECT unit FROM lanes))",
    "SELECT id, direction, kind, uses FROM tasks WHERE state IN ('active', 'review')",
    f"SELECT unit, min(id), waiting_on FROM tasks WHERE {STARVED} GROUP BY +unit",
    "SELECT name, places FROM resources",
)


class Lane(NamedTuple):
    """Queued tasks that are alike in all that decides whether they can start."""

    direction: str
    unit: str
    priority: int
    kind: str
    uses: str

    @classmethod
    def of(cls, task: Task) -> "Lane":
        return cls(task.direction, task.unit, task.priority, task.kind, task.uses)


class Limits(NamedTuple):
    slots: int
    feature_slots: int
    working_hours: str | None
    night_shift_until: int


class Capacity:
    def __init__(self, now: int, answers: Sequence[list[Row]]) -> None:
        """`answers` are the rows of each of QUERIES."""
        holding, directions, halts, at_work, starved, resources = answers
        self.now = now
        self.zone: str | None = holding[0][0]
        self.limits = {row[0]: Limits._make(row[1:]) for row in directions}
        self.starved: dict[str, tuple[int, str | None]] = {unit: (task, why) for unit, task, why in starved}
        self.places: dict[str, int] = dict(resources)
        self.holders: defaultdict[str, list[int]] = defaultdict(list)
        self.slots_used: defaultdict[str, int] = defaultdict(int)
        self._feature_slots_used: defaultdict[str, int] = defaultdict(int)
        self._halts = {row[0]: Halt(*row) for row in halts}
        for row in at_work:
            self.take(*row)

    @classmethod
    def read(cls, tx: Tx) -> "Capacity":
        return cls(tx.now, [tx.rows(query) for query in QUERIES])

    def take(self, task: int, direction: str, kind: str, uses: str) -> None:
        if kind == MESSAGE:
            return
        self.slots_used[direction] += 1
        self._feature_slots_used[direction] += kind not in FIX_KINDS
        for name in uses.split():
            self.holders[name].append(task)

    def admits(self, lane: Lane) -> bool:
        return self.has_slot(lane) and not (
            self.halt(lane) or self.closed_until(lane) or self.is_behind_money(lane) or self.lacking(lane)
        )

    def has_slot(self, lane: Lane) -> bool:
        if lane.kind == MESSAGE:
            return True
        limits, used = self.limits[lane.direction], self.slots_used[lane.direction]
        if used >= limits.slots:
            return lane.kind == "critical" and used == limits.slots  # one may exceed the limit
        return lane.kind in FIX_KINDS or self._feature_slots_used[lane.direction] < limits.feature_slots

    def halt(self, lane: Lane) -> Halt | None:
        return next((self._halts[unit] for unit in lineage(lane.unit) if unit in self._halts), None)

    def closed_until(self, lane: Lane) -> int | None:
        limits = self.limits[lane.direction]
        if lane.kind == MESSAGE or not limits.working_hours or self.now < limits.night_shift_until:
            return None
        is_open, next_opening = timetable(limits.working_hours, self.zone, self.now)
        return None if is_open else next_opening

    def is_behind_money(self, lane: Lane) -> bool:
        return lane.priority != RESUMED_PRIORITY and lane.unit in self.starved

    def lacking(self, lane: Lane) -> list[str]:
        """The resources that it uses and cannot have."""
        return [name for name in lane.uses.split() if len(self.holders[name]) >= self.places.get(name, 0)]
