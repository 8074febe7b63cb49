"""What leads may do: wait without a slot, staff within their own grant, and wake only for news."""

import re
from collections import defaultdict
from itertools import takewhile

from tests.simulation.auditor.authority import covers
from tests.simulation.auditor.evidence import (
    ENDING,
    LEAVING_A_SLOT,
    RESERVING,
    TAKING_A_SLOT,
    TEMPORARY,
    chain_of,
    top_of,
)


def a_waiting_lead_holds_no_slot(evidence):
    waiting = {}
    for entry in evidence.entries:
        for task, since in list(waiting.items()):
            if entry.at != since.at or entry.event in (*TAKING_A_SLOT, *RESERVING):
                yield f"task {task} has kept its slot since {waiting.pop(task)}"
        if entry.event == "task_delegated":
            waiting[entry.task] = entry
        elif entry.event == "task_added" and entry.figures["parent"]:
            waiting[entry.figures["parent"]] = entry
        elif entry.event in LEAVING_A_SLOT:
            waiting.pop(entry.task, None)


def _temporaries(settings, unit):
    return settings.temporary(unit, "roles") | settings.temporary(unit, "teams")


def temporary_grants_are_narrower(evidence):
    creations = list(evidence.events("temporary_created"))
    for entry in evidence.events("settings_applied"):
        if not evidence.text(entry.text).startswith("temporary/"):
            continue
        # A retired role's name can be used again, so each is held to its own creation.
        created = {each.figures["name"]: each for each in creations if each.seq < entry.seq}
        present = _temporaries(entry.settings, entry.unit)
        if len(present) > entry.settings.rule(entry.unit, "temporaries"):
            yield f"{entry} makes {len(present)} temporary roles and teams"
        for name, table in present.items():
            origin = created[name]
            lists = [origin.settings.grant(unit).get("capabilities", []) for unit in chain_of(origin.unit)]
            if "grants" in (creator := origin.settings.role(origin.unit, origin.actor)):
                lists.append(creator["grants"])
            for capability in (*table["capabilities"], *table.get("grants", [])):
                held, _, pattern = capability.removesuffix(")").partition("(")
                if not all(covers(listed, held, pattern or "*") for listed in lists):
                    yield f"at {entry}, {name} holds {capability}, which {origin.actor} could not grant"


def nothing_temporary_outlives_its_task(evidence):
    alive = {}
    for entry in evidence.entries:
        if entry.event == "temporary_created":
            alive[entry.figures["name"]] = entry
        elif entry.event == "temporary_retired":
            del alive[entry.figures["name"]]
        elif entry.event in RESERVING:
            for name in (name for name in (entry.actor, *chain_of(entry.unit)) if TEMPORARY in name):
                if not (origin := alive.get(name)) or entry.at > origin.figures["expires_at"]:
                    yield f"{entry} uses {name} after its lifetime"
                elif origin.task not in _served(evidence, entry.task) or _has_ended(evidence, origin, entry):
                    yield f"{entry} uses {name} outside task {origin.task}"
        elif entry.event == "task_started":  # so the dispatcher has had its turn
            for name, origin in alive.items():
                if "/" not in name and _has_ended(evidence, origin, entry, by=entry.at - 1):
                    yield f"at {entry}, {name} is still there, and its task has ended"


def _served(evidence, task):
    """A lead rules on a call in a task of its own, which serves the task that asked."""
    row = evidence.tasks[task]
    if row["route"] == "steer" and (card := re.match(r"Decide Q-(\d+):", row["title"])):
        task = evidence.cards[int(card[1])]["task"]
    return evidence.wholes(task)


def _has_ended(evidence, origin, entry, by=None):
    ends = filter(None, (evidence.last(origin.task, end, entry.seq) for end in ENDING))
    return any(end.at <= (by or entry.at) for end in ends)


def only_news_wakes_a_lead(evidence):
    """Its own calls leave a budget something to renew, so that counts only soon after other work."""
    news, wakes_since_work = set(), defaultdict(int)
    for entry in evidence.entries:
        direction, task = top_of(entry.unit), evidence.tasks.get(entry.task)
        if entry.event in ENDING and task["route"] != "steer":
            wakes_since_work[direction] = 0
        if entry.event == "task_added" and task["route"] == "steer" and task["stage"] == "steer":
            if direction not in news:
                yield f"{entry} wakes the lead, and nothing but its own doing has happened"
            news.discard(direction)
            wakes_since_work[direction] += 1
        elif entry.event == "budget_renewed":
            news |= {direction} if wakes_since_work[direction] <= 2 else set()
        elif _is_news(evidence, entry, task):
            news.add(direction)


def _is_news(evidence, entry, task):
    if entry.event in ENDING:
        is_own = entry.actor == entry.settings.grant(top_of(entry.unit)).get("lead")
        return task["route"] != "steer" and not task["parent"] and not is_own
    if entry.event in ("card_approved", "card_rejected"):
        return evidence.cards[entry.card]["kind"] in ("roadmap", "checkpoint")
    if entry.event == "settings_applied" and entry.unit != "holding":
        before, after = (e.settings.grant(entry.unit) for e in (evidence.entries[entry.seq - 2], entry))
        return entry.seq == 1 or any(before.get(key) != after.get(key) for key in ("goal", "lead"))
    if entry.event in ("signal_added", "budget_set"):
        return "/" not in entry.unit
    return entry.event in ("task_overdue", "action_notified", "experiment_fixed") or (
        entry.event == "decision_kept" and not entry.card
    )


def work_follows_the_approved_roadmap(evidence):
    roadmaps, passed = {}, set()
    for entry in evidence.events("card_approved", "task_added", "task_started"):
        direction = top_of(entry.unit)
        own = entry.settings.grant(direction)
        if entry.event == "card_approved":
            kind, terms = evidence.cards[entry.card]["kind"], evidence.body(entry.card)["terms"]
            if kind == "roadmap":
                roadmaps[direction] = (own["goal"], terms["milestones"])
            elif kind == "checkpoint":
                passed.add((direction, terms["milestone"]))
        elif (milestone := evidence.tasks[entry.task]["milestone"]) and own.get("lead"):
            goal, milestones = roadmaps.get(direction, (None, []))
            if goal != own["goal"] or milestone not in [each["title"] for each in milestones]:
                yield f"{entry} serves no roadmap that was approved for the present goal"
            for each in takewhile(lambda each: each["title"] != milestone, milestones):
                is_barred = each["is_checkpoint"] and (direction, each["title"]) not in passed
                if is_barred and entry.event == "task_started":
                    yield f"{entry} comes before the checkpoint {each['title']} was accepted"
