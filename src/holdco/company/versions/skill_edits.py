"""Keeping the files of skills and the store in step, so that an edit to one is a version too."""

from contextlib import suppress

from holdco.company import settings
from holdco.company.events import Event, record
from holdco.company.versions import versioning, versions
from holdco.company.versions.versions import Change, Origin
from holdco.store.transaction import Tx
from holdco.workspace.layout import Workspace, owner_of
from holdco.workspace.masking import masked
from holdco.workspace.revisions import Data
from holdco.workspace.skills import text_at
from holdco.workspace.write_back import replace_file

# Skills that are found together with a direction's first files are part of its first version.
_JUST_OPENED = "direction = ? AND origin = 'first' AND applied_seq >= ?"


def synchronise(tx: Tx, workspace: Workspace, since_seq: int) -> None:
    stamps = workspace.skill_stamps()
    for path, stamp, text in tx.rows("SELECT path, stamp, text FROM skill_files WHERE unwritten"):
        if stamps.get(path) == stamp:  # else an edit got in first, and stands
            with suppress(OSError):  # what the file still says is then recorded as an edit
                _write(workspace, path, text)
        tx.run("UPDATE skill_files SET unwritten = 0, stamp = '' WHERE path = ?", path)
        stamps = workspace.skill_stamps()
    known: dict[str, str | None] = dict(tx.rows("SELECT path, stamp FROM skill_files"))
    if touched := [path for path in known | stamps if known.get(path, "") != stamps.get(path)]:
        _take_in(tx, workspace, {path: stamps.get(path) for path in touched}, since_seq)


def take_in_first(tx: Tx, draft: Workspace, since_seq: int) -> None:
    """The skills of a direction that is being opened."""
    _take_in(tx, draft, dict(draft.skill_stamps()), since_seq)


def present(tx: Tx, path: str) -> Data | None:
    text = tx.value("SELECT text FROM skill_files WHERE path = ?", path)
    return None if text is None else {"text": text}


def rewrite(tx: Tx, path: str, data: Data | None, version: int) -> None:
    """The file follows after the commit."""
    tx.run(
        "INSERT INTO skill_files (path, text, unwritten) VALUES (?1, ?2, 1)"
        " ON CONFLICT DO UPDATE SET text = ?2, unwritten = 1",
        *(path, data and data["text"]),
    )
    _note(tx, path, version)


def _take_in(tx: Tx, workspace: Workspace, stamps: dict[str, str | None], since_seq: int) -> None:
    mask, changes = versioning.mask_of(tx, settings.current(tx)), []
    for path, stamp in stamps.items():
        text = text_at(workspace.root, path) if stamp else None
        old, new = present(tx, path), None if text is None else masked({"text": text}, mask)
        tx.run("DELETE FROM skill_files WHERE path = ?", path)
        if stamp:
            tx.run("INSERT INTO skill_files VALUES (?, ?, ?, 0)", path, stamp, new and new["text"])
        if old != new and _is_open(tx, owner_of(path)):
            changes.append(Change(path, old, new))
    edited = []
    for change in changes:
        owner = owner_of(change.path)
        if change.old is None and (first := versions.where(tx, _JUST_OPENED, owner, since_seq)):
            versions.add_files(tx, first[0], [change])
        else:
            edited.append(change)
    for path, version in versioning.note(tx, edited, Origin.EDIT).items():
        _note(tx, path, version)


def _is_open(tx: Tx, owner: str) -> bool:
    return bool(tx.value("SELECT 1 FROM units WHERE name = ? AND state != 'closed'", owner))


def _note(tx: Tx, path: str, version: int) -> None:
    record(tx, Event.SETTINGS_APPLIED, owner_of(path), text=path, figures={"version": version})


def _write(workspace: Workspace, path: str, text: str | None) -> None:
    file = workspace.root / path
    if text is None:
        file.unlink(missing_ok=True)
    else:
        file.parent.mkdir(parents=True, exist_ok=True)
        replace_file(file, text.replace("\r\n", "\n"))
