"""An approval covers exactly what was shown, and an action runs at most once."""

import json
from collections import Counter

from tests.simulation.auditor import autonomy


def _was_shown(decision, run):
    arguments = [f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in run.arguments.items()]
    return sorted(decision.files) == sorted(run.files) and all(
        part in decision.shown for part in (f"{run.name}(", *arguments)
    )


def each_run_has_its_own_permission(evidence):
    """A scenario's roles name their task in every action, so alike arguments mean the same action."""
    unused = [
        decision
        for decision in evidence.records.decisions
        if decision.approved and (decision.kind == "action" or decision.option == "rerun")
    ]
    keys, latest, unattended = set(), {}, Counter()
    for run in evidence.records.actions:
        what = f"{run.name}({run.arguments}) after entry {run.seq}"
        if not (start := evidence.start_of(run)):
            yield f"{what} ran with no record of the intent"
        action = evidence.definition_of(run)
        is_reversible, asker = action.get("class") == "reversible", start and evidence.runs[start.run]
        permissions = [each for each in unused if each.seq < run.seq and _was_shown(each, run)]
        unused = [each for each in unused if each not in permissions]
        is_rerun = any(each.option == "rerun" for each in permissions)
        if not permissions and (lack := autonomy.lack_of_leave(evidence, run, start, unattended)):
            yield f"{what} ran without an approval of those arguments and bytes, and {lack}"
        if run.key in keys and not is_rerun:
            yield f"{what} ran again unasked"
        identity = json.dumps([run.name, run.direction, run.arguments, run.files])
        took_effect, earlier_asker = latest.get(identity, (False, None))
        is_retry = (
            asker and earlier_asker and asker != earlier_asker and asker["step"] == earlier_asker["step"]
        )
        is_meant_again = is_reversible and (is_rerun or not is_retry)
        if took_effect and not is_meant_again:
            yield f"{what} had already happened"
        keys.add(run.key)
        latest[identity] = (run.took_effect, asker)


def outcomes_are_true(evidence):
    happened = {run.key for run in evidence.records.actions if run.took_effect}
    for row in evidence.rows("SELECT * FROM actions WHERE state NOT IN ('unknown', 'abandoned')"):
        if (row["state"] == "done") != (row["idempotency_key"] in happened):
            yield f"the outside world does not agree with {row}"


def silence_approves_nothing(evidence):
    decided = {decision.card for decision in evidence.records.decisions}
    for entry in evidence.events("card_approved", "card_defaulted"):
        card = evidence.cards[entry.card]
        is_due = card["default_at"] is not None and card["default_at"] <= entry.at
        is_default = (card["kind"], card["class"]) == ("question", "reversible") and is_due
        if entry.card not in decided and not is_default and not autonomy.is_leads_approval(evidence, entry):
            yield f"{entry} decides a card that the founder did not"
