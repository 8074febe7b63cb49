"""A closed direction is kept, or its files are archived, or its files and text are purged."""

from dataclasses import asdict
from typing import NamedTuple

from holdco.company import memory, settings, units
from holdco.company.cards import Body
from holdco.company.contracts import Contract
from holdco.company.events import Event
from holdco.company.periods import DAY
from holdco.company.portfolio import lives
from holdco.company.portfolio.lives import Life
from holdco.company.settings import Settings
from holdco.names import PURGED
from holdco.refusal import Refusal
from holdco.store.transaction import Tx

ARCHIVE, PURGE = "archive", "purge"
_ITS_TASKS = "(SELECT id FROM tasks WHERE finished_at IS NOT NULL AND direction = ?1)"
_ITS_UNITS = "(unit = ?1 OR unit GLOB ?1 || '/*')"
# Everything that holds a direction's text outside its artifacts. A new column of free text is added here.
_ERASURES = (
    f"DELETE FROM steps WHERE task IN {_ITS_TASKS}",
    f"DELETE FROM notes WHERE task IN {_ITS_TASKS}",
    f"DELETE FROM messages WHERE run IN (SELECT id FROM runs WHERE task IN {_ITS_TASKS})",
    f"UPDATE runs SET setup = NULL, handoff_note = NULL, length = 0 WHERE task IN {_ITS_TASKS}",
    f"UPDATE tasks SET title = '{PURGED}', milestone = NULL, step = 0, step_count = 0"
    f" WHERE id IN {_ITS_TASKS}",
    f"UPDATE cards SET title = '{PURGED}', option = NULL, note = NULL, condition = NULL WHERE {_ITS_UNITS}",
    f"UPDATE decisions SET statement = '{PURGED}', grounds = '', stored_documents = '[]' WHERE {_ITS_UNITS}",
    "UPDATE leads SET roadmap = NULL, roadmap_basis = NULL WHERE direction = ?1",
    "UPDATE triggers SET problem = NULL WHERE direction = ?1",
    f"DELETE FROM branches WHERE task IN {_ITS_TASKS}",
    "DELETE FROM baselines WHERE direction = ?1",
    "DELETE FROM sources WHERE direction = ?1",
    f"UPDATE accesses SET path = '{PURGED}', purpose = '{PURGED}', is_purged = 1 WHERE direction = ?1",
    "DELETE FROM outputs WHERE direction = ?1",
    "DELETE FROM arrivals WHERE direction = ?1",
    "DELETE FROM inquiries WHERE direction = ?1",
    "DELETE FROM repositories WHERE direction = ?1",
    "DELETE FROM artifacts WHERE direction = ?1"
    " AND hash NOT IN (SELECT goal FROM units WHERE goal IS NOT NULL)",
)


class Chore(NamedTuple):
    due_at: int
    direction: str
    policy: str


def policy_of(now: Settings, direction: str) -> str:
    return now.direction(direction).retention or now.holding.portfolio.retention


def chores(tx: Tx) -> list[Chore]:
    """The soonest first."""
    now, found = settings.current(tx), []
    for life in lives.where(tx, "stage = 'closed' AND closed_at IS NOT NULL AND retention != 'purged'"):
        policy = policy_of(now, life.direction)
        if life.retention == "purging":
            found.append(Chore(0, life.direction, PURGE))
        elif (policy == PURGE or (policy == ARCHIVE and life.retention == "kept")) and not _objection(
            tx, life
        ):
            wait = now.holding.portfolio.purge_after_days * DAY if policy == PURGE else 0
            found.append(Chore((life.closed_at or 0) + wait, life.direction, policy))
    return sorted(found)


def find_ready(tx: Tx, typed: str) -> Life:
    if not (found := lives.where(tx, "direction = ?", name := units.find(tx, typed))):
        raise Refusal("not_a_direction", f"Only a direction is archived or purged, and {name} is not one.")
    if objection := _objection(tx, found[0]):
        raise Refusal("not_ready", f"{name} {objection}.")
    return found[0]


def note_archived(tx: Tx, direction: str, path: str) -> None:
    if (life := lives.get(tx, direction)).retention == "kept":
        lives.update(tx, life, retention="archived")
        lives.note(tx, direction, Event.DIRECTION_ARCHIVED, path)


def purge_text(tx: Tx, direction: str) -> list[str]:
    """Ids, amounts and hashes stay, so the chain and the budgets hold. Returns its inboxes."""
    if (life := find_ready(tx, direction)).retention != "purging":
        memory.forget_direction(tx, direction)
        for erasure in _ERASURES:
            tx.run(erasure, direction)
        tx.run(
            f"UPDATE tasks SET contract = ?2 WHERE id IN {_ITS_TASKS}",
            direction,
            tx.put_json(direction, asdict(Contract(PURGED))),
        )
        body = tx.put_json(direction, asdict(Body("", PURGED, "", "")))
        tx.run(f"UPDATE cards SET body = ?2 WHERE {_ITS_UNITS}", direction, body)
        lives.update(tx, life, retention="purging")
        lives.note(tx, direction, Event.DIRECTION_PURGED)
    return tx.column("SELECT subject FROM triggers WHERE direction = ? AND cause = 'inbox'", direction)


def note_files_gone(tx: Tx, direction: str) -> None:
    lives.update(tx, lives.get(tx, direction), retention="purged")


def note_failure(tx: Tx, direction: str, problem: str) -> None:
    lives.note(tx, direction, Event.RETENTION_FAILED, problem)


def _objection(tx: Tx, life: Life) -> str | None:
    if life.closed_at is None:
        return "is not closed"
    if life.retention == "purged":
        return "has been purged"
    if tx.value("SELECT landing_task FROM repositories WHERE direction = ?", life.direction):
        return "has a task that is still landing. Run `holdco run --until-idle` first"
    if tx.value(f"SELECT 1 FROM cards WHERE state = 'open' AND {_ITS_UNITS}", life.direction):
        return "has an action whose outcome is unknown. Decide its card first"
    return None
