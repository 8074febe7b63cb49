"""Firing a trigger: its task, its journal entry and the end of its cause commit together."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from holdco.company import intake, settings, tasks, working_hours
from holdco.company.attached import Attachments
from holdco.company.contracts import STEERING
from holdco.company.events import Event, record
from holdco.company.periods import local_time
from holdco.company.signals import signals
from holdco.company.triggers import chains, drift, triggers
from holdco.company.triggers.chains import Link
from holdco.company.triggers.triggers import IS_LIVE, Cause, Trigger
from holdco.names import FOUNDER, card_label, task_label
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import figure, one_line
from holdco.workspace.schedules import next_firing
from holdco.workspace.schema import TriggerTable

RETRY_MILLISECONDS = 60_000
MOST_AT_ONCE = 50  # of one trigger's causes, so that a long pause does not end in one long transaction


@dataclass(frozen=True)
class Occurrence:
    """What a trigger fires for."""

    label: str  # ends the task's title
    sentence: str  # ends its brief
    after: tuple[int, ...] = ()
    attachments: Attachments = field(default_factory=dict)


def fire_due(tx: Tx) -> None:
    for trigger in triggers.where(tx, f"due_at <= ? AND {IS_LIVE} ORDER BY due_at, id", tx.now):
        try:
            (_on_schedule if trigger.cause == Cause.SCHEDULE else _on_entries)(tx, trigger)
        except Refusal as refusal:  # its cause is kept
            report(tx, trigger, refusal.sentence)
            triggers.update(tx, trigger, due_at=tx.now + RETRY_MILLISECONDS)


def fire(tx: Tx, trigger: Trigger, occurrence: Occurrence, link: Link | None = None) -> int:
    order = _table(tx, trigger).task
    title = one_line(f"{order.title}: {occurrence.label}", intake.LONGEST_TITLE)
    brief = f"{order.brief}\n\nThe trigger {trigger.name} added this task. {occurrence.sentence}".strip()
    order = order.model_copy(update={"title": title, "brief": brief})
    with tx.savepoint():
        task = intake.add_task(tx, trigger.units[0], order, occurrence.after, occurrence.attachments)
    chains.extend(tx, trigger, task, link)
    triggers.update(tx, trigger, fired_at=tx.now, last_task=task, problem=None)
    note(tx, trigger, Event.TRIGGER_FIRED, occurrence.label, task)
    return task


def report(tx: Tx, trigger: Trigger, problem: str | None) -> None:
    """What keeps it from working, if anything does. The journal hears of each problem once."""
    problem = problem and tx.clean(problem)
    if problem != tx.value("SELECT problem FROM triggers WHERE id = ?", trigger.id):
        triggers.update(tx, trigger, problem=problem)
        if problem:
            note(tx, trigger, Event.TRIGGER_FAILED, problem)


def note(tx: Tx, trigger: Trigger, event: Event, text: str, task: int | None = None) -> None:
    record(tx, event, trigger.units[0], task=task, text=text, figures={"trigger": trigger.name})


def _table(tx: Tx, trigger: Trigger) -> TriggerTable:
    return settings.current(tx).direction(trigger.direction).triggers[trigger.name]


def _on_schedule(tx: Tx, trigger: Trigger) -> None:
    """However many firings were missed, this is the one."""
    zone = trigger.terms or None
    if trigger.last_task and tasks.unfinished_among(tx, [trigger.last_task]):
        note(tx, trigger, Event.TRIGGER_SKIPPED, f"{task_label(trigger.last_task)} is still open")
    else:
        sentence = f"Its schedule fired on {working_hours.show(tx.now, zone)} ({zone or 'local time'})."
        fire(tx, trigger, Occurrence(f"{local_time(tx.now, zone):%Y-%m-%d %H:%M}", sentence))
    triggers.update(tx, trigger, due_at=next_firing(trigger.subject, zone, tx.now), problem=None)


def _on_entries(tx: Tx, trigger: Trigger) -> None:
    pending = "SELECT seq FROM causes WHERE trigger_id = ? ORDER BY seq LIMIT ?"
    for seq in tx.column(pending, trigger.id, MOST_AT_ONCE):
        if trigger.cause != Cause.METRIC:
            _on_entry(tx, trigger, seq)
        elif share := _table(tx, trigger).drift:
            _on_drift(tx, trigger, seq, share)
        elif crossing := _crossing(tx, trigger, seq):
            fire(tx, trigger, crossing)
        tx.run("DELETE FROM causes WHERE trigger_id = ? AND seq = ?", trigger.id, seq)
    triggers.update(tx, trigger, due_at=tx.now if tx.value(pending, trigger.id, 1) else None, problem=None)


def _on_entry(tx: Tx, trigger: Trigger, seq: int) -> None:
    at, actor, task_id, card, text = tx.rows(
        "SELECT at, actor, task, card, text FROM journal WHERE seq = ?", seq
    )[0]
    task = tasks.get(tx, task_id) if task_id else None
    if task and task.route == STEERING:
        return  # the trigger's task would wake the lead, whose run would fire the trigger
    if task and trigger.cause == Cause.TASK_DONE:
        if task.parent or not fnmatchcase(task.title.casefold(), trigger.subject.casefold()):
            return
        occurrence = Occurrence(task.title, f"{task.label} ({task.title}) is done.", after=(task.id,))
    else:
        about = [f"{task.label} ({task.title})"] if task else []
        about += [card_label(card)] if card else []
        label = " and ".join(about) or f"entry {seq}"
        # A role may have written the entry's text, so it is attached as material and kept out of the brief.
        attachments = {"entry.txt": tx.artifact(trigger.direction, text).decode()} if text else {}
        sentence = f"Journal entry {seq} is a {trigger.subject}{f', for {label}' if about else ''}."
        occurrence = Occurrence(label, sentence, attachments=attachments)
    if task:
        link = chains.link_of(tx, task)
        if link and link.path[-1] == trigger.name:
            return
    else:
        link = None if actor == FOUNDER else chains.link_open_at(tx, trigger, at)
    if link and (objection := chains.objection(tx, trigger, link)):
        note(tx, trigger, Event.TRIGGER_SKIPPED, f"for {occurrence.label}, {objection}")
    else:
        fire(tx, trigger, occurrence, link)


def _crossing(tx: Tx, trigger: Trigger, seq: int) -> Occurrence | None:
    signal, table = signals.get(tx, seq), _table(tx, trigger)
    if signal.metric != trigger.subject or not table.is_beyond(signal.value):
        return None
    before = signals.latest_before(tx, signal.direction, signal.metric, seq)
    if before and (before.date > signal.date or table.is_beyond(before.value)):
        return None  # it fills in the past, or the metric was there already
    label = f"{signal.metric} is {figure(signal.value)}"
    was = f" It was {figure(before.value)} on {before.date}." if before else ""
    return Occurrence(label, f"{label} on {signal.date}, which is {trigger.terms}.{was}")


def _on_drift(tx: Tx, trigger: Trigger, seq: int, share: float) -> None:
    signal = signals.get(tx, seq)
    if signal.metric != trigger.subject or not (move := drift.find(tx, signal, share, trigger.last_task)):
        return
    if trigger.last_task and tasks.unfinished_among(tx, [trigger.last_task]):
        still_open = f"for {move.label}, {task_label(trigger.last_task)} is still open"
        note(tx, trigger, Event.TRIGGER_SKIPPED, still_open)
    else:
        fire(tx, trigger, Occurrence(move.label, move.sentence, attachments={"history.csv": move.history}))
