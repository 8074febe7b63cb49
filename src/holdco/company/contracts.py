"""What a task promises, and the stages that it goes through."""

import json
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple


class Stage(StrEnum):
    PLAN = "plan"
    EXECUTE = "execute"
    VERIFY = "verify"
    CHECK = "check"
    REVIEW = "review"
    LAND = "land"


# The stages that repeat for every step.
STEP_STAGES = (Stage.EXECUTE, Stage.VERIFY)

ROUTES: dict[str, tuple[Stage, ...]] = {
    "planned": (Stage.PLAN, Stage.EXECUTE, Stage.VERIFY, Stage.CHECK, Stage.REVIEW, Stage.LAND),
    "direct": (Stage.EXECUTE, Stage.CHECK, Stage.REVIEW, Stage.LAND),
}

RESUMED_PRIORITY = 0
PRIORITIES = {"critical": 1, "fix": 2, "feature": 3, "polish": 4}
FIX_KINDS = ("critical", "fix")


STEPS_QUERY = "SELECT number, title, criterion, summary, executor, attempts, done FROM steps WHERE task = ?"


class Step(NamedTuple):
    number: int
    title: str
    criterion: str
    summary: str | None
    executor: str | None
    attempts: int
    done: bool


@dataclass(frozen=True, slots=True)
class Contract:
    title: str
    brief: str
    role: str | None
    criteria: list[str]
    checks: list[str]
    write: list[str]
    protect: list[str]
    attachments: dict[str, str]  # name to artifact

    @staticmethod
    @lru_cache(maxsize=256)
    def from_json(stored: bytes) -> "Contract":
        return Contract(**json.loads(stored))
