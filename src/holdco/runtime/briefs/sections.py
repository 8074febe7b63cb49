"""The parts that the briefs of several duties share."""

from holdco.capabilities import WRITE
from holdco.checks import ATTACHMENT
from holdco.company.acceptance import as_text
from holdco.company.contracts import Handoff, Step, outputs_of
from holdco.company.delegation import Outcome
from holdco.company.memory import Memory
from holdco.company.moves import Assignment
from holdco.company.notes import Note, NoteKind
from holdco.runtime.briefs import portfolio_briefs
from holdco.runtime.markdown import bullets, section
from holdco.runtime.role_tools.reading import takes_pictures
from holdco.text import as_data, cut_middle
from holdco.tools.formats import has_scans

INLINE_ATTACHMENT_CHARACTERS = 12_000
EARLIER_SUMMARY_CHARACTERS = 4000
ACTION_CHARACTERS = 24_000


def remembered(memories: list[Memory]) -> str:
    return bullets(f"{each.text} ({each.provenance})" for each in memories)


def about_task(assignment: Assignment, with_criteria: bool = True) -> list[str]:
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
        section("What the founder has said", notes_of(assignment.notes, NoteKind.FOUNDER)),
        *portfolio_briefs.background(assignment),
        section("The tasks that it comes after", outcomes_of(assignment.earlier_tasks)),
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


def working_context(assignment: Assignment) -> list[str]:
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
            notes_of(assignment.notes, NoteKind.BASE),
        ),
        section("From memory", remembered(assignment.memories)),
        section(
            "Your metrics, as last measured",
            bullets(f"{name}: {value:g}" for name, value in assignment.metrics.items()),
        ),
    ]


def step_inputs(assignment: Assignment) -> list[str]:
    """A stage that names its inputs sees those, and nothing else of the stages before it."""
    wanted, earlier = assignment.step.method.inputs, assignment.steps[: assignment.task.step - 1]
    if wanted is None:
        return [section("Steps already done", earlier_steps(earlier))]
    given = outputs_of(earlier)
    return [section(f"Input {name}", as_text(given[name])) for name in wanted]


def earlier_steps(steps: list[Step]) -> str:
    return bullets(
        f"{step.title}: {handed_off(step.handoff, EARLIER_SUMMARY_CHARACTERS)}" for step in steps if step.done
    )


def typed_outputs(outputs: dict[str, str]) -> str:
    return bullets(f"{name} ({kind})" for name, kind in outputs.items())


def rejections(assignment: Assignment, heading: str) -> str:
    step = assignment.task.step
    told = (
        f"Attempt {note.attempt}: {note.text}"
        for note in assignment.notes
        if note.kind == NoteKind.REJECTION and note.step == step
    )
    return section(heading, bullets(told))


def handed_off(handoff: Handoff | None, room: int = 20_000) -> str:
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


def outcomes_of(outcomes: list[Outcome], room: int = 20_000) -> str:
    def line(each: Outcome) -> str:
        task, late = each.task, ", past its deadline" * each.task.is_overdue
        told = handed_off(each.handoff) or each.why_cancelled or task.waiting_on or ""
        serves = f", for {task.milestone}" if task.milestone else ""
        return f"{task.label} {task.title} ({task.state}{late}{serves}): {cut_middle(told, room)}"

    return bullets(map(line, outcomes))


def quality_asked(assignment: Assignment, steps: list[Step]) -> str:
    roles = assignment.settings.roles(assignment.task.direction)
    executors = dict.fromkeys(step.executor for step in steps)
    return bullets(each for name in executors if name in roles for each in roles[name].file.criteria)


def actions_taken(notes: list[Note]) -> str:
    """The latest with their outcomes, and a line for each earlier one."""
    told, room = [], ACTION_CHARACTERS
    for text in (note.text for note in reversed(notes) if note.kind == NoteKind.ACTION):
        room -= len(text)
        told.append(
            text if room >= 0 else cut_middle(text.partition("\n")[0], 300) + " [The rest is left out.]"
        )
    return bullets(reversed(told))


def notes_of(notes: list[Note], kind: NoteKind) -> str:
    return bullets(note.text for note in notes if note.kind == kind)
