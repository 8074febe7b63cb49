"""Candidate jobs from a table, for `holdco assess`."""

from holdco.amounts import LARGEST_FIGURE
from holdco.company.assessment import Job
from holdco.tools.tables.cells import Hints
from holdco.tools.tables.rows import Column, Kind, Row, read_rows

MOST_STEPS = 1_000_000

_MINUTES = ("minutes", "m", "min", "min.", "mins", "minute", "мин", "мин.", "минут", "минуты")
_COLUMNS = (
    Column("name", required=True, also=("job",)),
    Column("steps", Kind.COUNT, required=True, units=("steps", "step")),
    Column("check_minutes", Kind.NUMBER, required=True, units=_MINUTES),
    Column("reversible", Kind.YES_NO, required=True),
    Column("step_reliability", Kind.SHARE, also=("reliability",)),
    Column("manual_minutes", Kind.NUMBER, units=_MINUTES),
    Column("hourly_rate", Kind.MONEY, also=("hourly", "hourly_cost", "usd_per_hour", "cost_per_hour")),
    Column("manual_cost", Kind.MONEY, also=("manual_usd",)),
    Column("inference_cost", Kind.MONEY, also=("inference",)),
    Column("upkeep_cost", Kind.MONEY, also=("upkeep",)),
    Column("error_cost", Kind.MONEY, also=("error_usd", "escaped_error_cost")),
    Column("escape_rate", Kind.SHARE),
)


def read_jobs(name: str, raw: bytes, hints: Hints | None = None) -> list[Job]:
    return [_job(row) for row in read_rows(name, raw, _COLUMNS, hints)]


def _job(row: Row) -> Job:
    if not 1 <= row["steps"] <= MOST_STEPS:
        raise row.problem("steps", f"must be from 1 to {MOST_STEPS:,}.")
    for column in _COLUMNS:
        if column.kind in (Kind.NUMBER, Kind.MONEY) and not 0 <= (row[column.name] or 0) <= LARGEST_FIGURE:
            raise row.problem(column.name, "must be from 0 to a trillion.")
    if row["hourly_rate"] == 0:
        raise row.problem("hourly_rate", "must be more than 0, or checking would cost nothing.")
    return Job(**row.values)
