"""From what a run hands in to the rule that ends its stage. A refusal here goes back to the role."""

from dataclasses import replace
from functools import partial

from pydantic import BaseModel

from holdco.company import corrector, delegation, gate, plans, progress
from holdco.company.autonomy import lead_rulings
from holdco.company.autonomy.lead_rulings import Ruling
from holdco.company.contracts import Handoff
from holdco.company.corrector import Remedy
from holdco.company.delegation import Part
from holdco.company.leads import conversations, steering
from holdco.company.leads.roadmaps import Milestone
from holdco.company.moves import Assignment
from holdco.company.portfolio import designs, governing
from holdco.company.weekly import marking
from holdco.company.weekly.groups import Mark
from holdco.names import task_number
from holdco.refusal import mistake
from holdco.runtime.role_tools.submissions import (
    Assigned,
    SubmitAnswer,
    SubmitAssignments,
    SubmitDecisions,
    SubmitMarks,
    SubmitPlan,
    SubmitResult,
    SubmitRuling,
    SubmitSummary,
    SubmitVerdict,
)
from holdco.runtime.services import Conclusion, Services, in_thread
from holdco.runtime.task_files import TaskFiles
from holdco.workspace.schema import TaskOrder


def conclusion_of(files: TaskFiles, assignment: Assignment, given: BaseModel) -> Conclusion | None:
    """None where the files or the store have to be asked first."""
    task = assignment.task.id
    match given:
        case SubmitPlan():
            steps = [plans.Planned(**each.model_dump()) for each in given.steps]
            return partial(progress.submit_plan, task_id=task, planned=plans.checked(assignment, steps))
        case SubmitVerdict(accepted=True):
            return partial(progress.accept, task_id=task, reason=given.reason)
        case SubmitVerdict():
            return partial(corrector.reject, task_id=task, reason=given.reason, remedy=Remedy(given.remedy))
        case SubmitRuling():
            return partial(lead_rulings.rule, task_id=task, ruling=Ruling(given.ruling), reason=given.reason)
        case SubmitSummary():
            return partial(governing.conclude, task_id=task, summary=given.summary)
        case SubmitResult() if reason := getattr(given, "send_back", None):
            judge = assignment.run.role
            return partial(corrector.fail_step, task_id=task, judge=judge, reason=reason, blames_earlier=True)
        case SubmitResult() if not (files.accepted or assignment.step.method.outputs):
            return _hand_in(task, given, _handoff(given), None)
    return None


async def submit(
    services: Services, files: TaskFiles, assignment: Assignment, given: BaseModel
) -> Conclusion:
    if conclusion := conclusion_of(files, assignment, given):
        return conclusion
    task = assignment.task.id
    match given:
        case SubmitResult():
            return await _result(services, files, assignment, given)
        case SubmitAssignments():
            handoff = _handoff(given)
            await _require_files(files, assignment, handoff, files.accepted)
            parts, cancel = [*map(_part, given.assignments)], [*map(task_number, given.cancel)]
            await services.admit(task, delegation.assign, given.summary, parts, cancel, handoff)
        case SubmitAnswer():
            await services.admit(task, conversations.answer, given.answer, [*map(_part, given.tasks)])
        case SubmitMarks():
            marks = [
                marking.Given(each.group, Mark(each.mark), each.reason, each.rule) for each in given.marks
            ]
            await services.admit(task, marking.submit, marks)
        case SubmitDecisions():
            await services.admit(task, steering.decide, _decisions(given))
    return lambda tx: None  # those rules could refuse, so they have already run


async def _result(
    services: Services, files: TaskFiles, assignment: Assignment, given: SubmitResult
) -> Conclusion:
    task, step, handoff = assignment.task, assignment.step, _handoff(given)
    if step.method.outputs and not handoff.outputs:
        raise mistake(f"Give the outputs: {', '.join(step.method.outputs)}.")
    for name, kind in step.method.outputs.items():
        if kind == designs.OUTPUT:
            await services.write(designs.check_handed_off, task.id, handoff.outputs[name])
    commit = None
    if files.accepted:
        authority = await services.admit(task.id, gate.authority_now)
        commit, remarks = await files.commit_step(task, step.title, authority.may_write)
        handoff = replace(handoff, summary=handoff.summary + remarks)
    await _require_files(files, assignment, handoff, commit)
    return _hand_in(task.id, given, handoff, commit)


def _hand_in(task: int, given: SubmitResult, handoff: Handoff, commit: str | None) -> Conclusion:
    lessons = [(lesson.scope, lesson.text) for lesson in given.remember]
    return partial(progress.submit_result, task_id=task, handoff=handoff, commit=commit, lessons=lessons)


async def _require_files(
    files: TaskFiles, assignment: Assignment, handoff: Handoff, commit: str | None
) -> None:
    for name, path in handoff.outputs.items():
        if assignment.step.method.outputs[name] == "file":
            await files.root(to_change=False)
            found = await in_thread(files.repository.read, commit or files.accepted or "", path)
            if found is None or not assignment.authority.may_see(path):
                raise mistake(f"The output {name} names {path}, but there is no such file that would land.")


def _handoff(given: SubmitResult | SubmitAssignments) -> Handoff:
    outputs: BaseModel | None = getattr(given, "outputs", None)
    values = outputs.model_dump(by_alias=True, exclude_unset=True, exclude_none=True) if outputs else {}
    return Handoff(given.summary, values, given.assumptions, given.open_questions)


def _part(given: Assigned) -> Part:
    fields = given.model_dump(exclude={"team", "after", "milestone"}) | {"route": given.route or ""}
    return Part(TaskOrder.unchecked(**fields), given.team, given.after)


def _decisions(given: SubmitDecisions) -> steering.Decisions:
    return steering.Decisions(
        summary=given.summary,
        roadmap=[Milestone(each.title, each.outcome, each.checkpoint) for each in given.roadmap],
        tasks=[(each.milestone, _part(each)) for each in given.tasks],
        order=[*map(task_number, given.order)],
        cancel=[*map(task_number, given.cancel)],
        reached=given.reached,
    )
