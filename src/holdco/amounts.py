"""The six dimensions of a budget. Inside holdco every amount is an integer."""

from decimal import Decimal
from enum import StrEnum

from holdco.numerals import typed_readings
from holdco.refusal import Refusal, nearest
from holdco.text import counted

LARGEST_FIGURE = 10**12


class Dimension(StrEnum):
    USD = "usd"  # in micro-dollars
    TOKENS = "tokens"
    CALLS = "calls"
    HOURS = "hours"  # in milliseconds
    AGENTS = "agents"  # roles at work at once: held while a task has a slot, never spent
    TASKS = "tasks"

    @classmethod
    def named(cls, name: str) -> "Dimension":
        try:
            return cls(name.strip().lower())
        except ValueError:
            hint = nearest(name, list(cls))
            raise Refusal("unknown_dimension", f"A budget has no dimension {name!r}.{hint}") from None

    @property
    def scale(self) -> int:
        return {Dimension.USD: 1_000_000, Dimension.HOURS: 3_600_000}.get(self, 1)

    def amount(self, figure: float | Decimal) -> int:
        """From the figure that people write."""
        return round(Decimal(str(figure)) * self.scale)

    def figure(self, amount: int) -> int | float:
        whole, part = divmod(amount, self.scale)
        return amount / self.scale if part else whole

    def parse(self, typed: str) -> int:
        """Read `25`, `$25`, `12,50` or `1,250.00`."""
        found = typed_readings(typed.strip().strip("$") if self is Dimension.USD else typed)
        if len({*found.values()}) > 1 and self.scale > 1:  # a count is whole, so its comma is no decimal mark
            raise Refusal(
                "ambiguous_amount", f"{typed!r} can be read in two ways. Write {found['.']} or {found[',']}."
            )
        if not found or (figure := max(found.values())) > LARGEST_FIGURE:
            raise Refusal(
                "bad_amount", f"{typed!r} is not an amount of {self}. Write a number from 0 to a trillion."
            )
        if self.scale == 1 and figure % 1:
            raise Refusal("bad_amount", f"{self} are counted in whole numbers, and {typed!r} is not one.")
        return self.amount(figure)

    def show(self, amount: int) -> str:
        if self is Dimension.USD:
            return dollars(amount)
        if self is Dimension.HOURS:
            return f"{amount / 1000:.1f} s" if abs(amount) < 360_000 else f"{amount / self.scale:,.2f} h"
        return counted(amount, self.removesuffix("s"))


def exact_dollars(micros: int) -> str:
    whole, part = divmod(micros, 1_000_000)
    return f"${whole}.{f'{part:06}'.rstrip('0'):0<2}"


def dollars(micros: int) -> str:
    """Cents, with more places for small sums, where cents would hide the difference."""
    size = abs(micros)
    places = 2 if size >= 1_000_000 or size % 10_000 == 0 else 4 if size >= 100 else 6
    return f"{'-' if micros < 0 else ''}${Decimal(size) / 1_000_000:,.{places}f}"
