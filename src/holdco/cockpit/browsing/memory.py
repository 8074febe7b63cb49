"""Memory: what roles remember, to browse, search, add to, correct and delete."""

from typing import TYPE_CHECKING, ClassVar

from textual.content import Content

from holdco.cockpit import keys
from holdco.cockpit.browsing.paged import Paged
from holdco.cockpit.browsing.viewer import Browser
from holdco.cockpit.describe import fields
from holdco.cockpit.dialogs.filtering import FilterDialog
from holdco.cockpit.dialogs.form import open_form
from holdco.cockpit.drawing import MUTED, STRONG, fit, line
from holdco.cockpit.forms import memories as forms
from holdco.cockpit.keys import Key
from holdco.cockpit.widgets.paragraphs import BLANK, Paragraph
from holdco.company.memory import Memory
from holdco.company.memory_index import Scope
from holdco.names import HOLDING, task_label
from holdco.refusal import Refusal
from holdco.text import one_line
from holdco.views.memory import matching, memories_around
from holdco.views.paging import Edge, Window
from holdco.views.paging import Key as Place

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

MOST_MATCHES = 100
ADVICE = ("Entries with any form of these words are found, the best first.",)
ACTING = (
    Key("n", "Add an entry", {"n": "command('add')"}),
    Key("e", "Correct the entry", {"e": "command('correct')"}),
    Key("x", "Delete the entry", {"x": "command('delete')"}),
)
LOOKING = (
    Key("/", "Search", {"/": "command('search')"}),
    Key("f", "Show only the entry's unit or role, or everything", {"f": "command('change_scope')"}),
    Key("Enter", "Open the task that taught it", {"enter": "command('open_source')"}),
)


class Entries(Paged[Memory]):
    def heading(self, entry: Memory, width: int) -> Content:
        return line(entry.label, " ", (str(entry.scope), MUTED))

    def _beneath(self, entry: Memory, width: int) -> list[Content]:
        return [fit(one_line(entry.text), width)]


class MemoryScreen(Browser):
    HELP = "What roles remember. You can search it, add to it, correct it and delete from it."
    BINDINGS: ClassVar = keys.bind_keys((*ACTING, *LOOKING))
    ACTING, LOOKING = ACTING, (*LOOKING, *Browser.LOOKING)

    def __init__(self, cockpit: "Cockpit", scope: Scope | None = None) -> None:
        self._entries = Entries(self._window, "outline")
        super().__init__(cockpit, self._entries)
        self._scope = scope
        self.filter = ""
        self.earlier_filters: list[str] = []

    async def read(self) -> None:
        where = f"of {self._scope}" if self._scope else "of every unit and role"
        order = f"The best matches for “{self.filter}”" if self.filter else "Newest first"
        self.summary.show([Paragraph(f"Memory {where}", STRONG), Paragraph(order, MUTED)])
        self._entries.border_title = line("Matches" if self.filter else "Entries")
        self._entries.when_empty = (
            "Nothing matches. Esc clears the search."
            if self.filter
            else "Nothing is remembered here. Accepted work leaves its lessons, and n adds one of yours."
        )
        await self._entries.load()

    async def follow_selection(self) -> None:
        row, scope = self._entries.selected, ("f", "all" if self._scope else "this scope")
        if not row:
            self.tell("Entry", [])
            self.show_keys([("n", "add"), ("/", "search"), *[scope] * bool(self._scope)])
            return
        entry = row.subject
        facts = {"For": entry.scope, "Version": entry.version, "Source": entry.provenance}
        self.tell(entry.label, [Paragraph(entry.text), BLANK, *fields(facts)])
        source = [("enter", task_label(entry.task))] if entry.task else []
        self.show_keys([("/", "search"), ("n", "add"), ("e", "correct"), ("x", "delete"), scope, *source])

    async def narrow(self, typed: str) -> None:
        self.filter = typed
        self.earlier_filters += [typed] * bool(typed)
        await self._start_again()

    async def action_back(self) -> None:
        await (self.narrow("") if self.filter and not self._is_reading else super().action_back())

    async def search(self) -> None:
        await self.cockpit.push_screen(FilterDialog(self.cockpit, "Search memory", self, ADVICE))

    async def change_scope(self) -> None:
        self._scope = None if self._scope else self._selected().scope
        await self._start_again()

    async def add(self) -> None:
        row = self._entries.selected
        await open_form(self.cockpit, forms.add, self._scope or Scope(row.subject.unit if row else HOLDING))

    async def correct(self) -> None:
        await open_form(self.cockpit, forms.correct, self._selected().id)

    async def delete(self) -> None:
        await open_form(self.cockpit, forms.delete, self._selected().id)

    async def open_source(self) -> None:
        if task := self._selected().task:
            await self.cockpit.board.commands.open_task(task)
        else:
            self.action_zoom()

    def _selected(self) -> Memory:
        if not (row := self._entries.selected):
            raise Refusal("no_selection", "There is no entry to select. Press n to add one.")
        return row.subject

    async def _start_again(self) -> None:
        await self._entries.load(Edge.FIRST)
        await self.reload()

    async def _window(self, around: Place | Edge) -> Window[Memory]:
        unit, role = (self._scope.unit, self._scope.role or None) if self._scope else (None, None)
        if not self.filter:
            return await self.reader.read(memories_around, unit, role, around)
        found = await self.reader.read(matching, self.filter, unit, role, MOST_MATCHES)
        place = 0 if around is Edge.FIRST else len(found) if around is Edge.LAST else self._entries.place
        return Window([((each.id,), each) for each in found], place)
