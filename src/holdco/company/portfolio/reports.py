"""What a direction sends up, in one schema. Code gathers every figure; its roles add only their opinion."""

import json
from dataclasses import asdict, dataclass, field

from holdco.amounts import dollars
from holdco.company.events import Event
from holdco.company.periods import zone_of
from holdco.company.portfolio import evidence, figures, inquiries, lives
from holdco.company.portfolio.evidence import Experiment
from holdco.company.portfolio.figures import Figures
from holdco.company.portfolio.lives import Life
from holdco.company.signals import signals
from holdco.names import HOLDING
from holdco.store.transaction import Tx
from holdco.text import counted, figure, one_line

LAST_EXPERIMENTS, MOST_SIGNALS = 5, 20
# ?1 is a direction.
QUERY = f"""SELECT artifacts.body FROM reports JOIN artifacts
ON hash = reports.body AND artifacts.direction = '{HOLDING}' WHERE reports.direction = ?1 ORDER BY id DESC"""


@dataclass(frozen=True)
class Report:
    at: int
    why: str
    figures: Figures
    signals: dict[str, float]
    experiments: list[str]
    recommendation: str
    forecast: str = ""
    risks: list[str] = field(default_factory=list)
    open_questions: list[str] = field(default_factory=list)
    usd_returned: int | None = None  # set in a closing report
    standing_actions: list[str] = field(default_factory=list)

    @staticmethod
    def from_json(stored: bytes) -> "Report":
        data = json.loads(stored)
        return Report(**data | {"figures": Figures._make(data["figures"])})

    @property
    def measured(self) -> list[str]:
        own = self.figures
        cost = f"{dollars(own.usd_spent)} spent"
        if self.usd_returned is not None:
            cost += f", {dollars(self.usd_returned)} returned"
        elif own.usd_remaining is not None:
            runway = (
                "" if own.runway_days is None else f" ({counted(int(own.runway_days), 'day')} at this pace)"
            )
            cost += f", {dollars(own.usd_remaining)} left{runway}"
        each = "" if own.usd_per_accepted_task is None else f" at {dollars(own.usd_per_accepted_task)} each"
        latest = ", ".join(f"{name} {figure(value)}" for name, value in self.signals.items())
        return [
            f"Cost: {cost}",
            f"Signals: {latest or 'none, so nothing has been measured'}",
            *self.experiments,
            f"Quality: {counted(own.accepted_tasks, 'task')} accepted{each}, "
            f"{own.accepted_first_time:,} with no rework; {own.abandoned_tasks:,} abandoned",
        ]

    @property
    def opinions(self) -> list[str]:
        return [
            *[f"Its roles forecast: {self.forecast}"] * bool(self.forecast),
            *(f"Risk: {each}" for each in self.risks),
            *(f"Open question: {each}" for each in self.open_questions),
        ]


def gather(tx: Tx, life: Life) -> Report:
    direction, zone = life.direction, zone_of(tx)
    experiments = evidence.where(tx, "direction = ? ORDER BY id DESC LIMIT ?", direction, LAST_EXPERIMENTS)
    outlook = inquiries.last_outlook(tx, direction)
    return Report(
        at=tx.now,
        why=life.why,
        figures=figures_of(tx, direction),
        signals=dict(list(signals.latest(tx, direction).items())[:MOST_SIGNALS]),
        experiments=[
            f"{each.label} ({each.criterion(zone)}) is {each.state}: {each.result}" for each in experiments
        ],
        recommendation=_recommendation(tx, life, experiments[0] if experiments else None),
        forecast=one_line(outlook.get("forecast", ""), inquiries.LONGEST_LINE),
        risks=inquiries.lines(outlook.get("risks", [])),
        open_questions=inquiries.lines(outlook.get("open_questions", [])),
    )


def figures_of(tx: Tx, direction: str) -> Figures:
    return Figures._make(tx.rows(figures.QUERY, tx.now, direction)[0])


def send(tx: Tx, report: Report) -> None:
    direction = report.figures.direction
    seq = lives.note(tx, direction, Event.REPORT_SENT, "; ".join(report.measured[:2]))
    tx.run("INSERT INTO reports VALUES (?, ?, ?)", seq, direction, tx.put_json(HOLDING, asdict(report)))


def latest(tx: Tx, direction: str) -> Report | None:
    stored = tx.value(f"{QUERY} LIMIT 1", direction)
    return Report.from_json(stored) if stored else None


def _recommendation(tx: Tx, life: Life, last: Experiment | None) -> str:
    """From outside evidence alone. It begins with the decision."""
    if success := evidence.unpaid_success(tx, life.direction):
        return f"expand: {success.label} is met"
    if met := json.loads(life.met_criteria):
        return f"close: the stop criterion {met[0]} is met"
    if last and last.state == "missed":
        return f"close: {last.label} is missed"
    if last and last.state == "unmeasured":
        return f"change: {last.label} is unmeasured, so mend its signals and test again"
    if last and last.state == "running":
        return f"continue: {last.label} is still running"
    return "change: no experiment is running, so nothing is being tested"
