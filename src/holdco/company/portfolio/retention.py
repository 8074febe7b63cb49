"""A closed direction is kept, or its files are archived, or its files and text are purged."""

from typing import NamedTuple

from holdco.company import memory, settings, units
from holdco.company.events import Event
from holdco.company.periods import DAY
from holdco.company.portfolio import lives
from holdco.company.portfolio.lives import Life
from holdco.company.privacy import erasure
from holdco.company.privacy.erasure import ITS_UNITS
from holdco.company.settings import Settings
from holdco.names import PURGED
from holdco.refusal import Refusal
from holdco.store.transaction import Tx

ARCHIVE, PURGE = "archive", "purge"
# What holds a direction's text, beyond its tasks and cards. A new column of free text is added here.
_ERASURES = (
    f"UPDATE decisions SET statement = '{PURGED}', grounds = '', stored_documents = '[]' WHERE {ITS_UNITS}",
    "UPDATE leads SET roadmap = NULL, roadmap_basis = NULL WHERE direction = ?1",
    "UPDATE triggers SET problem = NULL WHERE direction = ?1",
    "DELETE FROM branches WHERE task IN (SELECT id FROM tasks WHERE direction = ?1)",
    "DELETE FROM unique_calls WHERE direction = ?1",
    "DELETE FROM baselines WHERE direction = ?1",
    f"UPDATE accesses SET path = '{PURGED}', purpose = '{PURGED}', is_purged = 1 WHERE direction = ?1",
    f"UPDATE trials SET name = '{PURGED}', subject = '' WHERE direction = ?1",
    "DELETE FROM arrivals WHERE direction = ?1",
    "DELETE FROM version_files WHERE version IN (SELECT id FROM versions WHERE direction = ?1)",
    f"UPDATE versions SET reason = '{PURGED}', summary = '{PURGED}', evidence = '', remarks = ''"
    " WHERE direction = ?1",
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
        for statement in _ERASURES:
            tx.run(statement, direction)
        ended = tx.column("SELECT id FROM tasks WHERE finished_at IS NOT NULL AND direction = ?", direction)
        erasure.erase_tasks(tx, direction, ended)
        erasure.erase_cards(tx, direction, tx.column(f"SELECT id FROM cards WHERE {ITS_UNITS}", direction))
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
    if tx.value(f"SELECT 1 FROM cards WHERE state = 'open' AND {ITS_UNITS}", life.direction):
        return "has an action whose outcome is unknown. Decide its card first"
    return None
