"""A role's way to make a forecast."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from holdco.company.signals import forecasts
from holdco.names import HOLDING
from holdco.runtime.role_tools.tool import DOERS, Bench, Tool
from holdco.transcript import ToolCall, ToolResult


class MakeForecast(BaseModel):
    """Say what one of your metrics will reach by a date. It cannot be changed, only signals from outside
    judge it, and the founder sees the share of your forecasts that came true."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_max_length=100)

    metric: str
    will_be: Literal["at_least", "at_most"] = "at_least"
    threshold: float
    by: str = Field(description="A date, such as 2030-01-31, or 14d")


async def _perform(bench: Bench, call: ToolCall, given: MakeForecast) -> ToolResult:
    claim = forecasts.Claim(given.metric, given.will_be == "at_most", given.threshold, given.by)
    return await bench.services.admit(bench.assignment.task.id, forecasts.make, call.id, claim)


TOOLS = (
    Tool(
        "make_forecast",
        MakeForecast,
        DOERS,
        perform=_perform,
        is_performed_in_trials=True,
        is_of_use=lambda run: run.role.file.metrics and run.task.direction != HOLDING,
    ),
)
