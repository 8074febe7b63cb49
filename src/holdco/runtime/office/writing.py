"""Bringing office/ up to the journal's head. Only tasks with new entries are looked at."""

import fcntl
import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from holdco.names import task_label
from holdco.runtime.office.markup import Markup
from holdco.store.database import wall_clock
from holdco.store.journal import read_head
from holdco.views.reading import ImmediateReader
from holdco.views.tasks import task_detail
from holdco.workspace.layout import Workspace

PAGES = ("STATUS.md", "BACKLOG.md", "FOUNDER_QUEUE.md", "DECISIONS.md")


def write_office(
    workspace: Workspace,
    connection: sqlite3.Connection,
    mask: Callable[[str], str],
    is_cut: Callable[[], bool] = lambda: False,
    before_writing: Callable[[], None] = lambda: None,
) -> str | None:
    """Returns what went wrong, if anything. The files are only a copy, so no fault here may stop work."""
    try:
        # Kept outside the store, where a write would wake the runtime. It is also the writers' lock.
        descriptor = os.open(workspace.state / "office.position", os.O_RDWR | os.O_CREAT, 0o600)
        with os.fdopen(descriptor, "r+b") as kept:
            fcntl.flock(kept, fcntl.LOCK_EX)
            head = read_head(connection)
            is_whole = all((workspace.office / name).exists() for name in PAGES)
            written = _position(connection, kept.read()) if is_whole else 0
            if not written:
                kept.truncate(0)
            if written < head.seq:
                before_writing()
                if _write_since(workspace, connection, Markup(mask), written, is_cut):
                    os.pwrite(kept.fileno(), str(head).encode(), 0)
    except Exception as error:
        return f"office/ is out of date, because it cannot be written: {error}."
    return None


def _position(connection: sqlite3.Connection, kept: bytes) -> int:
    """0 unless it names an entry of this very journal."""
    seq, _, digest = kept.decode(errors="replace").partition(":")
    found = connection.execute("SELECT seq FROM journal WHERE seq = ? AND hash = ?", (seq, digest)).fetchone()
    return int(found[0]) if found else 0


def _write_since(
    workspace: Workspace, connection: sqlite3.Connection, text: Markup, seq: int, is_cut: Callable[[], bool]
) -> bool:
    from holdco.runtime.office.holding_pages import holding_pages
    from holdco.runtime.office.task_pages import handoff_page, task_page

    reader, office = ImmediateReader(connection, wall_clock()), workspace.office
    (office / "tasks").mkdir(parents=True, exist_ok=True)
    draft = office / ".draft"
    for name, page in reader.read(holding_pages, text).items():
        _put(office / name, page, draft)
    changed = (
        "SELECT +task FROM journal WHERE seq > ?1 AND +task IS NOT NULL UNION SELECT id FROM tasks"
        " WHERE finished_at IS NOT NULL"
        " AND direction IN (SELECT unit FROM journal WHERE seq > ?1 AND event = 'direction_purged')"
    )
    for (task,) in connection.execute(changed, (seq,)).fetchall():
        if is_cut():
            return False
        detail, folder = reader.read(task_detail, task), office / f"tasks/{task_label(task)}"
        _put(folder / "TASK.md", task_page(detail, text), draft)
        if handoff := handoff_page(detail, text):
            _put(folder / "HANDOFF.md", handoff, draft)
        else:  # one can be left from a store that was lost
            (folder / "HANDOFF.md").unlink(missing_ok=True)
    return True


def _put(file: Path, page: str, draft: Path) -> None:
    content = f"{page}\n".encode()
    with suppress(FileNotFoundError):
        if file.read_bytes() == content:
            return
    try:
        draft.write_bytes(content)
        try:
            draft.replace(file)
        except FileNotFoundError:
            file.parent.mkdir()
            draft.replace(file)
    except OSError:
        draft.unlink(missing_ok=True)
        raise
