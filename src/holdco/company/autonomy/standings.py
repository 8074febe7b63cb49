"""Where each role stands: its level, its limits and its record. The command and the cockpit share this."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from holdco.company.autonomy import levels, shadow
from holdco.company.autonomy.levels import Level, Post
from holdco.company.autonomy.track_records import AGREED, TrackRecord, lower_bound
from holdco.company.contracts import Duty
from holdco.company.settings import Settings
from holdco.names import HOLDING, is_temporary
from holdco.store.transaction import Row
from holdco.workspace.schema import Autonomy

RECORDS_QUERY = "SELECT * FROM track_records WHERE action != ''"
CALLERS_QUERY = (
    "SELECT json_extract(value, '$[0]') AS d, json_extract(value, '$[1]') AS r FROM json_each(?)"
    " WHERE EXISTS (SELECT 1 FROM unattended_calls WHERE direction = d AND role = r)"
)


@dataclass(frozen=True)
class Standing:
    post: Post
    level: Level
    source: str  # default, set, earned, class or step
    terms: Autonomy
    track: TrackRecord | None  # None where no record is kept
    lacks: str | None  # for the next offer
    is_held: bool  # a level grants no capability

    @property
    def limits(self) -> str:
        per_day = self.terms.per_day
        return "; ".join([*self.terms.when, *([] if per_day is None else [f"{per_day} a day"])])

    @property
    def agreement(self) -> str:
        if not self.track:
            return ""
        verdicts = self.track.verdicts
        return f"{verdicts.count(AGREED)}/{len(verdicts)}, bound {lower_bound(verdicts):.0%}"

    @property
    def prospect(self) -> str:
        return "earns no promotion" if self.post.is_step else f"needs {self.lacks}" if self.lacks else ""

    @property
    def sentences(self) -> list[str]:
        direction, role, action = self.post
        said = [f"For {action} in {direction}, {role} {levels.MEANINGS[self.level]}."]
        if self.limits:
            said.append(f"Calls outside these limits come to you: {self.limits}")
        if not self.is_held:
            said.append(f"{role} cannot call it yet: {action} is not among its capabilities in {direction}.")
        return said


def of(now: Settings, post: Post, track: TrackRecord, moment: int) -> Standing:
    if post.is_step:
        return Standing(post, Level.ASK_FOUNDER, "step", Autonomy(), track, None, True)
    terms, level = levels.terms(now, post), levels.given(now, post)
    source = "set" if terms.level else "default"
    is_held = now.authority(post.direction, post.role).offers(post.action)
    if not levels.can_earn(now, post):
        is_fixed = levels.always_asks(now.holding.actions[post.action])
        return Standing(post, level, "class" if is_fixed else source, terms, None, None, is_held)
    if track.earned:
        level, source = Level(track.earned), "earned"
    lacks = None if level is Level.ACT else shadow.lacks(track, shadow.bar_for(now, post), moment)
    return Standing(post, level, source, terms, track, lacks, is_held)


def on_request(now: Settings) -> str:
    """The argument of CALLERS_QUERY."""
    roles = ((each, role) for each in now.directions for role in now.roles(each).values())
    return json.dumps([(direction, role.name) for direction, role in roles if role.file.on_request])


def every(now: Settings, records: Iterable[Row], callers: Iterable[Row], moment: int) -> list[Standing]:
    """From the rows of the two queries. Each role's actions come first, then its steps."""
    tracks = {Post(*row[:3]): TrackRecord(*row[3:]) for row in records}
    used = {*map(tuple, callers), *(post[:2] for post in tracks if not post.is_step)}
    directions = [HOLDING, *now.directions]
    posts = [post for each in now.directions for post in _actions(now, each, used)]
    posts += [post for post in tracks if post.is_step and post.direction in directions and tracks[post].basis]
    posts.sort(key=lambda post: (post.direction, post.role, post.is_step))
    return [of(now, post, tracks.get(post, TrackRecord()), moment) for post in posts]


def _actions(now: Settings, direction: str, used: Collection[tuple[str, ...]]) -> Iterator[Post]:
    """A role that works only on request is left out until the founder names it, or it makes a call."""
    tables = now.direction(direction).autonomy
    own = (flow for name, flow in now.workflows(direction).items() if now.workflow_path(direction, name))
    named = {*tables, *(stage.role for flow in own for stage in flow.stages)}
    for name, role in now.roles(direction).items():
        is_idle = role.file.on_request and name not in named and (direction, name) not in used
        if role.file.duty == Duty.EXECUTE.value and not is_temporary(name) and not is_idle:
            for action in now.holding.actions:
                if action in tables.get(name, {}) or now.authority(direction, name).offers(action):
                    yield Post(direction, name, action)
