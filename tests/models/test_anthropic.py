import asyncio
import json
from dataclasses import replace

import pytest

from holdco.models.prices import rates_for
from holdco.transcript import Reply, Said, Stop, ToolResult, from_json, to_data
from holdco.workspace.model_schema import Model, Price
from tests.models.requests import TOOLS, ask, request
from tests.support import messages_server as api
from tests.support.messages_server import KEY, MODEL, MessagesServer, reply, text, thinking, tool

BEGIN = Said("Begin.")
RATES = rates_for(Model(provider="anthropic", name=MODEL, price=Price(input=2, output=10)))


def results(answer, words="ok"):
    return [ToolResult(call.id, words) for call in answer.reply.calls]


def kinds(body):
    return [[block["type"] for block in message["content"]] for message in body["messages"]]


async def test_a_reply_arrives_whole_and_is_streamed_on_the_way(serve):
    content = "é 🙂 line\n" * 100
    server, provider = serve([thinking("private"), text("Writing."), tool("write_file", content=content)])
    fragments = []
    answer = await provider.call(request(), fragments.append)

    assert (answer.reply.text, answer.reply.stop, answer.reply.model) == ("Writing.", Stop.FINISHED, MODEL)
    assert [(call.name, call.input) for call in answer.reply.calls] == [("write_file", {"content": content})]
    assert "".join(fragments) == "Writing.\nwrite_file " + json.dumps(
        {"content": content}, ensure_ascii=False
    )
    assert len(fragments) > 10
    assert answer.reply.context_tokens == answer.usage.total == server.tokens
    assert RATES.cost(answer.usage) == server.micros > 0


async def test_effort_and_the_output_limit_are_sent_and_nothing_else_is_added(serve):
    server, provider = serve(effort="low", max_output_tokens=500)
    await ask(provider)
    [body] = server.requests
    assert (body["output_config"], body["max_tokens"]) == ({"effort": "low"}, 500)
    assert body.keys() == {"model", "max_tokens", "system", "tools", "messages", "stream", "output_config"}


@pytest.mark.parametrize("calls_a_turn", [1, 15])
async def test_a_long_run_reads_most_of_its_input_from_the_cache(serve, calls_a_turn):
    turn = [thinking("Next."), *[tool("write_file", content="words " * 50)] * calls_a_turn]
    server, provider = serve(*[turn] * 20)
    messages, usages = [BEGIN], []
    for _ in range(20):
        answer = await ask(provider, *messages, system="Be careful. " * 400)
        messages += [answer.reply, *results(answer, "output " * 100)]
        usages.append(answer.usage)

    assert sum(usage.cache_read for usage in usages) >= 0.8 * sum(u.total - u.output for u in usages)
    assert sum(map(RATES.cost, usages)) == server.micros
    assert sum(kind == "thinking" for message in kinds(server.requests[-1]) for kind in message) == 19


async def test_another_run_of_a_role_reads_its_prompt_from_the_cache(serve):
    _, provider = serve()
    await ask(provider, Said("One task."), system="Be careful. " * 400)
    other = await ask(provider, Said("Another."), system="Be careful. " * 400)
    assert other.usage.cache_read > 1200


async def test_results_and_words_become_one_message_with_the_results_first(serve):
    server, provider = serve([tool("write_file"), tool("write_file")])
    first = await ask(provider, BEGIN)
    one, two = results(first)
    await ask(provider, BEGIN, first.reply, two, Said("Hurry."), one)
    assert kinds(server.requests[-1])[-1] == ["tool_result", "tool_result", "text"]


CALL = {"type": "tool_use", "id": "a", "name": "write_file", "input": {}}


def said_back(*blocks):
    return Reply(list(blocks), Stop.FINISHED, MODEL)


@pytest.mark.parametrize(
    "messages",
    [
        pytest.param([Said(" \n")], id="blank opening"),
        pytest.param([BEGIN, said_back(), Said("Again.")], id="empty reply"),
        pytest.param([BEGIN, said_back(text("\n\n")), Said("Again.")], id="blank reply"),
        pytest.param([BEGIN, said_back(text(""), CALL), ToolResult("a", "")], id="empty text and result"),
        pytest.param([BEGIN, said_back(CALL), ToolResult("a", "", is_error=True)], id="empty error"),
        pytest.param([BEGIN, said_back(CALL), Said("You were cut off.")], id="unanswered call"),
        pytest.param([BEGIN, said_back(text("Hm")), ToolResult("gone", "x")], id="result with no call"),
        pytest.param([BEGIN, said_back(text("Hm"))], id="prefill"),
        pytest.param([BEGIN, said_back({**text("Hm"), "parsed_output": None}), BEGIN], id="SDK field"),
        pytest.param([BEGIN, said_back({"type": "novel"}, text("Hm")), BEGIN], id="unknown block"),
        pytest.param(
            [Said("\udcff"), said_back({**CALL, "input": {"\ud800": "\udfff"}}), ToolResult("a", "\udc80")],
            id="lone surrogates",
        ),
    ],
)
async def test_an_awkward_history_is_sent_in_a_form_that_the_api_accepts(serve, messages):
    server, provider = serve()
    before = json.dumps([[to_data(message) for message in messages], TOOLS])
    await ask(provider, *messages, system="")
    assert (server.calls, server.rejections) == (1, [])
    assert json.dumps([[to_data(message) for message in messages], TOOLS]) == before


async def test_thinking_goes_back_unchanged_after_being_stored(serve):
    server, provider = serve([thinking("Hm, é."), thinking(""), tool("write_file", z=1, a=2)])
    first = await ask(provider, BEGIN)
    stored = from_json(json.dumps(to_data(first.reply), sort_keys=True).encode())
    await ask(provider, BEGIN, stored, *results(first))
    sent = server.requests[-1]["messages"][1]["content"]
    assert [block.get("thinking") for block in sent] == ["Hm, é.", "", None]


@pytest.mark.parametrize("change", ["model", "system", "tools", "message", "thinking"])
async def test_thinking_is_left_out_once_it_no_longer_fits(serve, change):
    server, provider = serve(*[[thinking("The word is sesame."), tool("write_file")]] * 2)
    first = await ask(provider, BEGIN)
    opening, earlier, fields = BEGIN, first.reply, {}
    match change:
        case "model":
            earlier = replace(earlier, model="claude-haiku-5-5")
        case "system":
            fields = {"system": "Edited."}
        case "tools":
            fields = {"tools": TOOLS[1:]}
        case "message":
            opening = Said("Begin again.")
        case "thinking":
            earlier = replace(earlier, blocks=json.loads(json.dumps(earlier.blocks).replace("sesame", "***")))
    messages = [opening, earlier, *results(first)]
    second = await ask(provider, *messages, **fields)
    await ask(provider, *messages, second.reply, *results(second), **fields)
    assert kinds(server.requests[-1])[1::2] == [["tool_use"], ["thinking", "tool_use"]]


@pytest.mark.parametrize(
    "response",
    [
        api.cut_off(thinking("A long thought")),
        api.cut_off([text("So"), thinking("A long thought")]),
        reply(text("So"), thinking("Signed, but last"), stop="max_tokens"),
        api.cut_off([thinking("Hm"), tool("write_file", content="A long file")]),
    ],
)
async def test_a_run_can_go_on_after_a_reply_was_cut_off(serve, response):
    server, provider = serve(response)
    first = await ask(provider, BEGIN)
    assert first.reply.stop is Stop.CUT_OFF
    assert all(call.input == {} for call in first.reply.calls)
    await ask(provider, BEGIN, first.reply, Said("Shorter, please."))
    assert (server.calls, server.rejections) == (2, [])


async def test_a_reply_longer_than_the_limit_is_cut_off_at_the_limit(serve):
    _, provider = serve(tool("write_file", content="x" * 5000), max_output_tokens=100)
    answer = await ask(provider)
    assert (answer.reply.stop, answer.usage.output, answer.reply.calls[0].input) == (Stop.CUT_OFF, 100, {})


@pytest.mark.parametrize(
    "raw",
    [
        '{"path": "a", "content": "half',
        '{"a": 1',
        "[1]",
        '"x"',
        "null",
        '{"a": NaN}',
        '{"a": 1e999}',
        "{} {}",
        pytest.param('{"a":' * 2000 + "1" + "}" * 2000, id="deep"),
    ],
)
async def test_unreadable_tool_input_is_malformed_and_costs_what_it_cost(serve, raw):
    server, provider = serve(api.malformed("write_file", raw))
    answer = await ask(provider)
    assert (answer.reply.stop, answer.reply.calls[0].input) == (Stop.MALFORMED, {})
    assert RATES.cost(answer.usage) == server.micros


async def test_a_call_with_no_arguments_is_not_malformed(serve):
    _, provider = serve(api.malformed("submit_result", ""))
    answer = await ask(provider)
    assert (answer.reply.stop, answer.reply.calls[0].input) == (Stop.FINISHED, {})


async def test_half_a_character_from_the_model_never_reaches_the_store(serve):
    _, provider = serve([text("a\ud83db"), api.malformed("write_file", '{"a": "\\ud83d"}').blocks[0]])
    answer = await ask(provider)
    assert answer.reply.text == "a\ufffdb"
    assert json.dumps(answer.reply.blocks, ensure_ascii=False).encode()


@pytest.mark.parametrize(
    ("response", "stop"),
    [
        (api.refusal(), Stop.REFUSED),
        (api.context_exceeded(), Stop.CONTEXT_FULL),
        (reply(tool("write_file"), stop="schema_enforcement_failed"), Stop.MALFORMED),
        (reply(text("Wait"), stop="pause_turn"), Stop.FINISHED),
    ],
)
async def test_each_stop_reason_has_its_meaning(serve, response, stop):
    server, provider = serve(response)
    answer = await ask(provider)
    assert (answer.reply.stop, RATES.cost(answer.usage)) == (stop, server.micros)


@pytest.mark.parametrize(
    "response",
    [
        api.no_usage(text("Hi")),
        api.inflated(text("Hi"), output_tokens=-5),
        api.inflated(text("Hi"), input_tokens=0, output_tokens=0),
        api.inflated(text("Hi"), input_tokens=10**30),
    ],
)
async def test_missing_or_impossible_usage_is_unknown_rather_than_zero(serve, response):
    _, provider = serve(response)
    answer = await ask(provider)
    assert (answer.reply.text, answer.usage, answer.reply.context_tokens) == ("Hi", None, 0)


@pytest.mark.parametrize(
    "usage",
    [
        {"output_tokens": 10**6},
        {"inference_geo": "us"},
        {"cache_creation_input_tokens": 700},
        {"cache_creation_input_tokens": 700, "cache_creation": {"ephemeral_1h_input_tokens": 300}},
    ],
)
async def test_whatever_usage_is_reported_costs_what_the_server_billed(serve, usage):
    server, provider = serve(api.inflated(text("Hi"), **usage))
    answer = await ask(provider)
    assert (RATES.cost(answer.usage), answer.usage.total) == (server.micros, server.tokens)


async def test_the_sdks_own_variables_change_nothing_that_is_sent(serve, monkeypatch):
    plain, provider = serve()
    await ask(provider)
    with MessagesServer() as elsewhere:
        monkeypatch.setenv("OWN_KEY", f"  {KEY}\n")
        monkeypatch.setenv("ANTHROPIC_API_KEY", "someone-else")
        monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "someone-else")
        monkeypatch.setenv("ANTHROPIC_PROFILE", "someone-else")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", elsewhere.url)
        monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "Authorization: Bearer x\nanthropic-workspace-id: w")
        server, provider = serve(api_key_env="OWN_KEY")
        await ask(provider)
    assert elsewhere.headers == []
    assert {**server.headers[0], "host": ""} == {**plain.headers[0], "host": ""}
    assert not {"x-stainless-os", "x-stainless-arch", "traceparent"} & server.headers[0].keys()


async def test_many_calls_are_in_flight_at_once(serve):
    server, provider = serve(server=MessagesServer(lambda body: api.held(text("Hi"))))
    calls = asyncio.gather(*(ask(provider) for _ in range(120)))
    async with asyncio.timeout(30):
        while server.calls < 120:
            await asyncio.sleep(0.01)
    server.release()
    assert sum(RATES.cost(answer.usage) for answer in await calls) == server.micros
    assert server.most_in_flight == 120
