"""Deciding the gate, calling a review, and ending one with no new money."""

from holdco.cockpit.drawing import BAD, MUTED, STRONG
from holdco.cockpit.forms.form import Answers, Field, Form, fact
from holdco.cockpit.widgets.paragraphs import Block, Paragraph
from holdco.company import settings
from holdco.company.portfolio import inquiries, lives, reports, verdicts, watch
from holdco.company.portfolio.lives import BEFORE_GROUNDS, LifeStage
from holdco.refusal import Refusal
from holdco.store.transaction import Tx

GROUNDS, MORE_DATA, NO_GROUNDS = "grounds", "too little data", "no grounds"
OUTCOMES = {
    GROUNDS: "Its work begins, and you then fix its experiment. It gets no new money.",
    MORE_DATA: "It researches again, within what is left. Your reason is the question.",
    NO_GROUNDS: "It is closed for good, and what is left of its budget comes back.",
}


def gate(tx: Tx, direction: str) -> Form:
    if (stage := lives.get(tx, direction).stage) not in BEFORE_GROUNDS:
        raise Refusal("wrong_stage", f"{direction} is not at the gate. Its stage is {stage}.")
    shown = [*map(str, inquiries.findings(tx, direction))]
    found = shown or ["No research has been accepted yet."]
    facts = [
        fact("Hypothesis", settings.current(tx).direction(direction).hypothesis or "None is stated"),
        *map(Paragraph, found),
        Paragraph("An accepted report is not demand. Only an experiment can show that.", MUTED),
    ]

    def tell(answers: Answers) -> list[Block]:
        outcome = answers["Outcome"]
        return [Paragraph(OUTCOMES[outcome], f"bold {BAD}" if outcome == NO_GROUNDS else STRONG), *facts]

    def submit(tx: Tx, answers: Answers) -> str:
        if [*map(str, inquiries.findings(tx, direction))] != shown:
            raise Refusal(
                "stale", f"There is new research on {direction} since this opened. Go back and look."
            )
        outcome, reason = answers["Outcome"], answers["Reason"]
        if outcome == GROUNDS:
            verdicts.find_grounds(tx, direction, reason)
            return f"{direction} has passed the gate. Fix its experiment next."
        if outcome == MORE_DATA:
            topics = answers["Topics"].replace(",", " ").split()
            verdicts.find_too_little_data(tx, direction, reason, dict.fromkeys(topics, reason))
            return f"{direction} researches again."
        if answers["Its name"] != direction:
            raise Refusal("not_confirmed", f"Type {direction} under Its name, to close it.")
        verdicts.find_no_grounds(tx, direction, reason)
        return f"{direction} is closed."

    fields = [
        Field("Outcome", choices=[*OUTCOMES]),
        Field("Reason", "kept on its timeline (optional)"),
        Field("Topics", f"{', '.join(inquiries.RESEARCHERS)}; all if empty", only_if=("Outcome", MORE_DATA)),
        Field(
            "Its name",
            f"type {direction} to confirm",
            is_needed=True,
            only_if=("Outcome", NO_GROUNDS),
            is_confirmation=True,
        ),
    ]
    return Form(f"Decide the gate of {direction}", "decide", tell, fields, submit)


def review(tx: Tx, direction: str) -> Form:
    decider = "the holding's lead decides" if settings.current(tx).holding.lead else "you decide"
    is_early = lives.get(tx, direction).stage in BEFORE_GROUNDS
    first = "Its research ends, it comes to the gate" if is_early else "It reports"

    def submit(tx: Tx, answers: Answers) -> str:
        life = watch.call_review(tx, direction, answers["Reason"] or "the founder has asked for it")
        return f"The stage of {direction} is now {life.stage}."

    fields = [Field("Reason", "told to whoever decides (optional)")]
    told = [Paragraph(f"{first}, and {decider}.")]
    return Form(f"Call a review of {direction}", "call it", lambda _: told, fields, submit)


def go_on(tx: Tx, direction: str) -> Form:
    life = lives.get(tx, direction)
    if life.stage in BEFORE_GROUNDS:
        raise Refusal("wrong_stage", f"{direction} has yet to pass the gate. Decide that first.")
    report = reports.gather(tx, life)
    told = [
        Paragraph("It goes on with no new money, and a stop criterion's pause is lifted.", STRONG),
        fact("Advice", report.recommendation),
        *map(Paragraph, report.measured),
    ]

    def submit(tx: Tx, answers: Answers) -> str:
        now = lives.get(tx, direction)
        if now.why != life.why and now.stage != LifeStage.CLOSED:
            news = now.why or now.advice
            raise Refusal(
                "stale", f"There is news of {direction} since this opened: {news}. Go back and look."
            )
        verdicts.go_on(tx, direction, answers["Reason"])
        return f"{direction} goes on."

    fields = [Field("Reason", "kept on its timeline (optional)")]
    return Form(f"Continue {direction}", "continue", lambda _: told, fields, submit)
