"""The loopback server is the judge in other tests, so it must be able to say no."""

import json
import tomllib

import aiohttp
import pytest

from holdco.transcript import Said, ToolResult
from holdco.workspace.model_schema import Model
from tests.models.requests import TOOLS, ask
from tests.support.messages_server import KEY, MODEL, MessagesServer, text

HEADERS = {"x-api-key": KEY, "anthropic-version": "2023-06-01"}
CALL = {"type": "tool_use", "id": "a", "name": "write_file", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "a", "content": "ok"}
MARKED = {**text("x" * 8000), "cache_control": {"type": "ephemeral"}}


def turns(*contents):
    roles = ("user", "assistant")
    return {"messages": [{"role": roles[n % 2], "content": content} for n, content in enumerate(contents)]}


async def post(server, changes, headers=HEADERS):
    body = {"model": MODEL, "max_tokens": 100, "stream": True, **turns("Hi"), **changes}
    async with (
        aiohttp.ClientSession() as session,
        session.post(f"{server.url}/v1/messages", data=json.dumps(body), headers=headers) as response,
    ):
        return response.status, await response.text()


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"temperature": 0}, "temperature: Extra inputs"),
        ({"max_tokens": 0}, "max_tokens"),
        ({"tool_choice": {"type": "any"}}, "tool_choice"),
        ({"thinking": {"type": "enabled", "budget_tokens": 1024}}, "thinking.type"),
        ({"output_config": {"effort": "some"}}, "effort"),
        ({"tools": [{**TOOLS[0], "name": "a.b"}]}, "name: String should match"),
        ({"tools": [{**TOOLS[0], "input_schema": {}}]}, "should be 'object'"),
        ({"tools": [{**TOOLS[0], "input_schema": {"type": "object", "anyOf": []}}]}, "top level"),
        ({"tools": [{**TOOLS[0], "input_schema": {"type": "object", "$ref": "#/$defs/A"}}]}, "is invalid"),
        ({"tools": [TOOLS[0]] * 2}, "must be unique"),
        ({"messages": 3}, "wrong shape"),
        (turns(), "at least one"),
        (turns("Hi", "Well,"), "prefill"),
        (turns("Hi", [], "Hi"), "non-empty"),
        (turns([text(" ")]), "non-whitespace"),
        (turns("\ud800"), "not valid JSON"),
        (turns([{**text("Hi"), "parsed_output": None}]), "Extra inputs"),
        (turns("Hi", [CALL], "Hi"), "without `tool_result`"),
        (turns("Hi", [CALL], [text("Hi"), RESULT]), "without `tool_result`"),
        (turns([RESULT]), "unexpected `tool_use_id`"),
        (turns("Hi", [CALL], [RESULT], [CALL], [RESULT]), "ids must be unique"),
        (turns("Hi", [CALL], [{**RESULT, "content": "", "is_error": True}]), "cannot be empty"),
        (
            turns("Hi", [{"type": "thinking", "thinking": "Hm", "signature": "x"}, CALL], [RESULT]),
            "signature",
        ),
        (turns([MARKED] * 5), "maximum of 4"),
    ],
)
async def test_an_invalid_request_is_rejected_and_not_billed(changes, reason):
    with MessagesServer() as server:
        code, body = await post(server, changes)
    error = json.loads(body)["error"]
    assert (code, error["type"], server.micros) == (400, "invalid_request_error", 0)
    assert reason in error["message"]
    assert server.rejections == [error["message"]]


@pytest.mark.parametrize(("missing", "expected"), [("x-api-key", 401), ("anthropic-version", 400), ("", 200)])
async def test_a_request_needs_its_headers(missing, expected):
    with MessagesServer() as server:
        code, _ = await post(server, {}, {name: value for name, value in HEADERS.items() if name != missing})
    assert code == expected


async def test_only_a_marked_and_unchanged_prefix_is_read_from_the_cache():
    with MessagesServer() as server:
        for content in ([MARKED], [MARKED, text("More")], [text("First"), MARKED], MARKED["text"]):
            await post(server, turns(content))
    assert [usage["cache_read_input_tokens"] for usage in server.usages] == [0, 2004, 0, 0]
    assert server.micros == (5010 + 60) + (401 + 10 + 60) + (5025 + 60) + (4008 + 60)


async def test_a_broken_responder_fails_the_test():
    with pytest.raises(ZeroDivisionError), MessagesServer(lambda body: 1 / 0) as server:
        await post(server, {})


def test_its_settings_are_a_valid_model():
    with MessagesServer() as server:
        assert Model.model_validate(tomllib.loads(server.settings)).base_url == server.url


async def test_the_cooperative_responder_plays_every_duty(serve):
    _, provider = serve()
    for name in ("submit_plan", "submit_verdict"):
        answer = await ask(provider, tools=({**TOOLS[0], "name": name},))
        assert answer.reply.calls[0].name == name
    first = (await ask(provider, Said("Task T-0007"))).reply
    second = (await ask(provider, Said("Task T-0007"), first, ToolResult(first.calls[0].id, "ok"))).reply
    assert (first.calls[0].input["path"], second.calls[0].name) == ("T-0007.md", "submit_result")
