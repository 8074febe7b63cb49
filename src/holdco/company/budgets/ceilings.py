"""Ceilings cap what a task, a direction's day or a role's day may draw. They move no money."""

from typing import NamedTuple

from holdco.amounts import Dimension
from holdco.company import tasks
from holdco.company.contracts import Contract
from holdco.company.periods import day_of
from holdco.company.settings import Settings
from holdco.company.tasks import Task
from holdco.store.transaction import Row, Tx
from holdco.workspace.schema import Rules


class Ceiling(NamedTuple):
    account: str
    limit: int | None
    subject: str
    is_daily: bool


class Tally(NamedTuple):
    spent: int = 0
    reserved: int = 0
    extra: int = 0  # added by the founder, for this account alone


def task_account(task: int) -> str:
    return f"task:{task}"


def day_account(day: str, direction: str) -> str:
    return f"day:{day}:{direction}"


def task_limit(rules: Rules, contract: Contract) -> int:
    """A task's ceiling before any raise. Only the founder may set one above the usual."""
    usual = round(rules.usd_per_task * Dimension.USD.scale)
    if contract.usd_limit is None:
        return usual
    return contract.usd_limit if contract.is_founders else min(contract.usd_limit, usual)


def over(tx: Tx, settings: Settings, task: Task, role: str) -> list[Ceiling]:
    rules, day = settings.rules(task.direction), day_of(tx.now, settings.holding.timezone)
    # What a part spends also counts against every task that it is part of.
    whole = [task, *(tasks.get(tx, each) for each in tasks.ancestors(tx, task))]
    return [
        *(
            Ceiling(task_account(each.id), task_limit(rules, tasks.contract_of(tx, each)), each.label, False)
            for each in whole
        ),
        Ceiling(day_account(day, task.direction), _micros(rules.usd_per_day), task.direction, True),
        of_role(settings, day, task.direction, role),
    ]


def of_role(settings: Settings, day: str, direction: str, role: str) -> Ceiling:
    found = settings.roles(direction).get(role)
    limit = _micros(found.file.usd_per_day if found else None)
    return Ceiling(f"role:{day}:{direction}:{role}", limit, f"The role {role}", True)


def tally(tx: Tx, account: str) -> Tally:
    return Tally._make(_stored(tx, account)[1:])


def tallies(tx: Tx, accounts: list[str]) -> dict[str, Tally]:
    return {account: tally(tx, account) for account in accounts}


def count(tx: Tx, accounts: list[str], *, spent: int = 0, reserved: int = 0, extra: int = 0) -> None:
    for account in accounts:
        _, was_spent, was_reserved, was_extra = _stored(tx, account)
        row = (account, was_spent + spent, was_reserved + reserved, was_extra + extra)
        tx.defer("tallies", "INSERT OR REPLACE INTO tallies VALUES (?, ?, ?, ?)", account, row)


def left_to(tx: Tx, settings: Settings, task: Task) -> int | None:
    """What the task and its parts may still spend before a ceiling of a task stops them."""
    limits = {each.account: each.limit for each in over(tx, settings, task, "") if not each.is_daily}
    counted = tallies(tx, list(limits))
    left = (
        limit + counted[name].extra - counted[name].spent
        for name, limit in limits.items()
        if limit is not None
    )
    return min(left, default=None)


def _stored(tx: Tx, account: str) -> Row:
    kept: Row | None = tx.kept("tallies").get(account)
    return kept or tx.row("SELECT * FROM tallies WHERE account = ?", account) or (account, *Tally())


def _micros(usd: float | None) -> int | None:
    return None if usd is None else round(usd * Dimension.USD.scale)
