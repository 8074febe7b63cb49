"""What each duty is told. A run starts from this alone, never from another run's conversation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from holdco.capabilities import WRITE
from holdco.checks import ATTACHMENT
from holdco.company.acceptance import as_text
from holdco.company.contracts import Duty, Handoff, Stage, Step, outputs_of
from holdco.company.delegation import Outcome
from holdco.company.memory import Memory
from holdco.company.moves import Assignment
from holdco.company.notes import Note, NoteKind
from holdco.runtime import answer_briefs, lead_briefs, portfolio_briefs
from holdco.runtime.markdown import bullets, joined, section
from holdco.runtime.reading import takes_pictures
from holdco.text import as_data, cut_middle, one_line
from holdco.tools.formats import has_scans
from holdco.transcript import Message, Reply, ToolResult

INLINE_ATTACHMENT_CHARACTERS = 12_000
EARLIER_SUMMARY_CHARACTERS = 4000
COMMANDS_SHOWN = 5
ACTION_CHARACTERS = 24_000


def brief(assignment: Assignment, diff: str | None, guidance: Mapping[str, str]) -> str:
    body = _WRITERS[assignment.run.duty](assignment, diff or "No file was changed.")
    conventions = (
        section(f"The repository's {path}: follow its conventions, within your limits", text)
        for path, text in guidance.items()
    )
    return joined(*conventions, *body, section("Hand-off from the run before yours", assignment.handoff_note))


def handoff_note(assignment: Assignment, messages: Sequence[Message], commits: list[str]) -> str:
    """Written by code, so that it costs nothing and cannot be embellished."""
    task, steps = assignment.task, assignment.steps
    results = {message.call_id: message for message in messages if isinstance(message, ToolResult)}
    calls = [
        f"{call.name} {one_line(str(call.input), 120)} -> {one_line(results[call.id].text, 120)}"
        for message in messages
        if isinstance(message, Reply)
        for call in message.calls
        if call.id in results
    ]
    return joined(
        "The files are as they were left, with any unfinished changes. Look before you redo anything.",
        section("Steps done", bullets(step.title for step in steps if step.done)),
        section("Steps remaining", bullets(step.title for step in steps if not step.done)),
        section(f"Commits on the branch {branch_of(task.label)}", bullets(commits)),
        section("The last tool calls", bullets(calls[-30:])),
    )


def branch_of(task_label: str) -> str:
    return f"task/{task_label}"


def remembered(memories: list[Memory]) -> str:
    return bullets(f"{each.text} ({each.provenance})" for each in memories)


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
        *_task(assignment),
        *_working_context(assignment),
        section(
            "What an executor may use", bullets(map(str, held)) or "No tools: it can only answer in words."
        ),
        section("The executors; the first is the default", bullets(executors)),
        section("What the last step must hand off", _typed(contract.outputs)),
        lead_briefs.usable_checks(assignment),
        section("Steps that are done, and stay", _earlier_steps(assignment.steps)),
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
        *_task(assignment),
        *_working_context(assignment),
        section("Your capabilities", bullets(usable)),
        *_inputs(assignment),
        section("Actions already taken; do not repeat them", _actions(notes)),
        section(
            f"Your step ({step.number} of {assignment.task.step_count})",
            joined(step.title, step.method.instructions),
        ),
        section("It passes when", step.criterion),
        section("Code checks it first", bullets(step.method.checks)),
        section("Hand these off in full under `outputs`, not in your summary", _typed(step.method.outputs)),
        _rejections(assignment, "Earlier attempts at this step were rejected, and their changes are gone"),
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
        *_task(assignment, with_criteria=False),
        *(_inputs(assignment) if step.method.name else []),
        section(
            f"The step ({step.number} of {task.step_count})", joined(step.title, step.method.instructions)
        ),
        section("Its criterion", step.criterion),
        section("Its checks, which have all passed", bullets(step.method.checks)),
        section("The quality asked of its executor", _quality(assignment, [step])),
        section("What the executor claims", _handoff(step.handoff)),
        section("Commands, as the runtime recorded them", _notes(commands, NoteKind.COMMAND)),
        section("Actions, as the runtime recorded them", _actions(assignment.notes)),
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
        + f"\n  Claimed: {_handoff(step.handoff)}"
        for step in steps
    )
    is_qa = assignment.task.stage == Stage.QA
    return [
        *_task(assignment),
        section("Its checks, which have all passed", bullets(assignment.final_checks)),
        section("The quality asked of its executors", _quality(assignment, steps)),
        section("The steps", bullets(claims)),
        section("The parts that were given out", _outcomes(assignment.parts)),
        section(
            "Commands, as the runtime recorded them", _notes(commands[-COMMANDS_SHOWN:], NoteKind.COMMAND)
        ),
        section("Actions, as the runtime recorded them", _actions(assignment.notes)),
        section("What would be remembered for later tasks, if you accept", bullets(assignment.lessons)),
        section("Everything that the task changed", diff),
        "You are its QA. Another has accepted it; form your own view." if is_qa else "",
        "Judge the whole against the task's goal, and call submit_verdict.",
    ]


def _lead(assignment: Assignment, diff: str) -> list[str]:
    step = assignment.step
    return [
        *_task(assignment),
        *_working_context(assignment),
        section("What you must now see to", joined(step.title, step.criterion) if step.number > 1 else ""),
        *lead_briefs.staff(assignment),
        section("What you have given out", _outcomes(assignment.parts)),
        section("What the accepted parts have changed", diff if assignment.parts else ""),
        section("To finish, hand these off under `outputs`", _typed(step.method.outputs)),
        _rejections(assignment, "Your earlier runs failed. What they gave out stands"),
        lead_briefs.how_to_assign(assignment),
    ]


def _steer(assignment: Assignment, _: str) -> list[str]:
    assert assignment.direction
    return [
        *_task(assignment),
        *_working_context(assignment),
        *lead_briefs.staff(assignment),
        section("The last tasks to end", _outcomes(assignment.direction.recent, room=400)),
        *lead_briefs.situation(assignment, assignment.direction),
    ]


def _govern(assignment: Assignment, _: str) -> list[str]:
    return [
        *_task(assignment),
        section("From memory", remembered(assignment.memories)),
        *portfolio_briefs.for_lead(assignment),
    ]


def _decide(assignment: Assignment, _: str) -> list[str]:
    return [
        *_task(assignment),
        section("From memory", remembered(assignment.memories)),
        "The founder has left this call to you. If you approve, it runs once, exactly as attached. Reject it "
        "if it is wrong or the task does not need it. If you cannot tell, pass it up to the founder. "
        "Call submit_ruling.",
    ]


def _answer(assignment: Assignment, _: str) -> list[str]:
    direction = assignment.direction
    return [
        *_task(
            replace(assignment, contract=replace(assignment.contract, brief=""))
        ),  # the message comes last
        section("From memory", remembered(assignment.memories)),
        *answer_briefs.state(assignment),
        section("The last tasks to end", _outcomes(direction.recent, room=400) if direction else None),
        *answer_briefs.conversation(assignment),
    ]


def _mark(assignment: Assignment, _: str) -> list[str]:
    return [*_task(assignment), "Mark each group, and call submit_marks."]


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


def _task(assignment: Assignment, with_criteria: bool = True) -> list[str]:
    contract = assignment.contract
    room = INLINE_ATTACHMENT_CHARACTERS // max(1, len(assignment.attachments))
    constraints = [*assignment.settings.constraints(assignment.task.unit), *contract.constraints]
    return [
        f"# Task {assignment.task.label}: {contract.title}",
        contract.brief.strip(),
        section("The task is accepted when", bullets(contract.criteria) if with_criteria else ""),
        section("Constraints", bullets(constraints)),
        section("The goals that it serves", bullets(assignment.goals)),
        section(
            "Decisions that stand; a later one outranks an earlier, but a default outranks nothing",
            bullets(f"{each.label}: {each.statement}" for each in assignment.decisions),
        ),
        section("What the founder has said", _notes(assignment.notes, NoteKind.FOUNDER)),
        *portfolio_briefs.background(assignment),
        section("The tasks that it comes after", _outcomes(assignment.earlier_tasks)),
        *(
            section(f"Attachment {name}", _start_of(assignment, name, room))
            for name in assignment.attachments
        ),
    ]


def _start_of(assignment: Assignment, name: str, shown: int) -> str:
    text = assignment.attachments[name]
    if name in assignment.contract.originals and has_scans(text) and takes_pictures(assignment):
        return f"It has scans. Look at them with read_attachment, or with read_file on {ATTACHMENT}{name}."
    if len(text) <= shown:
        return as_data(name, text) if text else ""
    onward = f"[{name} has {len(text):,} characters. read_attachment goes on at start={shown}.]"
    return f"{as_data(name, text[:shown])}\n{onward}"


def _working_context(assignment: Assignment) -> list[str]:
    contract = assignment.contract
    barred = [each.pattern or "**" for each in assignment.authority.exclusions if each.name == WRITE]
    return [
        section("Only these paths may change", bullets(contract.write)),
        section("These paths may not change", bullets([*contract.protect, *barred])),
        section(
            "The canon; any change to it waits for the founder",
            bullets(assignment.settings.canon(assignment.task.direction)),
        ),
        section("These checks must pass on the finished task", bullets(assignment.final_checks)),
        section(
            "How they failed before this task began; that is yours to mend",
            _notes(assignment.notes, NoteKind.BASE),
        ),
        section("From memory", remembered(assignment.memories)),
        section(
            "Your metrics, as last measured",
            bullets(f"{name}: {value:g}" for name, value in assignment.metrics.items()),
        ),
    ]


def _inputs(assignment: Assignment) -> list[str]:
    """A stage that names its inputs sees those, and nothing else of the stages before it."""
    wanted, earlier = assignment.step.method.inputs, assignment.steps[: assignment.task.step - 1]
    if wanted is None:
        return [section("Steps already done", _earlier_steps(earlier))]
    given = outputs_of(earlier)
    return [section(f"Input {name}", as_text(given[name])) for name in wanted]


def _earlier_steps(steps: list[Step]) -> str:
    return bullets(
        f"{step.title}: {_handoff(step.handoff, EARLIER_SUMMARY_CHARACTERS)}" for step in steps if step.done
    )


def _typed(outputs: dict[str, str]) -> str:
    return bullets(f"{name} ({kind})" for name, kind in outputs.items())


def _rejections(assignment: Assignment, heading: str) -> str:
    step = assignment.task.step
    told = (
        f"Attempt {note.attempt}: {note.text}"
        for note in assignment.notes
        if note.kind == NoteKind.REJECTION and note.step == step
    )
    return section(heading, bullets(told))


def _handoff(handoff: Handoff | None, room: int = 20_000) -> str:
    if not handoff:
        return ""
    return "\n  ".join(
        [
            cut_middle(handoff.summary, room),
            *(f"Output {name}: {as_text(value)}" for name, value in handoff.outputs.items()),
            *(f"Assumed: {each}" for each in handoff.assumptions),
            *(f"Open question: {each}" for each in handoff.open_questions),
        ]
    )


def _outcomes(outcomes: list[Outcome], room: int = 20_000) -> str:
    def line(each: Outcome) -> str:
        task, late = each.task, ", past its deadline" * each.task.is_overdue
        told = _handoff(each.handoff) or each.why_cancelled or task.waiting_on or ""
        serves = f", for {task.milestone}" if task.milestone else ""
        return f"{task.label} {task.title} ({task.state}{late}{serves}): {cut_middle(told, room)}"

    return bullets(map(line, outcomes))


def _quality(assignment: Assignment, steps: list[Step]) -> str:
    roles = assignment.settings.roles(assignment.task.direction)
    executors = dict.fromkeys(step.executor for step in steps)
    return bullets(each for name in executors if name in roles for each in roles[name].file.criteria)


def _actions(notes: list[Note]) -> str:
    """The latest with their outcomes, and a line for each earlier one."""
    told, room = [], ACTION_CHARACTERS
    for text in (note.text for note in reversed(notes) if note.kind == NoteKind.ACTION):
        room -= len(text)
        told.append(
            text if room >= 0 else cut_middle(text.partition("\n")[0], 300) + " [The rest is left out.]"
        )
    return bullets(reversed(told))


def _notes(notes: list[Note], kind: NoteKind) -> str:
    return bullets(note.text for note in notes if note.kind == kind)
