"""How often the founder has agreed with one role at one action or step, and what that has earned."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from hashlib import sha256

from holdco.company import cards, runs, tasks
from holdco.company.autonomy import levels
from holdco.company.autonomy.levels import Level, Post
from holdco.company.evaluations.scores import pass_rate
from holdco.company.events import Event, record
from holdco.company.settings import Settings
from holdco.company.versions import keeping
from holdco.names import HOLDING, is_temporary
from holdco.store.transaction import Tx

AGREED, DISAGREED, DEMOTED = "+", "-", "!"  # the last is a disagreement that ended a promotion
CASES_KEPT = 200
_OF_POST = "(direction, role, action) = (?, ?, ?)"


@dataclass(frozen=True)
class TrackRecord:
    """The columns are explained in the store's schema."""

    basis: str = ""
    verdicts: str = ""
    fresh: int = 0
    held_since: int | None = None
    earned: str | None = None
    quiet_until: int = 0


def lower_bound(verdicts: str) -> float:
    """Wilson's score bound on the share of agreement."""
    rate = pass_rate(verdicts.count(AGREED), len(verdicts))
    return rate.low if rate else 0.0


def get(tx: Tx, post: Post) -> TrackRecord:
    row = tx.row(f"SELECT * FROM track_records WHERE {_OF_POST}", *post)
    return TrackRecord(*row[len(post) :]) if row else TrackRecord()


def save(tx: Tx, post: Post, track: TrackRecord) -> None:
    tx.run("INSERT OR REPLACE INTO track_records VALUES (?,?,?,?,?,?,?,?,?)", *post, *vars(track).values())


def earned(tx: Tx, post: Post) -> Level | None:
    level = get(tx, post).earned
    return Level(level) if level else None


def basis_of(now: Settings, post: Post) -> str:
    """All that a record is evidence about. Empty where none is kept."""
    if post.is_step:
        return _role_basis(now, post.direction, post.role)
    if not levels.can_earn(now, post):
        return ""
    return _role_basis(now, post.direction, post.role, now.holding.actions[post.action].definition)


def restart_outdated(tx: Tx, now: Settings, paths: Collection[str]) -> None:
    """Called whenever these files are applied."""
    for *names, basis in tx.rows(
        "SELECT direction, role, action, basis FROM track_records WHERE basis != '' AND action != ''"
    ):
        if basis != (present := basis_of(now, post := Post(*names))):
            what = (
                "its model or its instructions"
                if post.is_step
                else "its model, its instructions or the action"
            )
            restart(tx, post, f"{what if present else 'its settings'} changed")
    is_shared = not all(path.startswith(("directions/", "temporary/")) for path in paths)
    directions = (HOLDING, *now.directions) if is_shared else {path.split("/")[1] for path in paths}
    _mark_changed_roles(tx, now, directions)


def is_unchanged_since(tx: Tx, post: Post, run: int) -> bool:
    """Whether that run was made by the role as it now is. A temporary role has no record."""
    own = get(tx, post._replace(action=""))
    if not own.basis or run <= own.fresh:
        return False
    kept = keeping.settings_of(tx, tasks.get(tx, runs.get(tx, run).task))
    return _role_basis(kept, post.direction, post.role) == own.basis


def _mark_changed_roles(tx: Tx, now: Settings, directions: Collection[str]) -> None:
    """A role's row with no action holds its basis, and in `fresh` the last run before that changed."""
    last_run = tx.value("SELECT max(id) FROM runs") or 0
    bases: dict[int, str] = {}  # by the identity of a role, since directions share most of theirs
    for direction in directions:
        known: dict[str, str] = dict(
            tx.rows("SELECT role, basis FROM track_records WHERE direction = ? AND action = ''", direction)
        )
        roles = now.roles(direction)
        for name in roles.keys() | known.keys():
            if (role := id(roles.get(name))) not in bases:
                bases[role] = _role_basis(now, direction, name)
            if bases[role] != known.get(name, ""):
                save(tx, Post(direction, name, ""), TrackRecord(bases[role], fresh=last_run))


def _role_basis(now: Settings, direction: str, name: str, *more: object) -> str:
    if is_temporary(name) or not (role := now.roles(direction).get(name)):
        return ""
    if not (model := now.holding.models.get(role.file.model)):
        return ""
    parts = (
        role.file.model_dump(include={"instructions", "criteria", "decides", "skills"}),
        model.model_dump(include={"provider", "name", "base_url", "effort", "path"}),
        *more,
    )
    return sha256(json.dumps(parts).encode()).hexdigest()


def restart(tx: Tx, post: Post, reason: str) -> None:
    if (track := get(tx, post)).basis:
        save(tx, post, TrackRecord(quiet_until=track.quiet_until))
        tx.run(f"DELETE FROM shadowed_calls WHERE {_OF_POST}", *post)
        note(tx, post, Event.RECORD_RESTARTED, reason, lost=track.earned)
        cards.withdraw(tx, offer_topic(post), reason)


def note(
    tx: Tx, post: Post, event: Event, text: str = "", card: int | None = None, **figures: object
) -> None:
    figures |= {"role": post.role, "action": post.action}
    record(tx, event, post.direction, card=card, text=text, figures=figures)


def offer_topic(post: Post) -> str:
    return f"promotion:{':'.join(post)}"
