"""Done means verified: each task has climbed every rung that its route and its contract ask for."""

from tests.simulation.auditor.evidence import ENDING, PANEL


def done_means_verified(evidence):
    for task, row in evidence.tasks.items():
        yield from (_produces_nothing if row["route"] == "steer" else _climbs_the_ladder)(evidence, task)


def _produces_nothing(evidence, task):
    """A lead's own task has no review, so it may have nothing to review."""
    events = {entry.event for entry in evidence.by_task[task]}
    if work := events & {"step_submitted", "task_landing", "action_proposed", "time_reserved"}:
        yield f"task {task} is a lead's own, and has {sorted(work)}"
    if "task_done" in events and not events & {"direction_steered", "lead_ruled", "weekly_marked"}:
        yield f"task {task} is done, and its lead decided nothing"


def _climbs_the_ladder(evidence, task):
    contract, route = evidence.contract(task), evidence.tasks[task]["route"]
    written = evidence.by_task[task][0].settings.files.get(f"workflows/{route}.toml", {}).get("stages")
    least = 0 if route == "planned" else len(PANEL if route == "panel" else written or [route])
    executors, owed, step = {}, set(), 0  # by step: whose attempt stands, and the rungs that it still lacks
    judges, is_checked, is_accepted = [], False, False
    for entry in evidence.by_task[task]:
        if entry.event == "task_planned":
            least += entry.figures["steps"]
        elif entry.event == "task_replanning":
            least = entry.figures["step"] - 1
        elif entry.event == "task_returned":
            judges = []
            least += evidence.entries[entry.seq].event != "steps_undone"
        elif entry.event in ("step_rejected", "steps_undone"):
            executors = {number: role for number, role in executors.items() if number < entry.figures["step"]}
            owed = {each for each in owed if each[0] in executors}
        elif entry.event == "step_submitted":
            stage = evidence.stage(task, step := entry.figures["step"])
            executors[step] = entry.actor
            owed |= {(step, rung) for rung in ("checks", "criterion") if stage.get(rung)}
            judges, is_checked, is_accepted = [], False, False
            if not _was_done_as_written(evidence, entry, stage):
                yield f"{entry} was not done as its stage says: {stage}"
        elif entry.event == "checks_passed" and entry.figures["stage"] == "check":
            is_checked = _checks_hold(evidence, entry, contract["checks"])
        elif entry.event == "checks_passed":
            if _checks_hold(evidence, entry, evidence.stage(task, step).get("checks", [])):
                owed.discard((step, "checks"))
        elif entry.event in ("step_accepted", "task_accepted"):
            if entry.actor in (*executors.values(), *_doers_of_parts(evidence, task, entry.seq)):
                yield f"{entry}: {entry.actor} accepted its own work"
            if not _model_accepted(evidence, entry):
                yield f"{entry}: the model gave no such verdict"
            owed.discard((entry.figures["step"], "criterion"))
            judges = [*judges, entry.actor] if entry.event == "task_accepted" else []
        elif entry.event == "card_approved" and evidence.cards[entry.card]["kind"] == "acceptance":
            is_accepted = bool(judges)
        elif entry.event in ("task_landing", "task_done"):
            stored = evidence.tasks[task]["step_count"] if entry.event == "task_done" else 0
            if owed or len(executors) < max(least, stored, 1) or not judges:
                yield f"{entry} comes before every step was verified and the whole reviewed"
            if contract["checks"] and not is_checked:
                yield f"{entry} comes without its checks having passed"
            if contract["qa"] and (len(set(judges)) < 2 or judges[-1] != contract["qa"]):
                yield f"{entry} comes without a second opinion from {contract['qa']}"
            if contract["founder_accepts"] and not is_accepted:
                yield f"{entry} comes without the founder's acceptance"
            if len(_parts(evidence, task, entry.seq, ENDING)) < len(
                _parts(evidence, task, entry.seq, ["task_added"])
            ):
                yield f"{entry} leaves a part unfinished"


def _parts(evidence, task, seq, events):
    parts = (number for number, row in evidence.tasks.items() if row["parent"] == task)
    return [part for part in parts if any(evidence.last(part, event, seq) for event in events)]


def _doers_of_parts(evidence, task, seq):
    """A part's work is in the whole, so whoever executed it may not judge the whole."""
    for part in _parts(evidence, task, seq, ["task_done"]):
        yield from (row["executor"] for row in evidence.rows(f"SELECT * FROM steps WHERE task = {part}"))
        yield from _doers_of_parts(evidence, part, seq)


def _was_done_as_written(evidence, entry, stage):
    earlier = [e for e in evidence.by_task[entry.task] if e.seq < entry.seq and e.event.startswith("step")]
    since = earlier[-1].seq if earlier else 0
    if stage.get("by") == "founder":
        cards = (
            each.card
            for each in evidence.records.decisions
            if each.approved and since <= each.seq < entry.seq
        )
        asked = (evidence.cards[card] for card in cards)
        return any(card["task"] == entry.task and card["class"] == "checkpoint" for card in asked)
    if stage.get("by") == "code":
        return not stage.get("command") or stage["command"] in _passed_commands(evidence, entry, since)
    if stage.get("parallel", 1) > 1:
        done = _parts(evidence, entry.task, entry.seq, ["task_done"])
        return sum(evidence.by_task[part][0].seq > since for part in done) >= 2
    return entry.run is not None


def _model_accepted(evidence, entry):
    reply = evidence.last(entry.task, "call_settled", entry.seq)
    verdicts = [call["input"] for call in evidence.tool_calls(reply) if call["name"] == "submit_verdict"]
    return reply.run == entry.run and verdicts and verdicts[-1].get("accepted") is True


def _passed_commands(evidence, entry, since):
    ran = (
        run for run in evidence.records.commands if run.task == entry.task and since <= run.seq < entry.seq
    )
    return {run.shell for run in ran if run.exit_code == 0}


def _checks_hold(evidence, entry, checks):
    """Of the built-in checks that scenarios use, only the one on the output `text` can fail."""
    submitted = [e for e in evidence.by_task[entry.task] if e.event == "step_submitted" and e.seq < entry.seq]
    handed_off = (evidence.json(e.figures["handoff"]) for e in submitted if e.figures.get("handoff"))
    texts = [each["outputs"]["text"] for each in handed_off if "text" in each.get("outputs", {})]
    if "@matches output:text good" in checks and "good" not in texts[-1]:
        return False
    commands = {check for check in checks if not check.startswith("@")}
    passed = _passed_commands(evidence, entry, submitted[-1].seq)
    return passed >= commands or not evidence.records.sees_commands
