"""Any change to canon waits for the founder, whatever the role calls it."""

import pytest

from holdco.company import cards
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from tests.support.cards import add, add_in_turn, asks, briefs, criteria, decide, shown
from tests.support.holding import FILES, call, result, run, write
from tests.support.runtimes import Calendar
from tests.support.sandbox import needs_sandbox

VOICE = "brand/voice.md"
OLD = "Calm.\n\n\n\n\nShort.\n"
LOUD = OLD.replace("Calm", "Loud")


@pytest.fixture
def site(holding):
    holding.direction(canon=["brand/"], capabilities=[*FILES, "run_command(*)"])
    holding.put(f"directions/site/work/{VOICE}", OLD)
    holding.script(run("execute", write(VOICE, LOUD), result(), task="Loud"))
    return holding


def files(holding, card="Q-001"):
    return {file["name"]: file["text"] for file in holding.json("card", "show", card)["files"]}


def test_a_canon_card_with_a_default_is_refused(site):
    site.script(asks("A", recommendation="Yes", deadline="1h", **{"class": "canon"}))
    add_in_turn(site, "A")
    assert "Only a reversible question" in site.tool_results()[0][0]
    body, desk = cards.Body("", "Change it?", "", "", recommendation="Yes"), Desk(site.workspace)
    with pytest.raises(Refusal, match="Only a reversible card"):
        desk.act(cards.raise_card, cards.Kind.CANON, "canon", "site", "topic", "Title", body, default_at=1)
    desk.close()
    assert site.events("card_raised") == []


def test_a_canon_change_that_a_role_calls_reversible_is_a_canon_card_that_never_times_out(site, monkeypatch):
    calendar = Calendar(monkeypatch, "2030-01-01T00:00")
    timed = {"recommendation": "Yes", "deadline": "1h", "class": "reversible"}
    vague = call("ask_founder", question="May I tweak a word?", **timed)
    site.script(
        asks("Open", f"May I change {VOICE}?", **timed),
        asks("Public", f"Is {VOICE} right?", **{"class": "publication"}),
        run("execute", vague, write(VOICE, LOUD), result()),
    )
    site.mandate(rules={"weekly_review": False})
    add_in_turn(site, "Open", "Public", "Sly")
    for day in ("2030-01-02", "2034-01-01"):
        calendar.go_to(day)
        site.run()
    assert shown(site, "class") == ["canon"] * 3
    assert (site.states(), site.work(VOICE).read_text()) == (["blocked"] * 3, OLD)


@pytest.mark.parametrize(
    ("turn", "after"),
    [
        (write(VOICE, LOUD), LOUD),
        (call("delete_file", path=VOICE), None),
        pytest.param(call("run_command", command=f"echo Loud > {VOICE}"), "Loud\n", marks=needs_sandbox),
        pytest.param(call("run_command", command="mv brand old"), None, marks=needs_sandbox),
    ],
)
def test_a_change_lands_only_as_shown_however_it_was_made(site, turn, after):
    site.script(run("execute", turn, result()))
    add_in_turn(site, "A")
    assert (shown(site, "kind"), site.work(VOICE).read_text()) == (["canon"], OLD)
    assert (files(site)[f"before/{VOICE}"], files(site).get(f"after/{VOICE}")) == (OLD, after)
    decide(site, "approve", "Q-001")
    assert site.states() == ["done"]
    assert (site.work(VOICE).read_text() if site.work(VOICE).exists() else None) == after


def test_a_rejected_change_goes_back_and_needs_no_card_once_it_is_undone(site):
    site.script(
        run("execute", write(VOICE, LOUD), write("page.md"), result(), step=1),
        run("execute", write(VOICE, OLD), result()),
    )
    add_in_turn(site, "A")
    decide(site, "reject", "Q-001", "--note", "Stay calm")
    assert any("Stay calm" in brief for brief in briefs(site, "T-0001"))
    assert (site.states(), site.work(VOICE).read_text(), site.work("page.md").exists()) == (
        ["done"],
        OLD,
        True,
    )


def test_a_change_by_a_part_raises_one_card_when_the_whole_lands(site):
    part = {"title": "Loud", "brief": "Be loud", "route": "direct"}
    # A script cannot tell a lead's second run from its first, so the part waits while it is rewritten.
    waits = run("execute", write(VOICE, LOUD), call("ask_founder", question="Now?"), result())
    site.script(run("lead", call("submit_assignments", summary="Split", assignments=[part])), waits)
    site.add("Whole", "--route", "team")
    site.run()
    site.script(run("lead", call("submit_assignments", summary="Done")), waits)
    decide(site, "approve", "Q-001")
    assert (shown(site, "kind"), shown(site, "task")) == (["canon"], ["T-0001"])
    assert site.work(VOICE).read_text() == OLD
    decide(site, "approve", "Q-002")
    assert site.work(VOICE).read_text() == LOUD


def test_an_approval_does_not_cover_what_a_merge_makes_of_the_change(site):
    add_in_turn(site, "Loud")
    site.work(VOICE).write_text(OLD.replace("Short", "Long"))
    decide(site, "approve", "Q-001")
    assert "Loud" not in site.work(VOICE).read_text()
    merged = files(site, "Q-002")[f"after/{VOICE}"]
    decide(site, "approve", "Q-002")
    assert site.work(VOICE).read_text() == merged == LOUD.replace("Short", "Long")


def test_an_approval_survives_a_merge_that_leaves_the_canon_alone(site):
    add_in_turn(site, "Loud")
    site.work("other.md").write_text("Mine\n")
    decide(site, "approve", "Q-001")
    assert (site.states(), site.work(VOICE).read_text()) == (["done"], LOUD)


def test_a_card_is_withdrawn_once_another_change_to_the_same_canon_lands(site):
    site.script(
        run("execute", write(VOICE, LOUD), result(), task="Loud"),
        run("execute", write(VOICE, OLD.replace("Short", "Long")), result()),
    )
    add_in_turn(site, "Loud", "Long")
    decide(site, "approve", "Q-001")
    assert shown(site) == ["Q-003"]
    assert files(site, "Q-003")[f"before/{VOICE}"] == LOUD


def test_a_teams_change_is_decided_for_the_direction_and_its_condition_becomes_a_task(site):
    site.direction(canon=["brand/"], teams={"desk": {"capabilities": FILES}})
    add(site, "Loud", to="site/desk")
    site.run()
    decide(site, "approve", "Q-001", "--condition", "The home page follows")
    assert (site.states(), criteria(site, "T-0002")) == (["done", "done"], ["The home page follows"])
    assert {each["unit"] for each in site.json("decision", "list")} == {"site"}
