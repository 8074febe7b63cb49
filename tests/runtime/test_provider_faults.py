"""A server that misbehaves: the ledger is never below its bill, and every task ends or says why not."""

import socket

import pytest

from tests.support import messages_server as api
from tests.support.holding import eventually
from tests.support.runtimes import hosted, micros, model_on, quick_retries

SUBMIT = api.tool("submit_result", summary="Done, and then some more words.")
WRITE = api.tool("write_file", path="a.md", content="Some text that is long enough to be cut.\n")


@pytest.fixture(autouse=True)
def one_task(holding, server):
    holding.mandate(model=model_on(server))
    holding.direction(capabilities=[])
    holding.add("A task", "--route", "direct")
    with quick_retries():
        yield
    units = holding.json("budget", "show")
    assert sum(micros(unit["usd"]["spent"]) for unit in units) >= server.micros
    assert sum(unit["tokens"]["spent"] for unit in units) >= server.tokens
    assert sum(unit["calls"]["spent"] for unit in units) >= server.calls
    assert holding.budget()["reserved"] == 0
    assert holding.budget()["remaining"] >= 0
    assert all(task["state"] == "done" or task["waiting_on"] for task in holding.json("task", "list"))


def attempts(holding):
    return holding.task()["steps"][0]["attempts"]


@pytest.mark.parametrize("code", [429, 500, 529])
def test_an_error_status_costs_nothing_and_uses_no_attempt(holding, server, code):
    server.respond = api.in_turn(*[api.status(code)] * 6)
    holding.run()
    assert (holding.states(), attempts(holding), holding.cards()) == (["done"], 1, [])
    assert micros(holding.budget()["spent"]) == server.micros
    assert len(holding.events("call_reserved")) == len(server.requests) == 8


@pytest.mark.parametrize(
    "fault", [api.drop, api.ends_early, api.drops_midway, api.fails_midway, api.garbage, api.hang]
)
def test_a_failure_after_sending_is_charged_in_full_and_retried(holding, server, fault):
    if fault is api.hang:
        holding.mandate(model=model_on(server, timeout_seconds=1))
    server.respond = api.in_turn(fault(SUBMIT))
    holding.run()
    assert (holding.states(), attempts(holding)) == (["done"], 1)
    assert (
        micros(holding.events("call_failed")[0]["usd"])
        == (holding.events("call_reserved")[0]["figures"]["usd"])
    )


def test_a_reply_with_no_usage_is_charged_in_full(holding, server):
    server.respond = api.in_turn(api.no_usage(SUBMIT))
    holding.run()
    reserved, settled = (holding.events(name)[0]["figures"] for name in ("call_reserved", "call_settled"))
    assert settled["usd"] == reserved["usd"]


@pytest.mark.parametrize(
    ("reply", "attempts_used"),
    [
        (api.cut_off(WRITE), 1),
        (api.cut_off(SUBMIT), 1),
        (api.malformed("submit_result"), 1),
        (api.tool("submit_result", wrong=1), 1),
        (api.tool("no_such_tool"), 1),
        (api.text("I am done."), 1),
        (api.reply(), 1),
        ([api.thinking("Hm."), SUBMIT, WRITE], 1),
        (api.context_exceeded(), 1),
        (api.refusal(), 2),
        (api.status(400, "No"), 2),
    ],
)
def test_a_useless_reply_is_paid_for_exactly_and_the_work_goes_on(holding, server, reply, attempts_used):
    server.respond = api.in_turn(reply)
    holding.run()
    assert (holding.states(), attempts(holding)) == (["done"], attempts_used)
    assert micros(holding.budget()["spent"]) == server.micros
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    "reply",
    [api.cut_off(WRITE), api.text("Soon."), api.refusal(), api.context_exceeded(), api.prompt_too_long()],
)
def test_a_model_that_never_does_better_ends_in_one_card(holding, server, reply):
    server.respond = lambda body: reply
    holding.run()
    assert [card["kind"] for card in holding.cards()] == ["stuck"]
    assert len(server.requests) <= 12


def test_a_full_context_hands_off_to_a_fresh_run_with_the_files_kept(holding, server):
    holding.direction()
    server.respond = api.in_turn(WRITE, api.prompt_too_long(), SUBMIT)
    holding.run()
    (opening,) = server.requests[2]["messages"]
    assert "Hand-off" in str(opening)
    assert "a.md" in str(opening)
    assert holding.work("a.md").exists()


@pytest.mark.parametrize(
    "faults",
    [
        [api.status(401, "invalid x-api-key")],
        [api.status(400, "Your credit balance is too low")],
        [api.drop()] * 5,
    ],
)
def test_a_bad_account_or_five_charged_failures_pause_the_model_behind_one_card(holding, server, faults):
    holding.mandate(model=model_on(server), rules={"concurrent_calls": 1})
    holding.add("Another", "--route", "direct")
    server.respond = api.in_turn(*faults)
    holding.run()
    holding.run()
    assert [card["kind"] for card in holding.cards()] == ["model"]
    assert len(server.requests) == len(faults)
    assert all("Q-001" in task["waiting_on"] for task in holding.json("task", "list"))

    holding.cli("card", "approve", "Q-001")
    holding.run()
    assert (holding.states(), attempts(holding)) == (["done", "done"], 1)


def test_a_rejected_model_card_leaves_it_paused_until_resume(holding, server):
    server.respond = api.in_turn(api.status(401))
    holding.run()
    holding.cli("card", "reject", "Q-001")
    holding.add("Another")
    holding.run()
    assert (holding.states(), holding.cards(), len(server.requests)) == (["blocked", "blocked"], [], 1)
    holding.cli("resume")
    holding.run()
    assert holding.states() == ["done", "done"]


def test_a_missing_key_stops_only_what_needs_it_and_says_what_to_set(holding, server, monkeypatch):
    holding.mandate(model=model_on(server), models={"other": model_on(server, api_key_env="OTHER_KEY")})
    holding.direction("shop", capabilities=[])
    holding.put("directions/shop/roles/w.toml", {"duty": "execute", "instructions": "Go", "model": "other"})
    holding.add("Another", to="shop")
    holding.run()
    assert holding.states() == ["done", "blocked"]
    assert "OTHER_KEY is not set" in holding.task("T-0002")["waiting_on"]

    monkeypatch.setenv("OTHER_KEY", server.key)
    holding.run()
    assert (holding.states(), holding.cards()) == (["done", "done"], [])


def test_an_unknown_price_is_never_zero(holding, server):
    holding.mandate(model={"provider": "anthropic", "name": "mystery", "base_url": server.url})
    holding.run()
    assert not server.requests
    assert "price of mystery is not known" in holding.task()["waiting_on"]


def test_a_refused_connection_costs_nothing(holding, server):
    with socket.socket() as closed, hosted(holding):
        closed.bind(("127.0.0.1", 0))
        eventually(lambda: holding.states() == ["done"])
        holding.mandate(model=model_on(server, base_url=f"http://127.0.0.1:{closed.getsockname()[1]}"))
        holding.add("Another", "--route", "direct")
        eventually(lambda: len(holding.events("call_failed")) >= 6)
        assert holding.cards() == []
        holding.mandate(model=model_on(server))
        eventually(lambda: holding.states() == ["done", "done"])
    assert micros(holding.budget()["spent"]) == server.micros


def test_the_whole_model_backs_off_and_one_probe_goes_at_a_time(holding, server):
    holding.mandate(model=model_on(server), rules={"wip_production": 6})
    for _ in range(4):
        holding.add("Another", "--route", "direct")
    server.respond = api.in_turn(*[api.status(529)] * 10)
    holding.run()

    journal = [entry["event"] for entry in holding.json("log")]
    began, ended = journal.index("model_backing_off"), journal.index("model_resumed")
    open_calls = 0
    for position, event in enumerate(journal[:ended]):
        open_calls += (event == "call_reserved") - (event in ("call_failed", "call_settled"))
        assert open_calls == 1 or event != "call_reserved" or position < began
    assert set(holding.states()) == {"done"}


def test_a_long_outage_counts_as_idle_and_its_wait_is_obeyed(holding, server):
    server.respond = api.in_turn(api.status(429, retry_after=600))
    holding.run()
    holding.run()
    assert len(server.requests) == 1
    assert "tried again by itself" in holding.task()["waiting_on"]


@pytest.mark.parametrize("decision", ["approve", "reject"])
def test_a_bill_beyond_the_reservation_is_booked_and_stops_the_unit(holding, server, decision):
    holding.direction(capabilities=[], budget={"usd": 1})
    server.respond = api.in_turn(api.inflated(SUBMIT, output_tokens=200_000))
    holding.run()
    assert micros(holding.budget()["spent"]) == server.micros > 2_000_000
    assert server.calls == 1
    assert [card["kind"] for card in holding.cards()] == ["overrun"]

    holding.cli("card", decision, "Q-001")
    holding.cli("budget", "set", "site", "usd=5")
    holding.run()
    assert holding.states() == ["done" if decision == "approve" else "queued"]
