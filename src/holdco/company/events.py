"""Every kind of journal entry, declared once with the sentence that it reads as."""

from enum import Enum
from typing import Any

from holdco.names import direction_of
from holdco.store.journal import compact_json
from holdco.store.transaction import Tx


class Event(Enum):
    SETTINGS_APPLIED = "applied {text}"
    SETTINGS_REFUSED = "kept the last good settings: {text}"
    SETTINGS_WRITTEN = "wrote revision {revision} of {text}"
    VERSION_PROPOSED = "proposed V-{version:03}: {text}"
    VERSION_EVALUATED = "evaluated V-{version:03}: {text}"
    VERSION_DROPPED = "dropped V-{version:03}: {text}"
    VERSION_EXPLAINED = "gave the reason for V-{version:03}: {text}"
    VERSION_ROLLED_BACK = "rolled V-{undone:03} back, as V-{version:03}{because}"
    UNIT_OPENED = "opened {unit}"
    UNIT_PAUSED = "paused {unit}{because}"
    UNIT_STOPPED = "stopped {unit}{because}"
    UNIT_RAN_OUT = "stopped {task} with no card: {text}"
    UNIT_RESUMED = "resumed {unit}"
    UNIT_CLOSING = "began to close {unit}"
    UNIT_CLOSED = "closed {unit}, returning {amount}"
    NIGHT_SHIFT_BEGUN = "lifted the working hours of {unit} until {text}"
    NIGHT_SHIFT_ENDED = "ended the night shift of {unit}"
    SIGNAL_ADDED = "measured {text} at {value:,.15g} on {date}{collected}"
    SIGNAL_REMOVED = "removed the value {value:,.15g} of {text} on {date}"
    COLLECTOR_FAILED = "could not collect {collector} for {unit}: {text}"
    IDEA_ADDED = "added the idea {idea}: {text}"
    IDEA_REJECTED = "rejected the idea {idea}{because}"
    IDEA_LEFT_OUT = "left out an idea of {task}: {text}"
    DIRECTION_FOUNDED = "gave {unit} {amount} to test this: {text}"
    RESEARCH_BEGUN = "began round {round} of research on {unit}"
    GATE_REACHED = "{unit} has reached the gate"
    GATE_DECIDED = "found {outcome} for {unit}{because}"
    EXPERIMENT_FIXED = "fixed {experiment}: {text}"
    EXPERIMENT_BEGUN = "{experiment} has begun, with its first publication"
    EXPERIMENT_ENDED = "{experiment} is {outcome}: {text}"
    FORECAST_MADE = "made the forecast {forecast}: {text}"
    REVIEW_CALLED = "called a review of {unit}: {text}"
    REPORT_SENT = "sent up the report of {unit}: {text}"
    REVIEW_DECIDED = "decided to {decision} {unit}{because}"
    DIRECTION_EXPANDED = "expanded {unit} by {amount}, for meeting {experiment}"
    MONEY_MOVED = "moved {amount} from {source} to {target}"
    VERSION_ADOPTED = "adopted a new version of the organisation of {unit}: {text}"
    DIRECTION_ARCHIVED = "archived the files of {unit} in {text}"
    DIRECTION_PURGED = "purged the files and the text of {unit}"
    RETENTION_FAILED = "could not archive or purge {unit}: {text}"
    TRIGGER_FIRED = "fired {trigger} and added {task}{because}"
    TRIGGER_SKIPPED = "skipped {trigger}: {text}"
    TRIGGER_FAILED = "{trigger} cannot fire: {text}"
    INBOX_REFUSED = "made no task for {trigger}: {text}"
    INBOX_MOVED = "moved {text}"
    AUTHORITY_SET = "{unit} may now use: {text}"
    BUDGET_SET = "set the budget of {unit} to {limit} (was {before}){override}"
    BUDGET_REQUESTED = "{unit} took {amount} more from its parent"
    BUDGET_RENEWED = "renewed the budget of {unit} by {amount}"
    BUDGET_BOOKED = "booked {amount} that {unit} spent since the backup"
    CEILING_RAISED = "raised the ceiling of {task} by {amount}"
    TASK_ADDED = "added {task}: {text}"
    TASK_USES = "{task} uses {text}"
    TASK_STARTED = "started {task}"
    TASK_RESUMED = "resumed {task}"
    TASK_BLOCKED = "{task} is blocked: {text}"
    TASK_WOKEN = "{task} can go on"
    TASK_YIELDED = "{task} gave up its slot{because}"
    TASK_CANCELLED = "cancelled {task}{because}"
    TASK_PLANNED = "planned {task}: {text}"
    STEP_SUBMITTED = "finished {task} step {step}: {text}"
    STEP_ACCEPTED = "accepted {task} step {step}: {text}"
    STEP_REJECTED = "rejected {task} step {step}: {text}"
    STEPS_UNDONE = "took {task} back to step {step}"
    TASK_REPLANNING = "has {task} planned again from step {step}"
    TASK_DELEGATED = "gave out the work of {task}: {text}"
    TASK_OVERDUE = "{task} has missed its deadline"
    TEMPORARY_CREATED = "created {name} for {task}: {text}"
    TEMPORARY_RETIRED = "retired {name}: {text}"
    DIRECTION_STEERED = "steered {unit}: {text}"
    LEAD_ANSWERED = "answered the founder in {task}: {text}"
    TASKS_REORDERED = "put first: {text}"
    MILESTONE_REACHED = "marked a milestone as reached: {text}"
    CHECKS_PASSED = "the checks of {task} passed"
    TASK_RETURNED = "returned {task}: {text}"
    TASK_ACCEPTED = "accepted {task}: {text}"
    TASK_LANDING = "began to land {task}"
    TASK_DONE = "{task} is done{because}"
    FILES_CAPTURED = "recorded the files in work/ as commit {commit:.8}"
    FILES_LEFT_OUT = "keeps from roles what holds a secret, cannot be read or is over 100 MB: {text}"
    WORKTREE_OPENED = "{task} starts from commit {commit:.8}"
    BASE_INCOMPLETE = "could not fetch everything for {task}: {text}"
    BASE_PASSED = "the checks of {unit} pass on commit {commit:.8}"
    BASE_FAILED = "the checks of {unit} fail on commit {commit:.8}: {text}"
    SETUP_BEGUN = "sets up {unit}: {text}"
    TASK_REOPENED = "reopened {task}{because}"
    TASK_TAKEN = "took the files of {task} in hand"
    TASK_GIVEN_BACK = "gave {task} back{because}"
    RUN_FAILED = "the run on {task} failed: {text}"
    RUN_STOPPED = "stopped the run on {task}"
    RUN_RESUMED = "let {task} go on"
    RUN_HANDED_OFF = "handed {task} to a fresh run{because}"
    CASE_MADE = "made the case {text} from {task}"
    EVALUATION_BEGUN = "began EV-{evaluation:03}, for at most {amount}"
    EVALUATION_ENDED = "ended EV-{evaluation:03}, with {passed} of {trials} passed"
    CALL_RESERVED = "reserved {amount} to call {model} for {task}"
    CALL_SETTLED = "{model} answered for {task} ({tokens:,} tokens)"
    CALL_FAILED = "the call to {model} for {task} failed: {text}"
    CALL_OVERRAN = "{model} billed more for {task} than was reserved"
    TIME_RESERVED = "reserved time for {task}"
    TIME_SETTLED = "{task} used {hours} ms"
    MODEL_FALLBACK = "{task} falls back to {model}"
    MODEL_BACKING_OFF = "waits {seconds} s before it tries {model} again"
    MODEL_PAUSED = "paused {model}: {text}"
    MODEL_RESUMED = "{model} is in use again"
    TOOL_USED = "{task}: {text}"
    TOOL_REFUSED = "was refused on {task}: {text}"
    PAGE_FETCHED = "fetched {text} for {task}"
    WEB_SEARCHED = "searched the web for {task}: {text}"
    PERSONAL_DATA_READ = "read personal data for {task}: {text}"
    PERSONAL_DATA_PURGED = "purged the text of {task}, which had read personal data or been told of it"
    SERVER_LISTED = "found new or changed tools on the server {server}: {text}"
    SERVER_FAILED = "the server {server} failed: {text}"
    ACTION_REPEATED = "did not run {action} for {task}: {text}"
    ACTION_PROPOSED = "proposed {text} for {task}"
    ACTION_HELD = "held back {action} for {task}, which now needs approval{because}"
    ACTION_NOTIFIED = "went ahead with {text} for {task}, and gave notice"
    AUTONOMY_SET = "set {role} to {level} for {action}{because}"
    ROLE_PROMOTED = "promoted {role} to {level} for {action}"
    ROLE_DEMOTED = "disagreed on {card}, so {role} loses {lost} for {action}"
    RECORD_RESTARTED = "restarted the record of {role} for {action}{because}"
    LEAD_RULED = "answered {ruling} in {task}{because}"
    CARD_PASSED_UP = "passed {card} up to the founder{because}"
    SHIPPING_FAILED = "could not ship {task}: {text}"
    FEEDBACK_FAILED = "could not read the pull request of {task}: {text}"
    COMMITS_TAKEN_IN = "took in what others have pushed to the branch of {task}"
    PULL_REQUEST_ENDED = "found that the pull request of {task} is {text}"
    ACTION_STARTED = "began {action} for {task}"
    ACTION_DONE = "ran {action} for {task}"
    ACTION_FAILED = "{action} failed for {task}: {text}"
    ACTION_UNKNOWN = "does not know whether {action} happened for {task}: {text}"
    CARD_RAISED = "raised {card}: {text}"
    CARD_JOINED = "{task} has the same question as {card}"
    CARD_SHOWN = "{card} has its turn in the queue"
    CARD_HELD_BACK = "{card} waits for a place in the queue"
    CARD_SNOOZED = "snoozed {card}"
    CARD_WOKEN = "the snooze of {card} is over"
    DECISION_KEPT = "recorded D-{decision:03}: {text}"
    DECISION_REVOKED = "revoked D-{decision:03}"
    CRITERION_ADDED = "made the condition on {card} a criterion of {task}: {text}"
    NOTE_SENT = "sent {task} a note: {text}"
    ACTION_CORRECTED = "corrected a call of {task}, to {text}"
    CARD_APPROVED = "approved {card}{because}"
    CARD_REJECTED = "rejected {card}{because}"
    CARD_DEFAULTED = "{card} reached its deadline and took its default{because}"
    CARD_WITHDRAWN = "withdrew {card}{because}"
    WEEKLY_PREPARED = "prepared the weekly review W-{review:03}: {text}"
    WEEKLY_MARKED = "marked the groups of {task}: {text}"
    MEMORY_ADDED = "remembered M-{memory:03}: {text}"
    MEMORY_CORRECTED = "corrected M-{memory:03}: {text}"
    MEMORY_DELETED = "deleted M-{memory:03} from memory"
    NOTIFICATION_SENT = "notified {text}"
    NOTIFICATION_FAILED = "could not notify {text}"
    LEFT_RUNNING = "carries on in the background: {text}"
    RECOVERED = "found that the last runtime had not ended cleanly, and put its work back in the queue"
    RESTORED = "restored the workspace from a backup"


# Bookkeeping that the audit log leaves out unless asked for everything.
ROUTINE = (Event.CALL_RESERVED, Event.TIME_RESERVED, Event.TIME_SETTLED, Event.TASK_WOKEN)


def record(
    tx: Tx,
    event: Event,
    unit: str,
    *,
    actor: str | None = None,
    task: int | None = None,
    run: int | None = None,
    card: int | None = None,
    model: str | None = None,
    inputs: str | None = None,
    cost: int | None = None,
    checker: str | None = None,
    text: str | None = None,
    figures: dict[Any, Any] | None = None,
) -> int:
    """`figures` takes ids, numbers and hashes. Free text goes in `text`, which stays outside the chain."""
    name, direction = event._name_.lower(), direction_of(unit)
    goal, is_watched = tx.steady(
        "SELECT (SELECT goal FROM units WHERE name = ?),"
        " EXISTS (SELECT 1 FROM triggers WHERE direction = ? AND event = ?)",
        *(unit, direction, name),
    )[0]
    if is_watched:
        _tell_triggers(tx, direction, name, tx.head.seq + 1)
    return tx.append(
        name,
        actor or tx.actor,
        unit,
        goal,
        task,
        run,
        card,
        model,
        inputs,
        cost,
        checker,
        compact_json(figures) if figures else None,
        tx.put_text(unit, text) if text else None,
    )


def _tell_triggers(tx: Tx, direction: str, event: str, seq: int) -> None:
    """The cause commits with its entry. The dispatcher fires it, so that no rule runs inside another."""
    watching = "direction = ?1 AND event = ?2"
    tx.run(f"INSERT INTO causes SELECT id, ?3 FROM triggers WHERE {watching}", direction, event, seq)
    tx.run(f"UPDATE triggers SET due_at = coalesce(due_at, ?3) WHERE {watching}", direction, event, tx.now)
    tx.stirred = True
