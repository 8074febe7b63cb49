"""What approving a card would cost, from the store as it is now."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import TYPE_CHECKING

from holdco.amounts import Dimension, dollars
from holdco.company.contracts import Contract
from holdco.names import HOLDING, lineage, task_label
from holdco.views.reading import Reader

if TYPE_CHECKING:
    from holdco.company.settings import Settings


class Basis(StrEnum):
    NOTHING = "nothing"
    EXACT = "exact"
    AT_MOST = "at_most"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Cost:
    basis: Basis
    usd: int | None
    words: str
    is_remainder: bool = False  # it shrinks while other work spends
    field: str | None = None  # the argument of an action that holds the amount

    @property
    def sentence(self) -> str:
        figure = dollars(self.usd or 0)
        opening = {
            Basis.NOTHING: "Nothing",
            Basis.EXACT: figure,
            Basis.AT_MOST: f"At most {figure}",
            Basis.UNKNOWN: "Not known",
        }
        return f"{opening[self.basis]}: {self.words}."

    @property
    def steady_sentence(self) -> str:
        """For a file that should change only when its cards do."""
        return f"At most {self.words}." if self.is_remainder else self.sentence


def nothing(words: str) -> Cost:
    return Cost(Basis.NOTHING, 0, words)


def unknown(words: str) -> Cost:
    return Cost(Basis.UNKNOWN, None, words)


def of_calls(field: str, calls: Iterable[Mapping[str, object]]) -> Cost:
    """By the size of each amount, so that a refund hides no payment."""
    amounts = [Decimal(str(call[field])) for call in calls if type(call.get(field)) in (int, float)]
    usd = round(sum(map(abs, amounts)) * Dimension.USD.scale)
    whose = f"the call's {field}" if len(amounts) == 1 else f"the {field} of {len(amounts):,} calls"
    return Cost(Basis.EXACT, usd, f"{whose}, outside the budgets", field=field)


async def of_work(reader: Reader, now: "Settings", tasks: Collection[int]) -> Cost:
    """What these tasks may still spend. Parts spend under the ceiling of their whole, which is among them."""
    from holdco.company.budgets.ceilings import (
        task_limit,  # which loads the settings' schema, and few commands need it
    )

    rows = await reader.rows(
        "SELECT tasks.id, tasks.direction, body, coalesce(spent, 0), coalesce(extra, 0) FROM json_each(?)"
        " CROSS JOIN tasks ON tasks.id = value"
        " CROSS JOIN artifacts ON hash = contract AND artifacts.direction = tasks.direction"
        " LEFT JOIN tallies ON account = 'task:' || tasks.id"
        " WHERE +tasks.parent IS NULL AND +finished_at IS NULL",
        json.dumps(sorted(set(tasks))),
    )
    if not rows:
        return nothing("no task waits for it")
    ceilings = left = 0
    for _, direction, stored, spent, extra in rows:
        ceiling = task_limit(now.rules(direction), Contract.from_json(stored)) + extra
        ceilings, left = ceilings + ceiling, left + max(0, ceiling - spent)
    whose = f"{task_label(rows[0][0])}'s" if len(rows) == 1 else f"{len(rows):,} tasks'"
    words = f"the rest of {whose} {dollars(ceilings)} {'ceiling' if len(rows) == 1 else 'of ceilings'}"
    return Cost(Basis.AT_MOST, left, words, is_remainder=True)


async def of_budget(reader: Reader, unit: str) -> Cost:
    """What the nearest limit at or above this unit still allows, with what its teams hold of it."""
    for name in lineage(unit):
        ((cap, renews, spent),) = await reader.rows(
            "SELECT cap, renews_at IS NOT NULL, (SELECT sum(spent + carried * (unit != ?1)) FROM budgets"
            " WHERE dimension = 'usd' AND (?1 = ?2 OR unit = ?1 OR unit GLOB ?1 || '/*'))"
            " FROM budgets JOIN units ON name = unit WHERE unit = ?1 AND dimension = 'usd'",
            *(name, HOLDING),
        )
        if cap is not None:
            words = f"the rest of {name}'s {dollars(cap)} budget{', until it renews' * renews}"
            return Cost(Basis.AT_MOST, max(0, cap - spent), words, is_remainder=True)
    return unknown(f"no budget in dollars limits {unit}")
