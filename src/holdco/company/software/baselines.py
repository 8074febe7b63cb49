"""A direction's checks run on the untouched base first. A failure there is one card, and no model call."""

import json
from hashlib import sha256
from typing import NamedTuple

from holdco.company import cards, gate, notes, settings, tasks
from holdco.company.cards import Body, Kind
from holdco.company.contracts import FIX_KINDS, STEERING, Contract
from holdco.company.events import Event, record
from holdco.company.settings import Settings
from holdco.company.software import unshipped
from holdco.company.tasks import Task
from holdco.names import HOLDING, RUNTIME
from holdco.store.transaction import Tx
from holdco.text import cut_middle
from holdco.workspace.schema import DirectionFile

WAIT = "base:"


class Verdict(NamedTuple):
    failure: str | None


def applies(now: Settings, task: Task, contract: Contract) -> bool:
    """Not to a part, whose whole is checked, nor to what only reads and reports."""
    if task.direction == HOLDING or task.parent or task.route == STEERING or contract.owner == RUNTIME:
        return False
    return now.direction(task.direction).is_prepared


def terms_of(now: Settings, direction: str) -> str:
    return terms_in(now.direction(direction))


def terms_in(file: DirectionFile) -> str:
    """All of the settings that a verdict depends on."""
    said = file.model_dump(
        include={"repo", "base", "setup", "setup_seconds", "lock_files", "copy_in", "checks", "sandbox"}
    )
    return sha256(json.dumps(said).encode()).hexdigest()


def known(tx: Tx, direction: str, commit: str, terms: str) -> Verdict | None:
    row = tx.row(
        "SELECT failure FROM baselines WHERE (direction, base, terms) = (?, ?, ?)", direction, commit, terms
    )
    return Verdict(row[0] and tx.artifact(direction, row[0]).decode()) if row else None


def keep(tx: Tx, direction: str, commit: str, terms: str, failure: str | None) -> None:
    stored = failure and tx.put_text(direction, failure)
    tx.run("INSERT OR REPLACE INTO baselines VALUES (?, ?, ?, ?)", direction, commit, terms, stored)


def note_checked(tx: Tx, direction: str, commit: str, terms: str, failure: str | None) -> None:
    keep(tx, direction, commit, terms, failure)
    event = Event.BASE_FAILED if failure else Event.BASE_PASSED
    record(tx, event, direction, checker=RUNTIME, text=failure, figures={"commit": commit})


def note_setup(tx: Tx, task: Task, command: str) -> None:
    tasks.note(tx, task, Event.SETUP_BEGUN, text=command)


def admits(tx: Tx, task_id: int, commit: str, failure: str | None) -> bool:
    """If not, the task waits behind the direction's one card."""
    if not (task := gate.at_work(tx, task_id)):
        return False
    if not failure:
        look_again(tx, task.direction, "its checks pass on the base now", forgets=False)
        return True
    own = tasks.contract_of(tx, task).checks
    if task.kind in FIX_KINDS or any(failure.startswith(f"The check `{each}` ") for each in own):
        notes.add(tx, task, notes.NoteKind.BASE, RUNTIME, failure)
        return True
    remedy = f'To have roles mend it: holdco task add {task.direction} "Mend the checks" --kind fix'
    hold(tx, task.id, "fails its checks before any change", f"At {commit:.8}: {failure}", remedy)
    return False


def hold(tx: Tx, task_id: int, predicament: str, facts: str, remedy: str = "") -> None:
    if not (task := gate.at_work(tx, task_id)):
        return
    topic, title = WAIT + task.direction, f"{task.direction} {predicament}"
    basis = [predicament, terms_of(settings.current(tx), task.direction)]
    earlier = cards.latest(tx, topic)
    is_same = earlier and cards.body_of(tx, earlier).terms["basis"] == basis
    if earlier and is_same and earlier.state == "rejected" and tasks.any_wait_for(tx, topic):
        tasks.block(tx, task, topic, f"{title}. `holdco direction resume {task.direction}` looks again")
        return
    body = Body(
        facts=f"{remedy}\n{cut_middle(tx.clean(facts), 12_000)}".strip(),
        question="Mend that, or its settings. Look again?",
        if_approved="holdco fetches the base and tries again. No model has been called.",
        if_rejected=f"Its tasks wait for new settings, or `holdco direction resume {task.direction}`.",
        terms={"basis": basis},
    )
    cards.wait_for(
        tx, task, cards.raise_card(tx, Kind.BASE, "reversible", task.direction, topic, title, body)
    )


def look_again(tx: Tx, direction: str, reason: str, forgets: bool = True) -> None:
    if forgets:
        tx.run("DELETE FROM baselines WHERE direction = ? AND failure IS NOT NULL", direction)
        unshipped.try_again(tx, direction, reason)
    cards.withdraw(tx, WAIT + direction, reason)
    tasks.wake(tx, WAIT + direction)
