"""Stop means stop, and idle is free."""

from collections import Counter, defaultdict

from tests.simulation.auditor.evidence import ENDING, RESERVING, TAKING_A_SLOT, chain_of, top_of

NOTICE_MILLISECONDS = 2000


def nothing_begins_under_a_halt(evidence):
    halted = set()
    for entry in evidence.entries:
        if entry.event in ("unit_paused", "unit_stopped", "unit_closing"):
            halted.add(entry.unit)
        elif entry.event in ("task_cancelled", "task_done"):
            halted.add(entry.task)
        elif entry.event == "unit_resumed":
            halted.discard(entry.unit)
        elif entry.event in (*RESERVING, *TAKING_A_SLOT, "action_started", "task_landing", "trigger_fired"):
            for subject in halted.intersection([entry.task, *chain_of(entry.unit)]):
                yield f"{entry} begins work although {subject} is halted"


def work_in_flight_is_cut(evidence):
    awake_between, resumptions = evidence.records.awake_between, evidence.events("unit_resumed")
    for halt in evidence.events("unit_stopped", "unit_closing", "task_cancelled"):
        lifts = [e.at for e in resumptions if e.seq > halt.seq and e.unit == halt.unit and not halt.task]
        for work, held in evidence.outside_work:
            if not held or held.seq > halt.seq:
                continue
            if held.task == halt.task if halt.task else halt.unit in chain_of(held.unit):
                until = min([work.ended or work.began, *lifts])
                if until > halt.at and (late := awake_between(halt.at, until)) > NOTICE_MILLISECONDS:
                    yield f"the work of {held} was still going on {late} ms after {halt}"


def loops_are_bounded(evidence):
    """That no call is made without a task at work follows from the checks of reservations and slots."""
    turns, failures, returns = Counter(), defaultdict(Counter), defaultdict(Counter)
    for entry in evidence.entries:
        failed, sent_back = failures[entry.task], returns[entry.task]
        if entry.event == "call_settled":
            turns[entry.run] += 1
            if turns[entry.run] > entry.settings.rule(entry.unit, "turns_per_run"):
                yield f"{entry} is past the run's turn limit"
        elif entry.event == "call_reserved":
            if failed[evidence.runs[entry.run]["step"]] >= entry.settings.rule(
                entry.unit, "attempts_per_step"
            ):
                yield f"{entry} is past the step's attempts"
            for step, count in sent_back.items():
                if count > evidence.stage(entry.task, step).get("most_returns", 2):
                    yield f"{entry} is past the returns of step {step}"
        elif entry.event == "card_approved" and evidence.cards[entry.card]["kind"] == "stuck":
            failed.clear()
            sent_back.clear()
        elif entry.event == "task_returned":
            failed.clear()
        elif entry.event in ("step_submitted", "step_rejected"):
            for passed in range(entry.figures["step"]):
                del failed[passed]
            if entry.event == "step_rejected" and entry.actor != "founder":
                is_verdict = entry.figures.get("duty") == "verify"
                is_return = not is_verdict and evidence.entries[entry.seq].event == "steps_undone"
                (sent_back if is_return else failed)[entry.figures["step"]] += 1


def triggers_fire_once(evidence):
    """A schedule waits for its last task, and a task that is done fires each trigger once at most."""
    latest, seen = {}, set()
    needs = {row["task"]: row["needs"] for row in evidence.rows("SELECT * FROM dependencies")}
    for entry in evidence.events("trigger_fired"):
        trigger = (top_of(entry.unit), entry.figures["trigger"])
        if "schedule" in entry.settings.grant(trigger[0])["triggers"][trigger[1]]:
            before = latest.get(trigger)
            if before and not any(evidence.last(before, end, entry.seq) for end in ENDING):
                yield f"{entry} fires while task {before} is open"
        elif (trigger, cause := needs[entry.task]) in seen or not evidence.last(
            cause, "task_done", entry.seq
        ):
            yield f"{entry} has no cause of its own"
        else:
            seen.add((trigger, cause))
        latest[trigger] = entry.task
