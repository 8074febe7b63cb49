"""Carrying out an action that is a server's tool, and keeping the store's listings true."""

from holdco.company.actions import servers
from holdco.company.actions.actions import ActionState, Order
from holdco.company.settings import Settings
from holdco.runtime.services import Services
from holdco.text import as_data, cut_middle
from holdco.tools.servers.port import ServerFault
from holdco.workspace.server_schema import ServerTool

LONGEST_RESULT_CHARACTERS = 30_000
ASK_AGAIN_MILLISECONDS = 60_000


async def send(services: Services, direction: str, order: Order, tool: ServerTool) -> None:
    name, was_sent = tool.server_name, False
    try:
        async with services.servers.ready(direction, name, tool.server) as (connection, tools):
            await services.write(servers.note_listing, name, tool.server.source, tools)
            if (present := tools.get(order.record.name)) and present.pin == tool.listed.pin:
                was_sent = True
                outcome = await connection.call(present.name, order.arguments, order.record.idempotency_key)
                state = ActionState.FAILED if outcome.is_error else ActionState.DONE
                shown = cut_middle(services.vault(outcome.text), LONGEST_RESULT_CHARACTERS)
                text = as_data(order.record.name, shown or "(It returned nothing.)")
            else:
                state, text = ActionState.VOID, "its server has changed its definition"
    except ServerFault as fault:
        await _note_failure(services, name, direction, order.record.task, fault)
        # Whether a reversible call happened is not worth the founder's time.
        state = ActionState.UNKNOWN if was_sent and tool.card_class != "reversible" else ActionState.FAILED
        fate = "The call may have had its effect." if was_sent else "The call was not sent."
        said = fault.said and as_data(f"the server {name}", fault.said)
        text = f"The server {name} failed. {fault.problem} {fate}\n{said}".strip()
    elapsed = services.milliseconds_since_admitted(order.record.task)
    await services.write(servers.end_call, order, state, text, elapsed)
    services.announce_change()


class Listings:
    """A tool cannot be offered before its server has listed it, so the first task that holds one asks."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._has_servers = False
        self._asked_at: dict[tuple[str, str], int] = {}

    async def obey(self, now: Settings) -> None:
        self._has_servers, pool = bool(now.holding.servers), self._services.servers
        if pool.directions:
            pool.retire(await self._services.write(servers.halted, pool.directions), now.holding.servers)

    async def complete_for(self, task: int) -> None:
        if not self._has_servers or self._services.ports.stand_in:
            return
        services = self._services
        direction, unlisted = await services.write(servers.unlisted_for, task)
        for name, server in unlisted.items():
            asked_at = self._asked_at.get((name, server.source))
            if asked_at is None or services.ports.clock() - asked_at > ASK_AGAIN_MILLISECONDS:
                try:
                    async with services.servers.ready(direction, name, server) as ready:
                        await services.write(servers.note_listing, name, server.source, ready.tools)
                except ServerFault as fault:
                    await _note_failure(services, name, direction, task, fault)
                self._asked_at[name, server.source] = services.ports.clock()


async def _note_failure(services: Services, name: str, direction: str, task: int, fault: ServerFault) -> None:
    problem = f"{fault.problem} {fault.remedy}"
    await services.write(servers.note_failure, name, direction, problem, fault.said, task)
