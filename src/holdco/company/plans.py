"""What a planner's steps must be, before they become a task's."""

from collections.abc import Sequence
from typing import NamedTuple

from holdco.company import delegation, intake
from holdco.company.contracts import Duty, Method
from holdco.company.moves import Assignment
from holdco.company.steps import NewStep
from holdco.names import is_temporary
from holdco.refusal import mistake

# Criteria that say only that there is no criterion.
NO_CRITERION = {"", "na", "none", "tbd", "todo", "unknown", "nocriterion"}


class Planned(NamedTuple):
    title: str
    criterion: str
    checks: list[str]
    role: str | None


def checked(assignment: Assignment, steps: Sequence[Planned]) -> list[NewStep]:
    task, now = assignment.task, assignment.settings
    if len(steps) > (room := max(1, now.rules(task.direction).steps_per_task - task.step_count)):
        raise mistake(f"The plan may have at most {room} steps, not {len(steps)}.")
    planned = []
    for number, step in enumerate(steps, start=1):
        if not step.checks and "".join(filter(str.isalnum, step.criterion.casefold())) in NO_CRITERION:
            raise mistake(f"Step {number} cannot be checked. Give it a criterion, or fold it into another.")
        delegation.check_permitted(now, task.unit, step.checks)
        # An executor that the task names is not the planner's to replace.
        role = None if assignment.contract.role else step.role
        if role and is_temporary(now.role_for(task.direction, role, Duty.EXECUTE).name):
            raise mistake(f"{role} belongs to another task.")
        outputs = assignment.contract.outputs if number == len(steps) else {}
        intake.require_usable(step.checks, outputs)
        planned.append(
            NewStep(step.title, step.criterion, Method(role=role, checks=step.checks, outputs=outputs))
        )
    return planned
