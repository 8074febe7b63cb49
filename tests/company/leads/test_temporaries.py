"""Roles and teams that a lead creates for one task."""

import pytest

from tests.support.holding import FILES, call, result, run, write
from tests.support.leads import assign, briefs, cast, errors, finish, landed, leads, part, role
from tests.support.runtimes import PRICED, Calendar, micros

ART = ["write_file(art/**)"]
ASKS = run("execute", call("ask_founder", question="Which?"), result(), task="Slow")


def hire(name="artist", capabilities=ART, **keys):
    return call(
        "create_role", name=name, reason="WHY", instructions="Draw.", capabilities=capabilities, **keys
    )


def form(name="art", capabilities=ART, usd=1, **keys):
    return call(
        "create_team", name=name, reason="WHY", goal="Art", capabilities=capabilities, usd=usd, **keys
    )


def give(holding, to="site"):
    holding.add("Whole", "--route", "team", to=to)
    holding.run()


def retired(holding):
    return {each["figures"]["name"]: each["text"] for each in holding.events("temporary_retired")}


@pytest.mark.parametrize("unit", ["site", "holding"])
def test_a_lead_may_grant_what_it_cannot_use_and_the_role_retires_by_itself(holding, unit):
    role(holding, "boss", "lead", capabilities=["read_file(**)"], grants=ART)
    holding.script(
        *leads("Whole", hire(), hire("idler"), assign(part("Logo", role="artist"))),
        run("execute", write("code.py"), write("art/logo"), result()),
    )
    give(holding, unit)
    assert cast(holding, "T-0002") == ["artist+1:execute", "boss:review"]
    assert list(landed(holding, unit)) == ["art/logo"]
    assert [each["text"] for each in holding.events("temporary_created")] == ["WHY", "WHY"]
    assert list(retired(holding)) == ["idler+1", "artist+1"]


@pytest.mark.parametrize(
    ("turn", "rules", "told"),
    [
        (hire("b", ["run_command(*)"]), {}, "does not hold all of"),
        (hire("b", ["write_file(**)"]), {}, "You may not grant"),
        (form("b", ["write_file(**)"]), {}, "You may not grant"),
        (hire("b", lifetime_hours=100), {}, "longest lifetime is 72"),
        (hire(), {}, "has been used"),
        (form(), {"temporaries": 1}, "already has 1"),
        (form(), {"team_depth": 0}, "only 0 deep"),
        (form(usd=11), {"usd_per_task": 20}, "more than site has left"),
        (form(usd=9), {}, "may spend only $5.00 more"),
    ],
)
def test_what_is_beyond_a_limit_is_not_created(holding, turn, rules, told):
    holding.mandate(rules=rules)
    role(holding, "boss", "lead", grants=ART)
    holding.script(run("lead", hire(), turn, finish()))
    give(holding)
    assert told in errors(holding)[0]
    assert len(holding.events("temporary_created")) == 1


def test_a_temporary_role_serves_no_other_task_and_cannot_be_widened(holding):
    wider = call("request_authority", capability="write_file(**)", reason="More")
    holding.script(
        *leads("Whole", hire(), assign(part("Slow", role="artist"))),
        run("execute", wider, *ASKS["turns"]),
        run("lead", assign(part("Borrow", role="artist+1")), finish(), task="Other"),
    )
    give(holding)
    holding.add("Other", "--route", "team")
    holding.run()
    assert "not widened" in errors(holding, "T-0002")[0]
    assert "belongs to another task" in errors(holding, "T-0003")[0]


def test_nested_temporary_teams_retire_and_give_back_what_they_did_not_spend(holding):
    holding.mandate(model=PRICED)
    holding.script(
        *leads(
            "Whole",
            hire("head", FILES, duty="lead"),
            form(capabilities=FILES, usd=2, lead="head"),
            assign(part("Pictures", team="art", route="team")),
        ),
        *leads("Pictures", form("ink"), assign(part("Logo", team="ink"))),
        run("execute", write("art/logo"), result()),
    )
    give(holding)
    assert holding.task("T-0003")["unit"] == "site/art+1/ink+2"
    assert list(landed(holding)) == ["art/logo"]
    assert set(retired(holding)) == {"head+1", "site/art+1", "site/art+1/ink+2"}
    spent = sum(micros(each["usd"]) for each in holding.events("call_settled"))
    assert micros(holding.budget()["remaining"]) == micros(10) - spent


@pytest.mark.parametrize(
    ("create", "keys"),
    [(hire(lifetime_hours=1), {"role": "artist"}), (form(lifetime_hours=1), {"team": "art"})],
)
def test_when_its_lifetime_is_over_its_work_goes_back_to_the_lead(holding, monkeypatch, create, keys):
    calendar = Calendar(monkeypatch, "2026-03-02T12:00")
    holding.script(*leads("Whole", create, assign(part("Slow", **keys))), ASKS)
    give(holding)
    calendar.go_to("2026-03-02T14:00")
    holding.run()
    assert list(retired(holding).values()) == ["its lifetime is over"]
    assert "Slow (cancelled" in briefs(holding, "lead")[1]
    assert (holding.states(), holding.cards()) == (["done", "cancelled"], [])


@pytest.mark.parametrize("ending", [("task", "cancel", "T-0001"), ("direction", "close", "site", "--yes")])
def test_they_end_with_their_task(holding, ending):
    holding.script(*leads("Whole", hire(), form(), assign(part("Slow", role="artist", team="art"))), ASKS)
    give(holding)
    holding.cli(*ending)
    holding.run()
    assert set(retired(holding)) == {"artist+1", "site/art+1"}
    assert holding.budget()["delegated"] == 0


def test_a_teams_lead_stays_for_as_long_as_its_team(holding):
    holding.script(
        run(
            "lead",
            hire("head", duty="lead"),
            form(lead="head"),
            assign(part("One", team="art")),
            attempt=1,
            task="Whole",
        ),
        run("lead", assign(part("Two", team="art", route="team")), attempt=2, task="Whole"),
        run("lead", finish()),
    )
    give(holding)
    assert cast(holding, "T-0003") == ["head+1:lead", "lead:review"]


def test_a_temporary_team_never_keeps_the_founder_from_narrowing_the_depth(holding):
    holding.script(*leads("Whole", form(), assign(part("Slow", team="art"))), ASKS)
    give(holding)
    holding.mandate(rules={"team_depth": 0})
    holding.run()
    assert holding.events("settings_refused") == []
