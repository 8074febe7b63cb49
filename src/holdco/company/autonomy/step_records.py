"""Agreement at the steps, other than calls, where a role proposes and the founder confirms.

Their cards never pass to a role, so these records inform the founder and earn nothing.
"""

from dataclasses import replace

from holdco.company import cards, endings, settings, steps, tasks
from holdco.company.autonomy import autonomy, track_records
from holdco.company.autonomy.levels import Post
from holdco.company.autonomy.track_records import AGREED, CASES_KEPT, DISAGREED
from holdco.company.cards import Card, Kind
from holdco.company.contracts import Doer, Duty, Stage, Step
from holdco.company.settings import Settings
from holdco.company.tasks import Task
from holdco.store.transaction import Tx

Proposer = tuple[str, int, int]  # a role, its run, and that run's task


def take_verdict(tx: Tx, card: Card) -> None:
    """The founder has just decided the card, and its task has not yet moved on."""
    if card.kind not in (Kind.QUESTION, Kind.ACCEPTANCE) or not card.task:
        return
    now, task = settings.current(tx), tasks.get(tx, card.task)
    agrees = card.state == "approved" and not card.condition
    if card.kind == Kind.QUESTION:
        if (is_taken := _takes_recommendation(tx, card)) is None:
            return
        name, proposers, agrees = f"question:{card.card_class}", _asker(tx, card), agrees and is_taken
    elif task.stage == Stage.ACCEPT:
        name, proposers = f"acceptance:{task.route}", _makers(tx, task, steps.of(tx, task.id))
    else:
        *earlier, stage = steps.of(tx, task.id)[: task.step]
        if stage.method.only_if or not _is_confirmation(now, task, stage):  # an exception judges no role
            return
        made = [step for step in earlier if step.method.by in (Doer.ROLE, Doer.LEAD)]
        name, proposers = f"stage:{task.route}:{stage.method.name}", _makers(tx, task, made[-1:])
    for role, run, task_id in proposers:
        post = Post(task.direction, role, name)
        if track_records.is_unchanged_since(tx, post, run) and not autonomy.has_fallen_back(tx, task_id):
            track = track_records.get(tx, post)
            verdicts = (track.verdicts + (AGREED if agrees else DISAGREED))[-CASES_KEPT:]
            basis = track_records.basis_of(now, post)
            track_records.save(tx, post, replace(track, basis=basis, verdicts=verdicts))


def _takes_recommendation(tx: Tx, card: Card) -> bool | None:
    """None where that cannot be told: there is none, or it is not among the options that were offered."""
    body = cards.body_of(tx, card)
    if not body.recommendation:
        return None
    recommended = _plain(body.recommendation)
    if card.option and recommended not in map(_plain, body.options):
        return None
    return _plain(card.option or card.note or recommended) == recommended  # with no option, a note answers


def _plain(answer: str) -> str:
    return " ".join(answer.casefold().split()).rstrip(".! ")


def _asker(tx: Tx, card: Card) -> list[Proposer]:
    """The one whose recommendation was shown, and not those who joined the card later."""
    return tx.rows(
        "SELECT role, id, task FROM runs CROSS JOIN askings ON run = id WHERE task = ? AND card = ?"
        " ORDER BY id LIMIT 1",
        *(card.task, card.id),
    )


def _makers(tx: Tx, task: Task, made: list[Step]) -> list[Proposer]:
    """Each role that handed off one of these steps, with its last run. A stage's copies run as parts."""
    family = [task, *endings.descendants(tx, task)]
    last_run = "SELECT role, max(id), task FROM runs WHERE task = ? AND duty IN (?, ?) GROUP BY role"
    latest = {
        row[0]: row
        for each in reversed(family)
        for row in tx.rows(last_run, each.id, Duty.EXECUTE.value, Duty.LEAD.value)
    }
    copied = [step.first_child for step in made if step.method.parallel > 1 and step.first_child]
    roles = {step.executor for step in (*made, *(each for part in copied for each in steps.of(tx, part)))}
    return [row for role, row in latest.items() if role in roles]


def _is_confirmation(now: Settings, task: Task, stage: Step) -> bool:
    """And not a role's stage that the founder does by hand, for want of an action."""
    workflow = now.workflows(task.direction).get(task.route)
    declared = workflow.stages if workflow else []
    return any(each.name == stage.method.name and each.by == Doer.FOUNDER.value for each in declared)
