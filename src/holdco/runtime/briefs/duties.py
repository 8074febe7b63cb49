"""What each duty is told. A run starts from this alone, never from another run's conversation."""

from collections.abc import Mapping
from dataclasses import replace

from holdco.company.contracts import Duty, Stage
from holdco.company.moves import Assignment
from holdco.company.notes import NoteKind
from holdco.runtime.briefs import answer_briefs, lead_briefs, portfolio_briefs
from holdco.runtime.briefs.sections import (
    about_task,
    actions_taken,
    earlier_steps,
    handed_off,
    notes_of,
    outcomes_of,
    quality_asked,
    rejections,
    remembered,
    step_inputs,
    typed_outputs,
    working_context,
)
from holdco.runtime.markdown import bullets, joined, section

COMMANDS_SHOWN = 5


def brief(assignment: Assignment, diff: str | None, guidance: Mapping[str, str]) -> str:
    body = _WRITERS[assignment.run.duty](assignment, diff or "No file was changed.")
    conventions = (
        section(f"The repository's {path}: follow its conventions, within your limits", text)
        for path, text in guidance.items()
    )
    return joined(*conventions, *body, section("Hand-off from the run before yours", assignment.handoff_note))


def _plan(assignment: Assignment, _: str) -> list[str]:
    task, now, contract = assignment.task, assignment.settings, assignment.contract
    held = now.authority(task.unit).listed()
    executors = (
        [] if contract.role else lead_briefs.executors(now.roles(task.direction).values(), standing_only=True)
    )
    failed = (
        f"Step {note.step}: {note.text}" for note in assignment.notes if note.kind == NoteKind.REJECTION
    )
    return [
        *about_task(assignment),
        *working_context(assignment),
        section(
            "What an executor may use", bullets(map(str, held)) or "No tools: it can only answer in words."
        ),
        section("The executors; the first is the default", bullets(executors)),
        section("What the last step must hand off", typed_outputs(contract.outputs)),
        lead_briefs.usable_checks(assignment),
        section("Steps that are done, and stay", earlier_steps(assignment.steps)),
        section("Why the rest of the last plan was given up", bullets(failed)),
        f"Plan what remains in at most {now.rules(task.direction).steps_per_task - task.step_count} steps, "
        "and call submit_plan.",
    ]


def _execute(assignment: Assignment, _: str) -> list[str]:
    step, notes, authority = assignment.step, assignment.notes, assignment.authority
    usable = (str(each) for each in authority.listed() if authority.offers(each.name))
    earlier = assignment.steps[step.method.return_to - 1].title if step.method.return_to else None
    send_back = f"Do not mend it. Say what is wrong under `send_back`, and it is redone from `{earlier}`."
    return [
        *about_task(assignment),
        *working_context(assignment),
        section("Your capabilities", bullets(usable)),
        *step_inputs(assignment),
        section("Actions already taken; do not repeat them", actions_taken(notes)),
        section(
            f"Your step ({step.number} of {assignment.task.step_count})",
            joined(step.title, step.method.instructions),
        ),
        section("It passes when", step.criterion),
        section("Code checks it first", bullets(step.method.checks)),
        section(
            "Hand these off in full under `outputs`, not in your summary", typed_outputs(step.method.outputs)
        ),
        rejections(assignment, "Earlier attempts at this step were rejected, and their changes are gone"),
        section("If the earlier work is at fault", earlier and send_back),
        "Do this step and no other, then call submit_result.",
    ]


def _verify(assignment: Assignment, diff: str) -> list[str]:
    step, task = assignment.step, assignment.task
    this_attempt = [
        note for note in assignment.notes if (note.step, note.attempt) == (task.step, task.attempt)
    ]
    commands = [note for note in this_attempt if note.kind == NoteKind.COMMAND][-COMMANDS_SHOWN:]
    return [
        *about_task(assignment, with_criteria=False),
        *(step_inputs(assignment) if step.method.name else []),
        section(
            f"The step ({step.number} of {task.step_count})", joined(step.title, step.method.instructions)
        ),
        section("Its criterion", step.criterion),
        section("Its checks, which have all passed", bullets(step.method.checks)),
        section("The quality asked of its executor", quality_asked(assignment, [step])),
        section("What the executor claims", handed_off(step.handoff)),
        section("Commands, as the runtime recorded them", notes_of(commands, NoteKind.COMMAND)),
        section("Actions, as the runtime recorded them", actions_taken(assignment.notes)),
        section("What the step changed", diff),
        "Judge this step against its criterion, and call submit_verdict.",
    ]


def _review(assignment: Assignment, diff: str) -> list[str]:
    steps = assignment.steps
    unverified = {step.number for step in steps if not step.method.verify}
    commands = [
        note for note in assignment.notes if note.kind == NoteKind.COMMAND and note.step in unverified
    ]
    claims = (
        step.title
        + f"\n  To pass: {step.criterion}" * bool(step.criterion)
        + f"\n  Claimed: {handed_off(step.handoff)}"
        for step in steps
    )
    is_qa = assignment.task.stage == Stage.QA
    return [
        *about_task(assignment),
        section("Its checks, which have all passed", bullets(assignment.final_checks)),
        section("The quality asked of its executors", quality_asked(assignment, steps)),
        section("The steps", bullets(claims)),
        section("The parts that were given out", outcomes_of(assignment.parts)),
        section(
            "Commands, as the runtime recorded them", notes_of(commands[-COMMANDS_SHOWN:], NoteKind.COMMAND)
        ),
        section("Actions, as the runtime recorded them", actions_taken(assignment.notes)),
        section("What would be remembered for later tasks, if you accept", bullets(assignment.lessons)),
        section("Everything that the task changed", diff),
        "You are its QA. Another has accepted it; form your own view." if is_qa else "",
        "Judge the whole against the task's goal, and call submit_verdict.",
    ]


def _lead(assignment: Assignment, diff: str) -> list[str]:
    step = assignment.step
    return [
        *about_task(assignment),
        *working_context(assignment),
        section("What you must now see to", joined(step.title, step.criterion) if step.number > 1 else ""),
        *lead_briefs.staff(assignment),
        section("What you have given out", outcomes_of(assignment.parts)),
        section("What the accepted parts have changed", diff if assignment.parts else ""),
        section("To finish, hand these off under `outputs`", typed_outputs(step.method.outputs)),
        rejections(assignment, "Your earlier runs failed. What they gave out stands"),
        lead_briefs.how_to_assign(assignment),
    ]


def _steer(assignment: Assignment, _: str) -> list[str]:
    assert assignment.direction
    return [
        *about_task(assignment),
        *working_context(assignment),
        *lead_briefs.staff(assignment),
        section("The last tasks to end", outcomes_of(assignment.direction.recent, room=400)),
        *lead_briefs.situation(assignment, assignment.direction),
    ]


def _govern(assignment: Assignment, _: str) -> list[str]:
    return [
        *about_task(assignment),
        section("From memory", remembered(assignment.memories)),
        *portfolio_briefs.for_lead(assignment),
        "Decide through your tools, one matter at a time. Then call submit_summary.",
    ]


def _decide(assignment: Assignment, _: str) -> list[str]:
    return [
        *about_task(assignment),
        section("From memory", remembered(assignment.memories)),
        "The founder has left this call to you. If you approve, it runs once, exactly as attached. Reject it "
        "if it is wrong or the task does not need it. If you cannot tell, pass it up to the founder. "
        "Call submit_ruling.",
    ]


def _answer(assignment: Assignment, _: str) -> list[str]:
    direction = assignment.direction
    without_message = replace(assignment, contract=replace(assignment.contract, brief=""))  # it comes last
    return [
        *about_task(without_message),
        section("From memory", remembered(assignment.memories)),
        *answer_briefs.state(assignment),
        section("The last tasks to end", outcomes_of(direction.recent, room=400) if direction else None),
        *answer_briefs.conversation(assignment),
    ]


def _mark(assignment: Assignment, _: str) -> list[str]:
    return [*about_task(assignment), "Mark each group, and call submit_marks."]


_WRITERS = {
    Duty.PLAN.value: _plan,
    Duty.EXECUTE.value: _execute,
    Duty.VERIFY.value: _verify,
    Duty.REVIEW.value: _review,
    Duty.LEAD.value: _lead,
    Duty.STEER.value: _steer,
    Duty.GOVERN.value: _govern,
    Duty.DECIDE.value: _decide,
    Duty.ANSWER.value: _answer,
    Duty.MARK.value: _mark,
}
