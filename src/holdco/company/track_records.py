"""How often the founder has agreed with one role's calls of one action, and what that has earned."""

import json
from dataclasses import astuple, dataclass
from hashlib import sha256
from math import sqrt

from holdco.company import cards, levels
from holdco.company.events import Event, record
from holdco.company.levels import Level, Post
from holdco.company.settings import Settings
from holdco.store.transaction import Tx

AGREED, DISAGREED, DEMOTED = "+", "-", "!"  # the last is a disagreement that ended a promotion
CASES_KEPT = 200
Z = 1.96  # the lower end of a 95% interval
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
    if not (cases := len(verdicts)):
        return 0.0
    agreed = verdicts.count(AGREED)
    spread = Z * sqrt(agreed * (cases - agreed) / cases + Z**2 / 4)
    return max(0.0, (agreed + Z**2 / 2 - spread) / (cases + Z**2))


def get(tx: Tx, post: Post) -> TrackRecord:
    row = tx.row(f"SELECT * FROM track_records WHERE {_OF_POST}", *post)
    return TrackRecord(*row[len(post) :]) if row else TrackRecord()


def save(tx: Tx, post: Post, track: TrackRecord) -> None:
    tx.run("INSERT OR REPLACE INTO track_records VALUES (?,?,?,?,?,?,?,?,?)", *post, *astuple(track))


def earned(tx: Tx, post: Post) -> Level | None:
    level = get(tx, post).earned
    return Level(level) if level else None


def basis_of(now: Settings, post: Post) -> str:
    """All that a record is evidence about. Empty where nothing can be earned."""
    if not levels.can_earn(now, post):
        return ""
    role = now.roles(post.direction)[post.role].file
    parts = (
        role.model_dump(include={"instructions", "criteria", "decides", "skills"}),
        now.holding.models[role.model].model_dump(include={"provider", "name", "base_url", "effort", "path"}),
        now.holding.actions[post.action].definition,
    )
    return sha256(json.dumps(parts).encode()).hexdigest()


def restart_outdated(tx: Tx, now: Settings) -> None:
    """Called whenever settings are applied."""
    for *names, basis in tx.rows(
        "SELECT direction, role, action, basis FROM track_records WHERE basis != ''"
    ):
        if basis != (present := basis_of(now, post := Post(*names))):
            changed = "its model, its instructions or the action" if present else "its settings"
            restart(tx, post, f"{changed} changed")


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
