"""What MCP servers have listed, how the founder has classed it, and how a call of one ends."""

from collections.abc import Iterable

from holdco.company import organisation, settings, tasks, units
from holdco.company.actions import actions
from holdco.company.actions.actions import ActionState, Order
from holdco.company.autonomy import track_records
from holdco.company.budgets import reservations
from holdco.company.events import Event, record
from holdco.company.settings import Settings, listing_file
from holdco.names import HOLDING
from holdco.refusal import Refusal, nearest
from holdco.store.transaction import Tx
from holdco.text import listed, one_line
from holdco.workspace.layout import HOLDING_FILE
from holdco.workspace.server_schema import Listed, Listing, Server, ServerTool, server_of

SHORTEST_PIN = 8


def find_server(now: Settings, name: str) -> Server:
    if not (server := now.holding.servers.get(name)):
        hint = nearest(name, list(now.holding.servers)) or f" Declare one under [servers] in {HOLDING_FILE}."
        raise Refusal("unknown_server", f"There is no server {name}.{hint}")
    return server


def find_tool(now: Settings, capability: str) -> ServerTool:
    if isinstance(tool := now.holding.actions.get(capability), ServerTool):
        return tool
    every = {name: each for server in now.holding.servers for name, each in now.listing(server).tools.items()}
    if faulty := every.get(capability):
        raise Refusal("unusable_tool", f"{capability} cannot be used: {faulty.problem}.")
    hint = nearest(capability, list(every))
    raise Refusal(
        "unknown_tool", f"No server has listed {capability}.{hint} To ask them again: holdco server refresh"
    )


def note_listing(tx: Tx, name: str, source: str, tools: dict[str, Listed]) -> list[str]:
    """Returns the tools that are new, changed or gone."""
    before = settings.current(tx).listing(name)
    pins = [{capability: each.pin for capability, each in found.items()} for found in (before.tools, tools)]
    changed = sorted({capability for capability, _ in pins[0].items() ^ pins[1].items()})
    if changed or before.problem or before.source != source:
        _keep(tx, name, Listing(source=source, tools=tools))
    if changed:
        record(tx, Event.SERVER_LISTED, HOLDING, text=listed(changed), figures={"server": name})
    return changed


def note_failure(tx: Tx, name: str, direction: str, problem: str, said: str, task: int | None = None) -> None:
    """What the server said may repeat a call's arguments, so it is purged with that call's task."""
    before = settings.current(tx).listing(name)
    if before.problem != problem:
        _keep(tx, name, before.model_copy(update={"problem": problem}))
    text = f"{problem}\n{said}".strip()
    record(tx, Event.SERVER_FAILED, direction, task=task, text=text, figures={"server": name})


def set_class(tx: Tx, capability: str, card_class: str | None, pin: str | None = None) -> ServerTool:
    """None takes the class away. `pin` is the beginning of the hash that the founder has read."""
    tool = find_tool(settings.current(tx), capability)
    if pin is not None and (len(pin) < SHORTEST_PIN or not tool.listed.pin.startswith(pin)):
        problem = f"{pin} is not the pin of {capability} as it now is."
        raise Refusal("changed_definition", f"{problem} Read it again: holdco server show {capability}")
    classing = card_class and {"class": card_class, "pin": tool.listed.pin}
    if classing or capability in tool.server.tools:
        organisation.amend(
            tx,
            {(HOLDING_FILE, ("servers", tool.server_name, "tools", capability)): classing},
            f"{capability} was classed",
        )
    return find_tool(settings.current(tx), capability)


def unlisted_for(tx: Tx, task_id: int) -> tuple[str, dict[str, Server]]:
    """A task's direction, and the servers that must be asked before its roles can be offered their tools."""
    task, now = tasks.get(tx, task_id), settings.current(tx)
    held = [each.name for each in now.authority(task.unit).listed()]
    return task.direction, {
        name: server
        for name, server in now.holding.servers.items()
        if (wanted := {each for each in held if server_of(each) == name})
        if now.listing(name).source != server.source or wanted - now.listing(name).tools.keys()
    }


def halted(tx: Tx, directions: Iterable[str]) -> set[str]:
    return {direction for direction in directions if units.halts(tx, direction)}


def end_call(tx: Tx, order: Order, state: ActionState, text: str, milliseconds: int) -> None:
    """VOID means that it was not sent, since the tool is no longer the one that was approved."""
    assert order.time
    reservations.settle_time(tx, order.time, milliseconds)
    if state is ActionState.UNKNOWN:
        actions.mark_unknown(tx, order.record, text)
    elif state is ActionState.VOID:
        tx.update("actions", order.record.id, {"state": state.value})
        task = tasks.get(tx, order.record.task)
        tasks.note(tx, task, Event.ACTION_HELD, run=order.record.run, text=text, figures=order.record.figures)
    else:
        actions.conclude(tx, order.record, state, text)


def notes(now: Settings) -> list[str]:
    """For `holdco check`, which starts no server."""
    found = []
    granted = [each.name for each in now.authority(HOLDING).listed()]
    for name, server in now.holding.servers.items():
        listing = now.listing(name)
        if listing.problem:
            found.append(f"The server {name} has failed. {one_line(listing.problem, 400)}")
        elif listing.source != server.source:
            found.append(f"The server {name} has not listed its tools yet: holdco server refresh {name}")
        else:
            found += [
                f"{each} is granted, but its server does not list it.{nearest(each, list(listing.tools))}"
                for each in dict.fromkeys(granted)
                if server_of(each) == name and each not in listing.tools
            ]
    return found


def _keep(tx: Tx, name: str, listing: Listing) -> None:
    path = listing_file(name)
    tx.run(
        "INSERT INTO settings_files (path, in_force) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET in_force = ?2",
        *(path, tx.clean_json(listing.model_dump())),
    )
    track_records.restart_outdated(tx, settings.reload(tx), [path])
    tx.stirred = True
