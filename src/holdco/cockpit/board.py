"""The first screen: its layout, its focus, and what is selected."""

import asyncio
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.screen import Screen

from holdco.cockpit import keys
from holdco.cockpit.commands import Commands
from holdco.cockpit.drawing import Hint
from holdco.cockpit.footer import HELP, MORE, Footer
from holdco.cockpit.header import Header, Warnings
from holdco.cockpit.panes.audit_log import AuditLog
from holdco.cockpit.panes.detail import Detail
from holdco.cockpit.panes.pane import Pane, Subject, unreadable
from holdco.cockpit.panes.portfolio import Portfolio
from holdco.cockpit.panes.queue import FounderQueue
from holdco.cockpit.panes.slots import Slots
from holdco.company.cards import Card
from holdco.company.founder_queue import Place
from holdco.company.tasks import Task
from holdco.names import HOLDING
from holdco.views.overview import Overview, overview

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

# Below either, one pane is shown at a time.
FEWEST_COLUMNS, FEWEST_LINES = 72, 20
DECIDING = ("approve", "reject", "snooze")


class Board(Screen[None], inherit_bindings=False):
    BINDINGS: ClassVar = keys.bind_keys((*keys.MOVING, *keys.LOOKING, *keys.ACTING))
    AUTO_FOCUS = ""

    def __init__(self, cockpit: "Cockpit") -> None:
        super().__init__()
        self.cockpit = cockpit
        self.overview: Overview | None = None
        self.has_problem = False
        self.commands = Commands(self)
        self.header, self.warning_line, self.footer = Header(cockpit.host), Warnings(), Footer()
        reader = cockpit.reader
        self.portfolio, self.queue, self.audit_log = (
            Portfolio(reader),
            FounderQueue(reader),
            AuditLog(cockpit),
        )
        self.panes: list[Pane] = [self.portfolio, Slots(reader), self.queue, self.audit_log]
        self.detail = Detail(reader)
        self.pane: Pane = self.portfolio  # the one that the detail follows
        self.current: Pane | Detail = self.portfolio  # the one that takes the keys
        self._is_zoomed = False
        self._warnings: list[str] = []
        self._one_load_at_a_time = asyncio.Lock()

    @property
    def subject(self) -> Subject | None:
        """An empty pane leaves the selection with the portfolio."""
        return self.pane.subject or self.portfolio.subject

    def compose(self) -> ComposeResult:
        yield self.header
        yield self.warning_line
        with Horizontal(id="columns"):
            yield Vertical(self.portfolio, self.queue, id="left")
            yield Vertical(self.panes[1], self.detail, id="right")
        yield self.audit_log
        yield self.footer

    async def on_mount(self) -> None:
        await self.reload()
        await self.go_to(self.queue if self.queue.card else self.portfolio)

    def on_resize(self) -> None:
        self._arrange()

    async def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        clicked = event.widget
        if clicked is self.focused and clicked is not self.current and isinstance(clicked, Pane | Detail):
            await self.go_to(clicked)

    async def on_rows_pointed(self) -> None:
        await self._follow_selection()

    async def reload(self) -> None:
        async with self._one_load_at_a_time:
            self.has_problem = False
            try:
                self.overview = await self.cockpit.reader.read(overview)
            except Exception as error:
                self._show_problem(error, *self.panes, self.detail)
                self.warning_line.show([f"The figures are out of date. {unreadable(error)}"])
                return
            trouble = self.cockpit.host.trouble if self.cockpit.host else None
            refused = (f"Edit not applied: {each}" for each in self.overview.status.warnings)
            self._warnings = [*filter(None, [trouble]), *refused, *self.overview.status.connection_problems]
            self._warnings += self.cockpit.remapping.problems
            self.header.show(self.overview.status)
            self.warning_line.show(self._warnings)
            await self._load(self.overview, self.panes)
        await self._follow_selection()

    async def go_to(self, target: Pane | Detail) -> None:
        self.current = target
        if isinstance(target, Pane):
            self.pane = target
        elif self.pane is self.audit_log:
            self.audit_log.hold()
        for pane in self.panes:
            pane.is_current = pane is self.pane
            pane.redraw()
        self._arrange()
        self.set_focus(target, scroll_visible=False)
        await self._follow_selection()

    async def action_move(self, lines: int) -> None:
        await self.current.move(lines)
        await self._follow_selection()

    async def action_page(self, way: int) -> None:
        await self.action_move(way * max(1, self.current.size.height - 1))

    async def action_jump(self, way: int) -> None:
        await self.current.jump(way)
        await self._follow_selection()

    async def action_pane(self, number: int) -> None:
        await self.go_to(self.panes[number - 1])

    async def action_cycle(self, way: int) -> None:
        """The detail comes last. It is reached sooner with d."""
        order: list[Pane | Detail] = [*self.panes, self.detail]
        await self.go_to(order[(order.index(self.current) + way) % len(order)])

    async def action_fold(self, unfold: bool) -> None:
        if self.current is self.pane:
            self.pane.fold(unfold)
            await self.reload()

    async def action_open(self) -> None:
        if self.current is self.pane and (hint := self.pane.fold_hint):
            await self.action_fold(hint != "fold")
        elif isinstance(subject := self.pane.subject, Task):
            await self.commands.watch(subject.id)
        elif subject and self.current is not self.detail:
            await self.action_detail()

    async def action_detail(self) -> None:
        self._is_zoomed = True
        await self.go_to(self.detail)

    async def action_zoom(self) -> None:
        self._is_zoomed = not self._is_zoomed
        await self.go_to(self.current)

    async def action_back(self) -> None:
        undone = self._what_escape_undoes()
        if undone == "clear":
            for pane in [self.pane] if self.pane.filter else self._filtered_in_view():
                await pane.narrow("")
            await self.reload()
        elif undone == "show all":
            self.portfolio.select_key(HOLDING)
        else:
            self._is_zoomed = False
        await self.go_to(self.pane)

    async def action_command(self, name: str) -> None:
        await self.commands.run(name)

    def come_forward(self) -> None:
        for _ in self.cockpit.screen_stack[1:]:
            self.cockpit.pop_screen()

    async def show_unit(self, name: str = HOLDING) -> None:
        self.come_forward()
        if self.portfolio.filter:
            await self.portfolio.narrow("")
            await self.reload()
        self.portfolio.select_key(name)
        await self.go_to(self.portfolio)

    async def show_task(self, task: Task) -> None:
        await self.commands.open_task(task.id)

    async def show_card(self, card: Card) -> bool:
        """Whatever would hide it is lifted. False if it is not in the queue."""
        await self.show_unit()
        await self.queue.narrow("")
        if card.place != Place.SHOWN:
            self.queue.fold(unfold=True)
        await self.reload()
        is_listed = self.queue.select_card(card)
        await self.go_to(self.queue)
        return is_listed

    @property
    def _is_cramped(self) -> bool:
        return self.app.size.width < FEWEST_COLUMNS or self.app.size.height < FEWEST_LINES

    def _arrange(self) -> None:
        alone = self._is_zoomed or self._is_cramped
        needed = set(self.current.ancestors_with_self)
        for widget in (*self.panes, self.detail, *self.query("#columns, #left, #right")):
            widget.display = not alone or widget in needed
            widget.set_class(widget is self.current, "current")
            widget.set_class(alone, "alone")

    async def _load(self, overview: Overview, panes: list[Pane]) -> None:
        for pane in panes:
            pane.scope = "" if pane is self.portfolio else self.portfolio.direction
            try:
                await pane.load(overview)
            except Exception as error:
                self._show_problem(error, pane)

    async def _follow_selection(self) -> None:
        async with self._one_load_at_a_time:
            if self.overview and self.portfolio.direction != self.queue.scope and not self.has_problem:
                await self._load(self.overview, self.panes[1:])
            self._show_keys()
            if self.overview and (subject := self.subject):
                try:
                    await self.detail.load(subject, self.overview, self._warnings)
                except Exception as error:
                    self._show_problem(error, self.detail)

    def _filtered_in_view(self) -> list[Pane]:
        return [each for each in self.panes if each.filter and each.display]

    def _what_escape_undoes(self) -> str | None:
        if self.current is not self.detail and self._filtered_in_view():
            return "clear"
        if self._is_zoomed or self.current is self.detail:
            return "back"
        return "show all" if self.portfolio.direction else None

    def _show_keys(self) -> None:
        moving: list[Hint] = []
        if undone := self._what_escape_undoes():
            moving.append(("esc", undone))
        if self.current is self.pane and self.pane.fold_hint:
            moving.append(("enter", self.pane.fold_hint))
        elif isinstance(self.pane.subject, Task):
            moving.append(("enter", "output"))
        elif self.pane.subject and self.current is not self.detail:
            moving.append(("enter", "read"))
        is_of_a_card = self.pane is self.queue
        deciding = self.commands.hints(DECIDING if is_of_a_card else DECIDING[:2])
        own = self.commands.hints(name for name in self.current.COMMANDS if name not in DECIDING)
        first = [*deciding, *moving, *own] if is_of_a_card else [*moving, *own, *deciding]
        if self._is_cramped:  # nothing else tells of the other panes
            first.insert(0, ("tab", "next pane"))
        last = [] if self._is_zoomed or self._is_cramped else [("z", "zoom")]
        self.footer.show([*first, *last, ("q", "quit")], [MORE, HELP])

    def _show_problem(self, error: Exception, *panes: Pane | Detail) -> None:
        self.has_problem = True
        for pane in panes:
            pane.show_problem(unreadable(error))
        self._show_keys()
