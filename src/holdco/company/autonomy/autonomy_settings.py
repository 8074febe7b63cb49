"""The founder sets, revokes and looks over autonomy. No role's tool leads here."""

from collections.abc import Mapping
from typing import Any

from holdco.company import organisation, settings, units
from holdco.company.autonomy import levels, standings, track_records
from holdco.company.autonomy.levels import Level, Post
from holdco.company.autonomy.standings import Standing
from holdco.company.contracts import Duty
from holdco.company.events import Event
from holdco.names import is_temporary
from holdco.refusal import Refusal, nearest
from holdco.store.transaction import Tx
from holdco.workspace.conditions import Condition
from holdco.workspace.layout import direction_file
from holdco.workspace.schema import Autonomy
from holdco.workspace.validation import validate


def set_terms(tx: Tx, post: Post, changes: Mapping[str, Any]) -> Standing:
    """Keys that are left out stay as they are, and None removes one. A level replaces an earned one."""
    post = _found(tx, post)
    path, keys = direction_file(post.direction), ("autonomy", post.role, post.action)
    table = levels.terms(settings.current(tx), post).model_dump(exclude_unset=True) | dict(changes)
    table = {key: value for key, value in table.items() if value is not None}
    validate(Autonomy, table, ".".join(keys))
    if "level" in changes:
        track_records.restart(tx, post, "the founder set its level")
    organisation.amend(tx, {(path, keys): table}, f"The autonomy of {post.role} was set")
    standing = standings.of(settings.current(tx), post, track_records.get(tx, post), tx.now)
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


def look_over(tx: Tx, direction: str | None = None) -> list[Standing]:
    now, wanted = settings.current(tx), direction and _direction(tx, direction)
    callers = tx.rows(standings.CALLERS_QUERY, standings.on_request(now))
    found = standings.every(now, tx.rows(standings.RECORDS_QUERY), callers, tx.now)
    return [each for each in found if not wanted or each.post.direction == wanted]


def require_action(post: Post) -> None:
    if post.is_step:
        raise Refusal("not_an_action", f"{post.action} always comes to you. Only an action has a level.")


def _found(tx: Tx, post: Post) -> Post:
    require_action(post)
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
