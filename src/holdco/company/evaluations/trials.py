"""Starting and ending trials. An evaluation ends with its last one."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from holdco.company import units
from holdco.company.evaluations import spending
from holdco.company.evaluations.records import UNFINISHED, Evaluation, Trial, TrialState
from holdco.company.events import Event, record
from holdco.company.units import UnitState
from holdco.company.versions import versions
from holdco.names import HOLDING, RUNTIME, evaluation_label
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import cut_middle

AT_ONCE = 3
LONGEST_REASON = 2000


class Verdict(NamedTuple):
    state: TrialState  # WAITING, to begin it again
    reason: str = ""
    milliseconds: int = 0
    interventions: int = 0


@dataclass(frozen=True)
class Due:
    start: list[Trial] = field(default_factory=list)
    cut: frozenset[int] = frozenset()


def where(tx: Tx, condition: str, *arguments: object) -> list[Trial]:
    return [*map(Trial._make, tx.rows(f"SELECT * FROM trials WHERE {condition} ORDER BY id", *arguments))]


def look(tx: Tx, in_hand: Collection[int], may_start: bool) -> Due:
    rows = tx.rows(f"SELECT direction, state, min(id) FROM trials WHERE {UNFINISHED} GROUP BY 1, 2")
    if not rows:
        return Due(cut=frozenset(in_hand))
    may_start = may_start and not tx.value("SELECT shutdown_asked FROM holding")
    goes_on, waiting = set[int](), list[Trial]()
    for direction in {row[0] for row in rows}:
        halts = {halt.state for halt in units.halts(tx, direction)}
        if halts & {UnitState.CLOSING, UnitState.CLOSED}:
            _cut(tx, where(tx, f"{UNFINISHED} AND direction = ?", direction), "Its direction was closed.")
        elif UnitState.STOPPED not in halts:
            own = (
                f"SELECT * FROM trials WHERE {UNFINISHED} AND direction = ? AND state = ? ORDER BY id LIMIT ?"
            )
            goes_on.update(row[0] for row in tx.rows(own, direction, "running", AT_ONCE))
            if may_start and not halts:
                waiting += map(Trial._make, tx.rows(own, direction, "waiting", AT_ONCE))
    start = sorted(waiting)[: AT_ONCE - len(in_hand)]
    tx.run_each("UPDATE trials SET state = 'running' WHERE id = ?", [(each.id,) for each in start])
    return Due(start, frozenset(in_hand) - goes_on)


def finish(tx: Tx, trial: Trial, verdict: Verdict) -> None:
    spending.charge_abandoned(tx, trial)
    tx.stirred = True
    if tx.value("SELECT state FROM trials WHERE id = ?", trial.id) == TrialState.RUNNING:
        _end(tx, trial, verdict)


def release_all(tx: Tx) -> None:
    """Nobody has any trial in hand. One that was under way begins again, and keeps its cost."""
    holding = (
        "SELECT CAST(substr(tallies, instr(tallies, char(10) || 'trial:') + 7) AS INTEGER) FROM reservations"
    )
    for trial in where(
        tx, f"id IN (SELECT id FROM trials WHERE {UNFINISHED} UNION {holding} WHERE task IS NULL)"
    ):
        finish(tx, trial, Verdict(TrialState.WAITING))


def cancel(tx: Tx, evaluation_id: int) -> None:
    if (evaluation := get_evaluation(tx, evaluation_id)).finished_at is not None:
        raise Refusal("finished", f"{evaluation.label} has already ended.")
    _cut(tx, where(tx, f"evaluation = ? AND {UNFINISHED}", evaluation.id), "The evaluation was cancelled.")


def get_evaluation(tx: Tx, evaluation_id: int) -> Evaluation:
    if row := tx.row("SELECT * FROM evaluations WHERE id = ?", evaluation_id):
        return Evaluation._make(row)
    raise Refusal("unknown_evaluation", f"There is no evaluation {evaluation_label(evaluation_id)}.")


def _cut(tx: Tx, unfinished: list[Trial], reason: str) -> None:
    for trial in unfinished:
        _end(tx, trial, Verdict(TrialState.CUT, reason))
    tx.stirred = True


def _end(tx: Tx, trial: Trial, verdict: Verdict) -> None:
    if verdict.state is TrialState.WAITING:
        tx.update("trials", trial.id, {"state": verdict.state.value})
        return
    reason = tx.put_text(trial.direction, cut_middle(tx.clean(verdict.reason), LONGEST_REASON))
    tx.update("trials", trial.id, verdict._asdict() | {"state": verdict.state.value, "reason": reason})
    if not tx.value(f"SELECT 1 FROM trials WHERE {UNFINISHED} AND +evaluation = ?", trial.evaluation):
        _conclude(tx, get_evaluation(tx, trial.evaluation))


def _conclude(tx: Tx, evaluation: Evaluation) -> None:
    from holdco.company.evaluations import beginning, proving  # which reach nearly every other rule

    ended = where(tx, "evaluation = ?", evaluation.id)
    passed = sum(each.state == TrialState.PASSED for each in ended)
    tx.update("evaluations", evaluation.id, {"finished_at": tx.now, "covers": "{}"})
    figures = {"evaluation": evaluation.id, "passed": passed, "trials": len(ended)}
    record(tx, Event.EVALUATION_ENDED, HOLDING, figures=figures)
    with tx.acting_as(RUNTIME):
        again = evaluation.version if proving.is_overtaken(tx, evaluation, ended) else None
        if not (again and beginning.prove(tx, versions.get(tx, again))):
            proving.report(tx, evaluation, ended)
