"""What is counted. Every count adds up over tasks, so any group's figures come from sums."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from operator import add
from typing import NamedTuple

from holdco.company.periods import local_time
from holdco.store.transaction import Row

WHOLE = ""  # in the place of a role
LEADING, EVALUATION, NO_TASK = "leading", "evaluation", "no task"  # in the place of a kind of task
PURPOSES = ("planning", "execution", "checking", "coordination", "rework")


class Counts(NamedTuple):
    """In the order of the columns of `measures`."""

    tasks: int = 0  # that have started
    accepted: int = 0
    attempted: int = 0  # reached review, or were cancelled on the way
    unaided: int = 0
    attention: int = 0  # the founder's milliseconds
    decided: int = 0  # cards, by the founder
    timed: int = 0
    results: int = 0  # of tasks and parts, that have had a verdict
    passed: int = 0
    judged: int = 0  # attempts at steps
    rejected: int = 0
    returns: int = 0
    rounds: int = 0
    repeats: int = 0
    calls: int = 0
    planning: int = 0
    execution: int = 0
    checking: int = 0
    coordination: int = 0
    rework: int = 0
    checked_steps: int = 0
    dear_steps: int = 0
    excess: int = 0  # what the checks of those cost beyond the work
    forecasts: int = 0
    came_true: int = 0


NOTHING = dict.fromkeys(Counts._fields, 0)
COLUMNS = ("role", "subject", "direction", "kind", "at", "week", "cycle", "causes", *Counts._fields)


class Moments(NamedTuple):
    """The sums that fit a line through the rejections."""

    judged_weeks: int = 0
    judged_weeks_squared: int = 0
    rejected_weeks: int = 0


@dataclass
class Sums:
    counts: Counts = field(default_factory=Counts)
    moments: Moments = field(default_factory=Moments)
    cycles: list[int] = field(default_factory=list)
    causes: Counter[str] = field(default_factory=Counter)

    def take_in(self, other: "Sums") -> None:
        self.counts = Counts._make(map(add, self.counts, other.counts))
        self.moments = Moments._make(map(add, self.moments, other.moments))
        self.cycles += other.cycles
        self.causes.update(other.causes)


class Subject(NamedTuple):
    """What a row of counts is about, and the groups that it falls in."""

    label: str
    direction: str
    kind: str
    at: int
    week: int

    def row(self, role: str, counts: Mapping[str, int], cycle: int | None = None, causes: str = "") -> Row:
        return (role, *self, cycle, causes or None, *(NOTHING | dict(counts)).values())

    def rows(self, role: str, counts: Mapping[str, int], causes: str = "") -> list[Row]:
        """For what is one role's alone."""
        return [self.row(each, counts, causes=causes) for each in (WHOLE, role)]


def week_of(moment: int, zone: str | None) -> int:
    return (local_time(moment, zone).toordinal() - 1) // 7  # day 1 was a Monday


def monday_of(week: int) -> str:
    return date.fromordinal(week * 7 + 1).isoformat()
