"""Ordinary tasks whose typed outputs are all that goes up to the holding."""

from dataclasses import dataclass
from typing import Any

from holdco.company import endings, intake, settings, steps, tasks
from holdco.company.contracts import Stage, outputs_of
from holdco.company.events import Event
from holdco.company.intake import Origin
from holdco.company.portfolio import lives
from holdco.company.portfolio.lives import Life, LifeStage
from holdco.company.tasks import Task
from holdco.names import HOLDING, RUNTIME
from holdco.store.transaction import Tx, marks
from holdco.text import one_line
from holdco.workspace.schema import TaskOrder

RESEARCHERS = {
    "demand": "demand-researcher",
    "competitors": "competitor-researcher",
    "economics": "economist",
}
OUTLOOK, SCOUTING, DESIGN = "outlook", "scouting", "design"
LONGEST_LINE, MOST_LINES = 1500, 8
_RESEARCH_CRITERIA = [
    "Each claim has a source that someone else could look up, or is marked as an inference",
    "What could not be found out is listed under unknowns, and is not guessed",
]


@dataclass(frozen=True)
class Finding:
    topic: str
    task: str
    finding: str | None  # None if no report was accepted
    sources: list[str]
    unknowns: list[str]

    def __str__(self) -> str:
        if self.finding is None:
            return f"{self.topic.capitalize()} ({self.task}): no report was accepted."
        lists = {"Sources": self.sources or ["none"], "Unknown": self.unknowns}
        rest = (f"\n  {name}: {'; '.join(items)}" for name, items in lists.items() if items)
        return f"{self.topic.capitalize()} ({self.task}): {self.finding}{''.join(rest)}"


def add(tx: Tx, unit: str, topic: str, order: TaskOrder, subject: str | None = None) -> int:
    task = intake.add_task(tx, unit, order, origin=Origin(owner=RUNTIME))
    tx.run("INSERT INTO inquiries VALUES (?, ?, ?, ?)", task, unit, topic, subject)
    return task


def unfinished(tx: Tx, direction: str, *topics: str) -> list[Task]:
    return tasks.where(
        tx,
        f"id IN (SELECT task FROM inquiries WHERE direction = ? AND topic IN ({marks(topics)}))"
        " AND +finished_at IS NULL",
        *(direction, *topics),
    )


def outputs(tx: Tx, task: Task) -> dict[str, Any]:
    return outputs_of(steps.of(tx, task.id)) if task.state == tasks.State.DONE else {}


def lines(items: list[str]) -> list[str]:
    return [one_line(each, LONGEST_LINE // 4) for each in items[:MOST_LINES]]


def begin_research(tx: Tx, life: Life, questions: dict[str, str]) -> None:
    """`questions` names the topics, each with what is still wanted of it."""
    hypothesis, number = settings.current(tx).direction(life.direction).hypothesis, life.rounds + 1
    lives.note(tx, life.direction, Event.RESEARCH_BEGUN, round=number)
    lives.enter(tx, life, LifeStage.RESEARCH, rounds=number)
    for topic, question in questions.items():
        earlier = [f"Found so far: {each}" for each in findings(tx, life.direction) if each.topic == topic]
        order = TaskOrder(
            title=f"Research {topic}" + f" (round {number})" * (number > 1),
            brief="\n\n".join(filter(None, [f"The hypothesis: {hypothesis}", *earlier, question])),
            route="direct",
            role=RESEARCHERS[topic],
            criteria=_RESEARCH_CRITERIA,
            outputs={"finding": "string", "sources": "list", "unknowns": "list"},
        )
        add(tx, life.direction, topic, order)


def findings(tx: Tx, direction: str) -> list[Finding]:
    found = []
    for task_id, topic in tx.rows(
        "SELECT task, topic FROM inquiries WHERE direction = ? ORDER BY 1", direction
    ):
        if topic in RESEARCHERS and (task := tasks.get(tx, task_id)).finished_at is not None:
            given = outputs(tx, task)
            finding = one_line(given["finding"], LONGEST_LINE) if given else None
            sources, unknowns = lines(given.get("sources", [])), lines(given.get("unknowns", []))
            found.append(Finding(topic, task.label, finding, sources, unknowns))
    return found


def unreported(tx: Tx, direction: str) -> str:
    """The topics with no accepted report."""
    reported = {each.topic for each in findings(tx, direction) if each.finding}
    return " or ".join(topic for topic in RESEARCHERS if topic not in reported)


def ask_for_outlook(tx: Tx, direction: str, figures: str) -> None:
    order = TaskOrder(
        title="Report to the holding",
        brief=f"The holding is about to review this direction. Code has gathered these figures:\n{figures}",
        kind="fix",  # ahead of its other work, since the review waits for it
        route="direct",
        role="reporter",
        criteria=["It agrees with the figures given, and does not take accepted work or praise for demand"],
        outputs={"forecast": "string", "risks": "list", "open_questions": "list"},
    )
    add(tx, direction, OUTLOOK, order)


def last_outlook(tx: Tx, direction: str) -> dict[str, Any]:
    """Empty once the review that it was written for has been decided."""
    task = tx.value("SELECT max(task) FROM inquiries WHERE direction = ? AND topic = ?", direction, OUTLOOK)
    return outputs(tx, tasks.get(tx, task)) if task else {}


def forget_outlook(tx: Tx, direction: str) -> None:
    tx.run("DELETE FROM inquiries WHERE direction = ? AND topic = ?", direction, OUTLOOK)


def drop(tx: Tx, direction: str, *topics: str) -> None:
    _cancel(tx, unfinished(tx, direction, *topics), "the holding decides without it")


def drop_designs(tx: Tx, subject: str) -> None:
    its_own = tx.column("SELECT task FROM inquiries WHERE direction = ? AND subject = ?", HOLDING, subject)
    _cancel(
        tx, [each for each in unfinished(tx, HOLDING, DESIGN) if each.id in its_own], f"{subject} was closed"
    )


def _cancel(tx: Tx, under_way: list[Task], why: str) -> None:
    if waiting := [each for each in under_way if each.stage != Stage.LAND]:
        endings.cancel(tx, waiting, why, actor=RUNTIME)


def scout(tx: Tx, focus: str = "") -> int:
    """Returns the task, which may be one that was already under way."""
    if under_way := unfinished(tx, HOLDING, SCOUTING):
        return under_way[0].id
    return add(tx, HOLDING, SCOUTING, TaskOrder(title="Scout for ideas", brief=focus, route="scouting"))
