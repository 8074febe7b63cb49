"""What the founder's words set in motion: conditions on later work, notes, and updates to documents."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from holdco.capabilities import path_glob
from holdco.company import cards, intake, notes, precedents, tasks, units
from holdco.company.cards import Card, Kind
from holdco.company.contracts import Stage
from holdco.company.events import Event
from holdco.company.leads import roadmaps
from holdco.company.precedents import Decision
from holdco.company.tasks import Task
from holdco.names import FOUNDER, direction_of
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import one_line
from holdco.workspace.schema import TaskOrder


def decide(
    tx: Tx,
    unit: str,
    statement: str,
    grounds: str,
    documents: Sequence[str] = (),
    card: Card | None = None,
) -> Decision:
    """Keep a decision, and file the task that updates the documents that it outdates."""
    try:
        documents = [path_glob(path) for path in documents]
    except ValueError as error:
        raise Refusal("bad_path", f"{error}.") from None
    unit, decider = units.find_open(tx, unit), card.decided_by if card and card.decided_by else FOUNDER
    decision = precedents.keep(tx, unit, statement, grounds, decider, card.id if card else None, documents)
    if documents:
        order = TaskOrder(
            title=one_line(f"Bring {', '.join(documents)} into line with {decision.label}", 200),
            brief=f"{decision.label} says: {decision.statement}\n\nChange only what that has made untrue.",
            route="direct",
            write=documents,
        )
        # After the work that the decision came from, which may well change the same files.
        source = [task.id for task in _waiting_for(tx, card) if not task.parent] if card else []
        intake.add_task(tx, unit, order, after=source)
    return decision


def impose(tx: Tx, card: Card, condition: str) -> None:
    """A condition becomes a criterion of the work that follows. With none to follow, it becomes a task."""
    held = {task.id: task for task in _waiting_for(tx, card)}
    if card.task and (own := tasks.get(tx, card.task)).state not in tasks.FINISHED:
        held[own.id] = own  # an overdue task does not wait for its card
    is_for_a_lead = card.kind in (Kind.ROADMAP, Kind.CHECKPOINT)
    if is_for_a_lead:
        held |= {task.id: task for task in roadmaps.governed_by(tx, card)}
    following: dict[int, Task] = {}
    for task in held.values():
        later = _after(tx, task)
        following |= {each.id: each for each in later}
        if task.parent or task.stage not in (Stage.ACCEPT, Stage.LAND):
            following[task.id] = task
        elif not later:  # it is past its review, so nobody would judge it by a new criterion
            order = TaskOrder(
                title=one_line(f"Meet the condition on {task.label}: {condition}", 200),
                brief=f"The founder let {task.label} ({task.title}) go ahead on this condition.",
                criteria=[condition],
            )
            intake.add_task(tx, task.unit, order, after=[task.id])
    for task in following.values():
        add_criterion(tx, task, condition, card)
    # So that it reaches the tasks that are yet to be filed. A question's answer is kept with its condition.
    if is_for_a_lead or not (following or card.topic.startswith(f"{Kind.QUESTION}:")):
        statement = f"{card.title}\nApproved on this condition: {condition}"
        decide(tx, direction_of(card.unit), statement, cards.body_of(tx, card).facts, card=card)


def send_note(tx: Tx, task_id: int, text: str) -> None:
    """It reaches the run that is under way at its next turn, every later run, and those of its parts."""
    if (task := tasks.get(tx, task_id)).state in tasks.FINISHED:
        raise Refusal(
            "finished", f"{task.label} is {task.state}, so no run would read it. Send it to {task.unit}."
        )
    if not 0 < len(text.strip()) <= precedents.LONGEST_STATEMENT:
        raise Refusal("bad_note", f"A note holds 1 to {precedents.LONGEST_STATEMENT:,} characters.")
    added = notes.add(tx, task, notes.NoteKind.FOUNDER, FOUNDER, text)
    tx.run("UPDATE runs SET unheard_from = ? WHERE id = ? AND unheard_from IS NULL", added, task.run)
    tasks.note(tx, task, Event.NOTE_SENT, text=text)
    for part in tasks.where(tx, "parent = ? AND +finished_at IS NULL", task.id):
        send_note(tx, part.id, text)


def _waiting_for(tx: Tx, card: Card) -> list[Task]:
    return tasks.where(tx, "wait = ? ORDER BY id", card.topic)


def _after(tx: Tx, task: Task) -> list[Task]:
    """Another direction's task may come after this one, but is told nothing of it."""
    return tasks.where(
        tx,
        "id IN (WITH RECURSIVE later (id) AS (SELECT task FROM dependencies WHERE needs = ?"
        " UNION SELECT task FROM dependencies JOIN later ON needs = later.id) SELECT id FROM later)"
        " AND +finished_at IS NULL AND +direction = ?",
        *(task.id, task.direction),
    )


def add_criterion(tx: Tx, task: Task, condition: str, card: Card) -> Task:
    if condition in (contract := tasks.contract_of(tx, task)).criteria:
        return task
    stored = tx.put_json(task.unit, asdict(replace(contract, criteria=[*contract.criteria, condition])))
    tasks.note(tx, task, Event.CRITERION_ADDED, card=card.id, inputs=stored, text=condition)
    return tasks.update(tx, task, contract=stored)
