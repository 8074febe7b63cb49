"""Code wakes a direction's lead: only when something has changed, and never by the lead's own doing."""

import json
from collections.abc import Sequence
from enum import StrEnum

from holdco.company import cards, endings, intake, settings, tasks, units
from holdco.company.autonomy import notices
from holdco.company.contracts import MESSAGE, STEERING, Stage
from holdco.company.events import Event
from holdco.company.intake import Origin
from holdco.company.leads import roadmaps
from holdco.company.leads.roadmaps import Lead
from holdco.company.periods import day_of, next_period
from holdco.company.portfolio import lives
from holdco.company.settings import Settings
from holdco.names import RUNTIME, direction_of
from holdco.store.transaction import Tx, marks
from holdco.workspace.schema import TaskOrder


class News(StrEnum):
    GOAL = "The direction's goal or constraints are new"
    DECISION = "Your roadmap, or a checkpoint, has been decided on"
    EXPERIMENT = "An experiment has been fixed for the direction"
    NOTE = "The founder has sent the direction a note or a decision"
    OVERDUE = "A task has missed its deadline"
    WORK = "Tasks have ended"
    NOTICE = "Roles have acted on the outside world, and given you notice"
    SIGNAL = "There are new signals"
    BUDGET = "The budget has changed"
    RENEWAL = "The budget has renewed"


# The rest can wait until the work that is queued has run out.
URGENT = {News.GOAL, News.DECISION, News.EXPERIMENT, News.NOTE, News.OVERDUE}

_NEWS = {
    Event.CARD_APPROVED: News.DECISION,
    Event.CARD_REJECTED: News.DECISION,
    Event.EXPERIMENT_FIXED: News.EXPERIMENT,
    Event.DECISION_KEPT: News.NOTE,
    Event.TASK_OVERDUE: News.OVERDUE,
    Event.TASK_DONE: News.WORK,
    Event.TASK_CANCELLED: News.WORK,
    Event.ACTION_NOTIFIED: News.NOTICE,
    Event.SIGNAL_ADDED: News.SIGNAL,
    Event.BUDGET_SET: News.BUDGET,
    Event.BUDGET_RENEWED: News.RENEWAL,
}
_EVENTS = {event.name.lower(): news for event, news in _NEWS.items()}


def note_settings(tx: Tx, now: Settings, direction: str) -> None:
    """Called whenever a direction's settings are applied."""
    file, lead = now.direction(direction), roadmaps.lead_of(tx, direction)
    basis = roadmaps.basis_of(file.goal, file.constraints) if file.lead else ""
    if basis == (lead.basis if lead else ""):
        return
    tx.run(
        "INSERT OR IGNORE INTO leads (direction, basis, scanned_seq) VALUES (?, '', ?)",
        direction,
        tx.head.seq,
    )
    news = json.dumps([News.GOAL.name] if basis else [])
    tx.run("UPDATE leads SET basis = ?, news = ? WHERE direction = ?", basis, news, direction)
    cards.withdraw(tx, roadmaps.topic(direction), "the goal, the constraints or the lead has changed")
    tasks.wake(tx, roadmaps.topic(direction))
    tasks.wake(tx, f"checkpoint:{direction}:*")  # with no lead, nobody would ever reach it
    if not basis and lead and lead.task and (steering := tasks.get(tx, lead.task)).finished_at is None:
        endings.cancel(tx, [steering], f"{direction} no longer has a lead")


def wake_leads(tx: Tx) -> None:
    if (scanned := tx.value("SELECT min(scanned_seq) FROM leads")) is None:
        return
    if scanned < tx.head.seq:
        _gather_news(tx, scanned)
    for row in tx.rows("SELECT * FROM leads WHERE news != '[]' AND basis != ''"):
        lead = Lead._make(row)
        if _is_worth_a_call(tx, lead):
            _wake(tx, lead)


def _gather_news(tx: Tx, scanned: int) -> None:
    for seq, event, unit, actor, task_id, card_id in tx.rows(
        "SELECT seq, event, unit, actor, task, card FROM journal WHERE seq > ? AND event IN "
        f"({marks(list(_EVENTS))})",
        *(scanned, *_EVENTS),
    ):
        lead, news = roadmaps.lead_of(tx, direction_of(unit)), _EVENTS[event]
        if not lead or not lead.basis or seq <= lead.scanned_seq:
            continue
        if news is News.DECISION:
            counts = cards.get(tx, card_id).kind in (cards.Kind.ROADMAP, cards.Kind.CHECKPOINT)
        elif news is News.NOTE:
            counts = card_id is None
        elif news is News.OVERDUE:
            counts = bool(tasks.get(tx, task_id).milestone)  # any other goes to whoever gave it
        elif news is News.RENEWAL:
            counts = unit == lead.direction and _may_have_lacked_money(tx, lead)
        elif news is News.NOTICE:
            counts = notices.has_unread(tx, lead.direction, settings.current(tx).lead_of(lead.direction))
        elif task_id:
            task = tasks.get(tx, task_id)
            is_own_doing = task.route == STEERING or actor == settings.current(tx).lead_of(lead.direction)
            counts = not (task.parent or is_own_doing or task.milestone == "")
        else:
            counts = unit == lead.direction
        if counts and news.name not in (known := json.loads(lead.news)):
            tx.run(
                "UPDATE leads SET news = ? WHERE direction = ?",
                json.dumps([*known, news.name]),
                lead.direction,
            )
    tx.run("UPDATE leads SET scanned_seq = ?", tx.head.seq)


def _may_have_lacked_money(tx: Tx, lead: Lead) -> bool:
    """Its own calls give a period something to renew, so without this each wake would cause the next."""
    last_routes = tx.column(
        "SELECT route FROM tasks WHERE direction = ? AND finished_at IS NOT NULL AND kind != ?"
        " ORDER BY finished_at DESC, id DESC LIMIT 2",
        *(lead.direction, MESSAGE),
    )
    return any(route != STEERING for route in last_routes) and not all(
        each.is_reached for each in lead.milestones
    )


def _is_worth_a_call(tx: Tx, lead: Lead) -> bool:
    if units.halts(tx, lead.direction) or (lead.task and tasks.get(tx, lead.task).finished_at is None):
        return False
    if lives.get(tx, lead.direction).stage in lives.BEFORE_GROUNDS:
        return False
    if not URGENT.isdisjoint(News[name] for name in json.loads(lead.news)):
        return True
    # A task that waits for a card leaves room for more. One that waits for money or a model does not.
    has_work = tx.value(
        "SELECT 1 FROM tasks WHERE state IN ('queued', 'active', 'review', 'blocked') AND direction = ?"
        " AND (state != 'blocked' OR wait = 'pace' OR wait GLOB 'money:*' OR wait GLOB 'model:*')",
        lead.direction,
    )
    return not has_work and not cards.open_on(tx, roadmaps.topic(lead.direction))


def _wake(tx: Tx, lead: Lead) -> None:
    reasons = [News[name] for name in json.loads(lead.news)]
    woken = wake(tx, lead.direction, f"Steer {lead.direction}", reasons, Stage.STEER, lead.day, lead.wakes)
    tx.run(
        "UPDATE leads SET news = '[]', task = ?, day = ?, wakes = ? WHERE direction = ?",
        *woken,
        lead.direction,
    )


def wake(
    tx: Tx, unit: str, title: str, reasons: Sequence[str], stage: Stage, last_day: str, wakes: int
) -> tuple[int, str, int]:
    """Adds a lead's own task. Returns it, the day that it counts for, and the wakes on that day."""
    now = settings.current(tx)
    zone, most = now.holding.timezone, now.rules(unit).lead_wakes_per_day
    order = TaskOrder(
        title=title, brief="You were woken because:\n" + "\n".join(f"- {each}." for each in reasons)
    )
    task = intake.add_task(tx, unit, order, origin=Origin(owner=RUNTIME, is_steering=True, leads_stage=stage))
    day = max(last_day, day_of(tx.now, zone))
    if (wakes := wakes + 1 if day == last_day else 1) <= most:
        return task, day, wakes
    tomorrow = next_period("day", tx.now, zone)
    reason = f"Its lead has been woken {most} times today (lead_wakes_per_day), so it waits for tomorrow"
    tasks.block(tx, tasks.get(tx, task), "wakes", reason, wake_at=tomorrow)
    return task, day_of(tomorrow, zone), 1
