"""Stop means stop, and idle is free."""

from collections import Counter

from tests.simulation.auditor.evidence import RESERVING, TAKING_A_SLOT, chain_of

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
        elif entry.event in (*RESERVING, *TAKING_A_SLOT, "action_started", "task_landing"):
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
    turns, failures = Counter(), Counter()
    for entry in evidence.entries:
        if entry.event == "call_settled":
            turns[entry.run] += 1
            if turns[entry.run] > entry.settings.rule(entry.unit, "turns_per_run"):
                yield f"{entry} is past the run's turn limit"
        elif entry.event == "call_reserved":
            run = evidence.runs[entry.run]
            if failures[entry.task, run["step"]] >= entry.settings.rule(entry.unit, "attempts_per_step"):
                yield f"{entry} is past the step's attempts"
        elif entry.event == "step_rejected":
            failures[entry.task, entry.figures["step"]] += 1
        elif entry.event == "card_approved" and evidence.cards[entry.card]["kind"] == "stuck":
            failures = Counter({key: count for key, count in failures.items() if key[0] != entry.task})
