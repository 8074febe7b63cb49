"""A holding with one MCP server, `shop`."""

import json
import sys

from tests.support import mcp_server
from tests.support.holding import FILES

TOKEN = "token-of-the-shop"
LOOK = {
    "name": "look",
    "description": "Look at an item.",
    "inputSchema": {"type": "object", "properties": {"item": {"type": "string"}}},
    "annotations": {"readOnlyHint": True, "destructiveHint": False},
}
LINES = {"type": "array", "items": {"type": "object", "required": ["count"]}}
ORDER = {
    "name": "order",
    "inputSchema": {
        "type": "object",
        "properties": {"lines": LINES, "item": {"type": "string"}},
        "required": ["item"],
    },
}
HELD = [*FILES, "shop__look", "shop__order"]


class Shop:
    def __init__(self, holding, folder):
        self.holding, self.folder = holding, folder
        self.offer(LOOK, ORDER)
        (folder / "token").write_text(TOKEN)

    def offer(self, *tools):
        (self.folder / "tools.json").write_text(json.dumps(tools))

    def install(self, url=None, mandate=None, **keys):
        way = (
            {"url": url, "headers": {"Authorization": "Bearer {SHOP_TOKEN}"}}
            if url
            else {"command": [sys.executable, "-S", mcp_server.__file__, str(self.folder)]}
        )
        table = way | {"secrets": {"SHOP_TOKEN": {"file": str(self.folder / "token")}}} | keys
        self.holding.mandate(top={"servers": {"shop": table}}, capabilities=HELD, **(mandate or {}))
        self.holding.direction(capabilities=HELD)
        return self

    def classed(self, **classes):
        self.holding.cli("server", "refresh")
        for tool, name in classes.items():
            self.holding.cli("server", "class", f"shop__{tool}", name)
        return self

    @property
    def calls(self):
        return self._lines("calls.jsonl")

    @property
    def starts(self):
        return self._lines("starts")

    def states(self):
        (server,) = self.holding.json("server", "list")
        return {tool["capability"]: tool["class"] or tool["state"] for tool in server["tools"]}

    def _lines(self, name):
        file = self.folder / name
        return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []
