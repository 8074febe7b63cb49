"""A role asks for a capability that it lacks. Only the founder's decision, never the asking, grants it."""

from holdco.capabilities import BUILT_IN, Capability, held_within, parse_all
from holdco.company import cards, gate, organisation, runs, settings, tasks
from holdco.company.budgets.reservations import Held
from holdco.company.cards import Body, Kind
from holdco.company.settings import Settings
from holdco.company.versions import keeping
from holdco.names import HOLDING, direction_of, is_temporary, lineage
from holdco.refusal import Refusal, mistake, nearest
from holdco.store.transaction import Tx
from holdco.text import quoted
from holdco.transcript import ToolResult


def request(tx: Tx, task_id: int, call_id: str, wanted: Capability, reason: str) -> ToolResult | Held:
    if not (found := gate.current_run(tx, task_id)):
        return Held.PARKED
    task, run = found
    now = settings.current(tx)
    check_grantable(now, wanted)
    lacking = _lacking(now, task.unit, run.role, wanted)
    card = cards.latest(tx, runs.call_topic(run))
    if not lacking:
        if keeping.gain(tx, task, wanted):  # its run is taken up again, with the tool among its own
            tasks.yield_slot(tx, task, f"it now holds {wanted}")
            return Held.PARKED
        granted = ToolResult(call_id, f"You hold {wanted}. The task's own write scope still applies.")
        return gate.finish_tool(tx, task, run.id, granted, f"holds {wanted}")
    if any(map(is_temporary, lacking)):
        raise Refusal(
            "not_permitted", "A temporary grant is not widened. Say in your summary what you lacked."
        )
    if card and card.state != "open":
        raise Refusal("not_permitted", f"{wanted} was not granted. {card.note or 'Go on without it.'}")
    above = [unit for unit in lineage(task.unit) if unit not in lacking]
    source = (
        "It is beyond the mandate, which would be amended for the whole holding."
        if HOLDING in lacking
        else f"The first unit that holds it is {above[0]}."
    )
    holders = ", ".join("the mandate" if name == HOLDING else name for name in lacking)
    body = Body(
        facts=f"{run.role}, working on {task.label} ({task.title}), gives this reason: "
        f"{quoted(reason)}\n\n{source}",
        question=f"Add {wanted} to the capabilities of {holders}?",
        if_approved="It is written into their settings, and stays until you take it out.",
        if_rejected="The role is told so, and goes on without it.",
        terms={"capability": str(wanted), "holders": lacking},
    )
    title = f"{'Amend the mandate with' if HOLDING in lacking else 'Grant'} {wanted}"
    card = cards.raise_card(
        tx,
        Kind.AUTHORITY,
        "irreversible",
        task.unit,
        runs.call_topic(run),
        title,
        body,
        task=task.id,
        actor=run.role,
    )
    cards.wait_for(tx, task, card)
    return Held.PARKED


def grant(tx: Tx, capability: str, holders: list[str]) -> None:
    """Each holder is a unit, or a role's file."""
    check_grantable(settings.current(tx), Capability.parse(capability))
    changes = {}
    for holder in holders:
        path, keys = (holder, ()) if holder.endswith(".toml") else settings.place_of(holder)
        table = organisation.in_force(tx, path)
        for key in keys:
            table = table.get(key, {})
        if holder.endswith(".toml") and "capabilities" not in table:
            continue  # the role has since been deleted, or been given all of its unit's
        if capability not in (held := table.get("capabilities", [])):
            changes[path, (*keys, "capabilities")] = [*held, capability]
    if changes:
        organisation.amend(tx, changes)


def check_grantable(now: Settings, wanted: Capability) -> None:
    known = [*BUILT_IN, *now.holding.actions]
    if wanted.name not in known:
        raise mistake(f"There is no capability {wanted.name}.{nearest(wanted.name, known)}")
    for barred in parse_all(now.holding.mandate.exclusions):
        named = barred.name == wanted.name and wanted.pattern is not None and barred.excludes(wanted.pattern)
        if named or barred.contains(wanted):
            raise Refusal("not_permitted", f"The mandate excludes {barred}, so it cannot be granted.")


def _lacking(now: Settings, unit: str, role_name: str, wanted: Capability) -> list[str]:
    lacking = [
        name for name in lineage(unit) if not held_within(parse_all(now.grant(name).capabilities), wanted)
    ]
    role = now.roles(direction_of(unit)).get(role_name)
    own = role.file.capabilities if role else None
    if role and own is not None and not held_within(parse_all(own), wanted):
        if not role.path:
            raise Refusal("not_permitted", f"The built-in role {role.name} is not widened. Go on without it.")
        return [role.path, *lacking]
    return lacking
