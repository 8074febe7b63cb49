"""Whether a job is worth giving to a role. Every figure is for one run of the job."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from decimal import Decimal
from enum import StrEnum

from holdco.text import counted

LONGEST_IRREVERSIBLE_CHAIN = 5  # steps
LEAST_IRREVERSIBLE_SUCCESS = Decimal("0.9")
SHAKY_SUCCESS = Decimal("0.5")


class Verdict(StrEnum):
    AGENT = "agent"
    ASSISTANT = "assistant"  # a role prepares the changes, and a person applies them
    PEOPLE = "leave to people"


@dataclass(frozen=True)
class Defaults:
    step_reliability: Decimal = Decimal("0.95")
    hourly_rate: Decimal = Decimal(50)
    escape_rate: Decimal = Decimal("0.1")  # the share of wrong results that the check lets through


@dataclass(frozen=True)
class Job:
    name: str
    steps: int
    check_minutes: Decimal
    reversible: bool
    step_reliability: Decimal | None = None
    manual_minutes: Decimal | None = None
    hourly_rate: Decimal | None = None
    manual_cost: Decimal | None = None
    inference_cost: Decimal | None = None
    upkeep_cost: Decimal | None = None
    error_cost: Decimal | None = None  # of one wrong result that gets through
    escape_rate: Decimal | None = None


@dataclass(frozen=True)
class Payback:
    """None is no data."""

    manual: Decimal | None
    inference: Decimal | None
    checking: Decimal
    upkeep: Decimal | None
    escaped_errors: Decimal | None

    @property
    def at_most(self) -> Decimal | None:
        """The costs that are not known can only lower it."""
        costs = (self.inference, self.checking, self.upkeep, self.escaped_errors)
        return None if self.manual is None else self.manual - sum(filter(None, costs))

    @property
    def exact(self) -> Decimal | None:
        return None if any(getattr(self, part.name) is None for part in fields(self)) else self.at_most


@dataclass(frozen=True)
class Assessment:
    job: Job
    unchecked_success: Decimal
    payback: Payback
    verdict: Verdict
    reason: str
    assumed: dict[str, Decimal]  # the defaults that stood in for the job's own figures


def assess(jobs: Iterable[Job], defaults: Defaults) -> list[Assessment]:
    """The cheapest to check first, and among equals the likeliest to come out right."""
    assessed = (_assess(job, defaults) for job in jobs)
    return sorted(assessed, key=lambda each: (each.payback.checking, -each.unchecked_success))


def _assess(job: Job, defaults: Defaults) -> Assessment:
    assumed: dict[str, Decimal] = {}

    def figure(name: str) -> Decimal:
        own: Decimal | None = getattr(job, name)
        return assumed.setdefault(name, getattr(defaults, name)) if own is None else own

    success, rate, manual = figure("step_reliability") ** job.steps, figure("hourly_rate"), job.manual_cost
    if manual is None and job.manual_minutes is not None:
        manual = job.manual_minutes * rate / 60
    errors = None if job.error_cost is None else (1 - success) * figure("escape_rate") * job.error_cost
    payback = Payback(manual, job.inference_cost, job.check_minutes * rate / 60, job.upkeep_cost, errors)
    return Assessment(job, success, payback, *_judge(job, success, payback), assumed)


def _judge(job: Job, success: Decimal, payback: Payback) -> tuple[Verdict, str]:
    if job.manual_minutes is not None and job.check_minutes > job.manual_minutes:
        minutes = f"{float(job.check_minutes):,g} min against {float(job.manual_minutes):,g}"
        return Verdict.PEOPLE, f"Checking it takes longer than doing it: {minutes}."
    if payback.manual is not None and payback.checking > payback.manual:
        costs = f"{payback.checking:,.2f} against {payback.manual:,.2f}"
        return Verdict.PEOPLE, f"Checking it costs more than doing it: {costs}."
    if payback.at_most is not None and payback.at_most <= 0:
        return Verdict.PEOPLE, "It does not pay back: a role would cost at least as much as a person."
    chain = f"{counted(job.steps, 'step')}, right {success:.0%} of the time unchecked"
    unknown = " No data on the cost of doing it by hand." if payback.manual is None else ""
    if not job.reversible and (
        job.steps > LONGEST_IRREVERSIBLE_CHAIN or success < LEAST_IRREVERSIBLE_SUCCESS
    ):
        remedy = "Let a role prepare the changes, and a person apply them."
        return Verdict.ASSISTANT, f"It cannot be undone, and has {chain}. {remedy}{unknown}"
    cheaper = "" if unknown else " Checking it is cheaper than doing it."
    if not job.reversible:
        return Verdict.AGENT, f"It cannot be undone, but has only {chain}.{cheaper}{unknown}"
    care = f" It has {chain}, so check each step." if success < SHAKY_SUCCESS else ""
    return Verdict.AGENT, f"A mistake can be undone.{cheaper}{care}{unknown}"
