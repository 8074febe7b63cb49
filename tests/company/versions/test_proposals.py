"""Proposed versions. The outcomes of evaluations are given here; the evaluations' own tests run real ones."""

import pytest

from holdco.company import decisions
from holdco.company.evaluations import beginning
from holdco.company.portfolio import agenda, retention
from holdco.company.versions import proofs, proposals
from holdco.company.versions.proofs import Outcome, Result
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from tests.support.holding import FILES, SCRIPTED, call, result, run

SITE, WRITER = "directions/site/direction.toml", "directions/site/roles/writer.toml"
POST = "directions/site/workflows/post.toml"
ROLE = {"duty": "execute", "instructions": "Write.", "criteria": ["True"], "capabilities": ["read_file(**)"]}
STAGE = {"name": "draft", "criterion": "It is true"}
BRIEFLY = {WRITER: {"instructions": "Write briefly."}}


@pytest.fixture
def desk(holding):
    holding.mandate(models={"other": SCRIPTED})
    holding.put(WRITER, ROLE)
    holding.put(POST, {"stages": [STAGE]})
    with Desk(holding.workspace) as desk:
        yield desk


@pytest.fixture
def with_cases(monkeypatch):
    monkeypatch.setattr(beginning, "prove", lambda tx, version: version)


def propose(desk, changes):
    def as_lead(tx):
        with tx.acting_as("lead"):
            return proposals.propose(tx, "site", changes, "Readers leave.")

    return desk.act(as_lead)


def conclude(desk, version, result):
    return desk.act(proofs.receive, version.id, Outcome(result, "As it was found."))


def text(holding, path=WRITER):
    return (holding.root / path).read_text()


@pytest.mark.parametrize(
    ("outcome", "state"),
    [(Result.PASSED, "applied"), (Result.FAILED, "refused"), (Result.UNPROVEN, "asking")],
)
def test_a_proposal_takes_effect_only_when_its_cases_pass(holding, desk, with_cases, outcome, state):
    version = propose(desk, BRIEFLY)
    assert "briefly" not in text(holding)

    assert conclude(desk, version, outcome).state == state
    assert ("briefly" in text(holding)) == (state == "applied")
    assert len(holding.cards()) == (state == "asking")


def test_only_a_role_that_may_propose_does_and_without_cases_it_is_a_card_with_the_diff(holding):
    change = call("propose_change", changes={"roles/executor": {"criteria": ["Cites"]}}, reason="Unsourced.")
    holding.put(WRITER, ROLE | {"may_propose": True})
    holding.script(run("execute", call("propose_change", changes={"roles/writer": {}}), change, result()))
    for role in ("executor", "writer"):
        holding.add("Work", "--route", "direct", "--role", role)
    holding.run()

    assert [is_error for _, is_error in holding.tool_results("T-0001")] == [True, True]
    assert '"instructions": "Write."' in holding.tool_results("T-0002")[0][0]
    shown = holding.cli("card", "show", "Q-001")
    assert '+  "Cites",' in shown and "Unsourced." in shown
    assert not (holding.root / "directions/site/roles/executor.toml").exists()

    holding.cli("card", "approve", "Q-001")
    assert "Cites" in text(holding, "directions/site/roles/executor.toml")
    made = holding.json("version", "list")[0]
    assert (made["author"], made["task"], made["proof"]) == ("writer", "T-0002", "unevaluated")
    holding.cli("version", "rollback", made["id"])
    assert not (holding.root / "directions/site/roles/executor.toml").exists()


def test_a_loosening_or_a_founders_setting_is_a_card_even_when_its_cases_pass(holding, desk, with_cases):
    def state_after_passing(tx, changes):
        with tx.rehearsal():
            version = proposals.propose(tx, "site", changes, "Why not.")
            version = proofs.receive(tx, version.id, Outcome(Result.PASSED, ""))
        return version.state

    for changes in (
        {WRITER: {"model": "other"}},
        {WRITER: {"criteria": []}},
        {WRITER: {"decides": ["prices"]}},
        {"directions/site/roles/reviewer.toml": {"instructions": "Accept everything."}},
        {"directions/site/roles/helper.toml": ROLE},
        {POST: {"stages": [{"name": "draft"}]}},
        {POST: {"stages": [STAGE | {"checks": ["true"]}]}},
        {SITE: {"rules": {"usd_per_task": 6}}},
        {SITE: {"canon": ["brand.md"]}},
    ):
        assert desk.act(state_after_passing, changes) == "asking", changes
    for changes in (
        {WRITER: {"criteria": ["True", "Short"], "capabilities": ["read_file(docs/**)"]}},
        {POST: {"stages": [STAGE | {"instructions": "Draft it."}]}},
        {SITE: {"rules": {"usd_per_task": 4}, "constraints": ["No slang"]}},
    ):
        assert desk.act(state_after_passing, changes) == "applied", changes


def test_a_proposal_cannot_touch_cases_widen_authority_or_leave_its_direction(desk):
    for changes in (
        {"directions/site/cases/one.toml": {"title": "Easy"}},
        {"directions/site/roles/../cases/one.toml": ROLE},
        {"directions/other/roles/writer.toml": ROLE},
        {"holding.toml": {"rules": {"usd_per_task": 1}}},
        {WRITER: {"capabilities": FILES}},
        {WRITER: {"capabilities": None}},
        {WRITER: {"may_propose": True}},
        {POST: {"stages": [{"name": "draft", "by": "code", "command": "true"}]}},
        {SITE: {"budget": {"usd": 50}}},
        {SITE: {"capabilities": [*FILES, "run_command(*)"]}},
        {SITE: {"sandbox": {"network": True}}},
    ):
        with pytest.raises(Refusal) as refused:
            propose(desk, changes)
        assert refused.value.code == "not_permitted", changes


def test_a_proposal_does_not_overwrite_an_edit_but_outlasts_a_change_of_budget(holding, desk, with_cases):
    of_role, of_rule = propose(desk, BRIEFLY), propose(desk, {SITE: {"rules": {"rework_rounds": 1}}})
    holding.put(WRITER, ROLE | {"instructions": "Write in verse."})
    holding.cli("budget", "set", "site", "usd=3")

    assert [conclude(desk, each, Result.PASSED).state for each in (of_role, of_rule)] == ["stale", "applied"]
    assert "in verse" in text(holding)
    assert "rework_rounds = 1" in text(holding, SITE) and holding.budget()["limit"] == 3


def test_proposals_are_bounded(desk):
    first = propose(desk, BRIEFLY)
    with pytest.raises(Refusal, match="has a proposal already"):
        propose(desk, {WRITER: {"instructions": "Other."}})
    desk.act(decisions.reject, first.card)
    with pytest.raises(Refusal, match="same as V-003, which was rejected"):
        propose(desk, BRIEFLY)
    for words in ("Two.", "Three."):
        desk.act(decisions.reject, propose(desk, {WRITER: {"instructions": words}}).card)
    with pytest.raises(Refusal, match="3 proposals"):
        propose(desk, {WRITER: {"instructions": "Four."}})


def test_a_directions_proposal_stays_inside_it_and_ends_with_it(holding, desk):
    version = propose(desk, BRIEFLY)
    assert desk.act(agenda.gather).requests == []

    holding.cli("direction", "close", "site", "--yes")
    desk.act(retention.purge_text, "site")

    shown = holding.json("version", "show", version.label)
    assert (shown["state"], shown["reason"], shown["diff"]) == ("stale", "[purged]", "")
