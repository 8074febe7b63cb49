"""What cannot be true of a healthy store at any moment. A lint is a sentence and a query."""

from holdco.company.cards import Body, Card
from holdco.views.reading import Reader

MOST_OF_A_KIND = 10

_TASK, _CARD = "printf('T-%04d', tasks.id)", "printf('Q-%03d', cards.id)"
_AT_WORK = "state IN ('active', 'review')"
_NO_RUNTIME = "(SELECT runtime_pid FROM holding) IS NULL"

# Everything that can end a wait. A new kind of wait is added here.
_WILL_WAKE = """
    wake_at IS NOT NULL
    OR wait IN (SELECT topic FROM cards WHERE state = 'open')
    OR wait = 'after' AND EXISTS (
        SELECT 1 FROM dependencies JOIN tasks AS other ON other.id = needs
        WHERE task = tasks.id AND other.finished_at IS NULL
    )
    OR wait = 'children' AND EXISTS (
        SELECT 1 FROM tasks AS part WHERE part.parent = tasks.id AND part.finished_at IS NULL
    )
    OR wait IN (SELECT 'model:' || model FROM model_troubles)
    OR wait GLOB 'money:*' OR wait GLOB 'ceiling:*' OR wait GLOB 'base:*'
    OR wait = 'sandbox' -- a change of the settings
    OR wait IN ('lending', 'lent') -- the founder
    OR wait GLOB 'roadmap:*' OR wait GLOB 'checkpoint:*' -- a card that the lead has yet to raise
"""

LINTS = {
    "{} is {}, and only a reversible card may have a default. Decide it yourself.": f"""
        SELECT {_CARD}, class FROM cards
        WHERE state = 'open' AND default_at IS NOT NULL AND class != 'reversible'""",
    "{} is open, but nothing waits for it. Reject it.": f"""
        SELECT {_CARD} FROM cards JOIN tasks AS own ON own.id = cards.task
        WHERE cards.state = 'open' AND cards.kind != 'unknown_outcome'
        AND NOT EXISTS (SELECT 1 FROM tasks WHERE wait = topic)
        AND (own.finished_at IS NOT NULL
            OR cards.kind NOT IN ('overdue', 'budget') AND NOT own.{_AT_WORK})""",
    "{} is snoozed with no end. Snooze it again, or decide it.": f"""
        SELECT {_CARD} FROM cards WHERE state = 'open' AND place = 'snoozed' AND snoozed_until IS NULL""",
    "The queue shows {} {} cards, over its cap of {}.": """
        SELECT count(DISTINCT sheet), lane, value FROM cards, holding, json_each(card_caps)
        WHERE state = 'open' AND place = 'shown' AND key = lane
        GROUP BY lane HAVING count(DISTINCT sheet) > value""",
    "{} is held back, although the queue has room for it.": f"""
        SELECT {_CARD} FROM cards WHERE state = 'open' AND place = 'waiting' AND lane NOT IN (
            SELECT key FROM holding, json_each(card_caps) WHERE value <= (
                SELECT count(DISTINCT sheet) FROM cards
                WHERE state = 'open' AND place = 'shown' AND lane = key
            )
        )""",
    "{} is blocked, and nothing will wake it. Cancel it, and add it again.": f"""
        SELECT {_TASK} FROM tasks WHERE state = 'blocked' AND NOT coalesce({_WILL_WAKE}, 0)""",
    "{} is {}, but the task that it is part of has ended. Cancel it.": f"""
        SELECT {_TASK}, tasks.state FROM tasks JOIN tasks AS whole ON whole.id = tasks.parent
        WHERE tasks.finished_at IS NULL AND whole.finished_at IS NOT NULL""",
    "{} is {}, which disagrees with its time of finishing.": f"""
        SELECT {_TASK}, state FROM tasks WHERE (state IN ('done', 'cancelled')) = (finished_at IS NULL)""",
    "{} is queued, but dispatch does not know of it. Cancel it, and add it again.": f"""
        SELECT {_TASK} FROM tasks WHERE state = 'queued' AND NOT EXISTS (
            SELECT 1 FROM lanes WHERE (lanes.unit, lanes.priority, lanes.kind, lanes.uses)
            = (tasks.unit, tasks.priority, tasks.kind, tasks.uses)
        )""",
    "{} holds a slot, but no runtime is running. `holdco run --until-idle` frees it.": f"""
        SELECT {_TASK} FROM tasks WHERE {_AT_WORK} AND {_NO_RUNTIME}""",
    "{} holds a reservation, but no runtime is running. `holdco run --until-idle` settles it.": f"""
        SELECT printf('T-%04d', task) FROM reservations WHERE task IS NOT NULL AND {_NO_RUNTIME}""",
    "The {1} budget of {0} is overcommitted.": """
        SELECT unit, dimension FROM budgets WHERE spent + reserved + delegated > cap + overrun""",
    "What {} has delegated in {} is not the sum of the grants below it.": """
        SELECT unit, dimension FROM budgets AS above WHERE delegated != (
            SELECT coalesce(sum(max(coalesce(cap, 0), spent + reserved + delegated) + carried), 0)
            FROM units JOIN budgets ON budgets.unit = name
            WHERE parent = above.unit AND dimension = above.dimension
        )""",
    "What {} has reserved in {} is not the sum of what its tasks hold.": f"""
        SELECT unit, dimension FROM budgets WHERE reserved != CASE dimension
            WHEN 'agents' THEN (SELECT count(*) FROM tasks WHERE {_AT_WORK} AND unit = budgets.unit)
            ELSE (
                SELECT coalesce(sum(CASE dimension
                    WHEN 'usd' THEN usd WHEN 'tokens' THEN tokens
                    WHEN 'calls' THEN calls WHEN 'hours' THEN hours
                END), 0) FROM reservations WHERE unit = budgets.unit
            ) END""",
    "{} is counted as having {} {} tasks, and has {}.": """
        SELECT unit, sum(kept), state, sum(real) FROM (
            SELECT unit, state, count AS kept, 0 AS real FROM task_counts
            UNION ALL SELECT unit, state, 0, 1 FROM tasks
        ) GROUP BY unit, state HAVING sum(kept) != sum(real)""",
}

_OPEN_CARDS = """
SELECT artifacts.body, cards.* FROM cards LEFT JOIN artifacts
ON hash = cards.body AND direction = substr(unit, 1, instr(unit || '/', '/') - 1) WHERE state = 'open'"""


async def faults(reader: Reader) -> list[str]:
    found = []
    for sentence, query in LINTS.items():
        found += _first([sentence.format(*row) for row in await reader.rows(query)])
    cards = [(Card._make(columns), body) for body, *columns in await reader.rows(_OPEN_CARDS)]
    return found + _first([f"{card.label} {fault}" for card, body in cards if (fault := _fault(card, body))])


def _fault(card: Card, stored: bytes | None) -> str | None:
    try:
        body = Body.from_json(stored or b"")
    except (ValueError, TypeError):
        return "has lost its text. Run `holdco log verify`."
    if not body.question.strip():
        return "has no question."
    if card.default_at is not None and not body.recommendation:
        return "has a deadline, but no recommendation to be its default. Decide it yourself."
    if body.needs_option and not body.options:
        return "needs an option, and offers none. Reject it."
    return None


def _first(sentences: list[str]) -> list[str]:
    more = len(sentences) - MOST_OF_A_KIND
    return sentences[:MOST_OF_A_KIND] + [f"And {more:,} more like that."] * (more > 0)
