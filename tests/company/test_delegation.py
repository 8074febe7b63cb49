"""Teams: a lead gives out parts, reviews them, and answers for the whole."""

import pytest

from tests.support.holding import FILES, call, reject, result, run, write
from tests.support.leads import (
    assign,
    briefs,
    cast,
    errors,
    finish,
    landed,
    leads,
    only_card,
    part,
    role,
    settle,
    writes,
)
from tests.support.runtimes import PRICED, Calendar

ASKS = run("execute", call("ask_founder", question="Which?"), result(), task="Slow")


def give(holding, *options, to="site"):
    holding.add("Whole", "--route", "team", *options, to=to)
    holding.run()


@pytest.mark.parametrize("unit", ["site", "holding"])
def test_parts_build_on_each_other_in_one_slot_and_land_only_as_an_accepted_whole(holding, unit):
    holding.mandate(rules={"wip_production": 1})
    holding.script(
        *leads("Whole", assign(part("One"), part("Two", after=[1]))),
        writes("One", "a.md", "FIRST\n"),
        run("execute", call("read_file", path="a.md"), write("b.md"), result(), task="Two"),
    )
    give(holding, "--accept", to=unit)
    assert holding.states() == ["blocked", "done", "done"]
    assert cast(holding) == ["lead:lead", "lead:lead", "reviewer:review"]
    assert cast(holding, "T-0002") == ["executor:execute", "lead:review"]
    assert "FIRST" in holding.tool_results("T-0003")[0][0]
    assert landed(holding, unit) == {}
    settle(holding)
    assert sorted(landed(holding, unit)) == ["a.md", "b.md"]


def test_a_nested_team_works_under_its_own_lead_grant_and_budget(holding):
    holding.mandate(model=PRICED)
    role(holding, "painter-in-chief", "lead")
    art = {"lead": "painter-in-chief", "budget": {"usd": 1}, "capabilities": ["write_file(art/**)"]}
    holding.direction(teams={"studio": {"lead": "lead", "capabilities": FILES, "teams": {"art": art}}})
    holding.script(
        *leads("Whole", assign(part("Pictures", team="art", route="team"))),
        *leads("Pictures", assign(part("Logo"))),
        run("execute", write("code.py"), write("art/logo"), result()),
    )
    give(holding, to="site/studio")
    assert cast(holding, "T-0002") == [*["painter-in-chief:lead"] * 2, "lead:review"]
    assert cast(holding, "T-0003") == ["executor:execute", "painter-in-chief:review"]
    assert holding.budget("site/studio/art")["spent"] > 0
    assert list(landed(holding)) == ["art/logo"]


def test_a_part_keeps_the_scope_protection_and_constraints_and_the_whole_its_checks(holding):
    holding.script(
        run("lead", assign(part("Two")), step=2, attempt=1),
        *leads("Whole", assign(part("Wide", write=["**"])), assign(part("One", protect=["docs/mine"]))),
        run("execute", write("a.md"), write("docs/law"), write("docs/mine"), result(), task="One"),
        writes("Two", "docs/a.md"),
    )
    limits = ("--write", "docs/**", "--protect", "docs/law", "--constraint", "NO-PUNS")
    give(holding, *limits, "--check", "@exists docs/a.md")
    assert "not within this task's write scope" in errors(holding)[0]
    assert len(errors(holding, "T-0002")) == 3
    assert "NO-PUNS" in briefs(holding, "execute", "T-0002")[0]
    assert "docs/a.md does not exist" in briefs(holding, "lead")[2]
    assert list(landed(holding)) == ["docs/a.md"]


def test_parts_cannot_spend_past_the_ceiling_of_the_whole(holding):
    holding.mandate(model=PRICED)
    holding.script(*leads("Whole", assign(*(part(f"Part {n}", usd=5) for n in range(8)))))
    give(holding, "--limit", "0.13")
    assert only_card(holding)["title"].startswith("Let T-0001 spend")
    assert 0 < holding.budget()["spent"] <= 0.13
    assert "$0.13" in briefs(holding, "lead")[0]


@pytest.mark.parametrize(
    ("bad", "told"),
    [
        (part("A", team="shop"), "You lead no team shop"),
        (part("A", route="team"), "needs a team below your own"),
        (part("A", route="steer"), "no route or workflow"),
        (part("A", role="reviewer"), "no role reviewer with the duty execute"),
        (part("A", checks=["touch x"]), "outside your grant"),
        (part("A", after=[2]), "only those before it"),
        (part("A", deadline="soon"), "not a deadline"),
    ],
)
def test_one_bad_assignment_files_none(holding, bad, told):
    holding.direction("shop")
    holding.script(run("lead", assign(part("Good"), bad), finish()))
    give(holding)
    assert told in errors(holding)[0]
    assert holding.states() == ["done"]


def test_a_team_that_is_no_longer_declared_is_given_no_work(holding):
    holding.direction(teams={"old": {}})
    holding.run()
    holding.direction()
    holding.script(run("lead", assign(part("A", team="old")), finish()))
    give(holding)
    assert holding.states() == ["done"]


def test_the_leads_review_and_qa_can_both_return_a_part(holding):
    role(holding, "tester", "review", on_request=True)
    holding.direction(qa="tester")
    holding.script(
        *leads("Whole", assign(part("One"))),
        run("review", reject(), task="One", role="lead", attempt=1),
        run("review", reject(), task="One", role="tester", attempt=2),
    )
    give(holding)
    assert [each["checker"] for each in holding.events("task_returned")] == ["lead", "tester"]
    assert holding.states() == ["done", "done"]


def test_work_that_is_given_to_a_team_does_not_escape_the_directions_qa(holding):
    role(holding, "tester", "review", on_request=True)
    holding.direction(qa="tester", teams={"art": {}})
    holding.add("A task", "--route", "direct", to="site/art")
    holding.run()
    assert cast(holding)[-1] == "tester:review"


def test_a_lead_does_not_replace_the_reviewer_that_a_workflow_names(holding):
    role(holding, "lawyer", "review", on_request=True)
    holding.put("workflows/legal.toml", {"reviewer": "lawyer", "stages": [{"name": "draft"}]})
    holding.script(*leads("Whole", assign(part("Terms", route="legal"))))
    give(holding)
    assert cast(holding, "T-0002") == ["executor:execute", "lawyer:review"]


def test_a_failed_part_goes_to_its_lead_and_takes_its_followers_with_it(holding):
    holding.direction(rules={"rework_rounds": 0})
    holding.script(
        *leads("Whole", assign(part("Bad"), part("Next", after=[1]))),
        writes("Bad", "bad.md"),
        run("review", reject("HOPELESS"), task="Bad"),
    )
    give(holding)
    assert holding.states() == ["done", "cancelled", "cancelled"]
    assert "HOPELESS" in briefs(holding, "lead")[1]
    assert (holding.cards(), landed(holding)) == ([], {})


def test_a_lead_that_never_finishes_is_escalated_and_its_parts_are_still_shown(holding):
    holding.direction(rules={"rework_rounds": 1})
    holding.script(run("lead", assign(part("More"))))
    give(holding)
    assert holding.states() == ["blocked", "done", "done"]
    holding.script(run("lead", finish()))
    settle(holding)
    assert "T-0003 More (done)" in briefs(holding, "review")[0]


def test_a_conflict_between_parts_is_rework(holding):
    holding.script(
        *leads("Whole", assign(part("Slow"), part("Quick", after=[]))),
        run("execute", write("a.md", "slow\n"), *ASKS["turns"], task="Slow", step=1),
        writes("Slow", "a.md", "both\n"),
        run("execute", write("a.md", "quick\n"), call("ask_founder", question="Go?"), result()),
    )
    give(holding)
    for label in ("T-0003", "T-0002"):
        holding.cli("card", "approve", next(each["id"] for each in holding.cards() if each["task"] == label))
        holding.run()
    assert "same places in a.md" in briefs(holding, "execute", "T-0002")[1]
    assert landed(holding) == {"a.md": "both\n"}


@pytest.mark.parametrize("ending", [("task", "cancel", "T-0001"), ("direction", "close", "site", "--yes")])
def test_ending_the_whole_ends_its_parts_and_lands_none(holding, ending):
    holding.script(*leads("Whole", assign(part("Quick"), part("Slow"))), writes("Quick", "a.md"), ASKS)
    give(holding)
    assert holding.task()["waiting_on"] == "Waits for its parts: T-0003"
    holding.cli(*ending)
    holding.run()
    assert holding.states() == ["cancelled", "done", "cancelled"]
    assert (holding.cards(), landed(holding)) == ([], {})


def test_closing_a_team_wakes_the_lead_who_waits_for_it(holding):
    holding.direction(teams={"art": {}})
    holding.script(*leads("Whole", assign(part("Slow", team="art"))), ASKS)
    give(holding)
    holding.cli("direction", "close", "site/art", "--yes")
    holding.run()
    assert "site/art was closed" in briefs(holding, "lead")[1]


def test_a_late_part_goes_to_its_lead_who_may_drop_it(holding, monkeypatch):
    calendar = Calendar(monkeypatch, "2026-03-02T12:00")
    holding.script(
        run("lead", assign(part("Slow", deadline="1h")), attempt=1),
        run("lead", finish(cancel=["T-0002"])),
        ASKS,
    )
    give(holding)
    calendar.go_to("2026-03-02T14:00")
    holding.run()
    assert "past its deadline" in briefs(holding, "lead")[1]
    assert (holding.states(), holding.cards()) == (["done", "cancelled"], [])


def test_a_lead_that_meant_to_wait_does_not_hand_in_what_it_has_not_seen(holding, monkeypatch):
    calendar = Calendar(monkeypatch, "2026-03-02T12:00")
    waits = run("lead", call("ask_founder", question="Wait?"), finish("Still waiting."))
    holding.script(run("lead", assign(part("Slow", deadline="1h")), attempt=1), waits, ASKS)
    give(holding)
    calendar.go_to("2026-03-02T14:00")
    holding.run()
    holding.cli("card", "approve", "Q-001")
    holding.run()
    holding.cli("card", "approve", "Q-002")
    holding.cli("decision", "revoke", "D-002")  # so that the lead's next run waits on its question again
    holding.run()
    assert "Slow (done" in briefs(holding, "lead")[-1]
    assert holding.states() == ["blocked", "done"]


@pytest.mark.parametrize(("verdict", "state"), [("approve", "blocked"), ("reject", "cancelled")])
def test_the_founders_late_task_makes_one_card(holding, monkeypatch, verdict, state):
    calendar = Calendar(monkeypatch, "2026-03-02T12:00")
    holding.script(ASKS)
    holding.add("Slow", "--deadline", "1h")
    holding.run()
    calendar.go_to("2026-03-02T14:00")
    holding.run()
    holding.cli("card", verdict, "Q-002")
    calendar.go_to("2026-03-08T14:00")
    holding.run()
    assert [each["kind"] for each in holding.json("card", "list", "--all")] == ["question", "overdue"]
    assert holding.states() == [state]
