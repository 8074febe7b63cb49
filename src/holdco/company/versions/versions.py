"""A version's row: one change to the files of a direction, or to the shared ones."""

import json
from collections.abc import Iterable
from enum import StrEnum
from pathlib import PurePath
from typing import Any, NamedTuple

from holdco.company.events import Event, record
from holdco.names import version_label
from holdco.refusal import Refusal
from holdco.store.transaction import Row, Tx
from holdco.text import listed, one_line
from holdco.workspace.differences import changed, changed_keys, diff
from holdco.workspace.layout import folder_of
from holdco.workspace.revisions import Data

LONGEST_REASON = 2000
FILES_QUERY = "SELECT path, old, new, inherited FROM version_files WHERE version = ? ORDER BY path"


class State(StrEnum):
    EVALUATING = "evaluating"
    ASKING = "asking"  # on a card
    APPLIED = "applied"
    REFUSED = "refused"  # by its cases
    REJECTED = "rejected"  # by the founder
    STALE = "stale"  # its files changed while it waited


IS_OPEN = "state IN ('evaluating', 'asking')"


class Origin(StrEnum):
    FIRST = "first"  # the files that a holding or a direction began with
    EDIT = "edit"
    COMMAND = "command"
    CARD = "card"
    PROPOSAL = "proposal"
    ROLLBACK = "rollback"


class Proof(StrEnum):
    UNEVALUATED = "unevaluated"
    PASSED = "passed"
    FAILED = "failed"


class Version(NamedTuple):
    """The columns are explained in the store's schema."""

    id: int
    direction: str
    state: str
    origin: str
    author: str
    reason: str
    summary: str
    created_at: int
    applied_at: int | None
    applied_seq: int | None
    proof: str
    evidence: str
    evaluation: int | None
    remarks: str
    card: int | None
    task: int | None
    undoes: int | None

    @property
    def label(self) -> str:
        return version_label(self.id)


class Change(NamedTuple):
    """One file, before and after. A skill's file is a table with the one key `text`."""

    path: str
    old: Data | None
    new: Data | None
    inherited: Data | None = None

    @staticmethod
    def from_row(row: Row) -> "Change":
        return Change(row[0], *(None if each is None else json.loads(each) for each in row[1:]))

    @property
    def before(self) -> Data:
        return self.old or self.inherited or {}

    @property
    def after(self) -> Data:
        return self.new or self.inherited or {}

    @property
    def is_kept_from_tasks(self) -> bool:
        """From those that are under way. They need no guard from a workflow: their steps are laid out."""
        if folder := folder_of(self.path):
            return folder != "workflows"
        kept = {"capabilities", "exclusions", "rules", "checks", "models"}
        return self.old is not None and any(
            kept.intersection(keys) for keys, _, _ in changed(self.before, self.after)
        )

    @property
    def summary(self) -> str:
        folder, path = folder_of(self.path), PurePath(self.path)
        name = path.parts[path.parts.index(folder) + 1].removesuffix(".toml") if folder else ""
        subject = f"{folder.removesuffix('s')} {name}".strip()
        if not (self.before and self.after):
            return f"{'added' if self.after else 'removed'} {subject or path.name}"
        keys = [path.name] if folder == "skills" else changed_keys(self.before, self.after)
        return ": ".join(filter(None, (subject, listed(keys))))


class Subjects(NamedTuple):
    roles: list[str]
    workflows: list[str]
    is_general: bool  # it changes rules, models or skills, which any role's work may depend on


def get(tx: Tx, version_id: int) -> Version:
    if found := where(tx, "id = ?", version_id):
        return found[0]
    raise unknown(version_id)


def unknown(version_id: int) -> Refusal:
    return Refusal("unknown_version", f"There is no version {version_label(version_id)}.")


def where(tx: Tx, condition: str, *arguments: Any) -> list[Version]:
    return [Version._make(row) for row in tx.rows(f"SELECT * FROM versions WHERE {condition}", *arguments)]


def update(tx: Tx, version: Version, **changes: Any) -> Version:
    tx.update("versions", version.id, changes)
    return version._replace(**changes)


def changes_of(tx: Tx, version_id: int) -> list[Change]:
    return [*map(Change.from_row, tx.rows(FILES_QUERY, version_id))]


def diff_of(changes: Iterable[Change]) -> str:
    return "".join(diff(each.path, each.before, each.after) for each in changes)


def add(tx: Tx, direction: str, origin: Origin, changes: Iterable[Change], **columns: Any) -> Version:
    """The changes have had their secrets masked. It is not yet in force."""
    changes = list(changes)
    row = {"direction": direction, "state": State.EVALUATING.value, "origin": origin.value, "reason": ""}
    row |= {"author": tx.actor, "summary": one_line("; ".join(each.summary for each in changes))}
    version = get(tx, tx.insert("versions", {**row, "created_at": tx.now, **columns}))
    add_files(tx, version, changes)
    return version


def add_files(tx: Tx, version: Version, changes: Iterable[Change]) -> None:
    tx.run_each(
        "INSERT INTO version_files VALUES (?, ?, ?, ?, ?)",
        [
            (version.id, path, *(None if d is None else json.dumps(d) for d in rest))
            for path, *rest in changes
        ],
    )


def mark_applied(tx: Tx, version: Version) -> Version:
    """Tasks that are under way are marked here, once, so that nothing is asked on their way."""
    if any(each.is_kept_from_tasks for each in changes_of(tx, version.id)):
        tx.run(
            "UPDATE tasks SET kept_at = ?1 WHERE state IN ('queued', 'active', 'review', 'blocked')"
            " AND ?2 IN (direction, 'holding') AND kept_at IS NULL"
            " AND (started_at IS NOT NULL OR parent IS NOT NULL)",
            *(tx.head.seq, version.direction),
        )
    return update(tx, version, state=State.APPLIED.value, applied_at=tx.now, applied_seq=tx.head.seq)


def note(tx: Tx, version: Version, event: Event, text: str, **figures: Any) -> None:
    """A purge of the task that proposed it reaches the entry, unless that task is the holding's design."""
    is_own = tx.value("SELECT direction = ? FROM tasks WHERE id = ?", version.direction, version.task)
    task = version.task if is_own else None
    record(tx, event, version.direction, task=task, text=text, figures={"version": version.id, **figures})


def checked_reason(tx: Tx, reason: str) -> str:
    if len(reason) > LONGEST_REASON:
        raise Refusal("too_long", f"A reason holds at most {LONGEST_REASON:,} characters.")
    return tx.clean(reason.strip())


def give_reason(tx: Tx, version_id: int, reason: str) -> Version:
    """It adds to a reason that is there, and never replaces one."""
    version = get(tx, version_id)
    if not (reason := checked_reason(tx, reason)):
        raise Refusal("no_reason", f"Say why {version.label} was made.")
    note(tx, version, Event.VERSION_EXPLAINED, reason)
    whole = f"{version.reason}\n{tx.actor} adds: {reason}" if version.reason else reason
    return update(tx, version, reason=whole)


def credit_card(tx: Tx, since_seq: int, card: int, reason: str) -> None:
    """What an approval has just changed in the settings has that card for its reason."""
    tx.run(
        "UPDATE versions SET origin = 'card', card = ?, reason = ?"
        " WHERE applied_seq >= ? AND origin = 'command'",
        *(card, reason, since_seq),
    )


def files_under(tx: Tx, version_id: int) -> dict[str, Data]:
    """The files that a proposal would write, over what is now in force. Empty once it is applied."""
    from holdco.company import settings

    if get(tx, version_id).state == State.APPLIED:
        return {}
    now, files = settings.current(tx), {}
    for change in changes_of(tx, version_id):
        present = now.data(change.path) or now.inherited(change.path) or {}
        before, after = change.before, change.after
        files[change.path] = {
            key: value
            for key, value in (present | {k: v for k, v in after.items() if v != before.get(k)}).items()
            if key in after or key not in before
        }
    return files


def subjects(tx: Tx, version_id: int) -> Subjects:
    paths = tx.column("SELECT path FROM version_files WHERE version = ?", version_id)
    roles, workflows = (
        [PurePath(path).stem for path in paths if folder_of(path) == folder]
        for folder in ("roles", "workflows")
    )
    return Subjects(roles, workflows, len(roles) + len(workflows) < len(paths))
