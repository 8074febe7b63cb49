"""Who must agree before a role's call of an action runs. Asked when it is proposed, and as it starts."""

import json
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from holdco.amounts import LARGEST_FIGURE, Dimension, dollars
from holdco.company import settings
from holdco.company.actions.action_records import Record
from holdco.company.autonomy import levels, track_records
from holdco.company.autonomy.levels import Level, Post
from holdco.company.budgets.ledger import Book
from holdco.company.periods import DAY, day_of
from holdco.company.settings import Settings
from holdco.company.tasks import Task
from holdco.names import HOLDING
from holdco.store.transaction import Tx
from holdco.text import counted, one_line
from holdco.workspace.action_schema import Action
from holdco.workspace.conditions import Condition

DAYS_ADDED_UP = {"day": 1, "week": 7, "month": 30, None: 30}  # by how often the holding's budget renews


@dataclass(frozen=True)
class Clearance:
    level: Level
    why: str = ""  # it goes to the founder, where its level alone would not send it
    lead: str | None = None  # the role above
    is_evidence: bool = False  # the founder's decision on it belongs in the role's record

    def lets_run(self, approver: str | None) -> bool:
        return self.level in (Level.ACT, Level.NOTIFY) or (
            self.level is Level.ASK_LEAD and approver == self.lead
        )


def clear(tx: Tx, task: Task, role: str, record: Record, arguments: dict[str, Any]) -> Clearance:
    now, post = settings.current(tx), Post(task.direction, role, record.name)
    action, level = now.holding.actions[record.name], levels.given(now, post)
    if objections := _objections(tx, now, post, action, record, arguments):
        return Clearance(Level.ASK_FOUNDER, " ".join(objections))
    lead, is_evidence = levels.lead_above(now, task.unit, role), levels.can_earn(now, post)
    if is_evidence and has_fallen_back(tx, task.id):
        return Clearance(level, "Its task has fallen back to a model other than the role's own.")
    if is_evidence:
        level = track_records.earned(tx, post) or level
    if level is Level.ASK_LEAD and not lead:
        return Clearance(Level.ASK_FOUNDER, f"There is no lead above {role} to ask.", None, is_evidence)
    return Clearance(level, "", lead, is_evidence)


def sampled(tx: Tx, task: Task, record: Record, clearance: Clearance) -> Clearance:
    """Drawn from the call's key, which is random and is made after the role has spoken."""
    draw = int.from_bytes(sha256(record.idempotency_key.encode()).digest()[:6]) / 2**48
    share = settings.current(tx).rules(task.direction).sample_share
    if clearance.is_evidence and clearance.level is not Level.ASK_FOUNDER and draw < share:
        why = (
            f"This is a sample: the role has earned `{clearance.level}`. "
            "If you reject or correct it, or set a condition, the role loses that."
        )
        return Clearance(Level.ASK_FOUNDER, why, is_evidence=True)
    return clearance


def count_unattended(tx: Tx, task: Task, role: str, record: Record, arguments: dict[str, Any]) -> bool:
    """It starts without the founder. Returns whether this is its first start."""
    holding = settings.current(tx).holding
    is_first = not tx.value("SELECT 1 FROM unattended_calls WHERE action = ?", record.id)
    tx.run(
        "INSERT OR REPLACE INTO unattended_calls VALUES (?, ?, ?, ?, ?, ?, ?)",
        *(record.id, task.direction, role, record.name, day_of(tx.now, holding.timezone), tx.now),
        _usd(holding.actions[record.name], arguments),
    )
    return is_first


def _objections(
    tx: Tx, now: Settings, post: Post, action: Action, record: Record, arguments: dict[str, Any]
) -> list[str]:
    terms, found = levels.terms(now, post), []
    for text in terms.when:
        if not (condition := Condition.parse(text)).holds(arguments):
            value = one_line(json.dumps(arguments.get(condition.param), ensure_ascii=False), 80)
            found.append(f"It fails your condition `{text}`: {condition.param} is {value}.")
    if terms.per_day is not None:
        today = tx.value(
            "SELECT count(*) FROM unattended_calls"
            " WHERE (direction, role, name, day) = (?, ?, ?, ?) AND action != ?",
            *(*post, day_of(tx.now, now.holding.timezone), record.id),
        )
        if today >= terms.per_day:
            found.append(f"{counted(today, 'call')} ran without you today, and per_day is {terms.per_day}.")
    if (usd := _usd(action, arguments)) and (excess := _over_threshold(tx, now, record, usd)):
        found.append(excess)
    return found


def _over_threshold(tx: Tx, now: Settings, record: Record, usd: int) -> str | None:
    """Amounts add up across the holding, so no split among calls, roles or directions gets under it."""
    mandate = now.holding.mandate
    if (whole := Book(tx).account(HOLDING, Dimension.USD).cap) is None:
        return f"It moves {dollars(usd)}, and the mandate has no dollar budget to measure that against."
    threshold, days = round(whole * mandate.escalate_above), DAYS_ADDED_UP[mandate.budget.per]
    moved = tx.value(
        "SELECT total(usd) FROM unattended_calls WHERE usd > 0 AND started_at > ? AND action != ?",
        *(tx.now - days * DAY, record.id),
    )
    if usd + moved <= threshold:
        return None
    earlier = f", on top of {dollars(int(moved))} moved without you in the last {counted(days, 'day')}"
    return (
        f"It moves {dollars(usd)}{earlier if moved else ''}. "
        f"The mandate's threshold is {dollars(threshold)} (escalate_above)."
    )


def _usd(action: Action, arguments: dict[str, Any]) -> int:
    """By its size, so that a negative amount makes no room for others."""
    if not action.amount:
        return 0
    figure = arguments.get(action.amount)
    size = min(abs(figure), LARGEST_FIGURE) if isinstance(figure, int | float) else LARGEST_FIGURE
    return round(size * 1_000_000)


def has_fallen_back(tx: Tx, task_id: int) -> bool:
    """What one model has earned does not pass to its fallback."""
    return bool(tx.value("SELECT 1 FROM journal WHERE task = ? AND event = 'model_fallback'", task_id))
