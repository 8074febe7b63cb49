"""Listing, showing and classing the tools of servers."""

import sys
import tomllib

import pytest

from holdco.workspace.write_back import patched
from tests.support.holding import call, result, run
from tests.support.mcp_server import serve
from tests.support.shop import LOOK, ORDER, TOKEN, Shop

ON_THE_SDK = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("shop")
@server.tool()
def look(item: str, counts: list[int]) -> str:
    return f"{sum(counts)} of {item}"
server.run()
"""


@pytest.fixture
def shop(holding, tmp_path):
    return Shop(holding, tmp_path).install()


def test_a_class_is_written_to_the_file_and_pinned_to_the_definition_that_was_read(holding, shop):
    assert "holdco server refresh shop" in holding.cli("server", "list")
    assert shop.starts == []
    shop.classed()
    pin = holding.json("server", "show", "shop__look")["pin"]
    assert "readOnlyHint" in holding.cli("server", "show", "shop__look")
    holding.cli("server", "class", "shop__look", "read", "--pin", pin[:12])
    written = tomllib.loads((holding.root / "holding.toml").read_text())["servers"]["shop"]["tools"]
    assert written == {"shop__look": {"class": "read", "pin": pin}}
    assert "\n[servers.shop.tools]\nshop__look = {" in (holding.root / "holding.toml").read_text()
    assert shop.states() == {"shop__look": "read", "shop__order": "unclassed"}

    shop.offer(LOOK | {"annotations": {"readOnlyHint": False}}, ORDER)
    shop.classed()
    assert "Read it again" in holding.cli("server", "class", "shop__look", "read", "--pin", pin, status=1)
    assert shop.states()["shop__look"] == "changed"
    assert shop.classed(look="unclassed", order="unclassed").states()["shop__look"] == "unclassed"
    assert "Did you mean shop__look?" in holding.cli("server", "show", "shop_look", status=1)


@pytest.mark.parametrize(
    "text",
    [
        '[servers.shop]\ncommand = ["x"]\n\n[mandate]\ngoals = []\n',
        '[servers]\nshop = { command = ["x"] }\n',
        '[servers]\nshop.command = ["x"]\n',
        '[servers]\nshop.command = ["x"]\nshop.start_seconds = 1\n',
        'servers.shop.command = ["x"]\n',
    ],
)
def test_classes_are_written_back_however_the_server_is_spelled(text):
    data = tomllib.loads(text)
    for name in ("shop__look", "shop__order"):
        data["servers"]["shop"].setdefault("tools", {})[name] = {"class": "read", "pin": "0"}
        text = patched(text, data)
        assert tomllib.loads(text) == data


def test_a_faulty_definition_costs_only_its_own_tool_and_odd_names_stay_apart(holding, shop):
    shop.offer(
        *(
            LOOK | {"name": name, "description": "\x1b[2J"}
            for name in ("a.b", "a/b", "x" * 100, "twin", "twin")
        ),
        LOOK | {"name": "vast", "description": "x" * 40_000},
        LOOK | {"name": "odd", "inputSchema": {"type": "object", "properties": {"a": {"type": 7}}}},
    )
    states = shop.classed().states()
    assert list(states.values()) == ["unclassed"] * 3 + ["unusable"] * 3
    assert max(map(len, states)) == 64
    assert "\x1b" not in holding.cli("server", "list") + holding.cli("server", "show", next(iter(states)))
    assert "more than once" in holding.cli("server", "class", "shop__twin", "read", status=1)


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ({"command": ["no-such-program"]}, "Install it"),
        ({"command": ["sh", "-c", "echo Bad $SHOP_TOKEN >&2"]}, "It ended before it answered"),
        ({"command": ["sh", "-c", "cat >/dev/null; true"], "start_seconds": 0.2}, "raise start_seconds"),
        ({"secrets": {"SHOP_TOKEN": {"env": "NOT_SET_ANYWHERE"}}}, "Set that variable"),
    ],
)
def test_a_server_that_does_not_answer_is_told_with_how_to_mend_it(holding, shop, keys, advice):
    shop.install(**keys)
    holding.cli("server", "refresh", status=1)
    assert advice in holding.cli("server", "list")
    assert TOKEN not in holding.cli("log")
    shop.install().classed()
    assert "failed" not in holding.cli("server", "list")


def test_a_wrong_token_and_a_missing_sdk_are_told_as_such(holding, shop, monkeypatch):
    with serve(shop.folder, "another-token") as url:
        shop.install(url)
        holding.cli("server", "refresh", status=1)
    assert "401. Check its headers and secrets" in holding.cli("server", "list")
    monkeypatch.delitem(sys.modules, "holdco.tools.servers.connection")
    monkeypatch.setitem(sys.modules, "mcp", None)
    holding.cli("server", "refresh", status=1)
    assert "holdco[mcp]" in holding.cli("server", "list")


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"url": "http://shop.example/mcp"}, "unencrypted"),
        ({"url": "https://shop.example/mcp", "headers": {}}, "no header sends SHOP_TOKEN"),
        ({"url": "https://shop.example/mcp", "command": ["shop"]}, "exactly one of command and url"),
        ({"command": ["python", "directions/site/work/shop.py"]}, "roles can change"),
    ],
)
def test_unsafe_settings_are_refused(holding, shop, keys, problem):
    shop.install(**keys)
    assert problem in holding.cli("server", "list", status=1)


def test_a_server_on_the_sdks_newest_protocol_is_used_too(holding, shop):
    shop.install(command=[sys.executable, "-c", ON_THE_SDK])
    holding.script(run("execute", call("shop__look", item="tea", counts=[1, 2]), result()))
    holding.add()
    holding.run()
    holding.cli("card", "approve", "Q-001")
    holding.run()
    assert "3 of tea" in holding.tool_results()[0][0]
