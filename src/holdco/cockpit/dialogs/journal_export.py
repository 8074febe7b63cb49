"""Writing the journal, or what a search of it finds, to a file of JSON Lines."""

import asyncio
import sqlite3
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import ComposeResult

from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.fields import labelled
from holdco.cockpit.widgets.paragraphs import Paragraph
from holdco.cockpit.widgets.path_field import PathField
from holdco.refusal import Refusal
from holdco.views.search import export
from holdco.views.search.query import Query

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


class JournalExportDialog(Dialog):
    AUTO_FOCUS = "LineField"

    def __init__(self, cockpit: "Cockpit") -> None:
        super().__init__(cockpit, "Export the audit log", [("enter", "write"), ("esc", "back")])
        self._file = PathField("such as ~/journal.jsonl")

    def compose_body(self) -> ComposeResult:
        typed = self.cockpit.board.audit_log.filter
        what = f"the entries that match {typed}" if typed else "every entry"
        yield Passage([Paragraph(f"Writes {what} to a new file, as JSON Lines. No purge reaches that file.")])
        yield labelled("File", self._file)

    async def confirm(self) -> str:
        file = self._file.path_from(self.cockpit.desk.workspace.root)
        await self.cockpit.keyboard.require_seen()
        try:
            file.touch(0o600, exist_ok=False)
        except OSError as error:
            raise Refusal("cannot_write", f"Cannot make {file}: {error.strerror}.") from None
        self.cockpit.run_worker(_write(self.cockpit, self.cockpit.board.audit_log.search or Query(), file))
        return ""


async def _write(cockpit: "Cockpit", query: Query, file: Path) -> None:
    """The cockpit stays in use meanwhile. Quitting it abandons the file."""
    cockpit.footer.say(f"Writing {file}…")
    abandoned = threading.Event()
    try:
        count = await asyncio.to_thread(
            export.write_file, cockpit.desk.workspace.store, query, file, abandoned
        )
    except (OSError, sqlite3.Error) as error:
        cockpit.footer.refuse(f"Could not write {file}: {error}.")
    else:
        cockpit.footer.say(f"Wrote {count:,} {'entry' if count == 1 else 'entries'} to {file}.")
    finally:
        abandoned.set()
