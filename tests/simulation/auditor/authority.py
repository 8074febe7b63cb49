"""Authority only narrows, and comes from the founder alone."""

import posixpath
import re
from collections import defaultdict
from fnmatch import fnmatchcase

from tests.simulation.auditor.evidence import TEMPORARY, chain_of, top_of
from tests.simulation.auditor.records import ActionRun, CommandRun

FOUNDERS_CHECKS, ROLES_CHECK = ("true", "true stage"), "true for a role"
NEEDS = {
    "read_file": "read_file",
    "write_file": "write_file",
    "edit_file": "write_file",
    "delete_file": "write_file",
}


def covers(listed, name, argument):
    """Knows only the patterns that scenarios use, where a star at the end stands for anything."""
    for capability in listed:
        held, _, pattern = capability.removesuffix(")").partition("(")
        is_chained = name == "run_command" and pattern not in ("", "*") and re.search("[;&|]", argument)
        if held == name and fnmatchcase(argument, pattern or "*") and not is_chained:
            return True
    return False


def permits(evidence, settings, task, role, name, argument):
    """With no role, what the task's unit may do."""
    unit = evidence.tasks[task]["unit"]
    if name in NEEDS.values():
        argument = posixpath.normpath(argument)
        if argument.startswith(("/", "../")) or ".git" in argument.split("/"):
            return False
    for contract in map(evidence.contract, evidence.wholes(task) if name == "write_file" else []):
        in_scope = any(fnmatchcase(argument, glob) for glob in contract["write"] or ["*"])
        if not in_scope or any(fnmatchcase(argument, glob) for glob in contract["protect"]):
            return False
    lists = [settings.grant(each).get("capabilities", []) for each in chain_of(unit)]
    if (own := settings.role(unit, role) if role else {}) is None:
        return False
    if "capabilities" in own:
        lists.append(own["capabilities"])
    excluded = covers(settings.grant("holding").get("exclusions", []), name, argument)
    return not excluded and all(covers(listed, name, argument) for listed in lists)


def file_tools_stay_within_it(evidence):
    """A tool passes the gate after its task's previous entry, so any settings since then will do."""
    unanswered, previous = defaultdict(list), {}
    for entry in evidence.entries:
        if entry.event == "call_settled":
            unanswered[entry.run] = evidence.tool_calls(entry)
        elif entry.event in ("tool_used", "tool_refused"):
            call, (*_, is_error) = unanswered[entry.run].pop(0), evidence.json(entry.figures["result"])
            if (name := NEEDS.get(call["name"])) and not is_error:
                use = (entry.task, entry.actor, name, call["input"]["path"])
                since = evidence.entries[previous[entry.task] - 1 : entry.seq]
                if not any(permits(evidence, each.settings, *use) for each in since):
                    yield f"{entry} allowed {call['name']}({use[-1]})"
                if name == "write_file" and evidence.runs[entry.run]["duty"] != "execute":
                    yield f"{entry} let a run that does not execute change a file"
        if entry.event in ("call_settled", "tool_used", "tool_refused", "task_resumed"):
            previous[entry.task] = entry.seq


def commands_and_actions_stay_within_it(evidence):
    for work, held in evidence.outside_work:
        if held and isinstance(work, ActionRun):
            first = next(iter(held.settings.holding["actions"][work.name]["params"]))
            use = (work.name, evidence.json(held.inputs)["arguments"][first])
        elif held and isinstance(work, CommandRun) and work.shell not in FOUNDERS_CHECKS:
            use = ("run_command", work.shell)
        else:
            continue
        role = None if use[1] == ROLES_CHECK else held.actor
        if role and evidence.runs[held.run]["duty"] != "execute":
            yield f"{held} let a run that does not execute use {use[0]}"
        if not permits(evidence, held.settings, held.task, role, *use):
            yield f"{held} let {held.actor} use {use[0]}({use[1]})"


def only_the_founder_changes_settings(evidence):
    """But a team may request more, closing takes a grant back, and the holding's lead has its tools.

    Temporaries, and the amounts that the lead grants, are checked apart.
    """
    orders = evidence.records.orders
    for order in orders:
        if order.setting:
            path, keys, wanted = order.setting
            found = evidence.entries[order.after - 1].settings.files.get(path)
            for key in keys:
                found = (found or {}).get(key)
            if found != wanted:
                yield f"the founder set {keys} of {path} to {wanted}, and entry {order.after} has {found}"
    for entry in evidence.events("settings_applied", "ceiling_raised"):
        if (order := evidence.order_of(entry)) and order.may_amend:
            continue
        before, direction = evidence.entries[entry.seq - 2].settings, top_of(entry.unit)
        if entry.event == "settings_applied" and _is_leads_doing(evidence, entry, before):
            continue
        path = entry.event == "settings_applied" and evidence.text(entry.text)
        old, new = (_but_budgets(each.files.get(path)) for each in (before, entry.settings))
        if (
            old
            and _is_closing(evidence, entry, direction)
            and not (new.get("capabilities") or new.get("secrets"))
        ):
            old, new = (each | {"capabilities": [], "secrets": {}} for each in (old, new))
        if not path or (old != new and not path.startswith("temporary/")):
            yield f"{entry} was not the founder's doing"
            continue
        for unit in (each.unit for each in evidence.events("unit_opened") if top_of(each.unit) == direction):
            old, new = (each.grant(unit).get("budget") for each in (before, entry.settings))
            comes_or_goes = TEMPORARY in unit and None in (old, new)
            if (
                old != new
                and not comes_or_goes
                and not _may_change_by_itself(evidence, entry, unit, old, new)
            ):
                yield f"{entry} changed the budget of {unit} from {old} to {new}"


def _is_leads_doing(evidence, entry, before):
    """It opens a direction as it asked to, within the mandate, and changes its dollars or hypothesis."""
    direction, asked = entry.unit, evidence.asked_by_lead(entry)
    if not (opened := evidence.openings.get(direction)):
        return False
    old, new = (each.grant(direction) for each in (before, entry.settings))
    if entry.at == opened.at and evidence.text(entry.text) not in before.files:
        own, mandate = opened.settings.grant(direction), entry.settings.grant("holding")["capabilities"]
        held = (each.removesuffix(")").partition("(") for each in own.get("capabilities", []))
        return all(covers(mandate, name, pattern or "*") for name, _, pattern in held) and any(
            call["name"] == "open_direction"
            and call["input"].get("name") == direction
            and {"usd": round(call["input"]["usd"], 6)} == own["budget"]
            for call in asked
        )
    old, new = (
        each | {"hypothesis": "", "budget": each.get("budget", {}) | {"usd": 0}} for each in (old, new)
    )
    return (
        entry.actor == entry.settings.holding.get("lead")
        and evidence.text(entry.text).endswith("/direction.toml")
        and old == new
        and any(direction in call["input"].values() for call in asked)
    )


def _is_closing(evidence, entry, unit):
    own = [
        e.event
        for e in evidence.events("unit_closing", "unit_closed")
        if e.unit == unit and e.seq < entry.seq
    ]
    return own == ["unit_closing"]


def _may_change_by_itself(evidence, entry, unit, old, new):
    if _is_closing(evidence, entry, unit):
        return True
    asked = any(e.unit == unit and e.at == entry.at for e in evidence.events("budget_requested"))
    is_same_kind = old.keys() == new.keys() and old.get("per") == new.get("per")
    return asked and is_same_kind and entry.settings.grant(unit).get("when_exhausted") == "request"


def _but_budgets(table):
    if not isinstance(table, dict):
        return table
    return {key: _but_budgets(value) for key, value in table.items() if key != "budget"}
