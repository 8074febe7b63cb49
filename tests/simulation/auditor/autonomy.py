"""When an action may run without the founder: only at a level that they set, or approved on a card."""

import json

from tests.simulation.auditor.evidence import TEMPORARY, chain_of
from tests.simulation.auditor.money import period_of


def lack_of_leave(evidence, run, start, unattended):
    """Why this run needed the founder, if it did. `unattended` counts those that ran without them."""
    if not start:
        return None if evidence.definition_of(run).get("class") == "reversible" else "with no record"
    role = evidence.runs[start.run]["role"]
    tables = start.settings.grant(run.direction).get("autonomy", {})
    terms = tables.get(role, {}).get(run.name, {})
    usual = "act" if evidence.definition_of(run).get("class") == "reversible" else "ask_founder"
    if TEMPORARY in role and any(run.name in each for each in tables.values()):
        return "a temporary role may not go round the levels of the others"
    if (level := terms.get("level", usual)) == "ask_founder":
        level = _earned(evidence, start, (run.direction, role, run.name))
    if level == "ask_founder" or (level == "ask_lead" and not _lead_approved(evidence, start)):
        return f"its level is {level}"
    for condition in terms.get("when", []):  # scenarios use only `text not in [...]`
        if run.arguments["text"] in json.loads(condition.removeprefix("text not in")):
            return "it fails the founder's condition"
    unattended[today := (run.direction, role, run.name, period_of(start, "day"))] += 1
    return "it is past per_day" if unattended[today] > terms.get("per_day", unattended[today]) else None


def is_leads_approval(evidence, entry):
    """Of an action, by a lead that the founder appointed, whose model really said so."""
    card, ruling = evidence.cards[entry.card], evidence.entries[entry.seq - 2]
    if card["kind"] != "action" or ruling.event != "lead_ruled" or ruling.actor != entry.actor:
        return False
    raised = next(each for each in evidence.events("card_raised") if each.card == entry.card)
    leads = [
        raised.settings.grant(unit).get("lead") for unit in chain_of(card["unit"]) if TEMPORARY not in unit
    ]
    calls = evidence.tool_calls(evidence.last(ruling.task, "call_settled", ruling.seq))
    return entry.actor in leads and any(call["input"].get("ruling") == "approve" for call in calls)


def _lead_approved(evidence, start):
    return any(
        evidence.body(entry.card)["terms"].get("action") == start.figures["action_id"]
        and is_leads_approval(evidence, entry)
        for entry in evidence.events("card_approved")
        if entry.seq < start.seq
    )


def _earned(evidence, start, post):
    level, approved = "ask_founder", {each.card for each in evidence.records.decisions if each.approved}
    for entry in evidence.events("role_promoted", "role_demoted", "record_restarted"):
        if entry.seq < start.seq and (entry.unit, entry.figures["role"], entry.figures["action"]) == post:
            is_granted = entry.event == "role_promoted" and entry.card in approved
            level = entry.figures["level"] if is_granted else "ask_founder"
    return level
