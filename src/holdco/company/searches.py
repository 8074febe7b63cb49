"""A search by a model's provider: a paid call of its own, reserved and settled as any other."""

from dataclasses import dataclass
from typing import NamedTuple

from holdco.capabilities import SEARCH
from holdco.company import gate, settings, sources, tasks, troubles
from holdco.company.budgets import reservations
from holdco.company.budgets.ledger import Amounts
from holdco.company.budgets.reservations import Held, Purpose, Reservation, UseFallback
from holdco.company.events import Event
from holdco.company.settings import Settings
from holdco.refusal import Refusal, mistake
from holdco.store.transaction import Tx
from holdco.workspace.model_schema import Model
from holdco.workspace.web_schema import Web


class Hit(NamedTuple):
    url: str
    title: str
    excerpt: str


@dataclass(frozen=True)
class Engine:
    """Who would search, as the settings stand."""

    web: Web
    name: str | None = None  # of the model; None for SearXNG
    model: Model | None = None


def engine(tx: Tx, task_id: int, query: str) -> Engine | Held:
    if isinstance(found := sources.permitted(tx, task_id, SEARCH, query), Held):
        return found
    return _engine(settings.current(tx), found[0].direction)


def begin_free(tx: Tx, task_id: int, query: str) -> Reservation | Held:
    if isinstance(held := sources.begin_request(tx, task_id, SEARCH, query), Reservation):
        _note(tx, held, query)
    return held


def begin_paid(tx: Tx, task_id: int, query: str, quoted_for: Engine, worst: Amounts) -> Reservation | Held:
    if isinstance(found := sources.permitted(tx, task_id, SEARCH, query), Held):
        return found
    task, run = found
    assert quoted_for.name and quoted_for.model
    if run.tool_started_at == run.length:
        raise mistake("This search was interrupted and charged, and has not been sent again.")
    if _engine(settings.current(tx), task.direction) != quoted_for:
        raise mistake("The settings of search have just changed. Ask again.")
    if (trouble := troubles.get(tx, quoted_for.name)) and (trouble.paused_by or tx.now < trouble.retry_at):
        raise mistake(f"The model that searches is out of use: {trouble.sentence}")
    asked = tx.put_text(task.unit, query)
    purpose = Purpose(run.role, run.id, quoted_for.name, quoted_for.model.label, asked)
    outcome = reservations.reserve(tx, task, worst, purpose)
    if isinstance(outcome, UseFallback):
        raise mistake("The budget that is left does not cover a search.")
    if isinstance(outcome, Reservation):
        tx.update("runs", run.id, {"tool_started_at": run.length})
        tx.stirred |= settings.current(tx).has_stop_criteria(task.direction)
        _note(tx, outcome, query)
    return outcome


def settle(tx: Tx, held: Reservation, used: Amounts, searches: int) -> None:
    reservations.settle(tx, held, used, Event.CALL_SETTLED, searches=searches)
    if held.is_exceeded_by(used):
        gate.stop_for_overrun(tx, held, used)


def obstacle(now: Settings, direction: str) -> str | None:
    """Why every search there would be refused, if it would."""
    try:
        _engine(now, direction)
    except Refusal as refusal:
        return refusal.sentence
    return None


def _engine(now: Settings, direction: str) -> Engine:
    web = now.holding.web
    if web.searxng:
        return Engine(web)
    name = web.search_model or "default"
    model = now.holding.models[name]
    # Other servers speak the protocol, but do not search.
    if model.provider != "anthropic" or (model.base_url and not web.search_model):
        raise mistake("Search is not set up. The founder can give searxng or search_model under [web].")
    if not now.allows_model(direction, name):
        raise Refusal(
            "not_permitted", f"Search goes through the model {name}, which {direction} may not use."
        )
    return Engine(web, name, model)


def _note(tx: Tx, held: Reservation, query: str) -> None:
    tasks.note(tx, tasks.get(tx, held.task), Event.WEB_SEARCHED, actor=held.actor, run=held.run, text=query)
