"""A window on an ordered list of any length, found by key and never by offset."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, Generic, TypeVar

from holdco.store.transaction import Row
from holdco.views.reading import Reader

REACH = 100  # rows on either side

Item = TypeVar("Item")
Key = tuple[Any, ...]


class Edge(Enum):
    FIRST, LAST = -1, 1


@dataclass(frozen=True, slots=True)
class Order:
    columns: tuple[str, ...]  # unique together
    descends: bool = False


@dataclass(frozen=True, slots=True)
class Window(Generic[Item]):
    items: Sequence[tuple[Key, Item]] = ()
    place: int = 0  # of the row that was asked for, or else its successor
    has_earlier: bool = False
    has_later: bool = False


async def window(
    reader: Reader,
    query: str,
    arguments: Sequence[Any],
    order: Order,
    around: Key | Edge,
    make: Callable[[Row], Item],
) -> Window[Item]:
    """`query` is a SELECT that ends in its WHERE clause. Its items have the order's columns as fields."""

    async def side(is_later: bool) -> list[Item]:
        if around is (Edge.LAST if is_later else Edge.FIRST):
            return []
        key, descends = () if isinstance(around, Edge) else around, order.descends == is_later
        by, rows = ", ".join(column + " DESC" * descends for column in order.columns), list[Row]()
        # SQLite would walk through the ties of a row value, so each column has a search of its own.
        for length in range(len(key), 0, -1) if key else [0]:
            sign = ("<" if descends else ">") + "=" * (is_later and length == len(key))
            signs = ["="] * (length - 1) + [sign] * bool(length)
            bounds = "".join(
                f" AND {column} {each} ?" for column, each in zip(order.columns, signs, strict=False)
            )
            if room := REACH + 1 - len(rows):
                rows += await reader.rows(
                    f"{query}{bounds} ORDER BY {by} LIMIT {room}", *arguments, *key[:length]
                )
        return [*map(make, rows)]

    earlier, later = await side(False), await side(True)
    items = [*reversed(earlier[:REACH]), *later[:REACH]]
    keyed = [(tuple(getattr(item, column) for column in order.columns), item) for item in items]
    return Window(keyed, len(earlier[:REACH]), len(earlier) > REACH, len(later) > REACH)
