"""How units, tasks and cards are named."""

import re
from functools import lru_cache

from holdco.refusal import Refusal

HOLDING = "holding"
FOUNDER = "founder"
RUNTIME = "runtime"
PURGED = "[purged]"  # stands for text that is gone
BELL = "the bell"  # a channel; no name in a file has a space

# A temporary role or team ends in this and its task's number, which no name in a file can.
TEMPORARY_MARK = "+"


@lru_cache(maxsize=4096)
def lineage(unit: str) -> tuple[str, ...]:
    """A unit and its ancestors, nearest first. A team is named by its path: `site/engineering`."""
    if unit == HOLDING:
        return (HOLDING,)
    return (unit, *lineage(unit.rpartition("/")[0] or HOLDING))


def is_temporary(name: str) -> bool:
    return TEMPORARY_MARK in name


def direction_of(unit: str) -> str:
    return unit.partition("/")[0]


def valid_metric(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise ValueError(f"{name!r} cannot name a metric: use up to 64 letters, digits, dots, - and _")
    return name


def task_label(task: int) -> str:
    return f"T-{task:04}"


def card_label(card: int) -> str:
    return f"Q-{card:03}"


def decision_label(decision: int) -> str:
    return f"D-{decision:03}"


def action_label(action: int) -> str:
    return f"A-{action:03}"


def run_label(run: int) -> str:
    return f"R-{run:04}"


def entry_label(seq: int) -> str:
    return f"J-{seq}"


def idea_label(idea: int) -> str:
    return f"I-{idea:03}"


def experiment_label(experiment: int) -> str:
    return f"E-{experiment:03}"


def forecast_label(forecast: int) -> str:
    return f"F-{forecast:03}"


def version_label(version: int) -> str:
    return f"V-{version:03}"


def version_number(label: str) -> int:
    return _number(label, "V", "a version id, such as V-001")


def evaluation_label(evaluation: int) -> str:
    return f"EV-{evaluation:03}"


def evaluation_number(label: str) -> int:
    return _number(label, "EV", "an evaluation id, such as EV-001")


def review_label(review: int) -> str:
    return f"W-{review:03}"


def review_number(label: str) -> int:
    return _number(label, "W", "a weekly review's id, such as W-001")


def idea_number(label: str) -> int:
    return _number(label, "I", "an idea id, such as I-001")


def decision_number(label: str) -> int:
    return _number(label, "D", "a decision id, such as D-001")


def task_number(label: str) -> int:
    return _number(label, "T", "a task id, such as T-0001")


def memory_number(label: str) -> int:
    return _number(label, "M", "a memory id, such as M-001")


def run_number(label: str) -> int:
    return _number(label, "R", "a run id, such as R-0001")


def card_number(label: str) -> int:
    return _number(label, "Q", "a card id, such as Q-001")


def _number(label: str, letter: str, expected: str) -> int:
    if found := re.fullmatch(rf"(?:{letter}-?)?(\d{{1,12}})", label.strip(), re.IGNORECASE):
        return int(found[1])
    raise Refusal("bad_id", f"{label!r} is not {expected}.")
