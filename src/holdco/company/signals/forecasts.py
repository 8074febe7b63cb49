"""A role says what one of its own metrics will do. That is never edited, and only signals judge it."""

from dataclasses import dataclass
from math import isfinite

from holdco.company import gate, settings, tasks
from holdco.company.budgets.reservations import Held
from holdco.company.events import Event
from holdco.company.signals import signals
from holdco.deadlines import as_date, read_last_day
from holdco.names import HOLDING, forecast_label
from holdco.refusal import mistake, nearest
from holdco.store.transaction import Tx
from holdco.text import figure
from holdco.transcript import ToolResult


@dataclass(frozen=True)
class Claim:
    metric: str
    is_ceiling: bool
    threshold: float
    by: str


def make(tx: Tx, task_id: int, call_id: str, claim: Claim) -> ToolResult | Held:
    """The forecast and the tool's result commit together, so a crash cannot repeat it."""
    if not (found := gate.current_run(tx, task_id)):
        return Held.PARKED
    (task, run), now = found, settings.current(tx)
    own = [] if task.direction == HOLDING else now.role_for(task.direction, run.role).file.metrics
    if claim.metric not in own:
        raise mistake(f"{claim.metric} is not one of your metrics.{nearest(claim.metric, own)}")
    zone = now.holding.timezone
    ends_at = read_last_day(claim.by, tx.now, zone)
    _require_risk(tx, task.direction, run.role, claim)
    row = {"direction": task.direction, "role": run.role, "task": task.id, "metric": claim.metric}
    row |= {"is_ceiling": int(claim.is_ceiling), "threshold": claim.threshold, "seq": tx.head.seq + 1}
    label = forecast_label(tx.insert("forecasts", row | {"made_at": tx.now, "ends_at": ends_at}))
    bound = "at most" if claim.is_ceiling else "at least"
    said = f"{claim.metric} {bound} {figure(claim.threshold)} by {as_date(ends_at, zone)}"
    figures = {"forecast": label, "bound": bound, "threshold": claim.threshold, "ends_at": ends_at}
    tasks.note(tx, task, Event.FORECAST_MADE, actor=run.role, run=run.id, text=said, figures=figures)
    return gate.finish_tool(
        tx, task, run.id, ToolResult(call_id, f"{label} is fixed: {said}."), "make_forecast"
    )


def _require_risk(tx: Tx, direction: str, role: str, claim: Claim) -> None:
    """Or a record could be padded with what is already so, or with one claim made many times."""
    if not isfinite(claim.threshold):
        raise mistake(f"A threshold must be a finite number, not {claim.threshold}.")
    if earlier := tx.value(
        "SELECT id FROM forecasts WHERE direction = ? AND role = ? AND metric = ? AND ends_at > ?",
        *(direction, role, claim.metric, tx.now),
    ):
        raise mistake(f"Your forecast {forecast_label(earlier)} of {claim.metric} stands until its date.")
    latest = signals.latest(tx, direction, [claim.metric]).get(claim.metric, 0)
    if latest <= claim.threshold if claim.is_ceiling else latest >= claim.threshold:
        raise mistake(f"That is already so: {claim.metric} stands at {figure(latest)}. Forecast a change.")
