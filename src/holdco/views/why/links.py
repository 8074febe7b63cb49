"""A chain is a tree of links. The command, its JSON and the cockpit all show this one shape."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    GOAL = "goal"
    DECISION = "decision"
    TASK = "task"
    GRANT = "grant"
    STEP = "step"
    ROLE = "role"  # one run of it
    TOOL = "tool"
    ACTION = "action"
    RESULT = "result"
    CHECK = "check"
    APPROVAL = "approval"
    LANDING = "landing"
    FILE = "file"
    NOTE = "note"


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    OPEN = "open"


MARKS = {Outcome.PASSED: "✓", Outcome.FAILED: "✗", Outcome.OPEN: "…", None: " "}


@dataclass(slots=True)
class Link:
    key: str  # the same on every reading
    kind: Kind
    text: str  # outside text
    detail: str = ""
    label: str | None = None  # an id that has a chain of its own
    outcome: Outcome | None = None
    run: int | None = None
    own_usd: int = 0
    entries: list[int] = field(default_factory=list)  # of the journal
    links: list["Link"] = field(default_factory=list)

    @property
    def usd(self) -> int:
        return self.own_usd + sum(each.usd for each in self.links)

    @property
    def heading(self) -> str:
        return f"{self.label} {self.text}" if self.label else self.text


class Line(NamedTuple):
    depth: int
    link: Link
    is_folded: bool


@dataclass(frozen=True, slots=True)
class Chain:
    subject: str
    task: int | None  # whose hand-offs go with it
    links: list[Link]
    focus: str | None  # the key of the link that was asked about

    @property
    def usd(self) -> int:
        return sum(each.usd for each in self.links)

    @property
    def keys(self) -> set[str]:
        return {each.key for each in walk(self.links)}

    def unfolded_at_first(self, most_lines: int) -> set[str]:
        """Everything if that fits, or else only the way to what was asked about."""
        if len(keys := self.keys) <= most_lines:
            return keys
        files = (each for each in self.links if each.kind is Kind.FILE)
        return {each.key for each in (*_way_to(self.links, self.focus), *files)}

    def lines(self, unfolded: Collection[str]) -> list[Line]:
        def visit(links: Sequence[Link], depth: int) -> Iterator[Line]:
            for link in links:
                yield Line(depth, link, bool(link.links) and link.key not in unfolded)
                if link.key in unfolded:
                    yield from visit(link.links, depth + 1)

        return list(visit(self.links, 0))


def walk(links: Sequence[Link]) -> Iterator[Link]:
    for link in links:
        yield link
        yield from walk(link.links)


def _way_to(links: Sequence[Link], key: str | None) -> list[Link]:
    for link in links:
        if link.key == key:
            return [link]
        if rest := _way_to(link.links, key):
            return [link, *rest]
    return []
