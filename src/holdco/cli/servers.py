"""`holdco server ...`"""

import json
from typing import TYPE_CHECKING, Any, get_args

import click

from holdco.cli.context import open_desk
from holdco.cli.output import json_option, print_json, print_table, say, section
from holdco.company import settings
from holdco.company.settings import Settings
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from holdco.text import one_line
from holdco.workspace.server_schema import Listed, ServerTool, ToolClass

if TYPE_CHECKING:
    from holdco.runtime.checkups.server_checkup import ServerCheck

NO_SERVERS = "No servers. Declare one under [servers] in holding.toml."
UNCLASSED = "unclassed"


@click.group()
def server() -> None:
    """See the tools of MCP servers, and class them."""


@server.command("list")
@click.argument("name", required=False)
@json_option
def list_servers(name: str | None, as_json: bool) -> None:
    """Each server's tools as it last listed them, with their classes. It starts no server."""
    now = open_desk().act(settings.current)
    found = [_server_as_data(now, each) for each in _chosen(now, name)]
    if as_json:
        print_json(found)
        return
    if not found:
        say(NO_SERVERS)
    for place, each in enumerate(found):
        say(*[""] * bool(place), f"{each['name']}: {one_line(each['target'])}")
        if each["problem"]:
            say(f"It has failed. {each['problem']}")
        if not each["is_listed"]:
            say(f"It has not listed its tools with these settings. Run: holdco server refresh {each['name']}")
        rows = [
            (tool["capability"], _state(tool), ", ".join(tool["held_by"]), one_line(tool["description"], 50))
            for tool in each["tools"]
        ]
        if rows or each["is_listed"]:
            print_table(("tool", "class", "held by", "the server says"), rows, "It has no tools.")


@server.command()
@click.argument("name", required=False)
def refresh(name: str | None) -> None:
    """Start a server, or all of them, and ask for its tools. No tool is called."""
    import asyncio

    desk = open_desk()
    desk.learn_secrets(run_commands=False)
    if not (names := _chosen(desk.act(settings.current), name)):
        say(NO_SERVERS)
    checks = dict(zip(names, asyncio.run(_check(desk, names)), strict=True))
    for each, check in checks.items():
        say(f"{each}: {check.finding}\n{check.remedy}".strip().replace("\n", "\n  "))
    if failed := [each for each, check in checks.items() if not check.is_ok]:
        raise Refusal("server_failed", f"No tools were listed by {', '.join(failed)}.")


@server.command()
@click.argument("tool")
@json_option
def show(tool: str, as_json: bool) -> None:
    """A tool's whole definition, which is what a class is pinned to."""
    from holdco.company.actions import servers

    now = open_desk().act(settings.current)
    found = servers.find_tool(now, tool)
    data, listed = _tool_as_data(now, tool, found.listed), found.listed
    if as_json:
        print_json(data | {"input_schema": listed.input_schema, "claims": listed.claims})
        return
    say(
        f"{tool}  {_state(data)}",
        f"Pin: {listed.pin}",
        f"Held by: {', '.join(data['held_by']) or 'no direction'}",
    )
    if first := next(iter(listed.params), None):
        say(f"A pattern, as in {tool}(PATTERN), applies to: {one_line(first)}")
    section("The server says", [listed.description])
    section("Its arguments", [json.dumps(listed.input_schema, indent=2, ensure_ascii=False)])
    if listed.claims:
        section(
            "Its other claims, which decide nothing",
            [json.dumps(listed.claims, indent=2, ensure_ascii=False)],
        )
    section("To class this definition", [f"holdco server class {tool} CLASS --pin {listed.pin[:12]}"])


@server.command("class")
@click.argument("tool")
@click.argument("card_class", metavar="CLASS", type=click.Choice([*get_args(ToolClass), UNCLASSED]))
@click.option("--pin", help="Refuse unless the definition is still the one that `server show` gave this pin.")
def set_class(tool: str, card_class: str, pin: str | None) -> None:
    """Class a tool, for as long as its definition stays the same.

    CLASS is read or reversible, which run without a card; publication, irreversible, canon or budget, as for
    an action; or unclassed.
    """
    from holdco.company.actions import servers

    classed = open_desk().act(servers.set_class, tool, None if card_class == UNCLASSED else card_class, pin)
    effect = "runs without a card" if classed.card_class == "reversible" else "asks you first"
    if not classed.is_classed:
        say(f"{tool} is unclassed, and always {effect}.")
    else:
        say(f"{tool} is {card_class}, pinned to {classed.listed.pin[:12]}. By default it {effect}.")


async def _check(desk: Desk, names: list[str]) -> list["ServerCheck"]:
    import asyncio

    from holdco.runtime.checkups.server_checkup import check_server

    return await asyncio.gather(*(check_server(desk, name) for name in names))


def _chosen(now: Settings, name: str | None) -> list[str]:
    from holdco.company.actions import servers

    if name is None:
        return list(now.holding.servers)
    servers.find_server(now, name)
    return [name]


def _server_as_data(now: Settings, name: str) -> dict[str, Any]:
    declared, listing = now.holding.servers[name], now.listing(name)
    return {
        "name": name,
        "target": declared.target,
        "is_listed": listing.source == declared.source,
        "problem": listing.problem,
        "tools": [_tool_as_data(now, *each) for each in listing.tools.items()],
    }


def _tool_as_data(now: Settings, capability: str, listed: Listed) -> dict[str, Any]:
    tool = now.holding.actions.get(capability)
    if not isinstance(tool, ServerTool):
        state, card_class = "unusable", None
    elif tool.is_classed:
        state, card_class = "classed", tool.classed_as
    else:
        state, card_class = "changed" if capability in tool.server.tools else UNCLASSED, None
    return {
        "capability": capability,
        "name": listed.name,
        "state": state,
        "class": card_class,
        "pin": listed.pin,
        "held_by": [each for each in now.directions if now.authority(each).offers(capability)],
        "description": listed.description,
        "problem": listed.problem,
    }


def _state(tool: dict[str, Any]) -> str:
    if tool["problem"]:
        return f"unusable: {tool['problem']}"
    return str(tool["class"] or f"{tool['state']}, asks you")


COMMANDS: list[click.Command] = [server]
