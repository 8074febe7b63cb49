import pytest

from tests.support.cards import add
from tests.support.holding import FILES, result, run, write


@pytest.mark.parametrize("has_follower", [False, True])
def test_a_canon_card_approved_on_a_condition_makes_one_decision_that_holds_it_all(holding, has_follower):
    holding.direction(canon=["brand/"], capabilities=FILES)
    holding.script(run("execute", write("brand/voice.md"), result()))
    [first] = add(holding, "Voice")
    if has_follower:
        add(holding, "Later", options=("--after", first))
    holding.run()
    holding.cli("card", "approve", "Q-001", "--note", "Good.", "--condition", "No slang")
    [decision] = holding.json("decision", "list")
    assert (
        decision["statement"]
        == "Change brand/voice.md as shown? Yes. Good.\nApproved on this condition: No slang"
    )
