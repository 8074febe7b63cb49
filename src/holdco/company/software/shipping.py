"""What a push would send, and the life of one that no role asked for: that of a task which has landed."""

from dataclasses import dataclass

from holdco.capabilities import parse_all
from holdco.company import cards, settings, steps, tasks, units
from holdco.company.actions import action_cards, action_records, actions
from holdco.company.actions.action_records import ActionState, Proposal
from holdco.company.actions.actions import Order
from holdco.company.autonomy.autonomy import Clearance
from holdco.company.autonomy.levels import Level
from holdco.company.cards import Card
from holdco.company.events import Event
from holdco.company.software import branches, unshipped
from holdco.company.software.branches import Branch
from holdco.company.tasks import State, Task
from holdco.names import FOUNDER, HOLDING, task_label
from holdco.refusal import Refusal, mistake
from holdco.store.transaction import Tx
from holdco.text import listed, one_line
from holdco.workspace.action_schema import OPEN_PR, PUSH, SHIPPING

_LAST_ASKER = (
    "SELECT actor FROM journal WHERE task = ? AND +event = 'action_proposed' ORDER BY seq DESC LIMIT 1"
)


@dataclass(frozen=True)
class Source:
    task: Task  # whose branch it is
    stack: list[Branch]
    canon: list[str]
    step: str | None = None  # the commit of its last finished step; None sends the branch that has landed

    @property
    def branch(self) -> Branch:
        return self.stack[0]


@dataclass(frozen=True)
class Sent:
    status: int | None  # as a command's: None where nobody knows how it ended
    said: str
    is_pushed: bool = False  # also where the pull request then failed
    pull_request: str | None = None


def landed(tx: Tx, task_id: int) -> Source:
    task, branch = tasks.get(tx, task_id), branches.of(tx, task_id)
    units.find_open(tx, task.unit)
    if task.parent:
        raise Refusal("is_part", f"{task.label} is a part of {task_label(task.parent)}. Name that.")
    if not branch or not branch.landed:
        raise Refusal("no_branch", f"{task.label} has landed nothing on a branch of your repository.")
    return _source(tx, branch)


def of_role(tx: Tx, task_id: int) -> Source:
    task = tasks.get(tx, task_id)
    if task.direction == HOLDING or not (branch := branches.of(tx, task_id)):
        raise mistake(f"{task.direction} has no `repo`, so there is no branch to send.")
    if task.parent:
        raise mistake("Your task is a part of another, and only the whole has a branch.")
    if task.accepted != task.base:
        return _source(tx, branch, task.accepted)
    if not (below := branches.beneath(tx, task_id)):
        raise mistake("Only finished steps are sent, and none has changed a file yet.")
    if len(below) > 1:
        names = listed([each.name for each in below])
        raise mistake(f"Your task comes after several branches ({names}), and may send one.")
    return _source(tx, below[0])


def usual_call(tx: Tx, task_id: int, name: str | None = None) -> tuple[str, dict[str, str]] | None:
    """By the direction's `ship`, unless it is named or the founder's own asking has failed."""
    task, branch = tasks.get(tx, task_id), branches.get(tx, task_id)
    failed = {} if name or not branch.problem else _failed_call(tx, task)
    ship = settings.current(tx).direction(task.direction).ship
    is_repeated = failed and (ship not in SHIPPING or tx.value(_LAST_ASKER, task.id) == FOUNDER)
    name = name or (failed["name"] if is_repeated else ship)
    if name not in SHIPPING:
        return None
    if name == PUSH or branch.pull_state == "open":
        return PUSH, {}
    summaries = dict.fromkeys(step.handoff.summary for step in steps.of(tx, task.id) if step.handoff)
    usual = {"title": task.title, "body": "\n\n".join(summaries)}
    return OPEN_PR, {key: failed.get(key, text) for key, text in usual.items()}


def offer(tx: Tx, offered: Branch, proposal: Proposal) -> Card:
    """It always asks the founder. Its card takes the place of an undecided one for the same branch."""
    task, action = landed(tx, offered.task).task, SHIPPING[proposal.name]
    _require_allowed(tx, proposal.name, proposal.arguments["branch"])
    _end_offering(tx, offered)
    intent, _ = action_records.store_intent(tx, task, proposal)
    unshipped.clear(tx, task.id)
    pending = "task = ? AND run IS NULL AND state IN ('asked', 'approved', 'running', 'unknown')"
    for earlier in actions.where(tx, pending, task.id):
        card = cards.latest(tx, earlier.topic)
        if card and earlier.proposed == intent and card.state != "withdrawn":
            return card
        if earlier.state == ActionState.ASKED:
            tx.update("actions", earlier.id, {"state": ActionState.VOID.value})
            cards.withdraw(tx, earlier.topic, "a newer card for the branch has taken its place")
    record = action_records.add(tx, task, None, action, proposal, intent)
    figures = record.figures | {"class": action.card_class, "files": {}, "level": Level.ASK_FOUNDER}
    call = actions.describe(tx, task, record)
    tasks.note(tx, task, Event.ACTION_PROPOSED, inputs=intent, text=call, figures=figures)
    action_cards.ask(tx, task, tx.actor, record, action, proposal, Clearance(Level.ASK_FOUNDER))
    card = cards.latest(tx, record.topic)
    assert card
    return card


def offer_if_due(tx: Tx, offered: Branch, proposal: Proposal) -> None:
    """The runtime's offer, which gives way to a card that the founder has asked for meanwhile."""
    if branches.get(tx, offered.task).to_offer:
        offer(tx, offered, proposal)


def note_not_offered(tx: Tx, offered: Branch, problem: str | None) -> None:
    task, branch = tasks.get(tx, offered.task), branches.get(tx, offered.task)
    if not branch.to_offer:
        return
    _end_offering(tx, offered)
    if problem:
        branches.update(tx, branch, problem=tx.clean(one_line(problem, 1000)))
        tasks.note(tx, task, Event.SHIPPING_FAILED, text=problem)
        unshipped.report(tx, task.id)
    else:
        unshipped.clear(tx, task.id)


def start(tx: Tx, action_id: int) -> Order | None:
    record = actions.get(tx, action_id)
    task = tasks.get(tx, record.task)
    if record.state != ActionState.APPROVED or units.halts(tx, task.unit):
        return None
    arguments = actions.intent_of(tx, task, record)["arguments"]
    try:
        _require_allowed(tx, record.name, arguments["branch"])
        if task.state == State.CANCELLED:
            raise Refusal("finished", f"{task.label} has been cancelled.")
    except Refusal as refusal:
        actions.conclude(tx, record, ActionState.FAILED, f"Nothing was sent. {refusal.sentence}")
        unshipped.report(tx, task.id)
        return None
    tx.update("actions", record.id, {"state": ActionState.RUNNING.value})
    tasks.note(tx, task, Event.ACTION_STARTED, inputs=record.intent, figures=record.figures)
    return Order(record, SHIPPING[record.name], arguments, {}, {}, None, task.id)


def finish(tx: Tx, order: Order, sent: Sent, milliseconds: int) -> None:
    assert order.branch_of
    # Its task may have been reopened and cut meanwhile, which calls whatever runs for it unknown.
    cards.withdraw(tx, order.record.topic, "it has ended")
    if sent.is_pushed:
        branches.note_pushed(tx, order.branch_of, order.arguments["commit"], has_pull_request=False)
    actions.finish(tx, order, sent.status, sent.said, milliseconds)
    if sent.pull_request:
        branches.update(tx, branches.get(tx, order.branch_of), pull_request=sent.pull_request)
    if sent.status == 0:
        unshipped.clear(tx, order.branch_of)
    elif sent.status and not order.record.run:  # a role is told itself
        unshipped.report(tx, order.branch_of)


def problems(tx: Tx) -> list[str]:
    rows = tx.rows(
        "SELECT task, coalesce(problem, look_problem) AS said FROM branches WHERE said IS NOT NULL"
        " AND (SELECT units.state FROM tasks JOIN units ON units.name = unit WHERE id = task) != 'closed'"
    )
    return [f"The branch of {task_label(task)}: {said}" for task, said in rows]


def _end_offering(tx: Tx, offered: Branch) -> None:
    if (branch := branches.get(tx, offered.task)).landed == offered.landed:  # else it has landed again
        branches.update(tx, branch, to_offer=0)


def _failed_call(tx: Tx, task: Task) -> dict[str, str]:
    """Its name and its arguments, if the last that no role asked for has failed."""
    for record in actions.where(tx, "task = ? AND run IS NULL ORDER BY id DESC LIMIT 1", task.id):
        if record.state == ActionState.FAILED:
            return {"name": record.name, **actions.intent_of(tx, task, record)["arguments"]}
    return {}


def _source(tx: Tx, branch: Branch, step: str | None = None) -> Source:
    task = tasks.get(tx, branch.task)
    return Source(task, branches.stack(tx, branch), settings.current(tx).canon(task.direction), step)


def _require_allowed(tx: Tx, name: str, branch: str) -> None:
    for barred in parse_all(settings.current(tx).holding.mandate.exclusions):
        if barred.name in (name, PUSH) and barred.excludes(branch):
            raise Refusal("not_permitted", f"The mandate excludes {barred}.")
