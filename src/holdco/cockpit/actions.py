"""What each of the cockpit's commands does. `commands.py` names them.

Dialogs and rules are imported as they are needed, since they bring pydantic with them.
"""

from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from holdco.cockpit.keyboard import ROLLED_KEYS
from holdco.cockpit.panes.pane import unreadable
from holdco.cockpit.selection import Selection
from holdco.cockpit.wording import is_open
from holdco.company.cards import Card
from holdco.company.tasks import FINISHED, Task
from holdco.company.units import UnitState
from holdco.names import HOLDING, direction_of, entry_label
from holdco.refusal import Refusal
from holdco.views.cards import card_files, card_outline
from holdco.views.journal import Entry
from holdco.views.reading import Arguments, Result, View
from holdco.workspace.layout import HOLDING_FILE, direction_file

if TYPE_CHECKING:
    from holdco.cockpit.board import Board
    from holdco.cockpit.joining_in import Verb
    from holdco.cockpit.steering import Chosen, Steering


class Actions:
    def __init__(self, board: "Board") -> None:
        self._board = board
        self._app = board.cockpit

    @property
    def selection(self) -> Selection:
        return Selection(self._board.overview, self._board.subject, self._board.queue.card)

    @cached_property
    def steering(self) -> "Steering":
        from holdco.cockpit.steering import Steering

        return Steering(self._app)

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
        to = task if task and not is_finished else self.selection.need_open_unit().name
        await self._app.push_screen(NoteDialog(self._app, to))

    async def converse(self, name: str | None = None) -> None:
        from holdco.cockpit.dialogs.conversation import Conversation

        await self._app.push_screen(
            Conversation(self._app, name or direction_of(self.selection.need_open_unit().name))
        )

    async def join_in(self, verb: "Verb") -> None:
        from holdco.cockpit import joining_in

        await joining_in.begin(self._app, verb, self.selection.need_task())

    async def edit(self) -> None:
        """A task's files are taken in hand. Anything else stands for its unit's file."""
        if self.selection.task:
            await self.join_in("take")
        else:
            await self.edit_unit(self.selection.names["unit"])

    async def edit_unit(self, name: str) -> None:
        await self.edit_file(HOLDING_FILE if name == HOLDING else direction_file(direction_of(name)))

    async def edit_file(self, path: str) -> None:
        from holdco.cockpit.editor import edit_workspace_file

        self._app.footer.say(await edit_workspace_file(self._app, path))

    async def edit_own_settings(self) -> None:
        from holdco.cockpit.editor import edit_user_settings

        self._app.footer.say(await edit_user_settings(self._app))

    async def show(self, screen: str, *subject: object) -> None:
        """`screen` is a module of the cockpit and a class in it, with a colon between."""
        await self._app.push_screen(resolve_name(f"holdco.cockpit.{screen}")(self._app, *subject))

    async def budget(self, name: str | None = None) -> None:
        from holdco.cockpit.dialogs.budget import BudgetDialog

        await self._app.push_screen(BudgetDialog(self._app, name or self.selection.need_open_unit().name))

    async def close(self, name: str | None = None) -> None:
        from holdco.cockpit.dialogs.closing import ClosingDialog

        if (name := name or self.selection.need_open_unit().name) == HOLDING:
            raise Refusal(
                "not_a_direction", "Select a direction to close. The holding itself can be stopped."
            )
        dialog = ClosingDialog(self._app, name)
        await dialog.describe()
        await self._app.push_screen(dialog)

    async def new_task(self, unit: str | None = None) -> None:
        from holdco.cockpit.dialogs.new_task import NewTaskDialog, routes_by_unit

        units = self._board.overview.units.values() if self._board.overview else ()
        if not (names := [unit.name for unit in units if unit.parent and is_open(unit)]):
            key = self._board.portfolio.key("v")
            raise Refusal("no_direction", f"A task needs a direction. To open one, press {key} and then o.")
        selected = self.selection.unit
        offered = await self._read(routes_by_unit, [*names, HOLDING])
        first = unit or (selected.name if selected and selected.parent else "")
        await self._app.push_screen(NewTaskDialog(self._app, offered, first))

    async def pause(self) -> None:
        if overview := self._board.overview:
            await self.switch("pause" if overview.status.state == UnitState.ACTIVE else "resume", HOLDING)

    async def watch(self, task: int) -> None:
        from holdco.cockpit.output import Output

        await self._app.push_screen(Output(self._app, task))

    async def watch_selected(self) -> None:
        await self.watch(self.selection.need_task().id)

    async def open_task(self, task: int | None = None) -> None:
        """A card or an entry stands for its task."""
        if not (task := task or getattr(self._board.subject, "task", None)):
            task = self.selection.need_task().id
        await self.show("browsing.task:TaskScreen", task)

    async def ask_about_task(self, form: str) -> None:
        from holdco.cockpit.browsing import task_keys
        from holdco.cockpit.dialogs.form import open_form

        await open_form(self._app, getattr(task_keys, form), self.selection.need_task().id)

    async def read_detail(self) -> None:
        await self._board.action_detail()

    async def digest(self) -> None:
        await self._app.presence.open_digest()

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

    async def filter(self) -> None:
        from holdco.cockpit.dialogs.filtering import FilterDialog

        await self._board.go_to(pane := self._board.pane)
        await self._app.push_screen(FilterDialog(self._app, pane.FILTER_TITLE, pane, pane.ADVICE))

    async def search(self) -> None:
        await self._board.go_to(self._board.audit_log)
        await self.filter()

    async def make_case(self) -> None:
        from holdco.cockpit.dialogs.form import open_form
        from holdco.cockpit.evaluations import forms

        subject = self._board.subject
        if not (task := subject.id if isinstance(subject, Task) else getattr(subject, "task", None)):
            raise Refusal("no_selection", "Select a task first.")
        await open_form(self._app, forms.make_case, task)

    async def portfolio(self) -> None:
        from holdco.cockpit.holding.screen import PortfolioScreen

        await self._app.push_screen(PortfolioScreen(self._app, self._chosen().direction))

    async def help(self) -> None:
        from holdco.cockpit.dialogs.help import board_help

        await self._app.push_screen(board_help(self._board))

    async def quit(self) -> None:
        overview, host = self._board.overview, self._app.host
        if overview and overview.at_work and host and host.is_hosting:
            from holdco.cockpit.dialogs.confirming import QuitDialog

            await self._app.push_screen(QuitDialog(self._app, len(overview.at_work)))
        else:
            self._app.exit()

    async def leave_running(self) -> None:
        from holdco.cockpit.dialogs.confirming import leave_running

        leave_running(self._app)

    async def switch_selected(self, verb: str) -> None:
        await self.switch(verb, self.selection.need_open_unit().name)

    async def switch(self, verb: str, unit: str) -> None:
        from holdco.company import halting, units

        self._app.keyboard.ignore_repeats()  # or a held key would pause and resume in turn
        await self._app.keyboard.require_typed(ROLLED_KEYS if verb == "pause" else 1)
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
            raise Refusal("no_card", self._board.queue.lack_of_card)
        return card

    async def cancel(self) -> None:
        from holdco.cockpit.dialogs.confirming import CancelDialog

        await self._app.push_screen(CancelDialog(self._app, self.selection.need_task()))

    async def prepare_weekly(self) -> None:
        from holdco.company.weekly import reviews

        self._app.footer.say((await self._app.act(reviews.prepare)).sentence)

    def _chosen(self) -> "Chosen":
        from holdco.cockpit.steering import Chosen

        unit, overview = self.selection.unit, self._board.overview
        if not unit or not overview or not (stage := overview.stages.get(name := direction_of(unit.name))):
            return Chosen()
        return Chosen(direction=name, stage=stage, experiment_line=overview.experiment_lines.get(name))
