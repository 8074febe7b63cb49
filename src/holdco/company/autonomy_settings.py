"""The founder sets, revokes and looks over autonomy. No role's tool leads here."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from holdco.company import levels, organisation, settings, shadow, track_records, units
from holdco.company.contracts import Duty
from holdco.company.events import Event
from holdco.company.levels import Level, Post
from holdco.company.settings import Settings
from holdco.company.track_records import TrackRecord
from holdco.names import is_temporary
from holdco.refusal import Refusal, nearest
from holdco.store.transaction import Tx
from holdco.workspace.conditions import Condition
from holdco.workspace.layout import direction_file
from holdco.workspace.schema import Autonomy
from holdco.workspace.validation import validate


@dataclass(frozen=True)
class Standing:
    post: Post
    level: Level
    source: str  # default, set, earned or class
    terms: Autonomy
    track: TrackRecord | None  # None where nothing can be earned
    lacks: str | None  # for the next offer
    is_held: bool  # a level grants no capability


def set_terms(tx: Tx, post: Post, changes: Mapping[str, Any]) -> Standing:
    """Keys that are left out stay as they are, and None removes one. A level replaces an earned one."""
    post = _found(tx, post)
    path, keys = direction_file(post.direction), ("autonomy", post.role, post.action)
    table = levels.terms(settings.current(tx), post).model_dump(exclude_unset=True) | dict(changes)
    table = {key: value for key, value in table.items() if value is not None}
    validate(Autonomy, table, ".".join(keys))
    if "level" in changes:
        track_records.restart(tx, post, "the founder set its level")
    organisation.amend(tx, {(path, keys): table})
    standing = _standing(tx, settings.current(tx), post)
    track_records.note(tx, post, Event.AUTONOMY_SET, "; ".join(standing.terms.when), level=standing.level)
    return standing


def revoke(tx: Tx, post: Post) -> Standing:
    return set_terms(tx, post, {"level": Level.ASK_FOUNDER.value})


def add_condition(tx: Tx, post: Post, condition: str) -> None:
    """A promotion's condition must be one that code can check, since nobody may read the calls."""
    try:
        Condition.parse(condition)
    except ValueError as error:
        raise Refusal("bad_condition", f"Code checks the condition of a promotion. {error}.") from None
    set_terms(tx, post, {"when": [*levels.terms(settings.current(tx), post).when, condition]})


def standings(tx: Tx, direction: str | None = None) -> list[Standing]:
    now = settings.current(tx)
    directions = [_direction(tx, direction)] if direction else now.directions
    return [_standing(tx, now, post) for each in directions for post in _posts(now, each)]


def _posts(now: Settings, direction: str) -> Iterator[Post]:
    for name, role in now.roles(direction).items():
        if role.file.duty == Duty.EXECUTE.value and not is_temporary(name):
            listed = now.direction(direction).autonomy.get(name, {})
            for action in now.holding.actions:
                if action in listed or now.authority(direction, name).offers(action):
                    yield Post(direction, name, action)


def _standing(tx: Tx, now: Settings, post: Post) -> Standing:
    terms, level = levels.terms(now, post), levels.given(now, post)
    source = "set" if terms.level else "default"
    is_held = now.authority(post.direction, post.role).offers(post.action)
    if not levels.can_earn(now, post):
        is_fixed = now.holding.actions[post.action].card_class in levels.FOUNDERS_CLASSES
        return Standing(post, level, "class" if is_fixed else source, terms, None, None, is_held)
    track = track_records.get(tx, post)
    if track.earned:
        level, source = Level(track.earned), "earned"
    lacks = None if level is Level.ACT else shadow.lacks(track, shadow.bar_for(now, post), tx.now)
    return Standing(post, level, source, terms, track, lacks, is_held)


def _found(tx: Tx, post: Post) -> Post:
    now, direction = settings.current(tx), _direction(tx, post.direction)
    if is_temporary(now.role_for(direction, post.role, Duty.EXECUTE).name):
        raise Refusal("unknown_role", f"{post.role} is temporary, so it can be given no autonomy.")
    if post.action not in now.holding.actions:
        hint = nearest(post.action, list(now.holding.actions))
        raise Refusal("unknown_action", f"There is no action {post.action}.{hint}")
    return post._replace(direction=direction)


def _direction(tx: Tx, typed: str) -> str:
    if (name := units.find(tx, typed)) not in settings.current(tx).directions:
        raise Refusal("not_a_direction", f"Autonomy is set for a direction, and {name} is not one.")
    return name
