"""How states, times and sums read. Each state has a mark of its own, so colour is never the only cue."""

from collections import Counter

from textual.content import Content

from holdco.amounts import dollars
from holdco.cockpit.drawing import ACCENT, BAD, GOOD, MUTED, WARNING, line, spread
from holdco.company.periods import local_time
from holdco.company.tasks import AT_WORK, State, Task
from holdco.company.units import UnitState
from holdco.views.portfolio import Unit
from holdco.views.software import Preparing
from holdco.views.tasks import TaskLine

TASK_MARKS: dict[str, tuple[str, str]] = {
    State.ACTIVE: ("▶", ACCENT),
    State.REVIEW: ("▷", ACCENT),
    State.BLOCKED: ("!", f"bold {WARNING}"),
    State.QUEUED: ("○", MUTED),
    State.BACKLOG: ("·", MUTED),
    State.DONE: ("✓", GOOD),
    State.CANCELLED: ("✗", MUTED),
}
UNIT_MARKS: dict[str, tuple[str, str]] = {
    UnitState.ACTIVE: ("●", GOOD),
    UnitState.PAUSED: ("‖", WARNING),
    UnitState.STOPPED: ("■", BAD),
    UnitState.CLOSING: ("✗", MUTED),
    UnitState.CLOSED: ("✗", MUTED),
}


def is_open(unit: Unit) -> bool:
    return unit.state not in (UnitState.CLOSING, UnitState.CLOSED)


def round_dollars(micros: int) -> str:
    return dollars(micros).removesuffix(".00")


def span(milliseconds: int) -> str:
    """In whole minutes at least, so that a screen at rest changes once a minute at most."""
    minutes = max(0, milliseconds) // 60_000
    if minutes < 60:
        return f"{minutes}m" if minutes else "<1m"
    return f"{minutes // 60}h" if minutes < 48 * 60 else f"{minutes // (24 * 60)}d"


def moment(at: int, zone: str | None) -> str:
    return f"{local_time(at, zone):%Y-%m-%d %H:%M}"


def tally(counts: Counter[str]) -> list[tuple[str, str]]:
    """Such as `2 at work` and `1 blocked`, each with its style."""
    named = [
        (sum(counts[state] for state in AT_WORK), "at work", MUTED),
        (counts[State.BLOCKED], "blocked", WARNING),
        (counts[State.DONE], "done", MUTED),
        (counts[State.QUEUED], "queued", MUTED),
        (counts[State.BACKLOG], "in backlog", MUTED),
        (counts[State.CANCELLED], "cancelled", MUTED),
    ]
    return [(f"{count:,} {name}", style) for count, name, style in named if count]


def progress(task: Task, most: int = 6) -> Content:
    """A dot for each step: done, in hand, or to come."""
    if task.step_count > most:
        return line((f"{task.step}/{task.step_count}", ACCENT))
    done = task.step if task.state in (State.REVIEW, State.DONE) else max(0, task.step - 1)
    in_hand = task.step - done
    return line(("●" * done, GOOD), ("◐" * in_hand, ACCENT), ("○" * (task.step_count - task.step), MUTED))


def standing(task_line: TaskLine, preparing: Preparing | None = None) -> str:
    """Where a task is, in a few words."""
    task = task_line.task
    if task.state not in AT_WORK:
        return task.state
    if preparing:
        return preparing.sentence
    words: list[str] = [task.stage]
    if task.state == State.ACTIVE and task.step:
        words.append(f"step {task.step} of {task.step_count}")
        words += [f"attempt {task.attempt}"] * (task.attempt > 1)
    return ", ".join(words) + (f" · {task_line.role}" if task_line.role else "")


def task_row(task: Task, now: int, width: int) -> Content:
    note = span(now - task.finished_at) if task.state == State.DONE and task.finished_at else task.state
    left = line(TASK_MARKS[task.state], " ", (task.label, MUTED), " ", task.title)
    return spread(left, (note, WARNING if task.state == State.BLOCKED else MUTED), width)
