"""A stage whose call is made by code, so that what is sent is exactly what earlier stages have checked."""

from holdco.company import corrector, endings, gate, progress
from holdco.company.actions import actions
from holdco.company.actions.action_records import ActionState, of_stage
from holdco.company.contracts import Handoff
from holdco.company.tasks import Task
from holdco.store.transaction import Tx

_SETTLED = (ActionState.DONE, ActionState.REJECTED, ActionState.ABANDONED)


def is_settled(tx: Tx, task: Task, name: str) -> bool:
    """A crash may have come between the call's end and the step's."""
    return any(call.run == task.run and call.state in _SETTLED for call in of_stage(tx, task, name))


def follow(tx: Tx, task_id: int, name: str, problem: str) -> None:
    """The step is done only if a call is, and it hands off what was sent, with the founder's corrections."""
    if not (found := gate.current_run(tx, task_id)):
        return
    task, run = found
    calls = of_stage(tx, task, name)
    is_refused = bool(calls) and calls[-1].state in (ActionState.REJECTED, ActionState.ABANDONED)
    if problem and not is_refused:
        corrector.get_stuck(tx, task, f"could not call {name}", problem)
    elif done := [call for call in calls if call.state == ActionState.DONE]:
        intent = actions.intent_of(tx, task, done[-1])
        asked = actions.intent_of(tx, task, done[-1]._replace(intent=done[-1].proposed))["arguments"]
        sent = {
            field: value
            for field, value in intent["arguments"].items()
            if value != asked[field] or len(calls) > 1
        }
        progress.submit_result(
            tx, task.id, Handoff(f"{actions.describe(tx, task, done[-1])} is done.", sent), None
        )
    else:
        endings.cancel(tx, [task], f"its call of {name} was {calls[-1].state}", actor=run.role)
