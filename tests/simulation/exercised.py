"""How often a trial really went down each path, counted from its store."""


def _entries(event, condition="1"):
    joined = "journal LEFT JOIN cards ON cards.id = card LEFT JOIN tasks ON tasks.id = journal.task"
    return f"{joined} WHERE event = '{event}' AND {condition}"


def _done(condition):
    return f"tasks WHERE state = 'done' AND {condition}"


def _stages(key, value):
    return f"steps WHERE done AND stored_method ->> '{key}' {value}"


def _said(words):
    return f"journal.text IN (SELECT hash FROM artifacts WHERE CAST(body AS TEXT) LIKE '{words}')"


PATHS = {
    "unknown outcomes": _entries("action_unknown"),
    "landings": _entries("task_landing"),
    **{f"{route} tasks done": _done(f"route = '{route}'") for route in ("relay", "panel", "team")},
    "parts done": _done("parent"),
    "tasks of a direction's lead done": _done("milestone IS NOT NULL"),
    "stages by code": _stages("by", "= 'code'"),
    "stages by the founder": _stages("by", "= 'founder'"),
    "parallel stages": _stages("parallel", "> 1"),
    "workflow returns": _entries("steps_undone", "route IN ('relay', 'panel')"),
    "steps back": _entries("steps_undone", "route = 'planned'"),
    "replans": _entries("task_replanning"),
    "checks passed": _entries("checks_passed"),
    "built-in checks failed": f"journal WHERE checker IS NOT NULL AND {_said('The check `@%')}",
    "QA acceptances": _entries("task_accepted", "actor = 'inspector'"),
    "QA returns": _entries("task_returned", "actor = 'inspector'"),
    "temporary roles": _entries("temporary_created", "figures NOT LIKE '%/%'"),
    "temporary teams": _entries("temporary_created", "figures LIKE '%/%'"),
    "missed deadlines": _entries("task_overdue"),
    "steerings": _entries("direction_steered"),
    **{
        f"{kind} cards approved": _entries("card_approved", f"cards.kind = '{kind}'")
        for kind in ("acceptance", "roadmap", "checkpoint", "canon", "manual")
    },
    "schedule firings": _entries("trigger_fired", "figures LIKE '%hourly%'"),
    "task firings": _entries("trigger_fired", "figures NOT LIKE '%hourly%'"),
    "starts with a resource": _entries("task_started", "uses != ''"),
    "memories": _entries("memory_added"),
    "cards behind a cap": _entries("card_raised", "figures LIKE '%waiting%'"),
    "merged questions": _entries("card_joined"),
    "defaults": _entries("card_defaulted"),
    "snoozes": _entries("card_snoozed"),
    "conditions": "cards WHERE condition IS NOT NULL",
    "corrected rows": _entries("action_corrected"),
    **{
        f"calls at {level}": _entries("action_proposed", f"figures ->> 'level' = '{level}'")
        for level in ("act", "notify", "ask_lead")
    },
    "rulings of leads": _entries("lead_ruled"),
    "promotions": _entries("role_promoted"),
    "demotions": _entries("role_demoted"),
    "ideas": "ideas",
    "ideas rejected": _entries("idea_rejected"),
    "openings by the lead": "lives WHERE opened_by != 'founder'",
    "openings by the founder": "lives WHERE opened_by = 'founder'",
    "reopenings": "ideas WHERE follows AND direction IS NOT NULL",
    "closings": "lives WHERE closed_at",
    **{
        f"gates with {outcome}": _entries("gate_decided", f"figures ->> 'outcome' = '{outcome}'")
        for outcome in ("no grounds", "too little data", "grounds")
    },
    **{
        f"experiments {state}": f"experiments WHERE state = '{state}'"
        for state in ("met", "missed", "unmeasured", "withdrawn")
    },
    "signals": "signals",
    "reviews": _entries("review_called"),
    "expansions": _entries("direction_expanded"),
    "moves of money": _entries("money_moved"),
    "overrides": _entries("budget_set", "figures ->> 'override'"),
    "versions adopted": _entries("version_adopted"),
    "wakes of the holding's lead": "tasks WHERE stage = 'govern'",
    "refusals to the holding's lead": _entries("tool_refused", "tasks.stage = 'govern'"),
    **{
        f"{kind} cards": f"cards WHERE kind = '{kind}'"
        for kind in ("opening", "funding", "closing", "version", "gate", "review")
    },
}


def count(store):
    return {name: store.execute(f"SELECT count(*) FROM {rows}").fetchone()[0] for name, rows in PATHS.items()}
