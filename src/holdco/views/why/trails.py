"""A phrase followed through a chain's artifacts: where it appeared, changed or vanished."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from holdco.text import one_line
from holdco.views.why.handoffs import SUMMARY, Artifact, Piece
from holdco.views.why.phrases import Match, Phrase

AROUND = 60  # characters on each side of a match
MOST_HEARD = 3


class Fate(StrEnum):
    APPEARED = "appeared"
    KEPT = "kept"
    CHANGED = "changed"
    VANISHED = "vanished"  # and nothing that follows has it
    ABSENT = "absent"


class Sighting(NamedTuple):
    piece: Piece
    match: Match

    @property
    def quote(self) -> str:
        return one_line(self.piece.text[self.match.start : self.match.end], 400)

    @property
    def context(self) -> tuple[str, str]:
        """What stands before it and after it on its line."""
        text, (start, end, *_) = self.piece.text, self.match
        before, after = text[max(0, start - AROUND) : start], text[end : end + AROUND]
        return before.rpartition("\n")[2].lstrip(), after.partition("\n")[0].rstrip()


@dataclass(frozen=True, slots=True)
class Stop:
    artifact: Artifact
    fate: Fate
    sightings: list[Sighting]  # the one that decides its fate comes first
    source: "Stop | None"  # the nearest earlier one that has the phrase
    was: Sighting | None  # what it had to go on: that one's wording, or else what its run was given
    heard: list[Sighting] | None  # in all that its run was given; None if it had no run
    remark: str

    @property
    def finding(self) -> str:
        now = f'"{self.sightings[0].quote}"' if self.sightings else ""
        then = f'"{self.was.quote}"' if self.was else ""
        return {Fate.CHANGED: f"{then} became {now}", Fate.VANISHED: f"{then} is gone"}.get(self.fate, now)

    @property
    def gravity(self) -> int:
        """A loss or another figure is worse than other words."""
        if self.fate is Fate.CHANGED and self.was:
            return 1 + (self.was.match.figures != self.sightings[0].match.figures)
        return 2 * (self.fate is Fate.VANISHED)

    @property
    def evidence(self) -> list[str]:
        """What tells a role that dropped or made up a thing from one that was never given it."""
        given = [f'It was given "{each.quote}" by {each.piece.name}.' for each in self.heard or ()]
        if self.heard == [] and self.fate is not Fate.ABSENT:
            given = ["The phrase is not in its instructions, its brief or any tool result."]
        return [*given, *filter(None, [self.remark])]


@dataclass(frozen=True, slots=True)
class Trail:
    phrase: str
    stops: list[Stop]

    @property
    def turns(self) -> list[Stop]:
        """Where something happened to it, in work that stands."""
        telling = (Fate.APPEARED, Fate.CHANGED, Fate.VANISHED)
        return [each for each in self.stops if each.fate in telling and not each.artifact.is_undone]

    @property
    def suspect(self) -> Stop | None:
        """The first of the gravest turns."""
        return max(self.turns, key=lambda each: each.gravity, default=None)

    @property
    def sentence(self) -> str:
        told = [f"{each.fate} at {each.artifact.heading}" for each in self.turns]
        if told:
            more = f"; and {len(told) - 4} more" * (len(told) > 4)
            return f'"{self.phrase}" {"; ".join(told[:4])}{more}.'
        where = (
            "only in work that was undone" if any(each.sightings for each in self.stops) else "in no hand-off"
        )
        return f'"{self.phrase}" is {where}.'


def follow(typed: str, artifacts: Sequence[Artifact], inputs: Mapping[int, Sequence[Piece]]) -> Trail:
    """Each artifact is compared with those that it follows, and not with its neighbour in time."""
    phrase = Phrase(typed)
    seen = {each.key: [*_sightings(phrase, each.pieces)] for each in artifacts}
    lives_on = _carried_on(artifacts, seen)
    stops: dict[int, Stop] = {}
    sources: dict[int, list[Stop]] = {}
    for artifact in artifacts:
        earlier = [stops[key] for key in artifact.follows]
        nearest = (s for each in earlier for s in ([each] if each.sightings else sources[each.artifact.key]))
        sources[artifact.key] = had = [*{each.artifact.key: each for each in nearest}.values()]
        source, given = had[-1] if had else None, inputs.get(artifact.key)
        heard = _distinct(_sightings(phrase, given)) if given else None
        basis = [each for stop in reversed(had) for each in stop.sightings] or heard or []
        known = {each.match.wording for each in basis}
        sightings = sorted(seen[artifact.key], key=lambda each: _weight(each, known))
        if not sightings:
            is_lost = any(each.sightings and each.artifact.key not in lives_on for each in earlier)
            fate = Fate.VANISHED if is_lost else Fate.ABSENT
        elif basis and sightings[0].match.wording not in known:
            fate = Fate.CHANGED
        else:
            fate = Fate.KEPT if had else Fate.APPEARED
        remark = _remark(phrase, artifact, fate, source)
        stops[artifact.key] = Stop(artifact, fate, sightings, source, next(iter(basis), None), heard, remark)
    return Trail(phrase.typed, [*stops.values()])


def _sightings(phrase: Phrase, pieces: Sequence[Piece]) -> Iterator[Sighting]:
    return (Sighting(piece, match) for piece in pieces if (match := phrase.find(piece.text)))


def _weight(sighting: Sighting, known: set[tuple[str, ...]]) -> tuple[bool, bool, int]:
    """What was made counts before what is claimed of it, and a new wording before one that was handed on."""
    return sighting.piece.name == SUMMARY, sighting.match.wording in known, sighting.match.distance


def _distinct(sightings: Iterator[Sighting]) -> list[Sighting]:
    firsts: dict[tuple[str, ...], Sighting] = {}
    for each in sightings:
        firsts.setdefault(each.match.wording, each)
    return sorted(firsts.values(), key=lambda each: each.match.distance)[:MOST_HEARD]


def _carried_on(artifacts: Sequence[Artifact], seen: Mapping[int, list[Sighting]]) -> set[int]:
    """Those after which some work that stands has the phrase."""
    keys: set[int] = set()
    for each in reversed(artifacts):
        if not each.is_undone and (seen[each.key] or each.key in keys):
            keys.update(each.follows)
    return keys


def _remark(phrase: Phrase, artifact: Artifact, fate: Fate, source: Stop | None) -> str:
    if fate not in (Fate.APPEARED, Fate.VANISHED):
        return ""
    if held := [each.name for each in artifact.pieces if each.before and phrase.find(each.before)]:
        return f"It was already in {held[0]}." if fate is Fate.APPEARED else f"It took it out of {held[0]}."
    files = [each.piece.name for each in source.sightings if each.piece.before is not None] if source else []
    return f"It did not touch {files[0]}, which has it." if files else ""
