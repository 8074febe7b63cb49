import csv
import json
from datetime import UTC, datetime

import pytest

from holdco.workspace.starters import copy_sample
from tests.support.holding import Holding
from tests.support.runtimes import Calendar, micros

ENDING = {"letters": ("working", None)} | {
    "guides": ("working", "met"),
    "calculators": ("closed", "missed"),
    "tool-hire": ("closed", None),
}


def outcomes(portfolio):
    return {
        each["name"]: (each["stage"], each["experiment"] and each["experiment"]["state"])
        for each in portfolio
    }


def assert_adds_up(demo):
    holding, *directions = (
        {name: micros(usd) for name, usd in each["usd"].items()} for each in demo.json("budget", "show")
    )
    billed = sum(micros(entry["usd"] or 0) for entry in demo.events("call_settled"))
    unspent = sum(each["remaining"] + each["reserved"] for each in (holding, *directions))
    assert billed + unspent == holding["limit"] == 24_000_000


def of_the_story(entries):
    return [each for each in entries if each["grant"] != "letters"]


def story_cards(demo):
    return [card for card in demo.cards() if card["kind"] != "weekly"]


def refusals(demo):
    results = (each for task in demo.json("task", "list") for each in demo.tool_results(task["id"]))
    return [text for text, is_error in results if is_error]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """The headless demo's workspace and what it printed. Tests only read it."""
    folder = tmp_path_factory.mktemp("demo")
    with pytest.MonkeyPatch.context() as monkeypatch:
        Calendar(monkeypatch, "2030-01-02T12:00")  # so that no week ends during the story
        return Holding(folder), json.loads(Holding(folder).cli("demo", folder, "--headless", "--json"))


class Story:
    """The sample on a clock that the test moves, so that the founder can step in."""

    def __init__(self, folder, monkeypatch):
        self.calendar = Calendar(monkeypatch, "2030-01-02T12:00")
        self.demo = Holding(copy_sample(folder, paced=False).root)

    def play(self, seconds):
        for _ in range(seconds // 10):
            self.demo.run()
            assert_adds_up(self.demo)
            self.calendar.now += 10_000
        return outcomes(self.demo.json("portfolio"))

    def card_kinds(self):
        return sorted(card["kind"] for card in self.demo.cards())


@pytest.fixture
def story(tmp_path, monkeypatch):
    return Story(tmp_path / "demo", monkeypatch)


def test_of_three_ideas_one_ends_at_the_gate_one_misses_and_one_is_expanded(played):
    demo, printed = played
    assert printed["scripted"]
    assert outcomes(printed["portfolio"]) == ENDING
    assert {each["opened_by"] for each in printed["portfolio"]} == {"portfolio-lead", "founder"}
    assert sorted((each["grant"], each["figures"]["outcome"]) for each in demo.events("gate_decided")) == [
        ("calculators", "grounds"),
        ("calculators", "too little data"),
        ("guides", "grounds"),
        ("tool-hire", "no grounds"),
    ]
    assert "breakthrough" in demo.cli("direction", "show", "calculators")
    assert demo.budget("guides")["limit"] == 16
    assert demo.work("guides/starter-tools.md", "guides").exists()


def test_the_expansion_needs_the_money_of_both_closings_and_the_mandate_adds_up(played):
    demo, _ = played
    (expansion,), closings = demo.events("direction_expanded"), demo.events("unit_closed")
    granted = [each["figures"]["amount"] for each in demo.events("direction_founded")]
    returned = [
        micros(usd - demo.budget(name)["spent"]) for name, usd in (("tool-hire", 5), ("calculators", 6))
    ]
    assert [each["seq"] < expansion["seq"] for each in closings] == [True, True]
    assert 20_000_000 - sum(granted) + max(returned) < expansion["figures"]["amount"]
    assert_adds_up(demo)


def test_the_founder_is_asked_only_about_the_publication(played):
    demo, printed = played
    roadmap, publication = of_the_story(demo.events("card_raised"))
    assert roadmap["figures"]["place"] == "with_lead"
    assert [(each["card"], each["actor"]) for each in of_the_story(demo.events("card_approved"))] == [
        (roadmap["card"], "portfolio-lead")
    ]
    assert [(card["id"], card["kind"]) for card in story_cards(demo)] == [(publication["card"], "action")]
    assert {state for state, count in printed["tasks"].items() if count} == {"done", "blocked"}
    assert printed["tasks"]["blocked"] == 1
    assert not (demo.root / "published/live").exists()


def test_the_roles_do_real_work_and_the_script_foresees_all_of_it(played):
    demo, _ = played
    assert (
        len(of_the_story(demo.events("step_rejected")))
        == len(of_the_story(demo.events("task_returned")))
        == 1
    )
    assert "dripping-tap" in demo.work("index.md", "guides").read_text()
    assert "ceil(" in demo.work("paint.py", "calculators").read_text()
    assert not [each["sentence"] for each in demo.json("log") if "Scripted:" in each["sentence"]]
    assert not refusals(demo)


def test_four_weeks_are_played_first_and_an_approved_rule_ends_its_rejections(played):
    demo, _ = played
    reviews = [demo.json("weekly", "show", number)["groups"] for number in (1, 2, 3, 4)]
    assert [sorted((each["mark"], each["state"]) for each in groups) for groups in reviews] == [
        [("executor", "rejected"), ("hand-off", "rejected")],
        [("executor", "rejected"), ("hand-off", "approved")],
        [("executor", "withdrawn"), ("hand-off", "rejected")],
        [("executor", "open"), ("executor", "open"), ("source", "open")],
    ]
    (adopted,) = demo.events("version_adopted")
    lost = [each["seq"] for each in demo.events("step_rejected") if "no pack size" in each["sentence"]]
    assert len(lost) == 10 and max(lost) < adopted["seq"]
    assert "pack size" in (demo.root / "directions/letters/roles/pricer.toml").read_text()


def test_every_signal_is_a_row_of_the_sample_file(played):
    demo, _ = played
    rows = list(csv.reader((demo.root / "signals.csv").read_text().splitlines()))[1:]
    assert sorted(
        (each["direction"], each["value"], each["source"])
        for each in demo.json("signal", "list")
        if each["direction"] != "letters"
    ) == (sorted((direction, float(value), "sample-file") for direction, value in rows))


def test_after_the_headless_demo_its_workspace_can_be_used(tmp_path, holding):
    folder = tmp_path / "demo"
    printed = holding.cli("demo", folder, "--headless")
    assert all(words in printed for words in ("Replies are scripted", "112 of 100", "from a sample file"))
    demo = Holding(folder)
    demo.cli("check")
    assert "Passed: 3 cases" in demo.cli("eval", "--trials", 1)
    demo.cli("version", "rollback", "V-003")
    demo.cli("eval", "pack-size", "--trials", 1, status=1)
    demo.cli("card", "approve", story_cards(demo)[0]["id"])
    demo.add("Anything else", to="guides")
    demo.run()

    assert set(demo.states()) == {"done"}
    guide = demo.work("guides/tiling.md", "guides").read_text()
    assert "Total: $25" in guide
    assert (folder / "published/live/guides/tiling.md").read_text() == guide
    assert max(datetime.fromisoformat(each["at"]) for each in demo.json("log")) <= datetime.now(UTC)
    demo.cli("log", "verify")


def test_the_story_goes_on_whatever_the_founder_adds_changes_or_rejects(story):
    demo = story.demo
    demo.cli("idea", "add", "Bike routes")  # it takes the first id
    story.play(20)
    demo.cli("card", "reject", demo.cards()[0]["id"])
    demo.cli("budget", "set", "calculators", "usd=7")
    demo.cli("note", "holding", "Be careful.")
    demo.cli("note", "guides", "Be brief.")
    demo.add("Anything else", to="guides")

    assert story.play(110) == ENDING
    assert demo.budget("guides")["limit"] == 16
    assert set(demo.states()) == {"done"}
    assert refusals(demo) == ["The founder rejected it."]


@pytest.mark.parametrize(("closed", "expansions"), [("calculators", 1), ("guides", 0)])
def test_the_other_directions_play_on_when_the_founder_closes_one(story, closed, expansions):
    story.play(20)
    story.demo.cli("direction", "close", closed, "--yes")
    assert story.play(110) == ENDING | {closed: ("closed", "withdrawn")}
    assert len(story.demo.events("direction_expanded")) == expansions
    assert story.card_kinds() == ["action"] * expansions


def test_an_expansion_that_the_founder_has_left_no_money_for_goes_to_them(story):
    story.play(100)
    story.demo.cli("budget", "set", "guides", "usd=15")
    assert story.play(30)["guides"] == ("review", "met")
    assert story.card_kinds() == ["action", "review"]


def test_a_demo_that_is_left_open_for_a_week_scouts_again_and_changes_nothing(story):
    story.play(130)
    story.calendar.go_to("2030-01-10T12:00")
    assert story.play(20) == ENDING
    titles = [(task["title"], task["state"]) for task in story.demo.json("task", "list")]
    assert titles.count(("Scout for ideas", "done")) == 2
    assert len(story.demo.events("idea_added")) == 3
    assert story.card_kinds() == ["action", "weekly"]


def test_the_demo_never_writes_into_a_folder_that_is_in_use(holding):
    assert "not empty" in holding.cli("demo", holding.root, "--headless", status=1)
