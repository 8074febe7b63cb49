"""Requests for the providers' tests."""

from dataclasses import replace

from holdco.models.port import Occasion, Request
from holdco.transcript import Said

OCCASION = Occasion("execute", "executor", "site", "T-0001", "Write the guide", 1, 1)
TOOLS = tuple(
    {"name": name, "description": f"Does {name}", "input_schema": {"type": "object", "properties": {}}}
    for name in ("write_file", "submit_result")
)


def request(*messages, system="You do one step.", tools=TOOLS, **occasion):
    return Request(system, tools, messages or (Said("Begin T-0001."),), replace(OCCASION, **occasion))


async def ask(provider, *messages, **fields):
    return await provider.call(request(*messages, **fields), lambda fragment: None)
