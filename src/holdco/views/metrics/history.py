"""One task's journal entries, with its parts', read in order into counts. No text is looked at."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from holdco.company.contracts import STEERING, Duty, Stage
from holdco.names import FOUNDER, RUNTIME, TEMPORARY_MARK, task_label
from holdco.store.transaction import Row
from holdco.views.metrics.counts import LEADING, NOTHING, WHOLE, Subject, week_of

_PURPOSE_OF_DUTY: dict[str | None, str] = {
    Duty.PLAN: "planning",
    Duty.EXECUTE: "execution",
    Duty.VERIFY: "checking",
    Duty.REVIEW: "checking",
}
_JUDGES = (Duty.VERIFY, Duty.REVIEW)


class Member(NamedTuple):
    """A task or one of its parts."""

    id: int
    parent: int | None
    direction: str
    kind: str
    route: str
    state: str
    started_at: int | None
    finished_at: int | None


class Entry(NamedTuple):
    task: int
    at: int
    event: str
    actor: str
    cost: int | None
    duty: str | None  # of its run
    step: int | None
    stage: str | None
    card: int | None


class Escalation(NamedTuple):
    cause: str
    is_decided: bool  # by the founder
    milliseconds: int | None

    @property
    def counts(self) -> dict[str, int]:
        timed = self.is_decided and self.milliseconds is not None
        return {"attention": self.milliseconds or 0, "decided": int(self.is_decided), "timed": int(timed)}


@dataclass(slots=True)
class StepCost:
    task: int
    step: int
    role: str = RUNTIME
    work: int = 0
    check: int | None = None

    @property
    def excess(self) -> int:
        return max(0, (self.check or 0) - self.work)


@dataclass(slots=True)
class _Progress:
    """How far one task or part has come."""

    member: Member
    worker: str = RUNTIME  # the last role that worked on it and was no judge
    authors: set[str] = field(default_factory=set)
    author: str | None = None  # of the latest attempt, until that is rejected
    step: int = 1  # in hand, as far as its entries tell
    is_judged: bool = False
    rejected_steps: set[int] = field(default_factory=set)
    redone_steps: set[int] = field(default_factory=set)
    is_replanned: bool = False
    is_in_rework: bool = False
    has_verdict: bool = False
    returns: int = 0


class History:
    def __init__(self, members: list[Member], escalations: dict[int, Escalation]) -> None:
        """The whole comes first among the members."""
        self._whole, self._escalations = members[0], escalations
        self._progress = {each.id: _Progress(each) for each in members}
        self._counts: defaultdict[str, dict[str, int]] = defaultdict(NOTHING.copy)
        self._causes: defaultdict[str, list[str]] = defaultdict(list)
        self._reached_review = self._was_aided = False
        self._first_done_at: int | None = None
        self._last_at = 0
        self.steps: dict[tuple[int, int], StepCost] = {}

    def read(self, entry: Entry) -> None:
        self._last_at = entry.at
        READERS[entry.event](self, self._progress[entry.task], entry)

    def rows(self, zone: str | None) -> list[Row]:
        """Call it once, after the last entry."""
        self._count_results()
        whole, cycle = self._whole, None
        of_the_task = {}
        if whole.route != STEERING and whole.started_at is not None:
            of_the_task = {
                "tasks": 1,
                "accepted": int(whole.state == "done"),
                "attempted": int(self._reached_review or whole.state == "cancelled"),
                "unaided": int(self._reached_review and not self._was_aided),
            }
            if whole.state == "done" and self._first_done_at is not None:
                cycle = self._first_done_at - whole.started_at
        at, kind = whole.finished_at or self._last_at, LEADING if whole.route == STEERING else whole.kind
        subject = Subject(task_label(whole.id), whole.direction, kind, at, week_of(at, zone))
        self._counts[WHOLE].update(of_the_task)
        return [
            subject.row(role, counts | of_the_task, cycle, " ".join(self._causes.get(role, ())))
            for role, counts in self._counts.items()
        ]

    def _count(self, role: str, name: str, amount: int = 1) -> None:
        self._counts[WHOLE][name] += amount
        self._counts[role][name] += amount

    def _count_results(self) -> None:
        for each in self._progress.values():
            for role in (WHOLE, *each.authors) if each.has_verdict else ():
                self._counts[role]["results"] += 1
                self._counts[role]["passed"] += not each.returns
        for step in self.steps.values():
            if step.check is not None:
                self._count(step.role, "checked_steps")
            if excess := step.excess:
                self._count(step.role, "dear_steps")
                self._count(step.role, "excess", excess)

    def _count_on_result(self, of: _Progress, name: str) -> None:
        for role in (WHOLE, *of.authors):
            self._counts[role][name] += 1

    def _is_in_rework(self, of: _Progress) -> bool:
        if of.is_in_rework or not (parent := of.member.parent):
            return of.is_in_rework
        above = self._progress[parent]
        return self._is_in_rework(above) or above.step in above.redone_steps

    def _call(self, of: _Progress, entry: Entry) -> None:
        role, duty, step, cost = role_name(entry.actor), entry.duty, entry.step or 0, entry.cost or 0
        is_again = of.is_replanned if duty == Duty.PLAN else step in of.redone_steps
        purpose = "rework" if is_again or self._is_in_rework(of) else _PURPOSE_OF_DUTY.get(duty)
        self._count(role, purpose or "coordination", cost)
        self._count(role, "calls")
        self._reached_review |= duty == Duty.REVIEW and not of.member.parent
        if duty not in _JUDGES:
            of.worker = role
        if step := 1 if of.member.route == "direct" else step:
            of.step = entry.step or of.step
            costs = self.steps.setdefault((entry.task, step), StepCost(entry.task, step))
            if duty in _JUDGES:
                costs.check = (costs.check or 0) + cost
            else:
                costs.role, costs.work = role, costs.work + cost

    def _submitted(self, of: _Progress, entry: Entry) -> None:
        of.step = (entry.step or 0) + 1
        if entry.duty:  # a role's, and not code's or the founder's
            of.author, of.is_judged = role_name(entry.actor), False
            of.authors.add(of.author)

    def _verified(self, of: _Progress, entry: Entry) -> None:
        of.step = (entry.step or 0) + 1
        self._judged(of)

    def _judged(self, of: _Progress) -> None:
        if of.author and not of.is_judged:
            of.is_judged = True
            self._count(of.author, "judged")

    def _checks_passed(self, of: _Progress, entry: Entry) -> None:
        if entry.stage == Stage.TEST:
            self._judged(of)
        else:
            self._reached_review |= not of.member.parent

    def _rejected(self, of: _Progress, entry: Entry) -> None:
        """A stage that sends work back without handing any off rejects the latest attempt before it."""
        step = of.step = entry.step or 0
        of.redone_steps.add(step)
        if of.author:
            self._judged(of)
            self._count(of.author, "rejected")
            self._count(of.author, "repeats", step in of.rejected_steps)
            of.rejected_steps.add(step)
            of.author = None

    def _undone(self, of: _Progress, entry: Entry) -> None:
        of.redone_steps.update(range(entry.step or 1, of.step + 1))
        of.step = entry.step or 1

    def _run_failed(self, of: _Progress, entry: Entry) -> None:
        if entry.duty in (Duty.EXECUTE, Duty.LEAD):
            of.redone_steps.add(entry.step or 0)

    def _replanning(self, of: _Progress, entry: Entry) -> None:
        of.is_replanned = True

    def _accepted(self, of: _Progress, entry: Entry) -> None:
        of.has_verdict = True
        self._reached_review |= not of.member.parent

    def _returned(self, of: _Progress, entry: Entry) -> None:
        self._reopened(of, entry)
        if entry.stage != Stage.LAND:  # where other work has got in its way
            self._accepted(of, entry)
            self._count_on_result(of, "returns")
            if of.returns:
                self._count_on_result(of, "repeats")
            of.returns += 1

    def _reopened(self, of: _Progress, entry: Entry) -> None:
        of.is_in_rework = True
        self._count_on_result(of, "rounds")

    def _done(self, of: _Progress, entry: Entry) -> None:
        if not of.member.parent and self._first_done_at is None:
            self._first_done_at = entry.at

    def _raised(self, of: _Progress, entry: Entry) -> None:
        if escalation := self._escalations.get(entry.card or 0):
            for name, amount in escalation.counts.items():
                self._count(of.worker, name, amount)
            for role in (WHOLE, of.worker):
                self._causes[role].append(escalation.cause)

    def _aided(self, of: _Progress, entry: Entry) -> None:
        self._was_aided |= entry.actor == FOUNDER and not self._reached_review

    def _moved(self, of: _Progress, entry: Entry) -> None:
        """What has changed is in the task's row, or the card's."""


READERS = {
    "call_settled": History._call,
    "call_failed": History._call,
    "step_submitted": History._submitted,
    "step_accepted": History._verified,
    "checks_passed": History._checks_passed,
    "step_rejected": History._rejected,
    "steps_undone": History._undone,
    "run_failed": History._run_failed,
    "task_replanning": History._replanning,
    "task_accepted": History._accepted,
    "task_returned": History._returned,
    "task_reopened": History._reopened,
    "task_done": History._done,
    "card_raised": History._raised,
    **dict.fromkeys(
        ("card_approved", "card_rejected", "note_sent", "task_taken", "run_stopped"), History._aided
    ),
    **dict.fromkeys(("task_started", "task_cancelled"), History._moved),
}


def role_name(actor: str) -> str:
    """Temporary roles of one name count as one, whichever task they were made for."""
    name, mark, _ = actor.partition(TEMPORARY_MARK)
    return name + mark
