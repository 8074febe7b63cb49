import asyncio
from contextlib import AsyncExitStack

import pytest

from holdco.amounts import Dimension
from holdco.company.faults import FaultKind
from holdco.models.openai_request import body_of
from holdco.models.port import ModelFault, Usage
from holdco.models.prices import rates_for
from holdco.models.providers import connect
from holdco.models.sizes import worst_case
from holdco.transcript import Picture, Reply, Said, Stop, ToolResult
from holdco.workspace.model_schema import Model
from tests.models.requests import ask, request
from tests.support import messages_server as api
from tests.support.chat_server import ChatServer, chunks, delta, usage

WRITE = api.tool("write_file", path="a.md", content="Привет 😀, in several fragments of a stream")
HI = delta("stop", content="Hi")
PICTURE = Picture("image/png", "aGVsbG8=", 1500, 1000)
LOOKED = (
    Said("Look."),
    Reply([{"type": "tool_use", "id": "a", "name": "write_file", "input": {}}], Stop.FINISHED, "earlier"),
)


@pytest.fixture
async def chat(tmp_path):
    async with AsyncExitStack() as stack:

        def start(*responses, **settings):
            server = stack.enter_context(ChatServer(api.in_turn(*responses), key=None))
            provider = connect(Model.model_validate(server.model | settings), tmp_path)
            stack.push_async_callback(provider.close)
            return server, provider

        yield start


async def fault_of(provider):
    with pytest.raises(ModelFault) as raised:
        await ask(provider)
    return raised.value.fault


async def test_a_reply_streams_with_its_calls_and_costs_what_the_server_bills(chat):
    server, provider = chat([api.thinking("Hm."), api.text("Writing."), WRITE, api.tool("submit_result")])
    fragments = []
    answer = await provider.call(request(), fragments.append)
    assert [call.name for call in answer.reply.calls] == ["write_file", "submit_result"]
    assert answer.reply.calls[0].input["content"].startswith("Привет 😀")
    assert "".join(fragments).startswith('Writing.\nwrite_file {"path"')
    assert (rates_for(provider.model).cost(answer.usage), answer.usage.total) == (
        server.micros,
        server.tokens,
    )

    await ask(
        provider, Said("Begin."), answer.reply, ToolResult(answer.reply.calls[0].id, "No.", is_error=True)
    )
    _, _, own, *results = server.requests[1]["messages"]
    assert own["reasoning_content"] == "Hm."
    assert [result["content"] for result in results] == ["Error: No.", "Error: Not run."]


@pytest.mark.parametrize(
    ("reported", "counted"),
    [
        (usage(100, 20), Usage(100, 20)),
        (usage(100, 20, prompt_tokens_details=None, total_tokens=120), Usage(100, 20)),
        (
            usage(100, 20, prompt_tokens_details={"cached_tokens": 60, "cache_write_tokens": 30}),
            Usage(10, 20, 60, 30),
        ),
        (usage(100, 20, completion_tokens_details={"reasoning_tokens": 15}), Usage(100, 20)),
        (usage(100, 20, completion_tokens_details={"reasoning_tokens": 50}), Usage(100, 70)),
        (usage(100, 20, total_tokens=135), Usage(100, 35)),
        (usage(0, 0), None),
        (usage(100, 0), None),
        (usage(100, -1), None),
        (usage("100", 20), None),
        (usage(100, 20, prompt_tokens_details={"cached_tokens": 101}), None),
        ({"choices": [], "usage": "none"}, None),
        ({"choices": []}, None),
    ],
)
async def test_usage_counts_each_token_once_and_is_dropped_when_in_doubt(chat, reported, counted):
    _, provider = chat(chunks(HI, reported))
    assert (await ask(provider)).usage == counted


async def test_a_running_count_is_not_taken_for_the_final_one(chat):
    _, provider = chat(chunks(usage(100, 1), HI))
    assert (await ask(provider)).usage is None


@pytest.mark.parametrize("index", [{}, {"index": 0}])
async def test_calls_that_share_an_index_or_have_none_stay_apart(chat, index):
    calls = [{"id": each, "function": {"name": "write_file", "arguments": {"path": each}}} for each in "ab"]
    _, provider = chat(chunks(*(delta(tool_calls=[call | index]) for call in calls), delta("stop")))
    assert [call.input for call in (await ask(provider)).reply.calls] == [{"path": "a"}, {"path": "b"}]


@pytest.mark.parametrize(
    ("response", "stop"),
    [
        (api.cut_off(WRITE), Stop.CUT_OFF),
        (api.malformed("write_file"), Stop.MALFORMED),
        (api.refusal(), Stop.REFUSED),
        (chunks(delta("stop", refusal="I cannot.")), Stop.REFUSED),
        (api.text('<tool_call>{"name": "write_file", "arguments": {}}</tool_call>'), Stop.FINISHED),
    ],
)
async def test_a_reply_says_why_it_stopped_and_can_be_sent_back(chat, response, stop):
    server, provider = chat(response)
    reply = (await ask(provider)).reply
    await ask(provider, Said("Begin."), reply)
    assert (reply.stop, server.rejections) == (stop, [])


@pytest.mark.parametrize(
    ("response", "kind", "words"),
    [
        (api.status(429, retry_after=0), FaultKind.OUTAGE, "429"),
        (api.status(500, headers={"x-should-retry": "true"}), FaultKind.OUTAGE, "500"),
        (api.status(503, "Loading model"), FaultKind.OUTAGE, "Loading model"),
        (api.status(429, type="insufficient_quota"), FaultKind.ACCOUNT, "Add credit"),
        (api.status(401), FaultKind.ACCOUNT, "sent no key"),
        (api.status(404), FaultKind.ACCOUNT, "base_url"),
        (api.status(307, headers={"location": "/v1/chat/completions"}), FaultKind.ACCOUNT, "base_url"),
        (api.status(400, "tiny does not support tools"), FaultKind.ACCOUNT, "tool calls"),
        (api.status(500, "image input is not supported"), FaultKind.ACCOUNT, "sees_pictures"),
        (api.status(400, "Use 'max_completion_tokens' instead."), FaultKind.ACCOUNT, "output_limit_field"),
        (api.status(400, "The maximum context length is 8192 tokens"), FaultKind.CONTEXT_FULL, "8192"),
        (api.status(400, "No"), FaultKind.REJECTED, "No"),
    ],
)
async def test_an_error_status_is_sorted_costs_nothing_and_is_never_retried(chat, response, kind, words):
    server, provider = chat(response)
    fault = await fault_of(provider)
    assert (fault.kind, fault.charged, len(server.requests)) == (kind, False, 1)
    assert words in fault.sentence


@pytest.mark.parametrize(
    "response",
    [
        *(
            each(WRITE)
            for each in (api.drop, api.ends_early, api.drops_midway, api.fails_midway, api.garbage)
        ),
        chunks(delta("error")),
        chunks(delta("stop", content=[1])),
        chunks([1]),
    ],
)
async def test_a_broken_stream_is_charged_and_never_retried(chat, response):
    server, provider = chat(response)
    fault = await fault_of(provider)
    assert (fault.kind, fault.charged, len(server.requests)) == (FaultKind.OUTAGE, True, 1)


async def test_cancelling_a_call_closes_its_connection(chat):
    server, provider = chat(api.hang(WRITE))
    began = asyncio.Event()
    call = asyncio.create_task(provider.call(request(), lambda fragment: began.set()))
    async with asyncio.timeout(30):
        await began.wait()
        call.cancel()
        while server.in_flight:
            await asyncio.sleep(0.01)
    await asyncio.wait([call])
    assert call.cancelled()


@pytest.mark.parametrize(
    ("settings", "field"),
    [
        ({}, "max_completion_tokens"),
        ({"base_url": "http://127.0.0.1:1"}, "max_tokens"),
        (
            {"base_url": "http://127.0.0.1:1", "output_limit_field": "max_completion_tokens"},
            "max_completion_tokens",
        ),
    ],
)
def test_the_limit_goes_in_the_field_that_the_server_obeys(settings, field):
    body = body_of(request(), Model(provider="openai", name="m", max_output_tokens=77, **settings))
    assert [name for name, value in body.items() if value == 77] == [field]


async def test_pictures_follow_the_tool_results_that_they_belong_to(chat):
    server, provider = chat(sees_pictures=True)
    await ask(provider, *LOOKED, ToolResult("a", "A scan.", pictures=(PICTURE,)))
    *_, result, shown = server.requests[0]["messages"]
    assert (result["content"], shown["role"]) == ("A scan.", "user")
    assert shown["content"][1] == {
        "type": "image_url",
        "image_url": {"url": "data:image/png;base64,aGVsbG8="},
    }


async def test_the_messages_api_gets_pictures_inside_the_result(serve):
    server, provider = serve()
    await ask(provider, *LOOKED, ToolResult("a", "A scan.", pictures=(PICTURE,)))
    _, picture = server.requests[0]["messages"][-1]["content"][0]["content"]
    assert picture["source"] == {"type": "base64", "media_type": "image/png", "data": PICTURE.data}


async def test_a_model_that_sees_no_pictures_is_told_so_and_sent_none(chat, serve):
    for server, provider in (chat(), serve(sees_pictures=False)):
        await ask(provider, *LOOKED, ToolResult("a", "A scan.", pictures=(PICTURE,)))
        assert "1 picture left out" in str(server.requests)
        assert PICTURE.data not in str(server.requests)


@pytest.mark.parametrize(
    ("settings", "least", "most"),
    [
        ({"provider": "anthropic"}, 1500 * 1000 // 750, 2500),
        ({"provider": "openai", "sees_pictures": True}, 1500 * 1000 // 16**2, 11_000),
        ({"provider": "openai"}, 0, 100),
    ],
)
def test_a_picture_counts_toward_the_reservation_of_a_model_that_sees_it(settings, least, most):
    model = Model.model_validate({"name": "m", "price": {"input": 1, "output": 1}} | settings)
    without, with_one = (
        worst_case(request(*LOOKED, ToolResult("a", "A scan.", pictures=pictures)), model, rates_for(model))
        for pictures in ((), (PICTURE,))
    )
    for dimension in (Dimension.TOKENS, Dimension.USD):
        assert least <= with_one[dimension] - without[dimension] <= most * 1.4


async def test_a_limit_too_large_for_a_servers_grammar_is_left_out_of_the_schema(chat, serve):
    fields = {"title": {"maxLength": 300}, "maxLength": {"anyOf": [{"type": "string", "maxLength": 20_000}]}}
    tool = {"name": "note", "description": "Notes", "input_schema": {"type": "object", "properties": fields}}
    for server, provider in (chat(), serve()):
        await ask(provider, tools=(tool,))
        assert "{'maxLength': 300}, 'maxLength': {'anyOf': [{'type': 'string'}]}" in str(server.requests)
