"""The rows of evaluations and of their trials, and what a finished one comes to."""

from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from holdco.names import evaluation_label


class TrialState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    PASSED = "passed"
    FAILED = "failed"
    CUT = "cut"  # by a budget or by the founder
    BROKEN = "broken"  # by something other than the roles' work, such as a model that is down


UNFINISHED = "state IN ('waiting', 'running')"


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"


class Evaluation(NamedTuple):
    """The columns are explained in the store's schema."""

    id: int
    setups: str
    usd_limit: int
    version: int | None
    covers: str
    gaps: str
    since_seq: int
    is_scripted: int
    started_by: str
    created_at: int
    finished_at: int | None

    @property
    def label(self) -> str:
        return evaluation_label(self.id)


class Trial(NamedTuple):
    id: int
    evaluation: int
    setup: int
    direction: str
    name: str
    subject: str
    pass_rate: float
    number: int
    conditions: str
    state: str
    reason: str | None
    milliseconds: int
    interventions: int

    @property
    def case(self) -> str:
        return f"{self.direction}/{self.name}"

    @property
    def account(self) -> str:
        return f"trial:{self.id}"

    @property
    def setup_account(self) -> str:
        return f"evaluation:{self.evaluation}:{self.setup}"


def by_case(trials: Sequence[Trial]) -> dict[str, list[Trial]]:
    grouped = defaultdict[str, list[Trial]](list)
    for trial in trials:
        grouped[trial.case].append(trial)
    return dict(grouped)


def outcome_of(trials: Sequence[Trial]) -> Outcome:
    """Every case must reach its own rate. One that only lacks verdicts for that is undecided."""
    found = set()
    for own in by_case(trials).values():
        states, needed = [each.state for each in own], own[0].pass_rate
        if states.count(TrialState.PASSED) / len(own) >= needed:
            found.add(Outcome.PASSED)
        elif (len(own) - states.count(TrialState.FAILED)) / len(own) < needed:
            return Outcome.FAILED
        else:
            found.add(Outcome.INCONCLUSIVE)
    return Outcome.PASSED if found == {Outcome.PASSED} else Outcome.INCONCLUSIVE
