"""The last rung of the ladder: the founder accepts a task, or does a stage of its workflow."""

import json
from collections.abc import Mapping

from holdco.company import cards, corrector, endings, gate, pilots, progress, steps, tasks
from holdco.company.cards import Body, Card, Kind
from holdco.company.contracts import Handoff, Stage, outputs_of
from holdco.company.founder_queue import Lane
from holdco.company.tasks import Task
from holdco.names import FOUNDER
from holdco.store.transaction import Tx
from holdco.text import counted, one_line, quoted

REDO = "redo"


def topic(task: Task) -> str:
    """Work that has changed is a new question."""
    return f"accept:{task.id}:{task.stage}:{task.round}:{task.step}:{task.attempt}"


def ask(tx: Tx, task_id: int, diff: str | None, changed: Mapping[str, bytes]) -> None:
    if not (task := gate.at_work(tx, task_id)):
        return
    done = [step for step in steps.of(tx, task.id) if step.done]
    facts = [f"{task.label}: {task.title}", *(f"{step.title}: {step.summary}" for step in done)]
    facts += [f"Assumed: {each}" for step in done if step.handoff for each in step.handoff.assumptions]
    facts += [
        f"Open question: {each}" for step in done if step.handoff for each in step.handoff.open_questions
    ]
    facts = [*map(quoted, facts)]
    contract = tasks.contract_of(tx, task)
    facts += [f"Check passed: {each}" for each in contract.checks if task.stage == Stage.ACCEPT]
    facts += [f"Criterion: {quoted(each)}" for each in contract.criteria]
    options: dict[str, str] = {}
    shown, kind, findings = outputs_of(done), Kind.ACCEPTANCE, list[str]()
    if task.stage == Stage.ACCEPT:
        title, question = (
            f"Accept {task.label}: {task.title}",
            pilots.QUESTIONS.get(contract.pilot or "", "It has passed its checks and its review. Accept it?"),
        )
        approved, rejected = "It lands.", "It goes back for rework, with your note as the brief."
    else:
        step = steps.get(tx, task.id, task.step)
        method = step.method
        if method.only_if:
            findings, facts = _exception(task, method.only_if, shown)
        shown = {
            name: value for name, value in shown.items() if method.inputs is None or name in method.inputs
        }
        title, question = f"{step.title}: {task.title}", method.instructions
        kind = Kind.MANUAL if method.is_manual else kind
        approved = "The workflow goes on, with your note."
        if method.files_tasks:
            whole = tasks.whole_of(tx, task)
            count = counted(len(shown[method.files_tasks]), "task")
            approved += f" When {whole.label} lands, {whole.unit} gets the {count} shown."
        rejected = f"{task.label} is cancelled."
        if method.return_to:
            going_back = f"It goes back to `{done[method.return_to - 1].title}`, with your note."
            # An exception may lie in the document itself, so rejecting it must be able to end the task.
            options, rejected = ({REDO: going_back}, rejected) if findings else ({}, going_back)
    files = {name: as_text(value) for name, value in shown.items()} | ({"changes.diff": diff} if diff else {})
    if task.stage != Stage.ACCEPT and (name := method.files_tasks):
        listed = (
            f"{place}. {each['title']}\n{each['brief']}" for place, each in enumerate(shown[name], start=1)
        )
        files[name] = "\n\n".join(listed) or "No tasks."
    stored = {name: tx.put_text(task.unit, text) for name, text in files.items()}
    if findings:
        stored |= {f"attached/{name}.txt": held for name, held in contract.attachments.items()}
    if contract.pilot in (pilots.SAMPLE, pilots.WHOLE):
        stored |= pilots.reference_files(tx, task)
    for path, content in changed.items():
        # A role names its files, and none may pass for the diff, an output or the reference.
        is_taken = path in (*stored, "changes.diff") or path.startswith(("reference/", "before/", "after/"))
        stored[f"./{path}" if is_taken else path] = tx.put_bytes(task.unit, content)
    terms = {
        **({"findings": findings} if findings else {}),
        "is_reviewed": task.stage == Stage.ACCEPT,
        "files_tasks": task.stage != Stage.ACCEPT and bool(method.files_tasks),
        "open_questions": sum(len(step.handoff.open_questions) for step in done if step.handoff),
    }
    body = Body("\n".join(facts), question, approved, rejected, options, files=stored, terms=terms)
    lane = Lane.DECISION if findings else None  # an exception is a card of its own, not an item of a pack
    card = cards.raise_card(
        tx, kind, "checkpoint", task.unit, topic(task), title, body, task=task.id, lane=lane
    )
    cards.wait_for(tx, task, card)


def _exception(task: Task, name: str, outputs: Mapping[str, object]) -> tuple[list[str], list[str]]:
    """What is wrong, and the card's facts, which begin with that."""
    found = outputs[name]
    listed = found if isinstance(found, list) else [f"{name}: {as_text(found)}"]
    findings = [one_line(as_text(each), 1000) for each in listed]
    fields = (
        f"{key}: {one_line(as_text(value), 80)}"
        for key, value in outputs.items()
        if key != name and not isinstance(value, list | dict)
    )
    return findings, [
        quoted(f"{task.label}: {task.title}"),
        *(f"- {each}" for each in findings),
        "; ".join(fields),
    ]


def follow_decision(tx: Tx, task: Task, card: Card) -> None:
    said = card.note or (
        "Approved." if card.state == "approved" else "The founder rejected it, and gave no reason."
    )
    if task.stage == Stage.ACCEPT:
        if card.state == "approved":
            progress.advance(tx, task)
        else:
            corrector.send_back(tx, task.id, FOUNDER, "Mend what the founder found", said)
        return
    method = steps.get(tx, task.id, task.step).method
    if card.state == "approved" and card.option != REDO:
        # A copy, so that what gets filed is what was shown, whatever a later step hands off.
        name = method.files_tasks
        confirmed = {name: outputs_of(steps.of(tx, task.id))[name]} if name else {}
        progress.finish_step(tx, task.id, FOUNDER, Handoff(said, confirmed))
    elif method.return_to and (card.option == REDO or not method.only_if):
        corrector.fail_step(tx, task.id, FOUNDER, said)
    else:
        endings.cancel(tx, [task], f"{card.label} was rejected", actor=FOUNDER)


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=1)
