"""Adding, rejecting and scouting for ideas."""

from holdco.cockpit.drawing import MUTED, STRONG
from holdco.cockpit.forms.form import Answers, Field, Form, lines_of
from holdco.cockpit.widgets.paragraphs import Paragraph
from holdco.company.portfolio import ideas, inquiries
from holdco.names import HOLDING, task_label
from holdco.refusal import Refusal
from holdco.store.transaction import Tx

UNRATED = "not rated"


def add(tx: Tx) -> Form:
    def submit(tx: Tx, answers: Answers) -> str:
        given = (answers[name.capitalize()] for name in ideas.RATED)
        demand, competition, cost = (None if each == UNRATED else int(each) for each in given)
        sources = lines_of(answers["Sources"])
        case = ideas.Case(answers["Hypothesis"], demand, competition, cost, answers["Grounds"], sources)
        return f"Added {ideas.add(tx, answers['Title'], case).label}."

    told = "A title is enough. Ratings go from 1, low, to 5, high, and the cost is that of a first test."
    fields = [
        Field("Title", "what it is, in a few words", is_needed=True),
        Field("Hypothesis", "who will do what, so that a measurement could refute it"),
        *(Field(name.capitalize(), choices=[UNRATED, *"12345"]) for name in ideas.RATED),
        Field("Grounds", "what speaks for it"),
        Field("Sources", "one a line; a rejected or closed idea needs a new one", has_lines=True),
    ]
    return Form("Add an idea", "add", lambda _: [Paragraph(told, MUTED)], fields, submit)


def reject(tx: Tx, idea_id: int) -> Form:
    idea = ideas.get_new(tx, idea_id)
    return Form(
        f"Reject {idea.label}",
        "reject",
        lambda _: [Paragraph(idea.title, STRONG), Paragraph("It comes back only with new evidence.")],
        [Field("Reason", "why, so that it is not proposed again", is_needed=True)],
        lambda tx, answers: f"{ideas.reject(tx, idea.id, answers['Reason']).label} is rejected.",
    )


def scout(tx: Tx) -> Form:
    for task in inquiries.unfinished(tx, HOLDING, inquiries.SCOUTING):
        raise Refusal("under_way", f"{task.label} is already scouting for ideas.")
    told = "The scout gathers leads and the analyst rates them, out of the holding's budget."
    return Form(
        "Scout for ideas",
        "scout",
        lambda _: [Paragraph(told)],
        [Field("Focus", "where to look (optional)")],
        lambda tx, answers: f"{task_label(inquiries.scout(tx, answers['Focus']))} scouts for ideas.",
    )
