"""A role's fallback model, and small local models, through whole tasks on loopback servers."""

from itertools import count

import pytest

from tests.support import messages_server as api
from tests.support.chat_server import ChatServer
from tests.support.holding import eventually
from tests.support.runtimes import hosted, micros, model_on, sent

WRITE = api.tool("write_file", path="a.md", content="From the first model.\n")
SUBMIT = api.tool("submit_result", summary="Done.")
NO_KEY = api.status(401, "invalid x-api-key")
LONG_OUTAGE = api.status(529, retry_after=3000)


@pytest.fixture
def local():
    with ChatServer(key=None, price={"input": 0.5, "output": 1}) as started:
        yield started
    assert not started.rejections


@pytest.fixture
def set_up(holding, server, local):
    """The executor calls `own`, and falls back to `spare`. A script reviews."""

    def write(own=None, spare=None, fallback="spare"):
        holding.mandate(models={"own": own or model_on(server), "spare": spare or local.model})
        role = {"duty": "execute", "instructions": "Do it.", "model": "own"}
        holding.put("roles/executor.toml", role | ({"fallback_model": fallback} if fallback else {}))

    return write


def run_task(holding):
    holding.add("A task", "--route", "direct")
    holding.run()


def keyless(server):
    return {key: value for key, value in model_on(server).items() if key != "api_key_env"}


def kinds(holding):
    return [card["kind"] for card in holding.cards()]


@pytest.mark.parametrize(("fault", "cards"), [(LONG_OUTAGE, []), (NO_KEY, ["model"])])
def test_a_fallback_goes_on_with_the_transcript_at_its_own_price(
    holding, server, local, set_up, fault, cards
):
    set_up()
    server.respond = api.in_turn([api.thinking("A private thought."), WRITE], fault)
    run_task(holding)
    assert (holding.states(), kinds(holding), len(server.requests)) == (["done"], cards, 2)
    assert "From the first model" in sent(local)
    assert "private thought" not in sent(local)
    assert holding.task()["steps"][0]["attempts"] == 1
    assert micros(holding.budget()["spent"]) == server.micros + local.micros
    assert [entry["model"] for entry in holding.events("model_fallback")] == ["spare"]
    own, _, spare = (entry["figures"]["usd"] for entry in holding.events("call_reserved")[:3])
    assert spare < own / 4


def test_a_transcript_goes_from_chat_completions_to_the_messages_api(holding, server, local, set_up):
    set_up(own=local.model, spare=model_on(server))
    again = api.tool("write_file", path="b.md", content="More.\n")
    local.respond = api.in_turn([api.thinking("A private thought."), WRITE], again, LONG_OUTAGE)
    run_task(holding)
    assert holding.states() == ["done"]
    assert "From the first model" in sent(server)
    assert "private thought" not in sent(server)


def test_a_missing_key_leaves_the_work_to_the_fallback_until_it_is_there(holding, server, local, set_up):
    set_up(own=keyless(server) | {"api_key": {"file": "key.txt"}})
    run_task(holding)
    assert (holding.states(), kinds(holding), local.calls) == (["done"], ["model"], 2)
    assert len(holding.events("model_fallback")) == 1

    holding.put("key.txt", server.key + "\n")
    run_task(holding)
    assert (holding.states(), kinds(holding), local.calls, server.calls) == (["done"] * 2, [], 2, 2)


def test_a_fallback_outside_the_directions_models_is_never_called(holding, server, local, set_up):
    set_up()
    holding.direction(models=["default", "own"])
    server.respond = lambda body: NO_KEY
    run_task(holding)
    assert (holding.states(), kinds(holding), local.headers) == (["blocked"], ["model"], [])


def test_a_cheaper_model_outside_the_directions_models_is_never_called(holding, local, set_up):
    set_up(spare=local.model | {"price": {"input": 0, "output": 0}}, fallback=None)
    thrifty = {"budget": {"usd": 0.01}, "when_exhausted": "fallback", "fallback_model": "spare"}
    holding.direction(models=["default", "own"], **thrifty)
    run_task(holding)
    assert (kinds(holding), local.headers, holding.events("model_fallback")) == (["budget"], [], [])


def test_a_fallback_that_the_budget_cannot_pay_does_not_spin(holding, server, local, set_up):
    set_up(own=local.model, spare=model_on(server))
    holding.direction(budget={"usd": 0.05}, when_exhausted="fallback", fallback_model="own")
    local.respond = lambda body: NO_KEY
    run_task(holding)
    assert (holding.states(), server.requests) == (["blocked"], [])


def test_naming_a_fallback_wakes_the_tasks_that_wait(holding, server, set_up):
    set_up(fallback=None)
    server.respond = lambda body: NO_KEY
    run_task(holding)
    assert holding.states() == ["blocked"]
    set_up()
    holding.run()
    assert holding.states() == ["done"]


def test_with_both_paused_the_work_goes_on_when_either_is_mended(holding, server, local, set_up):
    set_up()
    server.respond, local.respond = lambda body: NO_KEY, api.in_turn(api.status(404))
    run_task(holding)
    assert kinds(holding) == ["model", "model"]
    holding.cli("card", "approve", "Q-002")
    holding.run()
    assert (holding.states(), len(server.requests)) == (["done"], 1)


def test_a_fallback_that_is_too_small_costs_no_attempt(holding, server, local, set_up):
    set_up(spare=local.model | {"context_tokens": 512})
    server.respond = lambda body: LONG_OUTAGE
    run_task(holding)
    assert (holding.states(), kinds(holding), local.headers) == (["blocked"], [], [])
    assert holding.events("run_failed") == []


def test_a_refused_key_is_fetched_anew_without_a_restart_and_is_never_stored(holding):
    with ChatServer(key="the-new-dummy-key") as keyed:
        keyed.respond = api.in_turn(api.tool("submit_result", summary=f"I saw {keyed.key}."))
        holding.put("key.txt", "the-old-dummy-key")
        holding.mandate(model=keyed.model | {"api_key": {"file": "key.txt"}})
        holding.add("A task", "--route", "direct")
        with hosted(holding):
            assert "key.txt" in holding.cli("card", "show", eventually(holding.cards)[0]["id"])
            holding.put("key.txt", keyed.key)
            holding.cli("card", "approve", "Q-001")
            eventually(lambda: holding.states() == ["done"])
    assert keyed.key not in sent(keyed)
    assert "I saw [secret]" in sent(keyed)


def test_a_free_model_is_still_bound_by_calls(holding, local):
    holding.mandate(model=local.model | {"price": {"input": 0, "output": 0}})
    holding.direction(budget={"calls": 2})
    run_task(holding)
    assert (kinds(holding), local.calls, holding.budget()["spent"]) == (["budget"], 2, 0)
    assert holding.budget(dimension="tokens")["spent"] == local.tokens


def test_a_reply_with_no_usage_is_charged_at_its_reservation(holding, local):
    holding.mandate(model=local.model)
    local.respond = api.in_turn(api.no_usage(SUBMIT))
    run_task(holding)
    reserved, settled = (holding.events(name)[0]["figures"] for name in ("call_reserved", "call_settled"))
    assert (settled["usd"], settled["tokens"]) == (reserved["usd"], reserved["tokens"])


def test_a_run_hands_off_before_its_context_would_overflow(holding, local):
    holding.mandate(model=local.model | {"context_tokens": 8192})
    local.respond = api.in_turn([api.text("word " * 5000), WRITE], SUBMIT)
    run_task(holding)
    assert (holding.states(), len(holding.events("run_handed_off"))) == (["done"], 1)
    assert [message["role"] for message in local.requests[1]["messages"]] == ["system", "user"]


def test_a_context_too_small_for_the_brief_says_so_with_no_call(holding, local):
    holding.mandate(model=local.model | {"context_tokens": 512})
    run_task(holding)
    assert (kinds(holding), local.headers) == (["stuck"], [])
    assert "context_tokens = 512" in holding.cli("card", "show", "Q-001")


@pytest.mark.parametrize(
    ("reply", "calls"),
    [
        (lambda number: api.text(f"I will do it, {number}."), 9),
        (lambda number: api.malformed("write_file"), 9),
        (lambda number: api.tool(f"invented_{number}"), 24),
        (lambda number: api.tool("write_file", file=number) if number % 2 else api.text("Soon."), 24),
    ],
)
def test_a_model_that_cannot_use_its_tools_ends_in_one_card_that_names_it(holding, local, reply, calls):
    holding.mandate(model=local.model)
    numbers = count()
    local.respond = lambda body: reply(next(numbers))
    run_task(holding)
    assert (kinds(holding), local.calls) == (["stuck"], calls)
    card = " ".join(holding.cli("card", "show", "Q-001").split())
    assert "replies of local in a row were of no use" in card
    assert "give the role another `model`" in card
