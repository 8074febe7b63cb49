"""What the founder's files may say of the life of directions."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from holdco.deadlines import read_date
from holdco.workspace.conditions import Condition
from holdco.workspace.fields import Count, Table
from holdco.workspace.schedules import valid_schedule


def _date(text: str) -> str:
    try:
        read_date(text, None)
    except ValueError:
        raise ValueError(f"{text!r} is not a date. Write one such as 2030-01-31") from None
    return text


def _stop_criterion(text: str) -> str:
    try:
        is_valid = Condition.parse(text).kind == "number"
    except ValueError:
        is_valid = False
    if not is_valid:
        raise ValueError(f"{text!r} is not a stop criterion. Write one such as usd_spent > 8 or readers < 10")
    return text


def _scouting(text: str) -> str:
    return text if text == "never" else valid_schedule(text)


Date = Annotated[str, AfterValidator(_date)]
StopCriterion = Annotated[str, AfterValidator(_stop_criterion)]
Retention = Literal["keep", "archive", "purge"]
Days = Annotated[int, Field(ge=0, le=36_500)]


class Portfolio(Table):
    scouting: Annotated[str, AfterValidator(_scouting)] | None = Field(
        None, description="When roles look for ideas: cron fields, or `never`. With a lead, Mondays at 7"
    )
    waiting_ideas: Count = Field(10, description="Scheduled scouting rests while this many are undecided")
    more_research: Count = Field(2, description="Times that the gate may ask for more data")
    review_days: Annotated[Days, Field(ge=1)] = Field(
        30, description="A direction with a hypothesis is reviewed at least this often"
    )
    retention: Retention = Field("keep", description="What becomes of a closed direction's files and text")
    purge_after_days: Days = Field(90, description="How long after its closing `purge` erases them")
