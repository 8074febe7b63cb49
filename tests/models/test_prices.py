import random
from math import ceil

import genai_prices
import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdco.company.faults import FaultKind
from holdco.models.port import ModelFault, Usage
from holdco.models.prices import rates_for
from holdco.models.sizes import input_bound
from holdco.transcript import Reply, Said, Stop, ToolResult
from holdco.workspace.model_schema import Model, Price
from tests.models.requests import TOOLS, request
from tests.support.messages_server import MODEL, MessagesServer, inflated, text, thinking, tool


def rates(name=MODEL, **price):
    return rates_for(Model(provider="anthropic", name=name, price=Price(**price) if price else None))


@pytest.mark.parametrize(
    ("usage", "micros"),
    [
        (Usage(input=1000), 2000),
        (Usage(output=1000), 10_000),
        (Usage(cache_read=1000), 200),
        (Usage(cache_write_5m=1000), 2500),
        (Usage(cache_write_1h=1000), 4000),
        (Usage(input=1000, us_only=True), 2200),
        (Usage(cache_read=1), 1),
        (Usage(cache_read=1, cache_write_5m=1), 3),
        (Usage(), 0),
    ],
)
def test_a_call_is_priced_by_kind_of_token_and_rounded_up_once(usage, micros):
    assert rates(input=2, output=10).cost(usage) == micros


def test_a_price_is_the_decimal_that_was_written():
    assert rates(input=0.07, output=1.1).cost(Usage(input=100, output=100)) == 117
    assert rates(input=1e-9, output=0).cost(Usage(input=1)) == 1


def test_a_cache_price_of_zero_is_kept():
    assert rates(input=2, output=10, cache_read=0).cost(Usage(cache_read=1000)) == 0


def test_a_script_is_free_unless_it_has_a_price():
    script = Model(provider="script", path="s.toml")
    assert rates_for(script).worst_case(10**6, 10**6) == 0
    assert rates_for(script.model_copy(update={"price": Price(input=1, output=2)})).cost(Usage(3, 4)) == 11


@pytest.mark.parametrize("name", [MODEL, "claude-opus-5-6", "claude-haiku-5-5", "claude-sonnet-4-5"])
@pytest.mark.parametrize("length", [5000, 100_000, 100_001, 200_000, 200_001])
def test_a_known_model_costs_what_the_price_list_says_in_every_tier(name, length):
    listed = genai_prices.Usage(
        input_tokens=length, output_tokens=777, cache_read_tokens=3001, cache_write_tokens=1003
    )
    dollars = genai_prices.calc_price(listed, name, provider_id="anthropic").total_price
    usage = Usage(input=length - 4004, output=777, cache_read=3001, cache_write_5m=1003)
    assert rates(name).cost(usage) == ceil(dollars * 1_000_000) > 0


def test_an_unknown_model_is_never_free():
    with pytest.raises(ModelFault, match=r"my-model.*price = \{") as raised:
        rates("my-model")
    assert raised.value.fault.kind is FaultKind.SETUP


def test_the_worst_case_writes_all_input_to_the_cache_in_the_us():
    assert rates(input=2, output=10).worst_case(1000, 100) == 3850


counts = st.integers(0, 150_000)
figures = st.floats(0, 1000)
prices = st.fixed_dictionaries(
    {"input": figures, "output": figures}, optional={"cache_read": figures, "cache_write_5m": figures}
)


@given(st.builds(Usage, counts, counts, counts, counts, us_only=st.booleans()), counts, prices | st.just({}))
def test_no_usage_within_the_bounds_costs_more_than_the_worst_case(usage, slack, price):
    priced = rates("claude-haiku-5-5", **price)
    assert priced.cost(usage) <= priced.worst_case(usage.total - usage.output + slack, usage.output)


def test_the_bound_tightens_only_on_the_same_models_own_count():
    def bound(model, context_tokens):
        earlier = Reply([text("Hm")], Stop.FINISHED, model, context_tokens)
        return input_bound(request(Said("é" * 50_000), earlier, Said("Go on.")), MODEL)

    assert 25_000 < bound(MODEL, 25_000) < 27_000
    assert bound("another", 25_000) == bound(MODEL, 0) > 100_000


def test_tools_that_come_and_go_are_never_mistaken_for_each_other():
    for length in range(3000):
        tools = ({**TOOLS[0], "description": "x" * length * 10},)
        assert input_bound(request(tools=tools), MODEL) > length * 10


@pytest.mark.parametrize("seed", range(12))
async def test_no_call_costs_more_than_was_reserved_even_at_one_token_a_byte(serve, seed):
    chance = random.Random(seed)

    def words():
        return "".join(chance.choices('ab \n"\\\x00é語🙂', k=chance.choice([0, 1, 40, 3000])))

    def respond(body):
        blocks = [thinking(words()), text(words())]
        blocks += [tool("write_file", content=words()) for _ in range(chance.choice([0, 1, 1, 30]))]
        return inflated(blocks, inference_geo=chance.choice(["us", "global"]))

    limit = chance.choice([50, 8000])
    server, provider = serve(server=MessagesServer(respond, bytes_per_token=1), max_output_tokens=limit)
    priced = rates(**server.price)
    messages, system, tools = [Said(words())], words(), TOOLS
    for turn in range(10):
        if chance.random() < 0.2:
            system += words()
            tools += ({**TOOLS[0], "name": f"granted_{turn}", "description": words()},)
        asked = request(*messages, system=system, tools=tools)
        bound, before = input_bound(asked, MODEL), server.micros
        answer = await provider.call(asked, lambda fragment: None)

        assert answer.usage.total - answer.usage.output <= bound
        assert server.micros - before == priced.cost(answer.usage) <= priced.worst_case(bound, limit)
        answered = [call for call in answer.reply.calls if chance.random() < 0.9]
        messages += [answer.reply, *(ToolResult(call.id, words()) for call in answered), Said(words())]
