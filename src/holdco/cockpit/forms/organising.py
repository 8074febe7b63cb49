"""Opening a direction, and having an organisation designed for one."""

import re

from holdco.amounts import Dimension, dollars
from holdco.capabilities import Capability
from holdco.cockpit.drawing import MUTED
from holdco.cockpit.forms.form import Answers, Field, Form, fact, lines_of, usd_of
from holdco.cockpit.forms.money import free_in
from holdco.cockpit.widgets.paragraphs import Block, Paragraph
from holdco.company.opening import Opening, open_direction
from holdco.company.portfolio import designs, ideas, inquiries, versions
from holdco.names import HOLDING, task_label, task_number
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import listed, one_line
from holdco.workspace.direction_templates import every_template
from holdco.workspace.layout import Workspace

NONE, FIRST, SKIP = "none", "first, then the gate", "skip it"
NEW_DIRECTION = "a new direction"
LONGEST_NAME = 20  # of one that is suggested


def open_new(tx: Tx, idea_id: int | None = None) -> Form:
    idea = ideas.get_new(tx, idea_id) if idea_id else None
    templates = {name: each.description for name, each in every_template(Workspace(tx.root)).items()}
    free, designed = free_in(tx, HOLDING), _accepted_designs(tx, None)
    title = idea.title if idea else ""

    def tell(answers: Answers) -> list[Block]:
        built = templates.get(answers["Template"], "Built-in roles, with no template.")
        return [Paragraph(f"The holding has {free}. {built}", MUTED)]

    def submit(tx: Tx, answers: Answers) -> str:
        name, design = answers["Name"], answers.get("Design", NONE)
        usd = None if answers["Budget"].lower() == NONE else usd_of(answers, "Budget")
        wanted = Opening(
            name,
            {Dimension.USD: usd},
            template=None if answers["Template"] == NONE else answers["Template"],
            title=answers["Title"] or None,
            goal=answers["Goal"] or None,
            design=None if design == NONE else _task_of(design),
            capabilities=_capabilities(answers["May use"]) or None,
            idea=idea_id,
            hypothesis=answers["Hypothesis"] or None,
            deadline=answers["Deadline"] or None,
            stop_when=lines_of(answers["Stop when"]),
            memory=lines_of(answers["Remember"]),
            research=answers["Research"] == FIRST,
        )
        opened = open_direction(tx, wanted)
        funds = "the holding's budget" if usd is None else dollars(usd)
        lacks = [*opened.narrowed, *opened.left_out]
        told = f"Opened {name} with {funds}, in directions/{name}/."
        return told + (f" It does not get {listed(lacks)}: see holding.toml." if lacks else "")

    fields = [
        Field("Name", "a short one, for its folder", _name_for(title), is_needed=True),
        Field("Budget", "dollars, such as 5, or none to draw on the holding's", is_needed=True),
        Field("Template", choices=[NONE, *templates]),
        *[Field("Design", choices=[NONE, *designed])] * bool(designed),
        Field("Title", "shown beside its name", title),
        Field("Goal", "what it is for; a lead steers by it"),
        Field("Hypothesis", "what it tests", idea.case.hypothesis if idea else ""),
        Field("Research", value=FIRST if idea else SKIP, choices=[FIRST, SKIP]),
        Field("Deadline", "when it is reviewed, such as 30d or 2030-01-31"),
        Field("Stop when", "one a line, such as usd_spent > 8 or readers < 10", has_lines=True),
        Field("Remember", "what its roles should know from the start"),
        Field("May use", "capabilities, with spaces between; the template's if empty"),
    ]
    return Form("Open a direction" + (f" for {idea.label}" if idea else ""), "open", tell, fields, submit)


def design(tx: Tx, direction: str | None = None) -> Form:
    def tell(answers: Answers) -> list[Block]:
        is_new = answers["For"] == NEW_DIRECTION
        then = "choose it when you open a direction" if is_new else "propose it, and see its diff on a card"
        return [Paragraph(f"The organiser designs roles and workflows. Once that is accepted, {then}.")]

    def submit(tx: Tx, answers: Answers) -> str:
        subject = None if answers["For"] == NEW_DIRECTION else answers["For"]
        return f"The organiser has it, as {task_label(designs.commission(tx, answers['Brief'], subject))}."

    fields = [
        Field("Brief", "what the organisation has to do", is_needed=True),
        Field("For", choices=[*filter(None, [direction]), NEW_DIRECTION]),
    ]
    return Form("Commission a design", "commission", tell, fields, submit)


def propose(tx: Tx, direction: str) -> Form:
    if not (designed := _accepted_designs(tx, direction)):
        raise Refusal("no_design", f"No design for {direction} has been accepted. Commission one first.")

    def submit(tx: Tx, answers: Answers) -> str:
        return versions.propose(tx, direction, _task_of(answers["Design"]), answers["Reason"])

    told = fact("Raises", "A card with its diff. Nothing changes until you approve that.")
    fields = [Field("Design", choices=designed), Field("Reason", "kept on its timeline (optional)")]
    return Form(f"Propose a new version of {direction}", "propose", lambda _: [told], fields, submit)


def _accepted_designs(tx: Tx, direction: str | None) -> list[str]:
    """The newest first. One that was made for no direction suits any."""
    rows = tx.rows(
        "SELECT id, title FROM inquiries JOIN tasks ON id = task WHERE inquiries.direction = ? AND topic = ?"
        " AND state = 'done' AND (subject IS NULL OR subject = ?) ORDER BY id DESC",
        *(HOLDING, inquiries.DESIGN, direction),
    )
    return [f"{task_label(task)} {one_line(title, 40)}" for task, title in rows]


def _capabilities(typed: str) -> list[str]:
    """A space inside a pattern is part of it."""
    try:
        return [str(Capability.parse(each)) for each in re.findall(r"(?:\([^()]*\)|[^\s,])+", typed)]
    except ValueError as error:
        raise Refusal("bad_capability", f"May use: {error}.") from None


def _task_of(choice: str) -> int:
    return task_number(choice.partition(" ")[0])


def _name_for(title: str) -> str:
    name = "-".join(re.findall(r"[^\W_]+", title.lower()))
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME + 1].rsplit("-", 1)[0]
