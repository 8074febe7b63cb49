"""The rejections and escalations in the journal, each with the roles that had a hand in it."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from holdco.company import cards, settings, tasks
from holdco.company.cards import Kind
from holdco.company.contracts import STEERING
from holdco.company.weekly.groups import Mark
from holdco.names import FOUNDER, RUNTIME, direction_of
from holdco.store.transaction import Tx
from holdco.text import one_line

LONGEST_REASON = 400

# A rejected acceptance is there as the return that follows it. A return at the landing is only a conflict.
# Of the budget cards, only those about a task's own ceiling have a task.
_SEQS = f"""
SELECT seq FROM journal LEFT JOIN cards ON cards.id = card LEFT JOIN tasks ON tasks.id = journal.task
WHERE seq > ? AND event IN ('step_rejected', 'task_returned', 'card_raised', 'card_rejected')
AND CASE event
    WHEN 'card_raised' THEN route != '{STEERING}'
        AND cards.kind IN ('stuck', 'question', 'authority', 'overdue', 'budget')
    WHEN 'card_rejected' THEN cards.kind IN ('action', 'canon', 'roadmap', 'checkpoint')
    ELSE json_extract(figures, '$.stage') IS NOT 'land' END
ORDER BY seq"""
_ENTRIES = """
SELECT seq, event, actor, unit, task, card, text, json_extract(figures, '$.step'),
    json_extract(figures, '$.stage'), (SELECT event FROM journal AS next WHERE next.seq = journal.seq + 1)
FROM json_each(?) CROSS JOIN journal ON seq = value ORDER BY seq"""
_HANDS = """
SELECT event, actor, json_extract(figures, '$.step') FROM journal WHERE task = ? AND seq < ?
AND +event IN ('task_planned', 'step_submitted', 'call_reserved') AND actor NOT IN (?, ?) ORDER BY seq DESC"""

_BY_REMEDY = {"steps_undone": Mark.HANDOFF, "task_replanning": Mark.CRITERION}
_BY_WORDS = {
    Mark.SOURCE: r"out of date|outdated|no longer current|\bstale\b|unreliable|sources? (is|are) wrong"
    r"|sources (disagree|contradict)|устарел",
    Mark.CRITERION: r"cannot be (checked|verified)|ambiguous"
    r"|criteri\w+ (is|are) (unclear|vague|wrong|impossible)|criteria contradict|неоднозначн",
    Mark.HANDOFF: r"hand-?off|(not|never) (told|passed on)|brief (does not|did not|never|omits)|не передал",
}


@dataclass(frozen=True)
class Finding:
    seq: int
    direction: str
    task: int | None
    stage: str  # where the work was stopped, or the kind of card
    is_escalation: bool
    judge: str
    reason: str
    role: str  # whose work it was
    setter: str  # who wrote its criterion; the judge, if no role did
    giver: str  # who handed it the work; itself, if no role did
    hint: Mark


def since(tx: Tx, seq: int) -> list[int]:
    return tx.column(_SEQS, seq)


def is_quotable(tx: Tx, direction: str) -> bool:
    """What may hold personal data must not spread to cards and instructions, where no purge would find it."""
    declared = (
        direction in (now := settings.current(tx)).directions and now.direction(direction).personal_data
    )
    return not (declared or tx.value("SELECT 1 FROM accesses WHERE direction = ?", direction))


def read(tx: Tx, seqs: Sequence[int]) -> list[Finding]:
    found = []
    for seq, event, actor, unit, task, card, text, step, stage, following in tx.rows(
        _ENTRIES, json.dumps(seqs)
    ):
        direction, is_escalation = direction_of(unit), event == "card_raised"
        reason = (tx.artifact(unit, text) or b"").decode() if text else ""
        if card:
            stage = (shown := cards.get(tx, card)).kind
            reason = reason or shown.title
        is_by_role = actor not in (RUNTIME, FOUNDER)
        stage = stage or ("verify" if is_by_role else "accept" if actor == FOUNDER else "test")
        if task:
            is_asking = bool(card) and stage not in (Kind.STUCK, Kind.CANON)
            role, setter, giver = _hands(tx, task, seq, step, is_asking)
        else:
            role, setter, giver = settings.current(tx).lead_of(direction), None, None
        if role:
            reason = one_line(reason, LONGEST_REASON)
            setter = setter or (actor if is_by_role else role)
            hint = _hint(stage, reason, following if is_by_role else None)
            found.append(
                Finding(
                    seq,
                    direction,
                    task,
                    stage,
                    is_escalation,
                    actor,
                    reason,
                    role,
                    setter,
                    giver or role,
                    hint,
                )
            )
    return found


def _hands(
    tx: Tx, task: int, seq: int, step: int | None, is_asking: bool
) -> tuple[str | None, str | None, str | None]:
    """From the journal, since a task's steps are rewritten as it is corrected."""
    latest: dict[str, str] = {}
    submitted: list[tuple[str, int]] = []
    for event, actor, number in tx.rows(_HANDS, task, seq, RUNTIME, FOUNDER):
        latest.setdefault(event, actor)
        if event == "step_submitted" and number <= (step or number):
            submitted.append((actor, number))
    owner = tasks.contract_of(tx, tasks.get(tx, task)).owner
    setter = latest.get("task_planned") or (None if owner in (FOUNDER, RUNTIME) else owner)
    role = submitted[0][0] if submitted and not is_asking else latest.get("call_reserved")
    # A stage that sends work back has handed in nothing, so the role found is already the earlier one.
    is_sent_back = submitted and step and submitted[0][1] < step
    earlier = role if is_sent_back else next((actor for actor, _ in submitted if actor != role), None)
    return role, setter, earlier or setter


def _hint(stage: str, reason: str, following: str | None) -> Mark:
    worded = (mark for mark, pattern in _BY_WORDS.items() if re.search(pattern, reason, re.IGNORECASE))
    by_default = Mark.HANDOFF if stage == Kind.QUESTION else Mark.EXECUTOR
    return next(worded, None) or _BY_REMEDY.get(following or "", by_default)
