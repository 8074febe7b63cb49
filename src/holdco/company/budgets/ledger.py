"""The arithmetic of budgets. No account can be saved with more committed than its limit.

A unit's `delegated` is always the sum of its children's footprints. A child with a limit takes all
of that limit from its parent; a child without one takes only what it uses. Where a child and its
parent renew at different times, `carried` is the spending that one still counts and the other does not.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from holdco.amounts import Dimension
from holdco.names import HOLDING, lineage
from holdco.refusal import Refusal
from holdco.store.transaction import Tx

Amounts = Mapping[Dimension, int]

_READ = (
    "SELECT unit, dimension, cap, spent, reserved, delegated, carried, overrun FROM budgets WHERE unit = ?"
)
_WRITE = (
    "UPDATE budgets SET (cap, spent, reserved, delegated, carried, overrun) = (?3, ?4, ?5, ?6, ?7, ?8)"
    " WHERE unit = ?1 AND dimension = ?2"
)


@dataclass(slots=True)
class Account:
    unit: str
    dimension: str
    cap: int | None
    spent: int
    reserved: int
    delegated: int
    carried: int
    overrun: int

    @property
    def committed(self) -> int:
        return self.spent + self.reserved + self.delegated

    @property
    def footprint(self) -> int:
        return max(self.cap or 0, self.spent + self.reserved + self.delegated) + self.carried

    @property
    def remaining(self) -> int:
        assert self.cap is not None
        return self.cap - self.committed


class Book:
    """Changes are made in memory and checked together, so that their order does not matter."""

    def __init__(self, tx: Tx) -> None:
        self._tx = tx
        self._accounts: dict[tuple[str, str], Account] = {}
        self._changed: dict[int, Account] = {}
        self._lowered: set[int] = set()

    def account(self, unit: str, dimension: Dimension) -> Account:
        if not (account := self._accounts.get(key := (unit, dimension))):
            if key not in (kept := self._tx.kept("budgets")):
                kept.update((row[:2], row) for row in self._tx.rows(_READ, unit))
            account = self._accounts[key] = Account(*kept[key])
        return account

    def payer(self, unit: str, dimension: Dimension) -> Account | None:
        """The nearest account at or above this unit that has a limit."""
        for name in lineage(unit):
            if (account := self.account(name, dimension)).cap is not None:
                return account
        return None

    def in_flight(self, unit: str, dimension: Dimension) -> int:
        """The open reservations that draw on this account, which may yet come back."""
        drawing = self._children(unit, dimension, "cap IS NULL")
        return self.account(unit, dimension).reserved + sum(self.in_flight(c, dimension) for c in drawing)

    def change(
        self, unit: str, dimension: Dimension, *, spent: int = 0, reserved: int = 0, carried: int = 0
    ) -> None:
        account = self.account(unit, dimension)
        before = account.footprint
        account.spent += spent
        account.reserved += reserved
        account.carried += carried
        self._pass_up(account, dimension, before)

    def set_cap(self, unit: str, dimension: Dimension, cap: int | None) -> None:
        account = self.account(unit, dimension)
        if cap is not None and (account.cap is None or cap < account.cap):
            self._lowered.add(id(account))
        before, account.cap = account.footprint, cap
        self._pass_up(account, dimension, before)

    def renew(self, unit: str, dimension: Dimension) -> int:
        """Begin a new period, as far as the units above can fund it. Returns the amount freed."""
        account = self.account(unit, dimension)
        used = self.consumed(unit, dimension)
        funder = None if unit == HOLDING or account.cap is None else self.payer(lineage(unit)[1], dimension)
        freed = used if funder is None else max(0, min(used, funder.remaining))
        for child in self._children(unit, dimension):
            counted = self.consumed(child, dimension) + self.account(child, dimension).carried
            self.change(child, dimension, carried=-counted)
        self.change(unit, dimension, spent=used - freed - account.spent, carried=freed)
        return freed

    def save(self, *, already_billed: bool = False) -> None:
        """`already_billed` books what a provider has charged, whether it fits or not."""
        for account in self._changed.values():
            over = 0 if account.cap is None else max(0, -account.remaining)
            if over > account.overrun and not already_billed:
                raise self._refusal(account, over)
            account.overrun = over
        for a in self._changed.values():
            row = (a.unit, a.dimension, a.cap, a.spent, a.reserved, a.delegated, a.carried, a.overrun)
            self._tx.defer("budgets", _WRITE, row[:2], row)
        self._changed.clear()

    def _pass_up(self, account: Account, dimension: Dimension, footprint_before: int) -> None:
        self._changed[id(account)] = account
        if account.unit != HOLDING and (growth := account.footprint - footprint_before):
            parent = self.account(lineage(account.unit)[1], dimension)
            before = parent.footprint
            parent.delegated += growth
            self._pass_up(parent, dimension, before)

    def consumed(self, unit: str, dimension: Dimension) -> int:
        """What this unit and those below it have spent in its present period."""
        return self.account(unit, dimension).spent + sum(
            self.consumed(child, dimension) + self.account(child, dimension).carried
            for child in self._children(unit, dimension)
        )

    def _children(self, unit: str, dimension: Dimension, condition: str = "1") -> list[str]:
        return self._tx.column(
            "SELECT name FROM units JOIN budgets ON unit = name"
            f" WHERE parent = ? AND dimension = ? AND {condition}",
            unit,
            dimension.value,
        )

    def _refusal(self, account: Account, over: int) -> Refusal:
        show = Dimension(account.dimension).show
        limit = show(account.cap or 0)
        if id(account) in self._lowered:
            return Refusal(
                "below_committed",
                f"The budget of {account.unit} cannot be {limit}: {show(account.committed)} is committed "
                f"({show(account.spent)} spent, {show(account.reserved)} reserved, "
                f"{show(account.delegated)} delegated).",
            )
        return Refusal(
            "over_budget",
            f"That is {show(over)} more than {account.unit} has left: it would commit "
            f"{show(account.committed)} of its {limit}. Raise that budget, or lower another.",
        )
