"""Done means verified, nothing is lost or repeated, and slots are limited and given back."""

import re
from collections import Counter

from tests.simulation.auditor.authority import permits
from tests.simulation.auditor.evidence import LEAVING_A_SLOT, RESERVING, TAKING_A_SLOT, top_of


def done_means_verified(evidence):
    for task, row in evidence.tasks.items():
        executors = {}  # by step: whose attempt stands
        unverified, steps, is_reviewed, is_checked = set(), 1, False, False
        for entry in evidence.by_task[task]:
            if entry.event == "task_planned":
                steps = entry.figures["steps"]
            elif entry.event == "task_returned":
                steps, is_reviewed = steps + 1, False
            elif entry.event == "step_submitted":
                executors[entry.figures["step"]] = entry.actor
                unverified |= {entry.figures["step"]} if row["route"] == "planned" else set()
                is_reviewed = is_checked = False
            elif entry.event == "checks_passed":
                is_checked = _checks_ran(evidence, entry)
            elif entry.event in ("step_accepted", "task_accepted"):
                if entry.actor in executors.values():
                    yield f"{entry}: {entry.actor} accepted its own work"
                if not _model_accepted(evidence, entry):
                    yield f"{entry}: the model gave no such verdict"
                unverified.discard(entry.figures["step"])
                is_reviewed = entry.event == "task_accepted"
            elif entry.event in ("task_landing", "task_done"):
                if unverified or len(executors) != steps or not is_reviewed:
                    yield f"{entry} comes before every step was verified and the whole reviewed"
                if evidence.contract(task)["checks"] and not is_checked:
                    yield f"{entry} comes without its checks having passed"


def _model_accepted(evidence, entry):
    reply = evidence.last(entry.task, "call_settled", entry.seq)
    verdicts = [call["input"] for call in evidence.tool_calls(reply) if call["name"] == "submit_verdict"]
    return reply.run == entry.run and verdicts and verdicts[-1].get("accepted") is True


def _checks_ran(evidence, entry):
    since = evidence.last(entry.task, "step_submitted", entry.seq).seq
    ran = [
        run for run in evidence.records.commands if run.task == entry.task and since <= run.seq < entry.seq
    ]
    passed = {run.shell for run in ran if run.exit_code == 0}
    return passed >= set(evidence.contract(entry.task)["checks"]) or not evidence.records.sees_commands


def only_accepted_work_lands(evidence):
    """Each file that a scenario's role writes begins with the id of its task."""
    for folder in evidence.root.glob("directions/*/work"):
        for file in filter(lambda path: path.is_file(), folder.rglob("*")):
            if not (author := re.match(r"T-(\d+)", file.read_text())):
                continue
            task, path = int(author[1]), str(file.relative_to(folder))
            if evidence.tasks[task]["state"] != "done":
                yield f"{path} has landed, and task {task} is not done"
            runs = [entry for entry in evidence.by_task[task] if entry.run]
            if not any(permits(evidence, e.settings, task, e.actor, "write_file", path) for e in runs):
                yield f"{path} has landed, and task {task} was never allowed to write it"


def nothing_finished_is_redone(evidence):
    finished, answered = set(), set()
    for entry in evidence.entries:
        is_direct = entry.task and evidence.tasks[entry.task]["route"] == "direct"
        if entry.event == "call_reserved":
            run = evidence.runs[entry.run]
            if (entry.task, run["step"] or run["duty"]) in finished:
                yield f"{entry} works on a finished step: {run['duty']} {run['step']}"
            if (entry.run, entry.inputs) in answered:
                yield f"{entry} asks again for a reply that was stored"
        elif entry.event == "call_settled":
            answered.add((entry.run, entry.inputs))
        elif entry.event == "task_planned":
            finished.add((entry.task, "plan"))
        elif entry.event == ("step_submitted" if is_direct else "step_accepted"):
            finished.add((entry.task, entry.figures["step"]))
    # No two commands of a scenario's roles are alike.
    for (task, shell), count in Counter((run.task, run.shell) for run in evidence.records.commands).items():
        if count > 1 and shell not in evidence.contract(task)["checks"]:
            yield f"the command `{shell}` of task {task} was replayed"


def decisions_last(evidence):
    for decision in evidence.records.decisions:
        card = evidence.cards[decision.card]
        if (card["state"], card["option"]) != (
            "approved" if decision.approved else "rejected",
            decision.option,
        ):
            yield f"{decision} is not what the store says: {card}"


def slots_are_limited(evidence):
    at_work = {}
    for entry in evidence.entries:
        if entry.event in LEAVING_A_SLOT:
            at_work.pop(entry.task, None)
        elif entry.event in RESERVING and entry.task not in at_work:
            yield f"{entry} is for a task that holds no slot"
        elif entry.event in TAKING_A_SLOT:
            if entry.task in at_work:
                yield f"{entry} takes a second slot"
            task = at_work[entry.task] = evidence.tasks[entry.task]
            kinds = [each["kind"] for each in at_work.values() if each["direction"] == top_of(entry.unit)]
            slots, kept = (entry.settings.rule(entry.unit, name) for name in ("wip_production", "fix_slots"))
            features = [kind for kind in kinds if kind in ("feature", "polish")]
            if len(kinds) > slots + (task["kind"] == "critical"):
                yield f"{entry} makes {len(kinds)} tasks in {slots} slots"
            if task["kind"] in features and len(features) > max(1, slots - kept):
                yield f"{entry} takes a slot that is kept for fixes"
    calls = [call for call in evidence.records.calls if call.ended is not None]
    most = evidence.entries[-1].settings.rule("holding", "concurrent_calls")
    for call in calls:
        if sum(other.began <= call.began < other.ended for other in calls) > most:
            yield f"more than {most} calls were in flight after entry {call.seq}"


def nothing_is_leaked(evidence):
    """For a holding whose runtime has ended."""
    for entry in evidence.events(*RESERVING):
        if entry.seq not in evidence.settlements:
            yield f"{entry} was never settled"
    for query in (
        "SELECT * FROM reservations",
        "SELECT * FROM budgets WHERE reserved",
        "SELECT * FROM tallies WHERE reserved",
        "SELECT * FROM tasks WHERE state IN ('active', 'review') OR line_place IS NOT NULL",
        "SELECT * FROM actions WHERE state = 'running'",
        "SELECT * FROM repositories WHERE landing_task IS NOT NULL",
    ):
        for row in evidence.rows(query):
            yield f"`{query}` finds {row}"
    for folder in evidence.root.glob(".holdco/worktrees/T-*"):
        if evidence.tasks[int(folder.name[2:])]["finished_at"]:
            yield f"{folder.name} is finished, and its worktree is still there"
