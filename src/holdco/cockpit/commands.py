"""The ways to a command: a key, a hint in the footer, and an entry in the palette."""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from holdco.cockpit import keys
from holdco.cockpit.actions import Actions
from holdco.cockpit.command_table import OF_THE_HOLDING, OF_THE_SELECTION, OFFERS, Offer
from holdco.cockpit.drawing import Hint
from holdco.cockpit.selection import Selection
from holdco.refusal import Refusal
from holdco.views.software import branch_of

if TYPE_CHECKING:
    from holdco.cockpit.steering import Chosen


@dataclass(frozen=True)
class Command:
    title: str
    key: str
    run: Callable[[], Awaitable[object]]
    note: str = ""  # where there is no key


class Commands(Actions):
    async def run(self, name: str) -> None:
        """One that does not apply says why."""
        offer = next((each for each in OFFERS if each.name == name), None)
        await self.attempt(partial(offer.run, self) if offer else getattr(self, name))

    async def attempt(self, command: Callable[[], Awaitable[object]]) -> None:
        try:
            await command()
        except Refusal as refusal:
            self._app.footer.refuse(refusal.sentence)

    def hints(self, names: Iterable[str]) -> list[Hint]:
        """Of those that would do something now."""
        selection = self.selection
        apt = {each.name: each.hint for each in OFFERS if each.hint and each.applies(selection)}
        return [(keys.key_of(name), apt[name]) for name in names if name in apt]

    async def palette(self) -> None:
        from holdco.cockpit import joining_in
        from holdco.cockpit.dialogs.palette import Palette

        selection = self.selection
        offered = [*self._offered(OF_THE_SELECTION, selection)]
        if task := selection.task:
            offered += joining_in.offered(self._app, task, await self._read(branch_of, task))
        offered += self._offered(OF_THE_HOLDING, selection)
        offered += self.moves(self._chosen(), with_keys=False)
        await self._app.push_screen(Palette(self._app, [*offered, *self._keyless(selection)]))

    def from_anywhere(self, direction: str | None = None) -> Iterator[Command]:
        """For the palette of another screen, where the first screen's keys and selection do not hold."""
        for offer in OF_THE_HOLDING:
            if offer.name not in ("help", "filter"):
                yield Command(offer.title, "", partial(self._from_the_board, partial(offer.run, self)))
        overview = self._board.overview
        yield from self._keyless(
            Selection(overview, overview.units.get(direction or "") if overview else None)
        )

    def moves(self, chosen: "Chosen", with_keys: bool) -> Iterator[Command]:
        """Their keys are those of the portfolio view."""
        from holdco.cockpit.steering import offered

        for title, move in offered(chosen):
            yield Command(title, move.key * with_keys, partial(self.steering.begin, move, chosen))

    def _offered(self, offers: Iterable[Offer], selection: Selection) -> Iterator[Command]:
        for offer in offers:
            if offer.title and offer.applies(selection):
                title = offer.title.format_map(selection.names)
                yield Command(title, keys.key_of(offer.name), partial(offer.run, self))

    def _keyless(self, selection: Selection) -> Iterator[Command]:
        from holdco.cockpit.dialogs.errand import begin
        from holdco.cockpit.forms.errands import ERRANDS

        for errand in ERRANDS:
            yield Command(errand.title, "", partial(begin, self._app, errand, selection.names))
        for name in self._app.themes.names:
            yield Command(f"Theme: {name}", "", partial(self._use_theme, name))

    async def _from_the_board(self, run: Callable[[], Awaitable[object]]) -> None:
        self._board.come_forward()
        await run()

    async def _use_theme(self, name: str) -> None:
        self._app.themes.choose(name)
