"""Changing a unit's budget, with a preview of what it and its funder would have left."""

import re
from typing import TYPE_CHECKING

from textual.app import ComposeResult

from holdco.amounts import Dimension
from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.dialogs.premises import addressee_stays
from holdco.cockpit.drawing import BAD, MUTED, STRONG
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.fields import LineField, labelled
from holdco.cockpit.widgets.paragraphs import BLANK, Block, Paragraph
from holdco.company.budgets import grants
from holdco.company.budgets.ledger import Book
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.views.portfolio import Unit, balances_after

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

EXAMPLES = "25 sets dollars, +10 adds and -5 takes back. Also tokens=, calls=, hours=, agents= and tasks=."


def read_limits(typed: str, unit: Unit) -> dict[Dimension, int | None]:
    """From `25`, `+10`, `12,50 tokens=2,000,000` or `calls=none`."""
    dollars, *named = re.split(r"([^\W\d]+)\s*=", typed)
    pairs = [("usd", dollars)] * bool(dollars.strip()) + list(zip(named[::2], named[1::2], strict=True))
    limits: dict[Dimension, int | None] = {}
    for name, figure in pairs:
        if (dimension := Dimension.named(name)) in limits:
            raise Refusal("bad_amount", f"{dimension} is given twice.")
        limits[dimension] = _limit(figure.strip(), dimension, unit)
    return limits


def _limit(figure: str, dimension: Dimension, unit: Unit) -> int | None:
    if figure.lower() == "none":
        return None
    if not figure.startswith(("+", "-")):
        return dimension.parse(figure)
    if (limit := unit.budget[dimension].limit) is None:
        raise Refusal(
            "bad_amount", f"{unit.name} has no {dimension} limit to change. Write the whole amount."
        )
    return limit + dimension.parse(figure[1:]) * (1 if figure[0] == "+" else -1)


class BudgetDialog(Dialog):
    AUTO_FOCUS = "LineField"

    def __init__(self, cockpit: "Cockpit", unit: str) -> None:
        super().__init__(cockpit, f"Budget of {unit}", [("enter", "set"), ("esc", "back")])
        self._unit, self.premise = unit, addressee_stays(unit)
        self._shown = self.overview.units[unit]
        self._entered = ""
        self._amount = LineField("25 or +10 or 12,50 or tokens=500000")
        self._preview = Passage(self._describe())

    def compose_body(self) -> ComposeResult:
        yield self._preview
        yield labelled("New limit", self._amount)

    async def read(self) -> None:
        before, self._shown = self._shown, self.overview.units[self._unit]
        self._preview.show(self._describe())
        if news := _news(before, {each: self._shown.budget[each].limit for each in Dimension}):
            self.refuse(news)
            self.cockpit.keyboard.expect_reading()
        await super().read()

    def on_input_changed(self) -> None:
        if self._amount.value != self._entered:  # this message may arrive after the Enter that followed it
            self.refuse(None)
        self._preview.show(self._describe())

    async def confirm(self) -> str:
        self._entered = self._amount.value
        if not (limits := read_limits(self._amount.value, self._shown)):
            raise Refusal("bad_amount", "Write an amount, such as 25 or +10.")
        await self.act(_set_as_shown, self._shown, limits)
        figures = ", ".join(_show(dimension, limit) for dimension, limit in limits.items())
        return f"The budget of {self._unit} is now {figures}."

    def _describe(self) -> list[Block]:
        units = self.overview.units
        unit = units[self._unit]
        try:
            limits = read_limits(self._amount.value, unit)
        except Refusal:
            limits = {}  # half typed; Enter says what is wrong
        blocks: list[Block] = []
        for dimension, limit in (limits or {Dimension.USD: unit.budget[Dimension.USD].limit}).items():
            own = unit.budget[dimension]
            per = f" a {unit.per}" if unit.per else ""
            blocks.append(Paragraph(_change(dimension, own.limit, limit) + per, STRONG, "Limit", indent=11))
            blocks.append(Paragraph(dimension.show(own.committed), label="Committed", indent=11))
            for place, (name, after) in enumerate(balances_after(units, unit.name, dimension, limit).items()):
                change = _change(dimension, units[name].budget[dimension].remaining, after.remaining)
                is_short = (after.remaining or 0) < 0
                text = f"{change} in {name}" + ", which is too little" * is_short
                blocks.append(Paragraph(text, BAD * is_short, "" if place else "Left", indent=11))
        return [*blocks, BLANK, Paragraph(EXAMPLES, MUTED)]


def _set_as_shown(tx: Tx, shown: Unit, limits: dict[Dimension, int | None]) -> None:
    if news := _news(shown, {each: Book(tx).account(shown.name, each).cap for each in limits}):
        raise Refusal("stale", news)
    grants.set_budget(tx, shown.name, limits)


def _news(shown: Unit, limits: dict[Dimension, int | None]) -> str | None:
    changes = [
        _change(dimension, shown.budget[dimension].limit, limit)
        for dimension, limit in limits.items()
        if limit != shown.budget[dimension].limit
    ]
    return f"The limit has changed since this opened: {', '.join(changes)}." if changes else None


def _show(dimension: Dimension, amount: int | None) -> str:
    return f"no {dimension} limit" if amount is None else dimension.show(amount)


def _change(dimension: Dimension, before: int | None, after: int | None) -> str:
    return _show(dimension, before) + f" → {_show(dimension, after)}" * (after != before)
