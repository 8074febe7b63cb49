"""Personal data is read only for a stated purpose, and each reading is journalled before it happens."""

from pathlib import Path

from holdco.capabilities import READ, Authority
from holdco.company import gate, settings, tasks
from holdco.company.budgets.reservations import Held
from holdco.company.events import Event
from holdco.refusal import Refusal, mistake
from holdco.store.transaction import Tx, marks
from holdco.text import one_line

LONGEST_PURPOSE = 500


def globs_for(tx: Tx, task_id: int) -> tuple[str, ...]:
    return settings.current(tx).authority(tasks.get(tx, task_id).direction).personal


def refuse_to_attach(authority: Authority, work: Path, name: str) -> None:
    """Every role of a task reads its attachments, with no purpose and no record."""
    place, work = Path(name).resolve(), work.resolve()
    for folder in filter(place.is_relative_to, (work, work.parent)):
        if authority.is_personal(place.relative_to(folder).as_posix()):
            advice = "Name it in the brief, and a role reads it for a stated purpose."
            raise Refusal("not_permitted", f"{name} is personal data, so it is not attached. {advice}")


def arrival_at(tx: Tx, task_id: int, path: str) -> tuple[str, bytes, str] | None:
    """The folder, name and fingerprint of the inbox file that this task, or its whole, was added for."""
    family = [task_id, *tasks.ancestors(tx, tasks.get(tx, task_id))]
    for folder, name, fingerprint in tx.rows(
        f"SELECT folder, name, fingerprint FROM arrivals WHERE task IN ({marks(family)})", *family
    ):
        if path == f"{folder}/{one_line(name.decode(errors='replace'), 300)}":
            return folder, name, fingerprint
    return None


def begin_reading(tx: Tx, task_id: int, path: str, purpose: str, needs_grant: bool) -> Authority | Held:
    """Returns the role's authority for this one reading."""
    if not (found := gate.current_run(tx, task_id)):
        return Held.PARKED
    task, run = found
    authority = gate.authority_of(tx, task, run.role).with_purpose()
    if needs_grant and (objection := authority.objection(READ, path)):
        raise Refusal("not_permitted", objection)
    if not any(map(str.isalpha, purpose := one_line(tx.clean(purpose), LONGEST_PURPOSE))):
        raise mistake("State your purpose in words.")
    path = tx.clean(path)
    text = f"{path} ({purpose})"
    seq = tasks.note(tx, task, Event.PERSONAL_DATA_READ, actor=run.role, run=run.id, text=text)
    tx.run("INSERT INTO accesses VALUES (?, ?, ?, ?, ?, 0)", seq, task.direction, task.id, path, purpose)
    return authority
