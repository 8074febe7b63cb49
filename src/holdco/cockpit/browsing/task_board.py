"""The task board: a column for each state, for the holding or for one direction."""

from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from holdco.amounts import dollars
from holdco.cockpit import keys
from holdco.cockpit.browsing import task_keys
from holdco.cockpit.browsing.paged import Paged
from holdco.cockpit.browsing.task_keys import TaskKeys
from holdco.cockpit.browsing.viewer import LEAVING, Viewer
from holdco.cockpit.drawing import MUTED, STRONG, WARNING, fit, line, spread
from holdco.cockpit.keys import Key
from holdco.cockpit.widgets.canvas import Canvas
from holdco.cockpit.widgets.paragraphs import Paragraph, wrapped
from holdco.cockpit.wording import TASK_MARKS, progress, standing
from holdco.company.tasks import AT_WORK, Task
from holdco.text import one_line
from holdco.views.paging import Edge, Window
from holdco.views.paging import Key as Place
from holdco.views.task_board import COLUMNS, column, column_counts
from holdco.views.tasks import task_line

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

NARROWEST_COLUMN, ROOMY_COLUMN, WIDE_SCREEN = 20, 23, 100
FIRST_LOOKED_AT = ("Blocked", "At work", "Queued", "Backlog", "Done", "Cancelled")

ACTING = (*task_keys.KEYS, Key("n", "Add a task", {"n": "command('new_task')"}))
LOOKING = (
    Key(
        "l h → ←",
        "Go to the next column, the last",
        {"l right tab": "turn(1)", "h left shift+tab": "turn(-1)"},
    ),
    Key("1-6", "Go to a column", {str(place + 1): f"column({place})" for place in range(len(COLUMNS))}),
    Key("Enter", "Open the task: its steps, attempts, diff and cost", {"enter i": "command('open_task')"}),
    Key("o", "Watch the task's live output", {"o": "command('watch_task')"}),
    Key("f", "Show only the task's direction, or the whole holding", {"f": "command('change_scope')"}),
)


class TaskColumn(Paged[Task]):
    when_empty = "None."

    def heading(self, task: Task, width: int) -> Content:
        name = line(TASK_MARKS[task.state], (f" {task.label} {task.unit}", MUTED))
        steps = progress(task, 4) if task.state in AT_WORK else Content()
        return spread(name, steps, width) if name.cell_length + steps.cell_length < width else name

    def _beneath(self, task: Task, width: int) -> list[Content]:
        first, *rest = wrapped(line(task.title), width)
        return [first, fit(line(" ").join(rest[:2]), width)] if rest else [first]


class Tabs(Canvas):
    """Every column's count, since they may not all be in view."""

    scope, current = "", ""
    counts: dict[str, int] | None = None

    def draw(self, width: int, height: int) -> list[Content]:
        def tabs(is_whole: bool) -> Content:
            return line(
                *(
                    (
                        f" {name if is_whole else TASK_MARKS[COLUMNS[name][0]][0]} {count:,} ",
                        f"{STRONG} reverse" if name == self.current else MUTED,
                    )
                    for name, count in (self.counts or {}).items()
                )
            )

        room = width - min(line(self.scope).cell_length, 16) - 1
        return [spread((self.scope, STRONG), tabs(tabs(True).cell_length <= room), width)]


class TaskBoard(TaskKeys, Viewer):
    HELP = "A column of tasks for each state, of the holding or of one direction."
    BINDINGS: ClassVar = keys.bind_keys((*ACTING, *LOOKING))
    ACTING, LOOKING = ACTING, (*LOOKING, *LEAVING)

    def __init__(self, cockpit: "Cockpit", direction: str | None = None) -> None:
        super().__init__(cockpit)
        self._direction = direction
        self._tabs = Tabs()
        self._columns = {
            name: TaskColumn(partial(self._window, name), f"column{place}")
            for place, name in enumerate(COLUMNS)
        }
        self._first_in_view = 0

    @property
    def _current(self) -> TaskColumn:
        return self._columns[self._tabs.current or FIRST_LOOKED_AT[0]]

    def compose(self) -> ComposeResult:
        yield from (
            self._tabs,
            Horizontal(*self._columns.values(), id="task_columns"),
            self.summary,
            self.footer,
        )

    def on_resize(self) -> None:
        self._arrange()

    async def on_click(self, event: events.Click) -> None:
        for place, each in enumerate(self._columns.values()):
            if each is event.widget:
                await self.action_column(place)

    async def read(self) -> None:
        tabs = self._tabs
        tabs.counts = counts = await self.reader.read(column_counts, self._direction)
        tabs.scope = self._direction or "All tasks"
        tabs.current = tabs.current or next(filter(counts.get, FIRST_LOOKED_AT), "Queued")
        self._arrange()
        for name, each in self._columns.items():
            each.border_title = line(f"{name} {counts[name]:,}")
            await each.load()

    async def follow_selection(self) -> None:
        self.chosen = task = row.subject if (row := self._current.selected) else None
        scope = [("f", "all")] if self._direction else [("f", task.direction)] if task else []
        opening = [("enter", "open"), ("o", "output")] * bool(task)
        self.show_keys([*opening, *self.task_hints, ("n", "new"), *scope, ("h l", "column")])
        if not task:
            is_bare = not any((self._tabs.counts or {}).values())
            told = "There is no task yet. Press n to add one." if is_bare else "No task is in this column."
            self.summary.show([Paragraph(told, MUTED)])
            return
        found, room = await self.reader.read(task_line, task.id), max(20, self.app.size.width - 2)
        facts = f"{dollars(found.usd_spent)} · {found.waiting_on or standing(found)}"
        self.summary.show(
            [
                Paragraph(one_line(f"{task.label} {task.title}", room), STRONG),
                Paragraph(one_line(facts, room), WARNING if found.waiting_on else MUTED),
            ]
        )

    async def action_move(self, lines: int) -> None:
        await self._current.move(lines)
        await self.reload(everything=False)

    async def action_page(self, way: int) -> None:
        await self.action_move(way * self._current.rows_in_view)

    async def action_jump(self, way: int) -> None:
        await self._current.jump(way)
        await self.reload(everything=False)

    async def action_turn(self, way: int) -> None:
        await self.action_column(([*self._columns.values()].index(self._current) + way) % len(COLUMNS))

    async def action_column(self, place: int) -> None:
        self._tabs.current = [*COLUMNS][place]
        self._arrange()
        await self.reload(everything=False)

    async def change_scope(self) -> None:
        self._direction = None if self._direction else self.require_task().direction
        for each in self._columns.values():
            await each.load(Edge.FIRST)
        if self.chosen:
            self._current.select_key(self.chosen.id)
        await self.reload()

    async def new_task(self) -> None:
        await self.cockpit.board.commands.new_task(self.chosen.unit if self.chosen else self._direction)

    async def _window(self, name: str, around: Place | Edge) -> Window[Task]:
        return await self.reader.read(column, name, self._direction, around)

    def _arrange(self) -> None:
        """As many columns as fit, sliding only as far as the current one needs."""
        width = self.app.size.width
        fitting = max(
            1, min(len(COLUMNS), width // (NARROWEST_COLUMN if width < WIDE_SCREEN else ROOMY_COLUMN))
        )
        place = [*self._columns.values()].index(self._current)
        first = max(place - fitting + 1, min(self._first_in_view or 1, place, len(COLUMNS) - fitting))
        self._first_in_view = first
        for number, each in enumerate(self._columns.values()):
            each.display = first <= number < first + fitting
            each.is_current = number == place
            each.set_class(each.is_current, "current")
            each.redraw()
        self._tabs.redraw()
