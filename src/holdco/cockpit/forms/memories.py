"""Adding, correcting and deleting an entry of memory."""

from holdco.cockpit.drawing import MUTED
from holdco.cockpit.forms.form import Answers, Field, Form
from holdco.cockpit.widgets.paragraphs import BLANK, Paragraph
from holdco.company import memory
from holdco.company.memory import Memory
from holdco.company.memory_index import Scope
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import printable


def add(tx: Tx, scope: Scope) -> Form:
    def submit(tx: Tx, answers: Answers) -> str:
        entry = memory.add(tx, answers["Unit"], answers["Role"] or None, answers["Text"])
        return f"{entry.label} is remembered for {entry.scope}."

    told = "Later runs in the unit, and in those inside it, may recall it. Judges never do."
    fields = [
        Field("Text", "what to remember", is_needed=True),
        Field("Unit", "a direction, a team, or holding", scope.unit, is_needed=True),
        Field("Role", "only this role of the direction (optional)", scope.role),
    ]
    return Form("Add to memory", "add", lambda _: [Paragraph(told, MUTED)], fields, submit)


def correct(tx: Tx, memory_id: int) -> Form:
    shown = memory.get(tx, memory_id)

    def submit(tx: Tx, answers: Answers) -> str:
        _require_same(tx, shown)
        # The field spells out control characters, which alone is no correction.
        text = shown.text if answers["Text"] == printable(shown.text) else answers["Text"]
        return f"{shown.label} is at version {memory.correct(tx, shown.id, text).version}."

    told = Paragraph(f"For {shown.scope}, {shown.provenance}.", MUTED)
    field = Field("Text", "what to remember", shown.text, has_lines=True, is_needed=True)
    return Form(f"Correct {shown.label}", "correct", lambda _: [told], [field], submit)


def delete(tx: Tx, memory_id: int) -> Form:
    shown = memory.get(tx, memory_id)

    def submit(tx: Tx, answers: Answers) -> str:
        _require_same(tx, shown)
        memory.delete(tx, shown.id)
        return f"{shown.label} is deleted."

    outcome = Paragraph("No later run recalls it. The journal keeps what it said.", MUTED)
    return Form(
        f"Delete {shown.label}", "delete it", lambda _: [Paragraph(shown.text), BLANK, outcome], [], submit
    )


def _require_same(tx: Tx, shown: Memory) -> None:
    if memory.get(tx, shown.id).version != shown.version:
        raise Refusal(
            "changed", f"{shown.label} has been corrected since this opened. Go back, and look again."
        )
