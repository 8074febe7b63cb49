import tomllib

from holdco.company import cards
from holdco.company.cards import Body, Kind
from holdco.company.versions import proposals, rollbacks, versions
from holdco.runtime.desk import Desk
from tests.support import cases
from tests.support.cases import WRITER, evaluated


def act(holding, rule, *arguments):
    with Desk(holding.workspace) as desk:
        return desk.act(rule, *arguments)


def propose(holding, instructions, path=WRITER):
    def as_lead(tx):
        with tx.acting_as("lead"):
            return proposals.propose(tx, "site", {path: {"instructions": instructions}}, "Buyers ask.")

    return act(holding, as_lead).id


def scores(holding, version):
    report = holding.json("evaluation", "show", act(holding, versions.get, version).evaluation)
    return {each["case"]: each["passed"] for each in report["setups"][0]["cases"]}


def instructions(holding):
    return tomllib.loads((holding.root / WRITER).read_text())["instructions"]


def test_a_change_that_breaks_the_next_stage_is_refused_and_a_good_one_is_applied_and_rolled_back(
    holding, server
):
    cases.install(holding, server)
    before = evaluated(holding, "eval")["setups"][0]["cases"]
    assert {each["case"]: each["passed"] for each in before} == {"site/chain": 1, "site/delivery": 0}

    harmful = propose(holding, "You write offers with delivery. Drop the currency.")
    holding.run()
    assert scores(holding, harmful) == {"site/chain": 0, "site/delivery": 1}
    assert act(holding, versions.get, harmful).state == "refused"
    assert instructions(holding) == "You write offers."

    good = propose(holding, "You write offers with delivery.")
    assert instructions(holding) == "You write offers."
    holding.run()
    assert scores(holding, good) == {"site/chain": 1, "site/delivery": 1}
    assert act(holding, versions.get, good).state == "applied"
    assert instructions(holding) == "You write offers with delivery."

    act(holding, rollbacks.roll_back, good)
    assert instructions(holding) == "You write offers."
    assert evaluated(holding, "eval", "delivery")["outcome"] == "failed"
    assert holding.cards() == holding.states() == []
    assert round(holding.budget()["spent"] * 1e6) == server.micros > 0
    holding.cli("check")


def test_a_proposal_that_lacks_a_case_or_a_verdict_is_a_card(holding, server):
    cases.install(holding, server)
    without_its_own = propose(holding, "You list prices well.", "directions/site/roles/lister.toml")
    cancelled = propose(holding, "You write offers with delivery.")
    holding.cli("evaluation", "cancel", "EV-002")
    holding.run()
    found = [act(holding, versions.get, each) for each in (without_its_own, cancelled)]
    assert [each.state for each in found] == ["asking", "asking"]
    assert "lister has no case of its own" in found[0].evidence
    assert "cut short" in found[1].evidence


def test_the_founders_edit_is_marked_only_once_all_its_cases_have_run(holding, server):
    cases.install(holding, server)
    holding.cli("check")
    holding.put(WRITER, {"duty": "execute", "instructions": "You write offers with delivery."})
    [edit] = act(holding, versions.where, "origin = 'edit'")
    holding.cli("eval", "delivery")
    assert act(holding, versions.get, edit.id).proof == "unevaluated"
    assert "Passed: 2 cases." in holding.cli("eval", "writer")
    assert act(holding, versions.get, edit.id).proof == "passed"


def test_a_change_that_was_approved_beforehand_is_asked_again_if_its_cases_cannot_finish(holding, server):
    cases.install(holding, server)
    holding.cli("check")

    def approved(tx):
        card = cards.raise_card(
            tx, Kind.WEEKLY, "checkpoint", "site", "weekly:0", "A rule", Body("", "", "", "")
        )
        return proposals.propose(tx, "site", {WRITER: {"instructions": "Untried."}}, "A rule.", card=card.id)

    version = act(holding, approved)
    holding.cli("evaluation", "cancel", "EV-001")
    assert (act(holding, versions.get, version.id).state, instructions(holding)) == (
        "asking",
        "You write offers.",
    )
    holding.cli("card", "approve", "Q-002")
    assert instructions(holding) == "Untried."


def test_an_edit_whose_effect_no_trial_can_show_is_not_marked_as_passed(holding, server):
    cases.install(holding, server)
    (holding.root / "directions/site/cases/delivery.toml").unlink()
    holding.cli("check")
    holding.direction(hypothesis="Tiles sell.")
    assert evaluated(holding, "eval")["outcome"] == "passed"
    version = act(holding, versions.where, "origin != 'first'")[0]
    assert version.proof == "unevaluated" and "effect of hypothesis" in version.evidence
