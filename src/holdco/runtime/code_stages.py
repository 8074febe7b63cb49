"""Stages that holdco's own code does: reconciling an invoice, calling an action, passing over a question."""

from collections.abc import Awaitable
from functools import partial

from holdco.company import corrector, progress
from holdco.company.acceptance import as_text
from holdco.company.actions import automatic_calls
from holdco.company.contracts import Handoff, Stage, outputs_of
from holdco.company.moves import Assignment, Preparation, Work
from holdco.names import RUNTIME
from holdco.refusal import Refusal
from holdco.runtime.role_tools.tool_calls import ToolCalls
from holdco.runtime.services import Conclusion, Services, in_thread
from holdco.runtime.task_files import TaskFiles
from holdco.text import listed
from holdco.transcript import ToolCall

MOST_FINDINGS = 30


def code_stage(services: Services, files: TaskFiles, work: Work) -> Awaitable[Conclusion] | None:
    """None where the move is not one of these."""
    if (stand_in := services.ports.stand_in) and (ending := stand_in.move(services, files, work)):
        return ending
    if work.task.stage != Stage.EXECUTE or isinstance(work, Preparation):
        return None
    method = work.step.method
    if method.calls and isinstance(work, Assignment):
        return _call(services, files, work, method.calls)
    if method.only_if and not outputs_of(work.steps).get(method.only_if):
        return _pass_over(work)
    return _reconcile(files, work) if method.reconcile else None


async def _pass_over(work: Work) -> Conclusion:
    handoff = Handoff(f"The founder was not asked, since `{work.step.method.only_if}` is empty or false.")
    return partial(progress.finish_step, task_id=work.task.id, doer=RUNTIME, handoff=handoff)


async def _call(services: Services, files: TaskFiles, work: Assignment, name: str) -> Conclusion:
    follow = partial(automatic_calls.follow, task_id=work.task.id, name=name)
    if await services.write(automatic_calls.is_settled, work.task, name):
        return partial(follow, problem="")
    await files.prepare(work.task, keep_changes=False)
    action, outputs = work.settings.holding.actions.get(name), outputs_of(work.steps)
    params = action.params if action else {}
    if lacking := [param for param in params if param not in outputs]:
        problem = f"No earlier stage hands off {listed(lacking)}. Each parameter needs an output of its name."
        return partial(follow, problem=problem)
    given = {key: as_text(outputs[key]) if kind == "string" else outputs[key] for key, kind in params.items()}
    tools, call = ToolCalls(services, files, work), ToolCall(f"code-{work.run.id}", name, given)
    try:
        result = await tools.answer(tools.find(call), call)
    except Refusal as refusal:
        result = await tools.refuse(call, refusal)
    return partial(follow, problem=result.text if result.is_error else "")


async def _reconcile(files: TaskFiles, work: Work) -> Conclusion:
    from holdco.tools.invoices.reconciling import reconcile
    from holdco.tools.judging.documents import Failed

    task, step, orders = work.task, work.step, None
    send_back = partial(corrector.fail_step, task_id=task.id, judge=RUNTIME)
    await files.prepare(task, keep_changes=False)
    if (path := step.method.orders) and work.settings.authority(task.unit).may_read(path):
        await files.root(to_change=False)
        # As it was before the task, so that editing it proves nothing.
        orders = await in_thread(files.repository.read, files.base or "", path)
    fields, document = outputs_of(work.steps[: task.step - 1]), "\n".join(work.attachments.values())
    try:
        found = await in_thread(reconcile, fields, document, path, orders)
    except Failed as failure:
        return partial(send_back, reason=f"No entry can be made of these fields: {failure}.")
    if found.misreadings and step.returns < step.method.most_returns:
        told = [
            "Read it again, and copy what is printed, right or wrong.",
            *found.misreadings[:MOST_FINDINGS],
        ]
        return partial(send_back, reason="\n".join(told))
    findings = [*found.discrepancies[:MOST_FINDINGS], *found.misreadings[:MOST_FINDINGS]]
    agrees = f"Its sums are right{', and it agrees with its order' * bool(path)}."
    handoff = Handoff(" ".join(findings) or agrees, found.entry | {"discrepancies": findings})
    return partial(progress.finish_step, task_id=task.id, doer=RUNTIME, handoff=handoff)
