"""Making a case, and beginning or cancelling an evaluation."""

from collections.abc import Callable

from holdco.amounts import Dimension
from holdco.cockpit.drawing import MUTED, STRONG
from holdco.cockpit.forms.form import Answers, Field, Form, usd_of
from holdco.cockpit.widgets.paragraphs import Paragraph
from holdco.company import runs, settings, tasks
from holdco.company.evaluations import beginning, recording, trials
from holdco.company.runs import Run
from holdco.names import evaluation_label
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import counted, listed

CHAIN = "the whole chain"


def make_case_of_run(tx: Tx, run_id: int) -> Form:
    run = runs.get(tx, run_id)
    return make_case(tx, run.task, run)


def make_case(tx: Tx, task_id: int, in_view: Run | None = None) -> Form:
    task = tasks.get(tx, task_id)
    recording.require_fit(tx, task)
    every = [*[in_view] * bool(in_view), None, *recording.executors_runs(tx, task_id)]
    offered = {f"{run.role}{f', step {run.step}' * bool(run.step)}" if run else CHAIN: run for run in every}

    def submit(tx: Tx, answers: Answers) -> str:
        run = offered[answers["Of"]]
        return (
            f"Wrote {recording.make_case(tx, task_id, run and run.id, answers['Name']).path}. T evaluates it."
        )

    told = "The case keeps its brief, its files, its memory and what its tools were answered."
    return Form(
        f"Make a case from {task.label}",
        "make",
        lambda _: [Paragraph(task.title, STRONG), Paragraph(told, MUTED)],
        [Field("Of", choices=[*offered]), Field("Name", "of its file; the task's id if empty")],
        submit,
    )


def evaluate(tx: Tx) -> Form:
    def submit(tx: Tx, answers: Answers) -> str:
        return f"Began {evaluation_label(beginning.evaluate(tx, *_terms(answers)))}."

    return _form(tx, "Evaluate the settings in force", [], submit)


def compare(tx: Tx) -> Form:
    def submit(tx: Tx, answers: Answers) -> str:
        begun = beginning.compare(tx, answers["One"], answers["Other"], *_terms(answers))
        return f"Began {evaluation_label(begun)}."

    hint = "current, a route, model:NAME or version:ID"
    sides = [Field("One", hint, is_needed=True), Field("Other", hint, is_needed=True)]
    return _form(tx, "Compare two set-ups, each with this limit", sides, submit)


def cancel(tx: Tx, evaluation_id: int) -> Form:
    label = evaluation_label(evaluation_id)

    def submit(tx: Tx, answers: Answers) -> str:
        trials.cancel(tx, evaluation_id)
        return f"{label} is cancelled."

    told = "Its trials that have yet to end are cut, and count as not passed."
    return Form(f"Cancel {label}", "cancel it", lambda _: [Paragraph(told)], [], submit)


def _form(tx: Tx, title: str, sides: list[Field], submit: Callable[[Tx, Answers], str]) -> Form:
    rules, labels = settings.current(tx).holding.rules, [case.label for case in beginning.chosen_by(tx, ())]
    told = [
        Paragraph(f"{counted(len(labels), 'case')}: {listed(labels)}"),
        Paragraph("Each direction pays for its own. No action, fetch or search really happens.", MUTED),
    ]
    fields = [
        Field("Cases", "cases, directions, roles or routes; all if empty"),
        Field("Trials", "of each case", str(rules.evaluation_trials), is_needed=True),
        Field(
            "Limit",
            "in dollars",
            str(Dimension.USD.figure(Dimension.USD.amount(rules.evaluation_usd))),
            is_needed=True,
        ),
    ]

    def as_shown(tx: Tx, answers: Answers) -> str:
        if not answers["Cases"] and [case.label for case in beginning.chosen_by(tx, ())] != labels:
            raise Refusal("stale", "The cases have changed since this opened. Go back and look.")
        return submit(tx, answers)

    return Form(title, "begin", lambda _: told, [*sides, *fields], as_shown)


def _terms(answers: Answers) -> tuple[list[str], int, int]:
    if not ((count := answers["Trials"]).isdecimal() and len(count) < 10):
        raise Refusal("bad_count", "Trials takes a whole number, such as 5.")
    return answers["Cases"].replace(",", " ").split(), int(count), usd_of(answers, "Limit")
