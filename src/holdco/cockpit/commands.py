"""What the founder can do with the present selection: by key, in the footer and in the palette.

Dialogs and rules are imported as they are needed, since they bring pydantic with them.
"""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

from holdco.cockpit import keys
from holdco.cockpit.drawing import Hint
from holdco.cockpit.panes.pane import unreadable
from holdco.cockpit.wording import is_open
from holdco.company.cards import Card
from holdco.company.tasks import FINISHED, Task
from holdco.company.units import UnitState
from holdco.names import HOLDING, direction_of, entry_label
from holdco.refusal import Refusal
from holdco.views.cards import card_files, card_outline
from holdco.views.journal import Entry
from holdco.views.portfolio import Unit
from holdco.views.reading import Arguments, Result, View
from holdco.views.software import BranchFacts, branch_of

if TYPE_CHECKING:
    from holdco.cockpit.board import Board
    from holdco.cockpit.joining_in import Verb
    from holdco.cockpit.steering import Chosen, Steering


@dataclass(frozen=True)
class Command:
    title: str
    key: str
    run: Callable[[], Awaitable[object]]


class Commands:
    def __init__(self, board: "Board") -> None:
        self._board = board
        self._app = board.cockpit

    @cached_property
    def steering(self) -> "Steering":
        from holdco.cockpit.steering import Steering

        return Steering(self._app)

    async def run(self, name: str) -> None:
        await self.attempt(getattr(self, name))

    async def attempt(self, command: Callable[[], Awaitable[object]]) -> None:
        try:
            await command()
        except Refusal as refusal:
            self._app.footer.refuse(refusal.sentence)

    def hints(self) -> tuple[list[Hint], list[Hint]]:
        """The keys that decide a card, and the others that would do something now."""
        if not (overview := self._board.overview) or not (unit := self._selected_unit()):
            return [], []
        others = {
            ("v", "portfolio"): True,
            ("n", "new"): any(map(is_open, overview.directions)),
            ("b", "budget"): is_open(unit),
            ("x", "close"): is_open(unit) and unit.name != HOLDING,
            ("t", "tell"): is_open(unit),
            ("p", "pause" if overview.status.state == UnitState.ACTIVE else "resume"): True,
            ("c", "ask"): is_open(unit),
        }
        deciding = [("a", "approve"), ("r", "reject"), ("s", "snooze")] if self._board.queue.card else []
        return deciding, [hint for hint, applies in others.items() if applies]

    async def approve(self) -> None:
        await self._decide(approves=True)

    async def reject(self) -> None:
        await self._decide(approves=False)

    async def snooze(self) -> None:
        from holdco.cockpit.dialogs.snooze import SnoozeDialog

        await self._app.push_screen(SnoozeDialog(self._app, self._selected_card()))

    async def note(self) -> None:
        from holdco.cockpit.dialogs.note import NoteDialog

        subject = self._board.subject
        task = (
            subject.id if isinstance(subject, Task) else subject.task if isinstance(subject, Card) else None
        )
        is_finished = isinstance(subject, Task) and subject.state in FINISHED
        to = task if task and not is_finished else self._open_unit().name
        await self._app.push_screen(NoteDialog(self._app, to))

    async def converse(self, name: str | None = None) -> None:
        from holdco.cockpit.dialogs.conversation import Conversation

        await self._app.push_screen(Conversation(self._app, name or direction_of(self._open_unit().name)))

    async def revise(self) -> None:
        await self._join_in("revise")

    async def take(self) -> None:
        await self._join_in("take")

    async def give_back(self) -> None:
        await self._join_in("return")

    async def budget(self, name: str | None = None) -> None:
        from holdco.cockpit.dialogs.budget import BudgetDialog

        await self._app.push_screen(BudgetDialog(self._app, name or self._open_unit().name))

    async def close(self, name: str | None = None) -> None:
        from holdco.cockpit.dialogs.closing import ClosingDialog

        if (name := name or self._open_unit().name) == HOLDING:
            raise Refusal(
                "not_a_direction", "Select a direction to close. The holding itself can be stopped."
            )
        dialog = ClosingDialog(self._app, name)
        await dialog.read()
        await self._app.push_screen(dialog)

    async def new_task(self) -> None:
        from holdco.cockpit.dialogs.new_task import NewTaskDialog, routes_by_unit

        units = self._board.overview.units.values() if self._board.overview else ()
        if not (names := [unit.name for unit in units if unit.parent and is_open(unit)]):
            raise Refusal("no_direction", "A task needs a direction. To open one, press v and then o.")
        selected = self._selected_unit()
        offered = await self._read(routes_by_unit, [*names, HOLDING])
        first = selected.name if selected and selected.parent else ""
        await self._app.push_screen(NewTaskDialog(self._app, offered, first))

    async def pause(self) -> None:
        if overview := self._board.overview:
            await self.switch("pause" if overview.status.state == UnitState.ACTIVE else "resume", HOLDING)

    async def watch(self, task: int) -> None:
        from holdco.cockpit.output import Output

        await self._app.push_screen(Output(self._app, task))

    async def why(self) -> None:
        subject = self._board.subject
        if isinstance(subject, Entry):
            await self.trace(entry_label(subject.seq))
        else:
            await self.trace(subject.label if isinstance(subject, Task | Card) else None)

    async def trace(self, label: str | None = None) -> None:
        """Without an id, it asks for one."""
        from holdco.cockpit.why.chain import ChainScreen, subject_question

        await self._app.push_screen(ChainScreen(self._app, label) if label else subject_question(self._app))

    async def autonomy(self) -> None:
        from holdco.cockpit.autonomy import AutonomyScreen

        await self._app.push_screen(AutonomyScreen(self._app))

    async def search(self) -> None:
        from holdco.cockpit.dialogs.filtering import FilterDialog

        await self._board.go_to(log := self._board.audit_log)
        await self._app.push_screen(FilterDialog(self._app, "Search the audit log", log, log.ADVICE))

    async def export_journal(self) -> None:
        from holdco.cockpit.dialogs.journal_export import JournalExportDialog

        await self._app.push_screen(JournalExportDialog(self._app))

    async def assess(self) -> None:
        from holdco.cockpit.dialogs.assessment import AssessmentDialog

        await self._app.push_screen(AssessmentDialog(self._app))

    async def metrics(self) -> None:
        from holdco.cockpit.metrics.screen import MetricsScreen

        await self._app.push_screen(MetricsScreen(self._app))

    async def versions(self) -> None:
        from holdco.cockpit.versions.screen import VersionsScreen

        await self._app.push_screen(VersionsScreen(self._app))

    async def evaluations(self) -> None:
        from holdco.cockpit.evaluations.screen import EvaluationsScreen

        await self._app.push_screen(EvaluationsScreen(self._app))

    async def make_case(self) -> None:
        from holdco.cockpit.evaluations import forms

        subject = self._board.subject
        if not (task := subject.id if isinstance(subject, Task) else getattr(subject, "task", None)):
            raise Refusal("no_selection", "Select a task first.")
        await forms.open_form(self._app, forms.make_case, task)

    async def portfolio(self) -> None:
        from holdco.cockpit.holding.screen import PortfolioScreen

        await self._app.push_screen(PortfolioScreen(self._app, self._chosen().direction))

    def moves(self, chosen: "Chosen", with_keys: bool) -> Iterator[Command]:
        """Their keys are those of the portfolio view."""
        from holdco.cockpit.steering import offered

        for title, move in offered(chosen):
            yield Command(
                title, move.key * with_keys, partial(self.steering.begin, move, chosen, by_enter=True)
            )

    async def palette(self) -> None:
        from holdco.cockpit.dialogs.palette import Palette

        subject = self._board.subject
        branch = await self._read(branch_of, subject) if isinstance(subject, Task) else None
        await self._app.push_screen(Palette(self._app, list(self._offered(branch))))

    async def help(self) -> None:
        from holdco.cockpit.dialogs.help import Help

        await self._app.push_screen(Help(self._app, keys.ACTING, keys.LOOKING))

    async def quit(self) -> None:
        overview, host = self._board.overview, self._app.host
        if overview and overview.at_work and host and host.is_hosting:
            from holdco.cockpit.dialogs.confirming import QuitDialog

            await self._app.push_screen(QuitDialog(self._app, len(overview.at_work)))
        else:
            self._app.exit()

    def _offered(self, branch: BranchFacts | None) -> Iterator[Command]:
        """Deciding a card is not here: a held Enter would run on from the palette into its dialog."""
        overview, unit, subject = self._board.overview, self._selected_unit(), self._board.subject
        if overview and unit:
            if any(map(is_open, overview.directions)):
                yield Command("Add a task", "n", self.new_task)
            if isinstance(subject, Task):
                from holdco.cockpit import joining_in

                yield Command(
                    f"Watch the output of {subject.label}", "enter", partial(self.watch, subject.id)
                )
                if subject.state not in FINISHED:
                    yield Command(f"Cancel task {subject.label}", "", partial(self._cancel, subject))
                yield Command(f"Make a case from {subject.label}", "C", self.make_case)
                yield from joining_in.offered(self._app, subject, branch)
            if is_open(unit) and (direction := direction_of(unit.name)) != HOLDING:
                yield Command(f"Ask the lead of {direction}", "c", partial(self.converse, direction))
            yield Command("Ask the lead of the holding", "", partial(self.converse, HOLDING))
            yield Command("Send a note to the selection", "t", self.note)
            yield from self._switches(overview.units[HOLDING])
            yield Command("Change the budget of the holding", "", partial(self.budget, HOLDING))
            if unit.name != HOLDING and is_open(unit):
                yield from self._switches(unit)
                yield Command(f"Change the budget of {unit.name}", "b", partial(self.budget, unit.name))
                yield Command(f"Close {unit.name}", "x", partial(self.close, unit.name))
            yield Command("Read the detail of the selection", "d", self._board.action_detail)
        yield Command("Portfolio: compare the directions, and see the ideas", "v", self.portfolio)
        yield Command("Metrics: speed, quality and cost", "m", self.metrics)
        yield Command("Autonomy of each role", "u", self.autonomy)
        yield Command("Versions of roles, workflows and rules", "V", self.versions)
        yield Command("Evaluations: run cases, and compare set-ups", "T", self.evaluations)
        yield Command("Weekly review: prepare it now", "", self._prepare_weekly)
        yield Command("Digest since your last visit", "", self._app.presence.open_digest)
        yield from self.moves(self._chosen(), with_keys=False)
        yield Command("Why: trace an id or a landed file", "", self.trace)
        yield Command("Search the audit log", "/", self.search)
        yield Command("Export the audit log as JSON Lines", "", self.export_journal)
        yield Command("Assess a table of candidate jobs", "", self.assess)
        for name in self._app.themes.names:
            yield Command(f"Theme: {name}", "", partial(self._use_theme, name))
        yield Command("Help", "?", self.help)
        yield Command("Quit", "q", self.quit)
        for each in overview.directions if overview else ():
            yield Command(f"Go to {each.name}  {each.title}", "", partial(self._board.show_unit, each.name))

    def _switches(self, unit: Unit) -> Iterator[Command]:
        name, key = ("the holding", "p") if unit.name == HOLDING else (unit.name, "")
        if unit.state == UnitState.ACTIVE:
            yield Command(f"Pause {name}", key, partial(self.switch, "pause", unit.name))
        else:
            yield Command(f"Resume {name}", key, partial(self.switch, "resume", unit.name))
        if unit.state != UnitState.STOPPED:
            yield Command(
                f"Stop {name}, cutting calls in flight", "", partial(self.switch, "stop", unit.name)
            )

    async def switch(self, verb: str, unit: str) -> None:
        from holdco.company import halting, units

        self._app.keyboard.ignore_repeats()  # or a held key would pause and resume in turn
        name = "The holding" if unit == HOLDING else unit
        if verb == "pause":
            await self._app.act(units.pause, unit)
            self._app.footer.say(f"{name} is paused. Calls in flight finish, and nothing new begins.")
        elif verb == "stop":
            await self._app.act(units.stop, unit)
            self._app.footer.say(f"{name} is stopped, and its calls in flight are cut.")
        else:
            await self._app.act(halting.resume, unit)
            self._app.footer.say(f"{name} has resumed.")

    async def _decide(self, approves: bool) -> None:
        from holdco.cockpit.dialogs.decision import DecisionDialog
        from holdco.cockpit.dialogs.table import TableDialog

        card = self._selected_card()
        detail = await self._read(card_outline, card.id)
        if detail.rows:
            await self._app.push_screen(TableDialog(self._app, detail, approves))
        else:
            files = await self._read(card_files, detail)
            await self._app.push_screen(DecisionDialog(self._app, detail, files, approves))

    async def _read(
        self, view: View[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        try:
            return await self._app.reader.read(view, *args, **kwargs)
        except Exception as error:
            raise Refusal("unreadable", unreadable(error)) from error

    def _selected_card(self) -> Card:
        if not (card := self._board.queue.card):
            is_empty = not self._board.queue.rows
            raise Refusal(
                "no_card", "No card waits for you." if is_empty else "Select a card in pane 3 first."
            )
        return card

    async def _join_in(self, verb: "Verb") -> None:
        from holdco.cockpit import joining_in

        if not isinstance(task := self._board.subject, Task):
            raise Refusal("no_selection", "Select a task first.")
        await joining_in.begin(self._app, verb, task)

    async def _cancel(self, task: Task) -> None:
        from holdco.cockpit.dialogs.confirming import CancelDialog

        await self._app.push_screen(CancelDialog(self._app, task))

    async def _prepare_weekly(self) -> None:
        from holdco.company.weekly import reviews

        self._app.footer.say((await self._app.act(reviews.prepare)).sentence)

    async def _use_theme(self, name: str) -> None:
        self._app.themes.choose(name)

    def _selected_unit(self) -> Unit | None:
        """A task, a card or an entry stands for its unit."""
        subject, overview = self._board.subject, self._board.overview
        if not subject or not overview:
            return None
        return overview.units.get(subject.name if isinstance(subject, Unit) else subject.unit)

    def _chosen(self) -> "Chosen":
        from holdco.cockpit.steering import Chosen

        unit, overview = self._selected_unit(), self._board.overview
        if not unit or not overview or not (stage := overview.stages.get(name := direction_of(unit.name))):
            return Chosen()
        return Chosen(direction=name, stage=stage, trial=overview.trials.get(name))

    def _open_unit(self) -> Unit:
        if not (unit := self._selected_unit()):
            raise Refusal("no_selection", "Select a direction in the portfolio first.")
        if not is_open(unit):
            raise Refusal("closed", f"{unit.name} is {unit.state}.")
        return unit
