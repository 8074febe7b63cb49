"""A direction's figures, from the ledger, its tasks and its signals. Reports and screens share the query."""

from typing import NamedTuple

from holdco.company.periods import DAY

RECENT_DAYS = 7
_TOTAL = (
    "coalesce((SELECT total FROM running_totals WHERE account = 'spent:' || lives.direction"
    " {} ORDER BY seq DESC LIMIT 1), 0)"
)
SPENT_QUERY = f"SELECT {_TOTAL.format('')} FROM lives WHERE direction = ?"
_LEFT_WITH_TEAMS = (
    "coalesce((SELECT sum(max(0, cap - spent - reserved - delegated)) FROM budgets WHERE dimension = 'usd'"
    " AND unit > lives.direction || '/' AND unit < lives.direction || '0'), 0)"
)
REMAINING = f"cap - spent - reserved - delegated + {_LEFT_WITH_TEAMS}"
# ?1 is the present moment, and ?2 a direction, or NULL for all.
QUERY = f"""
SELECT lives.direction, cap, {REMAINING}, {_TOTAL.format("")},
    {_TOTAL.format(f"AND at < ?1 - {RECENT_DAYS * DAY}")}, min(?1 - opened_at, {RECENT_DAYS * DAY}),
    count(id) FILTER (WHERE state = 'done'), count(id) FILTER (WHERE state = 'done' AND round = 0),
    count(id) FILTER (WHERE state = 'cancelled' AND started_at IS NOT NULL)
FROM lives JOIN budgets ON budgets.unit = lives.direction AND dimension = 'usd'
LEFT JOIN tasks INDEXED BY tasks_finished ON tasks.direction = lives.direction AND finished_at IS NOT NULL
    AND parent IS NULL AND route != 'steer'
WHERE lives.direction BETWEEN coalesce(?2, '') AND coalesce(?2, char(1114111)) GROUP BY lives.direction"""


class Figures(NamedTuple):
    direction: str
    usd_limit: int | None
    usd_remaining: int | None  # with what its teams have left
    usd_spent: int  # since it opened
    usd_spent_before: int  # the recent days
    recent_milliseconds: int
    accepted_tasks: int
    accepted_first_time: int
    abandoned_tasks: int

    @property
    def usd_per_accepted_task(self) -> int | None:
        return self.usd_spent // self.accepted_tasks if self.accepted_tasks else None

    @property
    def runway_days(self) -> float | None:
        return runway_days(
            self.usd_remaining, self.usd_spent - self.usd_spent_before, self.recent_milliseconds
        )


def runway_days(usd_remaining: int | None, usd_recent: int, age_milliseconds: int) -> float | None:
    """At the recent pace, where less than a day counts as one. None with no limit, or no pace."""
    if usd_remaining is None or not usd_recent:
        return None
    return max(0, usd_remaining) / usd_recent * max(1, min(age_milliseconds / DAY, RECENT_DAYS))
