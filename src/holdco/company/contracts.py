"""What a task promises, the steps that it is made of, and the stages that it goes through."""

import json
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

from holdco.names import FOUNDER


class Stage(StrEnum):
    """Every task meets these in this order, and passes over those that do not apply to it."""

    STEER = "steer"  # the whole of a direction lead's own task
    GOVERN = "govern"  # the whole of the holding's lead's own task
    DECIDE = "decide"  # the whole of a task that puts a call to a lead
    ANSWER = "answer"  # the whole of a task that puts the founder's message to a lead
    MARK = "mark"  # the whole of a task that marks the groups of a weekly review
    PLAN = "plan"
    EXECUTE = "execute"
    TEST = "test"  # the step's own checks
    VERIFY = "verify"
    CHECK = "check"  # the task's checks
    REVIEW = "review"
    QA = "qa"
    ACCEPT = "accept"  # by the founder
    LAND = "land"


STEP_STAGES = (Stage.EXECUTE, Stage.TEST, Stage.VERIFY)
FINAL_STAGES = (Stage.CHECK, Stage.REVIEW, Stage.QA, Stage.ACCEPT, Stage.LAND)


class Duty(StrEnum):
    """What one run is for."""

    PLAN = "plan"
    EXECUTE = "execute"
    VERIFY = "verify"
    REVIEW = "review"
    LEAD = "lead"
    STEER = "steer"
    GOVERN = "govern"
    DECIDE = "decide"
    ANSWER = "answer"
    MARK = "mark"


class Doer(StrEnum):
    ROLE = "role"
    LEAD = "lead"  # through tasks that it gives to others
    CODE = "code"
    FOUNDER = "founder"


# Any other route is a workflow. `panel` is one that is built in.
ROUTES = ("planned", "direct", "team")
STEERING = "steer"

RESUMED_PRIORITY = 0
PRIORITIES = {"critical": 1, "fix": 2, "feature": 3, "polish": 4}
FIX_KINDS = ("critical", "fix")
MESSAGE = "message"  # the kind of a task at the stage ANSWER. It takes no slot


@dataclass(frozen=True, slots=True)
class Method:
    """How a step is done and judged. Planners, workflows and the corrector all make this one kind."""

    name: str = ""
    by: str = Doer.ROLE
    role: str | None = None
    instructions: str = ""
    inputs: list[str] | None = None  # the earlier outputs that it sees; None is every earlier hand-off
    outputs: dict[str, str] = field(default_factory=dict)
    checks: list[str] = field(default_factory=list)
    command: str | None = None
    parallel: int = 1
    verify: bool = True
    verifier: str | None = None
    return_to: int | None = None
    most_returns: int = 0
    files_tasks: str | None = None
    is_manual: bool = False
    only_if: str | None = None  # the output without which the founder is not asked
    reconcile: str | None = None
    orders: str | None = None
    calls: str | None = None  # the action that code calls in its role's name
    from_founder: bool = False  # so its checks and its command need no capability


@dataclass(frozen=True, slots=True)
class Handoff:
    summary: str
    outputs: dict[str, Any] = field(default_factory=dict)
    assumptions: list[str] = field(default_factory=list)
    open_questions: list[str] = field(default_factory=list)


STEPS_QUERY = (
    "SELECT number, title, criterion, summary, executor, attempts, done, stored_method, stored_handoff,"
    " returns, began_at, rounds, first_child FROM steps WHERE task = ?"
)


class Step(NamedTuple):
    number: int
    title: str
    criterion: str
    summary: str | None
    executor: str | None
    attempts: int
    done: bool
    stored_method: str
    stored_handoff: str | None
    returns: int
    began_at: str | None
    rounds: int
    first_child: int | None

    @property
    def method(self) -> Method:
        return _method(self.stored_method)

    @property
    def handoff(self) -> Handoff | None:
        if self.summary is None:
            return None
        return Handoff(self.summary, **json.loads(self.stored_handoff or "{}"))


@lru_cache(maxsize=256)
def _method(stored: str) -> Method:
    return Method(**json.loads(stored))


def outputs_of(steps: list[Step]) -> dict[str, Any]:
    """The latest value handed off under each name."""
    handoffs = (step.handoff for step in steps if step.stored_handoff)
    return {name: value for each in handoffs if each for name, value in each.outputs.items()}


@dataclass(frozen=True, slots=True)
class Contract:
    title: str
    brief: str = ""
    owner: str = FOUNDER  # or the lead who gave it
    role: str | None = None
    reviewer: str | None = None
    qa: str | None = None
    founder_accepts: bool = False
    pilot: str | None = None  # its phase in one
    criteria: list[str] = field(default_factory=list)
    constraints: list[str] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    outputs: dict[str, str] = field(default_factory=dict)
    write: list[str] = field(default_factory=list)
    protect: list[str] = field(default_factory=list)
    attachments: dict[str, str] = field(default_factory=dict)  # name to artifact
    originals: dict[str, str] = field(default_factory=dict)  # the same, for the bytes of documents
    usd_limit: int | None = None
    return_to: int | None = None  # the step that a rejected review goes back to, in place of a corrective one

    @property
    def is_founders(self) -> bool:
        return self.owner == FOUNDER

    @staticmethod
    @lru_cache(maxsize=256)
    def from_json(stored: bytes) -> "Contract":
        return Contract(**json.loads(stored))
