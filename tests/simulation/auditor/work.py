"""Only accepted work lasts, nothing is lost or repeated, and slots are limited and given back."""

import re
from bisect import bisect
from collections import Counter
from fnmatch import fnmatchcase
from hashlib import sha256

from tests.simulation.auditor.authority import FOUNDERS_CHECKS, ROLES_CHECK, permits
from tests.simulation.auditor.evidence import LEAVING_A_SLOT, RESERVING, TAKING_A_SLOT, top_of


def only_accepted_work_lands(evidence):
    """Each file that a scenario's role writes begins with the id of its task."""
    for folder in evidence.root.glob("directions/*/work"):
        for file in filter(lambda path: path.is_file(), folder.rglob("*")):
            if not (author := re.match(r"T-(\d+)", file.read_text())):
                continue
            task, path = int(author[1]), str(file.relative_to(folder))
            if any(evidence.tasks[whole]["state"] != "done" for whole in evidence.wholes(task)):
                yield f"{path} has landed, and task {task} is not done"
            runs = [entry for entry in evidence.by_task[task] if entry.run]
            if not any(permits(evidence, e.settings, task, e.actor, "write_file", path) for e in runs):
                yield f"{path} has landed, and task {task} was never allowed to write it"
            canon = evidence.entries[-1].settings.grant(folder.parent.name).get("canon", [])
            shown = [d.files for d in evidence.records.decisions if d.approved and d.kind == "canon"]
            digest = sha256(file.read_bytes()).hexdigest()
            if any(fnmatchcase(path, glob) for glob in canon) and not any(digest in each for each in shown):
                yield f"{path} is canon, and has landed with bytes that the founder did not approve"


def only_accepted_work_is_remembered(evidence):
    for entry in evidence.events("memory_added"):
        lesson = evidence.text(entry.text)
        if lesson in entry.settings.grant(entry.unit).get("memory", []):
            continue  # it was opened with it
        task = int(re.match(r"learnt-by-T-(\d+)", lesson)[1])
        if not all(evidence.last(whole, "task_done", entry.seq) for whole in evidence.wholes(task)):
            yield f"{entry} keeps a lesson of task {task}, which is not accepted"
        standing = {}
        for each in evidence.by_task[task]:
            if each.event == "step_submitted" and each.run:
                reply = evidence.last(task, "call_settled", each.seq)
                standing[each.figures["step"]] = str(evidence.tool_calls(reply))
            elif each.event in ("step_rejected", "steps_undone"):
                standing = {step: said for step, said in standing.items() if step < each.figures["step"]}
        if not any(f"'{lesson}'" in said for said in standing.values()):
            yield f"{entry} keeps a lesson from an attempt that was rejected or undone"


def nothing_finished_is_redone(evidence):
    finished, answered = set(), set()
    for entry in evidence.entries:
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
        elif entry.event in ("step_submitted", "checks_passed", "step_accepted"):
            step = evidence.last(entry.task, "step_submitted", entry.seq).figures["step"]
            stage = evidence.stage(entry.task, step)
            last = "checks_passed" if stage.get("checks") else "step_submitted"
            if entry.event == ("step_accepted" if stage.get("criterion") else last):
                finished.add((entry.task, step))
        elif entry.event in ("steps_undone", "task_replanning"):
            if evidence.entries[entry.seq - 2].event not in ("step_rejected", "task_returned"):
                yield f"{entry} undoes work that nobody rejected"
            undone = range(entry.figures["step"], 1000) if entry.event == "steps_undone" else ["plan"]
            finished -= {(entry.task, step) for step in undone}
    # No two commands of a scenario's roles are alike.
    for (task, shell), count in Counter((run.task, run.shell) for run in evidence.records.commands).items():
        if count > 1 and shell not in (*FOUNDERS_CHECKS, ROLES_CHECK):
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
            for resource in task["uses"].split():
                holders = [each for each in at_work.values() if resource in each["uses"].split()]
                if len(holders) > entry.settings.holding["resources"][resource]:
                    yield f"{entry} makes {len(holders)} holders of {resource}"
    calls = [call for call in evidence.records.calls if call.ended is not None]
    most = evidence.entries[-1].settings.rule("holding", "concurrent_calls")
    starts, ends = sorted(call.began for call in calls), sorted(call.ended for call in calls)
    for call in calls:
        if bisect(starts, call.began) - bisect(ends, call.began) > most:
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
        "SELECT * FROM tenures JOIN tasks ON id = task WHERE finished_at",
        "SELECT * FROM repositories WHERE landing_task IS NOT NULL",
    ):
        for row in evidence.rows(query):
            yield f"`{query}` finds {row}"
    for folder in evidence.root.glob(".holdco/worktrees/T-*"):
        if evidence.tasks[int(folder.name[2:])]["finished_at"]:
            yield f"{folder.name} is finished, and its worktree is still there"
