"""What a lead is told when the founder asks it something, and what it reads of one task."""

from holdco.amounts import dollars
from holdco.company.leads.conversations import Answer
from holdco.company.leads.soundings import Dossier, Sounding
from holdco.company.moves import Assignment
from holdco.company.notes import NoteKind
from holdco.names import task_label
from holdco.runtime.briefs import lead_briefs, portfolio_briefs
from holdco.runtime.markdown import bullets, joined, section
from holdco.text import cut_middle

CONVERSATION_CHARACTERS = 24_000
TURN_CHARACTERS = 6000
NOTES_SHOWN = 12

HOW_TO_ANSWER = (
    "The founder is waiting. Answer that message plainly and briefly, in text for a terminal, from what is "
    "above and what you can read. Say so where you do not know. You change nothing here, so promise nothing."
)
HOW_TO_PROPOSE = (
    "Where they want work done, propose it under `tasks`. A proposed task exists only if they accept it."
)


def state(assignment: Assignment) -> list[str]:
    sounding, direction = assignment.sounding, assignment.direction
    assert sounding
    limit = "" if sounding.usd_limit is None else f" of {dollars(sounding.usd_limit)}"
    period = f" this {sounding.per}" if sounding.per else ""
    return [
        *(
            [*lead_briefs.staff(assignment), *lead_briefs.standing(assignment, direction, sounding.waits)]
            if direction
            else portfolio_briefs.for_lead(assignment)
        ),
        section("Spent or committed", f"{dollars(sounding.usd_consumed)}{limit}{period}"),
        section("Open cards", bullets(f"{each.label} {each.kind}: {each.title}" for each in sounding.cards)),
    ]


def conversation(assignment: Assignment) -> list[str]:
    assert assignment.sounding
    return [
        section("Your conversation with the founder so far", _recent(assignment.sounding)),
        section("The founder's message", assignment.contract.brief),
        HOW_TO_ANSWER,
        f"{HOW_TO_PROPOSE if assignment.direction else 'Propose no tasks.'} Call submit_answer.",
    ]


def describe(found: Dossier) -> str:
    task, contract, branch = found.task, found.contract, found.branch
    # Not a command's output: its role may have been able to read more than the lead can.
    told = [each for each in found.notes if each.kind not in (NoteKind.COMMAND, NoteKind.BASE)][-NOTES_SHOWN:]
    steps = (
        f"{each.title} ({'done' if each.done else 'not done'}) {cut_middle(each.summary or '', 1500)}".strip()
        for each in found.steps
    )
    return joined(
        f"{task.label} {task.title}: {task.state}, at `{task.stage}`, {dollars(found.usd_spent)} spent.",
        found.waits,
        section("Its brief", cut_middle(contract.brief, TURN_CHARACTERS)),
        section("Its criteria", bullets(contract.criteria)),
        section("Its checks", bullets(contract.checks)),
        section("Its branch", branch.name if branch and branch.landed else None),
        section("Its steps", bullets(steps)),
        section("Its parts", bullets(f"{each.label} {each.title} ({each.state})" for each in found.parts)),
        section(
            "Notes", bullets(f"{each.kind}, {each.author}: {cut_middle(each.text, 1500)}" for each in told)
        ),
    )


def _recent(sounding: Sounding) -> str:
    kept: list[str] = []
    room = CONVERSATION_CHARACTERS
    for said, answer in reversed(sounding.earlier):
        turn = _turn(said, answer)
        if (room := room - len(turn)) < 0:
            kept.append("(What came before this is left out.)")
            break
        kept.append(turn)
    return joined(*reversed(kept))


def _turn(said: str, answer: Answer) -> str:
    proposed = (
        f"You proposed: {each.order.title} "
        f"({f'accepted as {task_label(each.accepted_as)}' if each.accepted_as else 'not accepted'})"
        for each in answer.proposals
    )
    lines = (
        f"Founder: {cut_middle(said, TURN_CHARACTERS)}",
        f"You: {cut_middle(answer.text, TURN_CHARACTERS)}",
    )
    return bullets([*lines, *proposed])
