"""When each collector runs for each direction, and what becomes of its answer. Nothing here runs one."""

from collections.abc import Collection
from dataclasses import dataclass, field
from hashlib import sha256
from typing import NamedTuple

from holdco.company import settings, units
from holdco.company.events import Event, record
from holdco.company.settings import Settings
from holdco.company.signals import signals
from holdco.names import HOLDING
from holdco.refusal import Refusal, nearest
from holdco.store.transaction import Tx
from holdco.text import one_line
from holdco.workspace.collector_schema import Collector

AT_ONCE = 8
FIRST_RETRY_MILLISECONDS = 30_000
LONGEST_RETRY_MILLISECONDS = 3_600_000
LAST_CALL_MILLISECONDS = 60_000  # and its time limit, before a deadline: room for one retry

_ROW = "collector = ? AND direction = ? AND terms = ?"


class Errand(NamedTuple):
    """One collector, as its settings stood, for one direction."""

    collector: str
    direction: str
    terms: str


@dataclass(frozen=True)
class Reading:
    """With neither a value nor a problem, there was nothing to measure yet."""

    value: float | None = None
    day: str | None = None
    problem: str | None = None


@dataclass(frozen=True)
class Round:
    start: list[Errand] = field(default_factory=list)
    cut: list[Errand] = field(default_factory=list)
    next_at: int | None = None


def apply(tx: Tx, now: Settings) -> None:
    """A collector that is new or changed, or has a new direction to serve, is due at once."""
    known = {Errand._make(row) for row in tx.rows("SELECT collector, direction, terms FROM collections")}
    closed = units.all_closed(tx)
    wanted = {
        Errand(name, direction, terms)
        for name, collector in now.holding.collectors.items()
        for terms in [sha256(collector.model_dump_json().encode()).hexdigest()]
        for direction in now.directions
        if direction not in closed and collector.serves(direction)
    }
    tx.run_each(f"DELETE FROM collections WHERE {_ROW}", known - wanted)
    tx.run_each(
        "INSERT INTO collections (collector, direction, terms, due_at) VALUES (?,?,?,?)",
        [(*errand, tx.now) for errand in wanted - known],
    )


def look(tx: Tx, in_hand: Collection[Errand], resting: Collection[Errand], may_start: bool) -> Round:
    """`resting` are those that must not start again for now, even if they are due."""
    collectors = settings.current(tx).holding.collectors
    if not (may_start and collectors) or units.halts(tx, HOLDING):
        return Round(cut=list(in_hand))
    due = {}
    for name, direction, terms, due_at, collected_at, failures, metric, began_at, ends_at in tx.rows(
        "SELECT collector, name, terms, due_at, collected_at, failures, metric, began_at, ends_at"
        " FROM collections JOIN units ON name = collections.direction"
        " LEFT JOIN experiments ON experiments.direction = name AND experiments.state = 'running'"
        " WHERE units.state = 'active'"
    ):
        errand = Errand(name, direction, terms)
        if began_at is not None and metric == collectors[name].metric:
            last_call = _last_call(collectors[name], began_at, ends_at)
            is_owed = last_call > tx.now or (not failures and (collected_at or 0) < last_call)
            if is_owed and last_call < due_at:
                due_at = last_call
                tx.run(f"UPDATE collections SET due_at = ? WHERE {_ROW}", due_at, *errand)
        due[errand] = due_at
    free = sorted((at, each) for each, at in due.items() if each not in in_hand and each not in resting)
    return Round(
        start=[each for at, each in free if at <= tx.now][: max(0, AT_ONCE - len(in_hand))],
        cut=[each for each in in_hand if each not in due],
        next_at=next((at for at, _ in free if at > tx.now), None),
    )


def _last_call(collector: Collector, began_at: int, ends_at: int) -> int:
    margin = LAST_CALL_MILLISECONDS + round(collector.timeout_seconds * 1000)
    return ends_at - min(margin, (ends_at - began_at) // 4)


def errands_of(tx: Tx, name: str, typed: str | None) -> tuple[Collector, list[Errand]]:
    """For the founder's own try: every open direction that it serves, or the one named."""
    collectors = settings.current(tx).holding.collectors
    if name not in collectors:
        hint = nearest(name, list(collectors)) or " Describe one under [collectors] in holding.toml."
        raise Refusal("unknown_collector", f"There is no collector {name!r}.{hint}")
    direction = units.find_direction(tx, typed) if typed else None
    rows = tx.rows(
        "SELECT collector, direction, terms FROM collections JOIN units ON name = direction"
        " WHERE collector = ? AND name = coalesce(?, name) AND state NOT IN ('closing', 'closed') ORDER BY 2",
        *(name, direction),
    )
    if not rows:
        raise Refusal("unknown_collector", f"{name} does not serve {direction or 'any open direction'}.")
    return collectors[name], [Errand._make(row) for row in rows]


def hindrance(tx: Tx, errand: Errand) -> str | None:
    if halts := units.halts(tx, errand.direction):
        return str(halts[0])
    return None if tx.value(f"SELECT 1 FROM collections WHERE {_ROW}", *errand) else "Its settings changed"


def finish(tx: Tx, errand: Errand, reading: Reading) -> tuple[str, str | None]:
    """Returns what became of the reading, and the problem if there was one."""
    if why := hindrance(tx, errand):
        return "skipped", why
    holding = settings.current(tx).holding
    collector, outcome = holding.collectors[errand.collector], "no value"
    if reading.problem:
        return "failed", _fail(tx, errand, reading.problem)
    if reading.value is not None:
        try:
            outcome = _keep(tx, errand, collector.metric, reading.value, reading.day)
        except Refusal as refusal:
            return "failed", _fail(tx, errand, refusal.sentence)
    tx.run(
        f"UPDATE collections SET due_at = ?, collected_at = ?, failures = 0, problem = NULL WHERE {_ROW}",
        *(collector.next_run(holding.timezone, tx.now), tx.now, *errand),
    )
    return outcome, None


def rehearse(tx: Tx, errand: Errand, reading: Reading) -> tuple[str, str | None]:
    with tx.rehearsal():
        outcome, problem = finish(tx, errand, reading)
    return outcome, problem


def _keep(tx: Tx, errand: Errand, metric: str, value: float, typed_day: str | None) -> str:
    day, measured_at = signals.read_day(tx, typed_day)
    last = tx.row(
        "SELECT value, measured_at FROM signals WHERE direction = ? AND metric = ? AND date = ?"
        " ORDER BY id DESC LIMIT 1",
        *(errand.direction, metric, day),
    )
    # An experiment that has begun since would otherwise read as unmeasured.
    if (last and last[0] == value) and not tx.value(
        "SELECT 1 FROM experiments WHERE direction = ?1 AND metric = ?2 AND began_at <= ?4 AND ?4 < ends_at"
        " AND state != 'withdrawn' AND (began_at > ?3 OR best IS NULL)",
        *(errand.direction, metric, last[1], measured_at),
    ):
        return "unchanged"
    signals.store(tx, errand.direction, metric, value, day, errand.collector)
    return "recorded"


def _fail(tx: Tx, errand: Errand, told: str) -> str:
    problem = one_line(tx.clean(told), 300)
    failures, before = tx.rows(f"SELECT failures, problem FROM collections WHERE {_ROW}", *errand)[0]
    if before is None or _gist(before) != _gist(problem):
        figures = {"collector": errand.collector}
        record(tx, Event.COLLECTOR_FAILED, errand.direction, text=problem, figures=figures)
    wait = min(FIRST_RETRY_MILLISECONDS << min(failures, 20), LONGEST_RETRY_MILLISECONDS)
    tx.run(
        f"UPDATE collections SET due_at = ?, failures = failures + 1, problem = ? WHERE {_ROW}",
        *(tx.now + wait, problem, *errand),
    )
    return problem


def _gist(problem: str) -> str:
    """Without the other side's words, whose times and request ids differ at every try."""
    return problem.partition(": ")[0]
