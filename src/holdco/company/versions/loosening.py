"""What a proposal may never change, and what it may change only on a card."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from holdco.capabilities import Capability, held_within, parse_all
from holdco.company.settings import Settings, built_in_roles
from holdco.company.versions.versions import Change
from holdco.names import HOLDING
from holdco.refusal import Refusal
from holdco.workspace.differences import changed
from holdco.workspace.layout import folder_of, owner_of
from holdco.workspace.revisions import Data
from holdco.workspace.schema import RoleFile, Rules

_UNIT_KEYS = ("rules", "constraints", "lead", "qa", "checks", "canon", "language")
_LOWER_IS_TIGHTER = (
    *("wip_production", "rework_rounds", "attempts_per_step", "steps_per_task", "turns_per_run"),
    *("usd_per_task", "usd_per_day", "lead_backlog", "lead_wakes_per_day", "proposals_per_day"),
    *("temporaries", "temporary_hours", "tasks_per_chain", "lead_decision_minutes", "memory_characters"),
    *("command_seconds", "command_memory_mb", "command_processes", "evaluation_usd", "weekly_review_usd"),
)
_HIGHER_IS_TIGHTER = (
    *("promotion_agreement", "promotion_cases", "promotion_days", "promotion_pause_days"),
    *("irreversible_factor", "sample_share"),
)
_FREE_IN_A_STAGE = ("title", "instructions", "inputs", "outputs")


def concerns(now: Settings, change: Change) -> list[str]:
    """Why it needs the founder even if its cases pass. Whatever is not known to be safe is a concern."""
    name, direction = PurePath(change.path).stem, owner_of(change.path)
    match folder_of(change.path):
        case "roles":
            found = [*_of_role(name, change), *_of_copy(now, name, change)]
        case "workflows":
            found = [*_of_workflow(name, change)]
        case _:
            found = [*_of_unit(now, direction, change)]
    return [f"{change.path} holds for every direction."] * (direction == HOLDING) + found


def widens(before: list[str] | None, after: list[str] | None) -> bool:
    """None is all that the unit holds."""
    if before is None or after is None:
        return before is not None
    return not all(held_within(parse_all(before), Capability.parse(each)) for each in after)


def is_tighter(rule: str, before: Any, after: Any) -> bool:
    return (rule in _LOWER_IS_TIGHTER and after <= before) or (rule in _HIGHER_IS_TIGHTER and after >= before)


def _of_role(name: str, change: Change) -> Iterator[str]:
    new = RoleFile(**change.after)
    if not change.before:
        yield f"It adds the role {name}."
        return
    old = RoleFile(**change.before)
    if old.duty != new.duty:
        raise _never(change, f"change the duty of {name}")
    if (
        widens(old.capabilities, new.capabilities)
        or widens(old.grants, new.grants)
        or new.proposes > old.proposes
    ):
        raise _never(change, f"widen the authority of {name}")
    if (old.model, old.fallback_model) != (new.model, new.fallback_model):
        yield f"It changes the model of {name}."
    if old.usd_per_day is not None and (new.usd_per_day is None or new.usd_per_day > old.usd_per_day):
        yield f"It raises the daily ceiling of {name}."
    if not {*old.criteria} <= {*new.criteria} or not {*old.metrics} <= {*new.metrics}:
        yield f"It takes away or rewords what {name} is held to."
    if not {*new.decides} <= {*old.decides}:
        yield f"It lets {name} decide more alone."
    if old.on_request != new.on_request:
        yield f"It changes which work goes to {name}."
    is_told_otherwise = (old.instructions, old.skills, old.criteria) != (
        new.instructions,
        new.skills,
        new.criteria,
    )
    if old.duty in ("verify", "review", "lead") and is_told_otherwise:
        yield f"It changes how {name} judges work, which could loosen review."


def _of_copy(now: Settings, name: str, change: Change) -> Iterator[str]:
    if change.old or not change.inherited:
        return
    if (shared := now.data(f"roles/{name}.toml")) and {"capabilities", "grants", "usd_per_day"} & {*shared}:
        yield f"It makes a copy of roles/{name}.toml, which your later limits in that file will not reach."
    usual = next((each.name for each in now.usual_roles(owner_of(change.path), change.after["duty"])), name)
    if usual != name and not change.after.get("on_request") and usual not in built_in_roles():
        yield f"Its copy of {name} may take work that now goes to {usual}."


def _of_workflow(name: str, change: Change) -> Iterator[str]:
    before, after = change.before, change.after
    old, new = ({stage["name"]: stage for stage in each.get("stages", [])} for each in (before, after))
    if any(stage.get("command") not in (None, old.get(key, {}).get("command")) for key, stage in new.items()):
        raise _never(change, "give a stage a command")
    if before.get("designed_by") and not after.get("designed_by"):
        raise _never(change, "take designed_by away")
    if not before:
        yield f"It adds the workflow {name}."
        return
    if [*old] != [*new]:
        yield f"It adds, removes or reorders stages of {name}."
    for (key, *_), was, value in changed(before, after):
        if key not in ("description", "stages") and not (key == "criteria" and _adds(was, value)):
            yield f"It changes {key} of {name}, which could loosen review."
    for stage in (key for key in old if key in new):
        for key in _guarded(old[stage], new[stage], bool(before.get("designed_by"))):
            yield f"It changes {key} of the stage {stage}."


def _guarded(old: Data, new: Data, is_designed: bool) -> list[str]:
    """A check in the founder's own workflow runs with no capability, so only the founder adds one."""
    is_plain = old.get("by", "role") == "role" and not old.get("action")
    return [
        *dict.fromkeys(
            key
            for (key, *_), was, value in changed(old, new)
            if not (is_plain and key in _FREE_IN_A_STAGE and (key != "outputs" or was is None))
            if not (key == "criterion" and not was)
            if not (key == "checks" and is_designed and _adds(was, value))
        )
    ]


def _of_unit(now: Settings, direction: str, change: Change) -> Iterator[str]:
    for keys, was, value in changed(change.before, change.after):
        if keys[0] not in (("rules",) if direction == HOLDING else _UNIT_KEYS):
            raise _never(change, f"change {keys[0]}")
        if keys[0] == "rules":
            rule = keys[1]
            is_known = rule in Rules.model_fields and value is not None
            if not (is_known and is_tighter(rule, getattr(now.rules(direction), rule), value)):
                yield f"It could loosen the rule {rule}."
        elif not (keys[0] == "constraints" and _adds(was, value)):
            yield f"It changes {keys[0]}, which is yours to set."


def _adds(before: list[str] | None, after: list[str] | None) -> bool:
    return {*(before or [])} <= {*(after or [])}


def _never(change: Change, deed: str) -> Refusal:
    return Refusal("not_permitted", f"A proposal cannot {deed}. Only the founder can, in {change.path}.")
