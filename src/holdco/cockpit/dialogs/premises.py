"""What a dialog showed of its subject. A premise says what has changed since, or nothing while it holds."""

import json
from collections.abc import Callable, Sequence

from holdco.company import settings, tasks, units
from holdco.company.autonomy import standings, track_records
from holdco.company.autonomy.standings import Standing
from holdco.company.cards import Card
from holdco.company.tasks import FINISHED, Task
from holdco.company.units import UnitState
from holdco.company.versions import rollbacks
from holdco.company.versions.rollbacks import Plan
from holdco.names import card_label
from holdco.store.transaction import Tx

Premise = Callable[[Tx], str | None]
LOOK_AGAIN = "Go back, and open it again."


def cards_stay_open(shown: Sequence[Card]) -> Premise:
    def news(tx: Tx) -> str | None:
        bodies = {card.id: card.body for card in shown}
        for number, state, body in tx.rows(
            "SELECT cards.id, state, body FROM json_each(?) CROSS JOIN cards ON cards.id = value",
            json.dumps([*bodies]),
        ):
            if state != "open":
                advice = f" {LOOK_AGAIN}" * (len(shown) > 1)
                return f"{card_label(number)} has been {state} since this opened.{advice}"
            if body != bodies[number]:
                return f"{card_label(number)} has changed since this opened. {LOOK_AGAIN}"
        return None

    return news


def task_stands(shown: Task) -> Premise:
    """Work that merely goes on changes nothing that a dialog has said."""

    def news(tx: Tx) -> str | None:
        now = tasks.get(tx, shown.id).state
        if now != shown.state and (now in FINISHED or shown.state in FINISHED):
            return f"{shown.label} was {shown.state} when this opened, and is now {now}."
        return None

    return news


def addressee_stays(to: int | str) -> Premise:
    """A task's number, or a unit's name."""

    def news(tx: Tx) -> str | None:
        if isinstance(to, int):
            task = tasks.get(tx, to)
            return f"{task.label} is now {task.state}." if task.state in FINISHED else None
        state = units.state_of(tx, to)
        return f"{to} is now {state}." if state in (UnitState.CLOSING, UnitState.CLOSED) else None

    return news


def terms_stand(shown: Standing) -> Premise:
    def news(tx: Tx) -> str | None:
        now, post = settings.current(tx), shown.post
        if post.direction not in now.directions:
            return f"{post.direction} is no longer a direction."
        standing = standings.of(now, post, track_records.get(tx, post), tx.now)
        if (standing.level, standing.terms) != (shown.level, shown.terms):
            return f"This has changed since it opened. {' '.join(standing.sentences)} {LOOK_AGAIN}"
        return None

    return news


def plan_stands(shown: Plan) -> Premise:
    def news(tx: Tx) -> str | None:
        if rollbacks.plan(tx, shown.version.id).diff != shown.diff:
            return f"The files have changed since this was shown. {LOOK_AGAIN}"
        return None

    return news
