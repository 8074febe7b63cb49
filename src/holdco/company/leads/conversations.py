"""The founder's conversation with a lead. Each message is a lead's own task, after the one before it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from holdco.company import delegation, endings, gate, intake, progress, settings, tasks, units
from holdco.company.budgets.reservations import Held
from holdco.company.contracts import MESSAGE, Stage
from holdco.company.delegation import Part
from holdco.company.events import Event
from holdco.company.intake import Origin
from holdco.company.leads import unanswered
from holdco.company.tasks import Task
from holdco.names import HOLDING, direction_of, task_label
from holdco.refusal import Refusal, mistake
from holdco.store.transaction import Row, Tx
from holdco.text import counted, one_line
from holdco.workspace.schema import TaskOrder

LONGEST_MESSAGE = 20_000

LAST_QUERY = f"SELECT max(id) FROM tasks WHERE kind = '{MESSAGE}' AND unit = ?"
# A message and those before it in its conversation, at most so many, oldest first.
THREAD_QUERY = (
    "WITH RECURSIVE thread (id) AS (SELECT ? UNION ALL SELECT needs FROM thread"
    " JOIN dependencies ON task = thread.id LIMIT ?)"
    " SELECT tasks.* FROM thread JOIN tasks USING (id) ORDER BY id"
)
ANSWER_QUERY = (
    "SELECT actor, text, json_extract(figures, '$.proposals') FROM journal"
    " WHERE task = ? AND +event = 'lead_answered'"
)
ACCEPTED_QUERY = (
    "SELECT json_extract(figures, '$.proposal') AS proposal, json_extract(figures, '$.added') FROM journal"
    " WHERE task = ? AND +event = 'note_sent' AND proposal"
)


@dataclass(frozen=True)
class Proposal:
    """A task as it will be added, with every name in it resolved."""

    number: int
    unit: str
    order: TaskOrder
    after: list[int]  # numbers of proposals in the same answer
    accepted_as: int | None = None


@dataclass(frozen=True)
class Answer:
    lead: str
    text: str
    proposals: list[Proposal]


def find(tx: Tx, typed: str) -> str:
    if "/" in (unit := units.find(tx, typed)):
        raise Refusal("not_a_direction", f"{unit} is a team. Ask the lead of {direction_of(unit)}.")
    return unit


def send(tx: Tx, typed: str, text: str, afresh: bool = False) -> int:
    unit, text = units.find_open(tx, find(tx, typed)), text.strip()
    if not 0 < len(text) <= LONGEST_MESSAGE:
        raise Refusal(
            "bad_message", f"A message needs 1 to {LONGEST_MESSAGE:,} characters, not {len(text):,}."
        )
    if halted := units.halts(tx, unit):
        command = "resume" if halted[0].unit == HOLDING else f"direction resume {unit}"
        raise Refusal("halted", f"{halted[0]}. Its lead can answer after `holdco {command}`.")
    if waiting := [each for each in unanswered.messages(tx) if each.unit == unit]:
        raise Refusal("busy", f"The lead has yet to answer your last message, {waiting[0].label}.")
    last = None if afresh else tx.value(LAST_QUERY, unit)
    # Masked before it is shortened, since half of a secret would not be recognised.
    order = TaskOrder(title=f"Answer: {one_line(tx.clean(text), 80)}", brief=text)
    task = intake.add_task(tx, unit, order, origin=Origin(is_steering=True, leads_stage=Stage.ANSWER))
    tx.update("tasks", task, {"kind": MESSAGE})
    if last:
        tx.run("INSERT INTO dependencies VALUES (?, ?)", task, last)
    return task


def withdraw(tx: Tx, task_id: int) -> None:
    if (task := tasks.get(tx, task_id)).finished_at is None:
        endings.cancel(tx, [task], "You withdrew the message")


def answer(tx: Tx, task_id: int, text: str, proposed: Sequence[Part]) -> Held | None:
    if not (found := gate.current_run(tx, task_id)):
        return Held.PARKED
    task, run = found
    if proposed and task.unit == HOLDING:
        raise mistake("Tasks belong to a direction. Propose none, and say what you would have its lead do.")
    now = settings.current(tx)
    stored: list[dict[str, Any]] = []
    with tx.rehearsal():  # so that the founder is never shown a task that could not be added
        added: list[int] = []
        for part in proposed:
            unit, order = delegation.address(tx, now, task.unit, task, run.role, part)
            if order.usd is not None:  # a lead can only lower a ceiling, and what is shown must hold
                order = order.model_copy(update={"usd": min(order.usd, now.rules(task.unit).usd_per_task)})
            added.append(delegation.add_part(tx, unit, order, part.after, added, Origin(owner=run.role)))
            stored.append(
                {"unit": unit, "order": order.model_dump(exclude_defaults=True), "after": part.after}
            )
    progress.note_run(tx, task, run, Event.LEAD_ANSWERED, text, proposals=tx.put_json(task.unit, stored))
    endings.complete(tx, task, checker=None)
    return None


def accept(tx: Tx, message: int, numbers: Sequence[int]) -> list[int]:
    """Adds the proposed tasks. They remain the lead's, so their checks need what a lead's checks need."""
    task = tasks.get(tx, message)
    if not (given := answer_to(tx, task)) or not given.proposals:
        raise Refusal("no_proposal", f"No task was proposed in {task.label}.")
    proposals = {each.number: each for each in given.proposals}
    added = {each.number: each.accepted_as for each in given.proposals if each.accepted_as}
    for number in sorted(set(numbers)):
        if not (proposal := proposals.get(number)):
            has = counted(len(proposals), "proposal")
            raise Refusal("no_proposal", f"The answer in {task.label} has {has}, and no number {number}.")
        if number in added:
            raise Refusal(
                "decided", f"Proposal {number} is already accepted, as {task_label(added[number])}."
            )
        if missing := [each for each in proposal.after if each not in added]:
            raise Refusal(
                "out_of_order", f"Proposal {number} comes after {missing[0]}. Accept that one first."
            )
        delegation.check_permitted(settings.current(tx), proposal.unit, proposal.order.checks)
        after, origin = [added[each] for each in proposal.after], Origin(owner=given.lead)
        added[number] = intake.add_task(tx, proposal.unit, proposal.order, after, origin=origin)
        figures = {"proposal": number, "added": added[number]}
        told = f"Proposal {number} is accepted, as {task_label(added[number])}"
        tasks.note(tx, task, Event.NOTE_SENT, text=told, figures=figures)
    return [added[number] for number in sorted(set(numbers))]


def answer_to(tx: Tx, task: Task) -> Answer | None:
    if not (row := tx.row(ANSWER_QUERY, task.id)):
        return None
    lead, text, proposals = row
    if not ((said := tx.artifact(task.unit, text)) and (stored := tx.artifact(task.unit, proposals))):
        return None  # it has been purged
    accepted = tx.rows(ACCEPTED_QUERY, task.id)
    return Answer(lead, said.decode(), read_proposals(stored, accepted))


def read_proposals(stored: bytes, accepted: list[Row]) -> list[Proposal]:
    """`accepted` are the rows of ACCEPTED_QUERY."""
    added: dict[int, int] = dict(accepted)
    return [
        Proposal(number, each["unit"], TaskOrder.unchecked(**each["order"]), each["after"], added.get(number))
        for number, each in enumerate(json.loads(stored), start=1)
    ]
