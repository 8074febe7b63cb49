"""The tools with which a role reads its direction's organisation, and proposes a change to it."""

from typing import Any

from pydantic import Field

from holdco.company.moves import Assignment
from holdco.company.versions import own_proposals
from holdco.names import HOLDING
from holdco.runtime.role_tools.submissions import Short
from holdco.runtime.role_tools.tool import DOERS, Bench, Tool
from holdco.runtime.role_tools.tool_inputs import Input, Line
from holdco.transcript import ToolCall, ToolResult


class ProposeChange(Input):
    """Propose a lasting change, for a fault that recurs. With no changes, it shows the file as it is."""

    changes: dict[Line, dict[str, Any]] = Field(
        min_length=1,
        max_length=10,
        description="By file (roles/NAME, workflows/NAME or rules), the keys to set, or {}",
    )
    reason: Short | None = None


async def _propose(bench: Bench, call: ToolCall, given: ProposeChange) -> ToolResult:
    task = bench.assignment.task.id
    return await bench.services.admit(task, own_proposals.answer, call.id, given.changes, given.reason or "")


def _may_propose(run: Assignment) -> bool:
    direction = run.task.direction
    return (
        direction != HOLDING
        and run.role.file.proposes
        and run.settings.rules(direction).proposals_per_day > 0
    )


TOOLS = (
    Tool(
        "propose_change",
        ProposeChange,
        DOERS,
        perform=_propose,
        is_performed_in_trials=True,
        is_of_use=_may_propose,
    ),
)
