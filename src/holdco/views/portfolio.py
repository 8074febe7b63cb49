"""The holding at a glance, and each unit's grant."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from holdco.amounts import Dimension
from holdco.company.periods import day_of
from holdco.names import BELL, HOLDING, is_temporary, lineage
from holdco.views.attention import Attention, attention
from holdco.views.cards import places
from holdco.views.collectors import collector_problems
from holdco.views.reading import Reader


@dataclass(frozen=True, slots=True)
class Balance:
    limit: int | None
    spent: int
    reserved: int
    delegated: int

    @property
    def committed(self) -> int:
        return self.spent + self.reserved + self.delegated

    @property
    def remaining(self) -> int | None:
        return None if self.limit is None else self.limit - self.committed


@dataclass(frozen=True, slots=True)
class Unit:
    name: str
    parent: str | None
    title: str
    goal: str
    state: str
    reason: str
    slots: int
    feature_slots: int
    capabilities: list[str]
    per: str | None
    renews_at: int | None
    budget: dict[Dimension, Balance]
    usd_spent_with_teams: int  # by it and everything below it, in its present period
    task_counts: Counter[str]  # by state, of it and everything below it

    @property
    def has_retired(self) -> bool:
        return self.state == "closed" and is_temporary(self.name)


@dataclass(frozen=True, slots=True)
class Status:
    name: str
    state: str  # active, paused or stopped
    reason: str
    runtime_pid: int | None
    runtime_has_screen: bool
    is_idle: bool
    is_scripted: bool
    timezone: str | None
    usd_limit: int | None
    usd_spent: int
    usd_reserved: int
    usd_today: int
    per: str | None
    open_cards: int
    card_places: Counter[str]  # also how many wait, are snoozed, or are with a lead
    task_counts: Counter[str]
    warnings: list[str]  # edits that are not in force
    attention: Attention
    connection_problems: list[str]  # of notifications and collectors
    bell_rings: int
    read_at: int


async def status(reader: Reader) -> Status:
    pid, has_screen, is_idle, scripted, zone, name, state, reason, per, limit = (
        await reader.rows(
            "SELECT runtime_pid, runtime_has_screen, idle_at_seq IS head_seq, scripted, timezone,"
            " title, state, reason, per, cap FROM holding, units JOIN budgets ON unit = name"
            " WHERE name = ? AND dimension = 'usd'",
            HOLDING,
        )
    )[0]
    today = f"day:{day_of(reader.now, zone)}"
    spent, reserved, spent_today, open_cards = (
        await reader.rows(
            "SELECT sum(spent + carried * (unit != ?1)), sum(reserved),"
            " (SELECT coalesce(sum(spent), 0) FROM tallies WHERE account BETWEEN ?2 || ':' AND ?2 || ';'),"
            " (SELECT count(DISTINCT sheet) FROM cards WHERE state = 'open' AND place = 'shown')"
            " FROM units CROSS JOIN budgets ON unit = name AND dimension = 'usd'",
            *(HOLDING, today),
        )
    )[0]
    counts = await reader.rows("SELECT state, sum(count) FROM task_counts GROUP BY state")
    channels = await reader.rows("SELECT name, sent_count, problem FROM channels")
    return Status(
        *(name, state, reason, pid, bool(has_screen), bool(is_idle), bool(scripted), zone),
        *(limit, spent, reserved, spent_today, per, open_cards),
        card_places=await places(reader),
        task_counts=Counter(dict(counts)),
        warnings=await warnings(reader),
        attention=await attention(reader, zone),
        connection_problems=[
            *(f"Could not notify {name}: {problem}" for name, _, problem in channels if problem),
            *await collector_problems(reader),
        ],
        bell_rings=sum(count for name, count, _ in channels if name == BELL),
        read_at=reader.now,
    )


async def warnings(reader: Reader) -> list[str]:
    rows = await reader.rows("SELECT problem FROM settings_files WHERE problem IS NOT NULL")
    return [problem for (problem,) in rows]


async def all_units(reader: Reader) -> list[Unit]:
    """The holding first, then each direction followed by its teams."""
    budgets: dict[str, dict[Dimension, Balance]] = defaultdict(dict)
    spent: Counter[str] = Counter()
    for unit, dimension, carried, *figures in await reader.rows(
        "SELECT unit, dimension, carried, cap, spent, reserved, delegated FROM budgets"
    ):
        balance = budgets[unit][Dimension(dimension)] = Balance(*figures)
        if dimension == Dimension.USD:
            spent[unit] += balance.spent
            for ancestor in lineage(unit)[1:]:
                spent[ancestor] += balance.spent + carried
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for state, unit, count in await reader.rows("SELECT * FROM task_counts WHERE count > 0"):
        for name in lineage(unit):
            counts[name][state] += count
    rows = await reader.rows(
        "SELECT name, parent, title, CAST(body AS TEXT), state, reason, slots, feature_slots,"
        " capabilities, per, renews_at FROM units LEFT JOIN artifacts"
        " ON hash = goal AND direction = substr(name, 1, instr(name || '/', '/') - 1)"
    )
    rows.sort(key=lambda row: lineage(row[0])[::-1])
    return [
        Unit(
            *(
                name,
                parent,
                title,
                goal,
                state,
                reason,
                slots,
                feature_slots,
                json.loads(held),
                per,
                renews_at,
            ),
            budget={dimension: budgets[name][dimension] for dimension in Dimension},
            usd_spent_with_teams=spent[name],
            task_counts=counts[name],
        )
        for name, parent, title, goal, state, reason, slots, feature_slots, held, per, renews_at in rows
    ]


def funder(units: list[Unit], unit: Unit, dimension: Dimension) -> Unit | None:
    """The unit above this one that its budget comes out of."""
    by_name = {each.name: each for each in units}
    above = (by_name[name] for name in lineage(unit.name)[1:])
    return next((each for each in above if each.budget[dimension].limit is not None), None)


def usd_returned_by_closing(unit: Unit) -> int | None:
    """At most this much, since a call that closing cuts is charged in full. None if it has no limit."""
    limit = unit.budget[Dimension.USD].limit
    return None if limit is None else max(0, limit - unit.usd_spent_with_teams)


def balances_after(
    units: Mapping[str, Unit], name: str, dimension: Dimension, limit: int | None
) -> dict[str, Balance]:
    """How a unit and the one that funds it would stand with this limit. Only the rule can allow it."""
    own = units[name].budget[dimension]
    after = {name: replace(own, limit=limit)}
    if above := funder(list(units.values()), units[name], dimension):
        drawn_before, drawn = (own.committed if each is None else each for each in (own.limit, limit))
        balance = above.budget[dimension]
        after[above.name] = replace(balance, delegated=balance.delegated + drawn - drawn_before)
    return after
