"""Which work the figures are about, and how it is grouped."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum


class By(StrEnum):
    DIRECTION = "direction"
    ROLE = "role"
    KIND = "kind"
    WEEK = "week"


@dataclass(frozen=True)
class Scope:
    """None leaves nothing out. A task is dated by its end, or until then by its latest activity."""

    direction: str | None = None
    role: str | None = None
    kind: str | None = None
    week: int | None = None
    since: int | None = None
    until: int | None = None  # the first moment that is left out
    tasks: Collection[int] | None = None  # a part stands for its whole

    def within(self, by: By, group: str) -> "Scope":
        if by is By.WEEK:
            return replace(self, week=date.fromisoformat(group).toordinal() // 7)
        return replace(self, **{by.value: group})  # type: ignore[arg-type]

    def covers(self, moment: int, week: int) -> bool:
        return (self.since or 0) <= moment < (self.until or moment + 1) and self.week in (None, week)


EVERYTHING = Scope()
