"""Files in an inbox. One is known by its name and content from its task until it has been moved away."""

from dataclasses import dataclass
from typing import NamedTuple

from holdco.company import settings
from holdco.company.attached import Document
from holdco.company.events import Event, record
from holdco.company.triggers import firings, triggers
from holdco.company.triggers.firings import Occurrence
from holdco.company.triggers.triggers import IS_LIVE, Trigger
from holdco.store.transaction import Tx
from holdco.text import one_line

DONE, FAILED = "done", "failed"
LOOK_ASKED = -1  # as holding.idle_at_seq, where it is never the head


class Inbox(NamedTuple):
    direction: str
    folder: str


class Arrival(NamedTuple):
    """One that is to leave its inbox. The columns are explained in the store's schema."""

    id: int
    direction: str
    folder: str
    name: bytes
    fingerprint: str
    task: int | None
    destination: bytes | None
    outcome: str  # the folder that it is due to move to


@dataclass(frozen=True)
class Survey:
    open_inboxes: list[Inbox]
    leaving: list[Arrival]
    has_any: bool


def survey(tx: Tx) -> Survey:
    inboxes = tx.rows(f"SELECT direction, subject, {IS_LIVE} FROM triggers WHERE cause = 'inbox'")
    leaving = tx.rows(
        f"SELECT arrivals.*, iif(state = 'done', '{DONE}', '{FAILED}') FROM arrivals"
        " LEFT JOIN tasks ON tasks.id = task WHERE task IS NULL OR finished_at IS NOT NULL"
    )
    return Survey(
        [Inbox(direction, folder) for direction, folder, is_live in inboxes if is_live],
        [Arrival._make(row) for row in leaving],
        has_any=bool(inboxes or tx.value("SELECT 1 FROM arrivals")),
    )


def recognise(tx: Tx, inbox: Inbox, name: bytes, fingerprint: str, present: set[bytes]) -> bool:
    """Whether it has been taken in already, perhaps under another name. `present` are the inbox's names."""
    alike: dict[bytes, int] = dict(
        tx.rows(
            "SELECT name, id FROM arrivals WHERE (direction, folder, fingerprint) = (?, ?, ?)",
            *(*inbox, fingerprint),
        )
    )
    if name in alike:
        return True
    for renamed in alike.keys() - present:
        if tx.value("SELECT task AND destination IS NULL FROM arrivals WHERE id = ?", alike[renamed]):
            tx.update("arrivals", alike[renamed], {"name": name})
            return True
    return False


def take_in(
    tx: Tx,
    inbox: Inbox,
    name: bytes,
    fingerprint: str,
    text: str | Document | None,
    fault: str,
    present: set[bytes],
) -> bool:
    """`text` is None for a file with a `fault`, and for personal data. False: not just now."""
    if not (trigger := _trigger(tx, inbox, IS_LIVE)):
        return False
    if recognise(tx, inbox, name, fingerprint, present):
        return True
    shown, task = _shown(name), None
    personal = is_personal(tx, inbox, name)
    if text is None and not (fault or personal):
        return False  # the settings have changed since it was passed over
    if personal and not fault:
        path = f"{inbox.folder}/{shown}"
        sentence = f"The file {path} has arrived. It is personal data: read it with read_personal_data."
        task = firings.fire(tx, trigger, Occurrence(shown, sentence))
    elif text is None:
        firings.note(tx, trigger, Event.INBOX_REFUSED, f"{inbox.folder}/{shown} {fault}")
    else:
        sentence = f"The file {shown} arrived in {inbox.folder}/, and is attached."
        task = firings.fire(tx, trigger, Occurrence(shown, sentence, attachments={shown: text}))
    tx.run("INSERT INTO arrivals VALUES (NULL, ?, ?, ?, ?, ?, NULL)", *inbox, name, fingerprint, task)
    return True


def is_personal(tx: Tx, inbox: Inbox, name: bytes) -> bool:
    """Then it stays in the inbox alone: it is neither parsed nor stored."""
    authority = settings.current(tx).authority(inbox.direction)
    return authority.is_personal(f"{inbox.folder}/{name.decode(errors='replace')}")


def begin_move(tx: Tx, arrival: Arrival, destination: bytes) -> None:
    """Committed first, so that after a crash the file itself shows whether it has moved."""
    tx.update("arrivals", arrival.id, {"destination": destination})


def forget(tx: Tx, arrival: Arrival, moved_to: bytes | None) -> None:
    """`moved_to` is None when the file had been taken away or replaced."""
    tx.run("DELETE FROM arrivals WHERE id = ?", arrival.id)
    if moved_to:
        text = f"{arrival.folder}/{_shown(arrival.name)} to {arrival.outcome}/{_shown(moved_to)}"
        record(tx, Event.INBOX_MOVED, arrival.direction, task=arrival.task, text=text)


def report(tx: Tx, inbox: Inbox, problem: str | None) -> None:
    if trigger := _trigger(tx, inbox):
        firings.report(tx, trigger, problem)


def ask_for_look(tx: Tx) -> None:
    """The runtime looks into every inbox before it says again that it is idle."""
    tx.run(
        "UPDATE holding SET idle_at_seq = ? WHERE EXISTS (SELECT 1 FROM triggers WHERE cause = 'inbox')",
        LOOK_ASKED,
    )


def _trigger(tx: Tx, inbox: Inbox, condition: str = "1") -> Trigger | None:
    found = triggers.where(tx, f"direction = ? AND cause = 'inbox' AND subject = ? AND {condition}", *inbox)
    return found[0] if found else None


def _shown(name: bytes) -> str:
    return one_line(name.decode(errors="replace"), 300)
