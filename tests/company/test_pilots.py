"""Pilot before scale, packs, and checkpoints on a roadmap."""

import pytest

from tests.support.cards import add, briefs, criteria, decide, held_back, shown
from tests.support.holding import call, result, run, write


def files(holding, card):
    return {file["name"]: file["text"] for file in holding.json("card", "show", card)["files"]}


def test_a_condition_on_a_pack_of_samples_is_a_criterion_of_the_whole_which_is_not_yet_accepted(holding):
    names = ("icons", "photos", "texts")
    holding.script(
        *(run("execute", write(f"{n}.md", "standard\n"), result(), task=f"Reference: {n}") for n in names),
        *(run("execute", write(f"{n}/1.md", "one\n"), result(), task=f"Sample: {n}") for n in names),
        *(run("execute", write(f"{n}/2.md"), result(), task=n) for n in names),
    )
    wholes = add(holding, *names, options=["--pilot", "--criterion", "All are made"])
    holding.run()
    assert holding.json("status")["open_cards"] == 1
    decide(holding, "approve", "Q-003", "--together")

    samples = {card["title"].rpartition(" ")[2]: card["id"] for card in holding.cards()}
    seen = files(holding, samples["icons"])
    assert (seen["reference/icons.md"], seen["icons/1.md"]) == ("standard\n", "one\n")
    holding.cli("card", "approve", samples["icons"], "--condition", "Thicker lines")
    assert len(shown(holding)) == 2
    decide(holding, "approve", shown(holding)[-1], "--together")

    assert [criteria(holding, each)[1:] for each in wholes] == [["Thicker lines"], [], []]
    assert all("Thicker lines" in brief for brief in briefs(holding, wholes[0]))
    assert holding.states() == ["done", "done", "blocked"] * 3
    assert sorted(shown(holding, "task")) == wholes
    assert not holding.work("icons/2.md").exists()
    decide(holding, "approve", shown(holding)[-1], "--together")
    assert holding.work("icons/2.md").exists()


def test_one_pack_is_open_at_a_time_and_each_item_is_decided_on_its_own(holding):
    holding.direction("shop")
    for unit in ("site", "shop", "site"):
        add(holding, "A", options=["--accept"], to=unit)
        holding.run()
    assert (shown(holding), held_back(holding)) == (["Q-001", "Q-003"], ["Q-002"])
    holding.cli("card", "approve", "Q-003")
    assert shown(holding) == ["Q-001"]
    holding.cli("card", "approve", "Q-001")
    assert shown(holding) == ["Q-002"]


def test_a_roles_file_cannot_pass_for_the_diff_or_the_reference(holding):
    forged = (write("changes.diff", "nothing\n"), write("reference/a.md", "mine\n"))
    holding.script(run("execute", write("a.md"), *forged, result()))
    add(holding, "A", options=["--accept"])
    holding.run()
    seen = files(holding, "Q-001")
    assert sorted(seen) == ["./changes.diff", "./reference/a.md", "a.md", "changes.diff"]
    assert "+mine" in seen["changes.diff"]


def steers(holding, **decisions):
    """What the lead decides the next time that it is woken. After that, it decides nothing."""
    woken = f"T-{len(holding.states()) + 1:04}"
    holding.script(
        run("steer", call("submit_decisions", summary="So.", **decisions), task=woken),
        run("steer", call("submit_decisions", summary="Nothing.")),
    )


def task(title, milestone):
    return {"title": title, "brief": "Do it", "route": "direct", "milestone": milestone}


def found(holding, title):
    (line,) = (each for each in holding.json("task", "list") if each["title"] == title)
    return line


@pytest.fixture
def checkpoint(holding):
    """`Draft` is done, and `Launch` waits behind the checkpoint Q-002."""
    holding.direction(lead="lead", goal="Readers")
    steers(
        holding,
        roadmap=[{"title": "One", "outcome": "x", "checkpoint": True}, {"title": "Two", "outcome": "y"}],
    )
    holding.run()
    steers(holding, tasks=[task("Draft", "One"), task("Launch", "Two")], reached=["One"])
    holding.cli("card", "approve", "Q-001", "--condition", "In English")
    holding.run()
    assert (found(holding, "Draft")["state"], found(holding, "Launch")["state"]) == ("done", "blocked")
    assert shown(holding, "kind") == ["checkpoint"]
    return holding


def test_work_after_a_checkpoint_waits_and_is_held_to_the_conditions_even_if_filed_later(checkpoint):
    steers(checkpoint, tasks=[task("Later", "Two"), task("Redraft", "One")])
    decide(checkpoint, "approve", "Q-002", "--condition", "No ads", "--note", "Well done")
    held_to = {
        title: criteria(checkpoint, found(checkpoint, title)["id"])
        for title in ("Launch", "Later", "Redraft")
    }
    assert held_to == {
        "Launch": ["In English", "No ads"],
        "Later": ["In English", "No ads"],
        "Redraft": ["In English"],
    }
    assert "Well done" in briefs(checkpoint, found(checkpoint, "Launch")["id"])[0]


def test_the_roadmap_shows_a_checkpoint_and_whether_it_is_accepted(checkpoint):
    steers(checkpoint)
    assert "1. One (reached; checkpoint)\n" in checkpoint.cli("roadmap", "site")
    decide(checkpoint, "approve", "Q-002")
    printed = checkpoint.cli("roadmap", "site")
    assert "1. One (reached; checkpoint, accepted)\n" in printed and "2. Two\n" in printed


def test_a_rejected_checkpoint_holds_the_work_until_it_is_reached_again(checkpoint):
    steers(checkpoint, reached=["One"])
    decide(checkpoint, "reject", "Q-002", "--note", "Too thin")
    assert (found(checkpoint, "Launch")["state"], shown(checkpoint)) == ("blocked", ["Q-003"])
    assert "Too thin" in checkpoint.cli("decision", "list")
    decide(checkpoint, "approve", "Q-003")
    assert found(checkpoint, "Launch")["state"] == "done"
    assert "Too thin" not in checkpoint.cli("decision", "list")
    assert len(checkpoint.events("decision_revoked")) == 1


def test_work_does_not_wait_for_a_checkpoint_that_no_lead_is_left_to_reach(checkpoint):
    decide(checkpoint, "reject", "Q-002")
    checkpoint.direction(goal="Readers")
    checkpoint.run()
    assert found(checkpoint, "Launch")["state"] == "done"


def test_a_pilot_takes_three_places_in_a_leads_backlog(checkpoint):
    checkpoint.direction(lead="lead", goal="Readers", rules={"lead_backlog": 3})
    steers(checkpoint, tasks=[task("Icons", "Two") | {"pilot": True}])
    decide(checkpoint, "reject", "Q-002")
    assert "Icons" not in checkpoint.cli("task", "list")
    assert "room for 2 more of your tasks, not 3" in checkpoint.cli("log")


def test_cancelling_the_whole_cancels_its_reference_and_its_sample(holding):
    (earlier,) = add(holding, "Earlier")
    (whole,) = add(holding, "Icons", options=["--pilot", "--after", earlier])
    holding.cli("task", "cancel", whole)
    assert (holding.states(), shown(holding)) == (["queued", *["cancelled"] * 3], [])


def test_work_behind_a_checkpoint_says_when_a_pause_keeps_the_lead_asleep(checkpoint):
    checkpoint.cli("card", "reject", "Q-002")
    checkpoint.cli("direction", "pause", "site")
    (launch,) = (task for task in checkpoint.json("task", "list") if task["title"] == "Launch")
    assert launch["waiting_on"] == "site is paused"
