"""Trying one server outside the runtime: it is started, asked for its tools, and stopped."""

from dataclasses import dataclass

from holdco.company import settings
from holdco.company.actions import servers
from holdco.names import HOLDING
from holdco.runtime.desk import Desk
from holdco.runtime.servers.server_pool import ServerPool
from holdco.text import counted
from holdco.tools.servers.port import ServerFault
from holdco.workspace.server_schema import ServerTool


@dataclass(frozen=True)
class ServerCheck:
    is_ok: bool
    finding: str
    remedy: str


async def check_server(desk: Desk, name: str) -> ServerCheck:
    server = servers.find_server(desk.act(settings.current), name)
    pool = ServerPool(desk.workspace.root, desk.vault)
    try:
        async with pool.ready(HOLDING, name, server) as (_, tools):
            desk.act(servers.note_listing, name, server.source, tools)
    except ServerFault as fault:
        desk.act(servers.note_failure, name, HOLDING, f"{fault.problem} {fault.remedy}", fault.said)
        return ServerCheck(False, str(fault), fault.remedy)
    finally:
        await pool.close()
    actions = desk.act(settings.current).holding.actions
    usable = [actions[each] for each in tools if each in actions]
    unclassed = sum(isinstance(each, ServerTool) and not each.is_classed for each in usable)
    finding = f"It lists {counted(len(tools), 'tool')}."
    finding += f" Not classed, so asking you each time: {unclassed:,}." * bool(unclassed)
    finding += f" Not usable: {len(tools) - len(usable):,}." * (len(usable) < len(tools))
    is_settled = not unclassed and len(usable) == len(tools)
    return ServerCheck(True, finding, "" if is_settled else f"See them with: holdco server list {name}")
