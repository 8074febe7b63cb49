"""A reply that has been paid for is kept, whatever becomes of the stage that it ends."""

from functools import partial

import pytest

from holdco.company import progress
from tests.support import messages_server as api
from tests.support.holding import eventually
from tests.support.runtimes import hosted, micros, model_on


@pytest.mark.parametrize("is_cut", [False, True])
def test_a_reply_whose_conclusion_fails_is_stored_and_charged_once(holding, server, monkeypatch, is_cut):
    cuts = [[1]] * is_cut

    def fail(tx, **submitted):
        if cuts:  # the cut reaches the driver before the outcome of this commit does
            runtime.stand_aside(partial(runtime._drivers.cut, cuts.pop()))
        raise ValueError("a flaw in the rule")

    monkeypatch.setattr(progress, "submit_result", fail)
    server.respond = lambda body: api.tool("submit_result", summary="Done.")
    holding.mandate(model=model_on(server))
    with hosted(holding) as runtime:
        holding.add("A task", "--route", "direct")
        eventually(holding.cards)
    assert "a flaw in the rule" in holding.cli("card", "show", "Q-001")
    assert (server.calls, len(holding.events("call_settled")), holding.events("call_failed")) == (1, 1, [])
    budget = holding.budget()
    assert (micros(budget["spent"]), budget["reserved"]) == (server.micros, 0)
    (run,) = holding.json("task", "show", "T-0001", "--runs")["runs"]
    assert [message[0] for message in run["messages"]].count("reply") == 1
