"""The portfolio view: its layout, its focus, and what is selected."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from holdco.cockpit import keys, steering
from holdco.cockpit.browsing.viewer import Viewer
from holdco.cockpit.commands import Command
from holdco.cockpit.dialogs.palette import Palette
from holdco.cockpit.drawing import BAD, MUTED, STRONG, Hint, line
from holdco.cockpit.footer import BACK, HELP, MORE
from holdco.cockpit.header import Header
from holdco.cockpit.holding import columns
from holdco.cockpit.holding.telling import tell_direction, tell_idea, tell_timeline
from holdco.cockpit.keys import Key
from holdco.cockpit.steering import MOVES, Chosen
from holdco.cockpit.widgets.document import Document
from holdco.cockpit.widgets.listing import Listing
from holdco.cockpit.widgets.paragraphs import Block, Paragraph
from holdco.company.portfolio.ideas import Idea
from holdco.company.units import UnitState
from holdco.refusal import Refusal
from holdco.text import one_line
from holdco.views import stories
from holdco.views.comparison import Compared, comparison

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

BOTH_LISTS_LINES, BOTH_TEXTS_COLUMNS = 34, 130
NO_DIRECTIONS = "No directions yet. o opens one. To begin with ideas, i adds one and s has roles scout."
NO_IDEAS = "No ideas yet. i adds one, and s has the scout and the analyst look for some."
LOOKING = (
    Key("1 2 3 4", "Directions, ideas, story, timeline", {str(n): f"pane({n})" for n in range(1, 5)}),
    Key("Tab", "Go to the next pane; with Shift, back", {"tab": "cycle(1)", "shift+tab": "cycle(-1)"}),
    Key("Enter d", "Read the selection's story on the whole screen", {"enter d": "read"}),
    Key("z", "Zoom the pane", {"z": "zoom"}),
    Key("Esc", "Go back", {"escape": "back"}),
    Key("q v", "Go back to the first screen", {"q v ctrl+c": "dismiss"}),
    Key(": ctrl+p", "All commands", {": ctrl+p": "palette"}),
    keys.OWN_HELP,
)
ACTING = (
    *(
        Key(move.key, move.title.format(f"the {move.takes}"), {move.key: f"steer('{move.hint}')"})
        for move in MOVES
    ),
    Key("p", "Pause or resume the direction", {"p": "command('pause')"}),
    Key("b", "Change the budget of the direction", {"b": "command('budget')"}),
    Key("x", "Close the direction", {"x": "command('close')"}),
)


class Text(Document, can_focus=True):
    pass


Pane = Listing[Compared] | Listing[Idea] | Text


class PortfolioScreen(Viewer):
    HELP = "The directions side by side, the ideas, and the story and timeline of the selected one."
    BINDINGS: ClassVar = keys.bind_keys((*LOOKING, *ACTING))
    ACTING, LOOKING = ACTING, LOOKING
    CSS_PATH = "screen.tcss"

    def __init__(self, cockpit: "Cockpit", direction: str | None) -> None:
        super().__init__(cockpit)
        self._commands, self._first = cockpit.board.commands, direction
        self._header = Header(cockpit.host)
        self._directions = Listing(columns.DIRECTIONS, columns.experiment_beneath, "directions")
        self._ideas = Listing(columns.IDEAS, lambda _: Content(), "ideas")
        self._story, self._timeline = Text(id="story"), Text(id="timeline")
        self._texts = Horizontal(self._story, self._timeline, id="texts")
        self._panes: list[Pane] = [self._directions, self._ideas, self._story, self._timeline]
        self._list: Listing[Compared] | Listing[Idea] = self._directions  # the one that the texts follow
        self._text = self._story  # the one that is shown, where there is room for only one
        self._current: Pane = self._directions
        self._is_zoomed = self._has_seen_ideas = False
        self._told_of = ""

    @property
    def _subject(self) -> Compared | Idea | None:
        return self._list.selected.subject if self._list.selected else None

    @property
    def _chosen(self) -> Chosen:
        match subject := self._subject:
            case Compared():
                return Chosen(
                    direction=subject.life.direction,
                    stage=subject.life.stage,
                    experiment_line=subject.experiment_line,
                )
            case Idea():
                return Chosen(subject.id, subject.state == "new")
        return Chosen()

    def compose(self) -> ComposeResult:
        yield from (self._header, self._directions, self._ideas, self._texts, self.footer)

    async def begin(self) -> None:
        await self.reload()
        self._directions.select_key(self._first)
        await self._go_to(self._ideas if self._ideas.rows and not self._directions.rows else self._directions)

    def on_resize(self) -> None:
        self._arrange()

    async def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        for pane in self._panes:
            if pane is event.widget and pane is self.focused and pane is not self._current:
                await self._go_to(pane)

    async def read(self) -> None:
        if overview := self.cockpit.board.overview:
            self._header.show(overview.status)
        compared, ideas = await self.reader.read(comparison), await self.reader.read(stories.ideas)
        self._directions.show_all({each.life.direction: each for each in compared}, NO_DIRECTIONS)
        self._ideas.show_all({each.id: each for each in ideas}, NO_IDEAS)
        if not self._has_seen_ideas:
            self._ideas.select(0)

    def show_problem(self, sentence: str) -> None:
        self._directions.show_problem(sentence)
        self._ideas.show_problem(sentence)
        self._show_keys()

    async def action_move(self, lines: int) -> None:
        await self._current.move(lines)
        if self._current is self._list:
            await self.reload(everything=False)

    async def action_page(self, way: int) -> None:
        pane = self._current
        await self.action_move(
            way * (pane.rows_in_view if isinstance(pane, Listing) else pane.size.height - 1)
        )

    async def action_jump(self, way: int) -> None:
        await self._current.jump(way)
        await self.reload(everything=False)

    async def action_pane(self, number: int) -> None:
        await self._go_to(self._panes[number - 1])

    async def action_cycle(self, way: int) -> None:
        await self._go_to(self._panes[(self._panes.index(self._current) + way) % len(self._panes)])

    async def action_read(self) -> None:
        if self._subject:
            self._is_zoomed = True
            await self._go_to(self._story if self._current is self._list else self._current)

    async def action_zoom(self) -> None:
        self._is_zoomed = not self._is_zoomed
        await self._go_to(self._current)

    async def action_back(self) -> None:
        if self._is_zoomed or self._current is not self._list:
            self._is_zoomed = False
            await self._go_to(self._list)
        else:
            self.dismiss()

    async def action_steer(self, hint: str) -> None:
        move = next(each for each in MOVES if each.hint == hint)
        await self._commands.attempt(partial(self._commands.steering.begin, move, self._chosen))

    async def action_command(self, name: str) -> None:
        await self._commands.attempt(partial(self._run, name))

    async def action_palette(self) -> None:
        await self.cockpit.push_screen(Palette(self.cockpit, list(self._offered())))

    async def _run(self, name: str) -> None:
        if not (direction := self._chosen.open_direction):
            raise Refusal("no_selection", self._chosen.lack_of_direction)
        if name == "pause":
            await self._commands.switch(self._switch, direction)
        else:
            await getattr(self._commands, name)(direction)

    @property
    def _switch(self) -> str:
        subject = self._subject
        return "resume" if isinstance(subject, Compared) and subject.state != UnitState.ACTIVE else "pause"

    def _offered(self) -> Iterator[Command]:
        yield from self._commands.moves(self._chosen, with_keys=True)
        if name := self._chosen.open_direction:
            yield Command(f"{self._switch.capitalize()} {name}", "p", partial(self._run, "pause"))
            yield Command(f"Change the budget of {name}", "b", partial(self._run, "budget"))
            yield Command(f"Close {name}", "x", partial(self._run, "close"))
        yield Command("Help", "?", self.action_help)
        for row in self._directions.rows:
            yield Command(f"Go to {row.key}  {row.subject.title}", "", partial(self._show, row.key))
        yield from self._commands.from_anywhere(self._chosen.direction)

    async def _show(self, direction: object) -> None:
        self._directions.select_key(direction)
        await self._go_to(self._directions)

    async def _go_to(self, target: Pane) -> None:
        self._current = target
        self._has_seen_ideas |= target is self._ideas
        if isinstance(target, Listing):
            self._list, self._text = target, self._text if target is self._list else self._story
        else:
            self._text = target
        for each in (self._directions, self._ideas):
            each.is_current = each is self._list
            each.redraw()
        self._arrange()
        self.set_focus(target, scroll_visible=False)
        await self.reload(everything=False)

    async def follow_selection(self) -> None:
        try:
            name, story, timeline = await self._tell(self._subject)
        except Exception as error:
            name, story = "", [Paragraph(self.explain(error), BAD)]
            timeline = story
        self._story.show(story, from_top=name != self._told_of)
        self._timeline.show(timeline, from_top=name != self._told_of)
        self._told_of = name
        self._show_titles()
        self._show_keys()

    async def _tell(self, subject: Compared | Idea | None) -> tuple[str, list[Block], list[Block]]:
        read, overview = self.reader.read, self.cockpit.board.overview
        zone = overview.status.timezone if overview else None
        if isinstance(subject, Compared):
            story = await read(stories.story, name := subject.life.direction)
            title = name if subject.title in ("", name) else f"{name} · {one_line(subject.title, 30)}"
            return title, tell_direction(subject, story, zone), tell_timeline(story.timeline, zone)
        if not subject:
            life = (
                "An idea is opened as a direction, researched, and tested against a target fixed in advance."
            )
            return "", [Paragraph(f"{life} Only outside signals can expand it.", MUTED)], []
        entries = await read(stories.timeline, subject.direction) if subject.direction else None
        no_direction: list[Block] = [Paragraph("No direction has been opened for it.", MUTED)]
        timeline = no_direction if entries is None else tell_timeline(entries, zone)
        return subject.label, tell_idea(subject, zone), timeline

    def _arrange(self) -> None:
        width, height = self.app.size
        shown: list[Pane] = [self._list, self._text]
        shown += [self._directions, self._ideas] * (height >= BOTH_LISTS_LINES)
        if self._is_zoomed:
            shown = [self._current]
        if isinstance(shown[-1], Text) or not self._is_zoomed:
            shown += [self._story, self._timeline] * (width >= BOTH_TEXTS_COLUMNS)
        for pane in self._panes:
            pane.display = pane in shown
            pane.set_class(pane is self._current, "current")
            pane.set_class(self._is_zoomed, "alone")
        self._texts.display = self._story.display or self._timeline.display
        self._show_titles()

    def _show_titles(self) -> None:
        """A pane that has no room of its own is named beside the one that has taken its place."""
        new = sum(row.subject.state == "new" for row in self._ideas.rows)
        names = ["1 Directions", f"2 Ideas{f', {new} new' * bool(new)}", f"3 {self._told_of or 'Story'}"]
        names.append("4 Timeline")
        for place, pane in enumerate(self._panes):
            own = "bold $background on $primary" if pane is self._current else STRONG
            tabs = {place: line((f" {names[place]} ", own))}
            if not self._panes[twin := place ^ 1].display:
                tabs[twin] = line((f" {names[twin]} ", MUTED))
            title = line(*(tabs[each] for each in sorted(tabs)))
            if title.markup != pane.border_title:
                pane.border_title = title

    def _show_keys(self) -> None:
        chosen = self._chosen
        moves = steering.hints(chosen)
        if chosen.open_direction:
            own: list[Hint] = [("x", "close"), ("p", self._switch)]
            place = moves.index(("o", "open"))
            moves[place:place] = own[::-1] if self._switch == "resume" else own
        reading = [("j k", "scroll")] * isinstance(self._current, Text)
        self.footer.show([*reading, *moves], [BACK, MORE, HELP])
