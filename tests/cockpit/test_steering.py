"""Whatever the holding's roles can do, the founder can do by key. Replies and costs are scripted."""

import pytest

from holdco.company import cards, gate, moves, rulings, settings, tasks, units
from holdco.company.portfolio import evidence, ideas, inquiries, lives, verdicts
from holdco.company.portfolio.experiments import Terms
from holdco.views.comparison import experiments
from tests.cockpit import ventures
from tests.cockpit.founder import cockpit
from tests.cockpit.ventures import usd
from tests.support.holding import FILES


async def fill(founder, *answers):
    """Each in the next field, and then Ctrl+S."""
    for place, answer in enumerate(answers):
        await founder.burst(*["tab"] * bool(place), *answer)
    await founder.press("ctrl+s")


def prose(founder):
    """The screen, with wrapped lines joined."""
    return " ".join(founder.screen.replace("│", "").split())


def life(stage, name="site"):
    return stage.act(lives.get, name)


async def test_the_founder_leads_a_whole_life_by_key(stage):
    async with cockpit(stage.desk) as founder:
        await founder.press("v", "i")
        await fill(founder, "Repair guides", "Tenants return", "4", "2", "", "Forums ask", "A survey")
        assert stage.act(ideas.get, 1).case == ideas.Case(
            "Tenants return", 4, 2, None, "Forums ask", ["A survey"]
        )

        await founder.press("2", "o")
        await fill(founder, "", "5", "", "", "Find out", "", "", "2031-05-01", "usd_spent > 4", "Use metres")
        assert "Opened repair-guides with $5.00" in founder.screen
        file = stage.act(settings.current).direction("repair-guides")
        assert (file.idea, file.hypothesis, file.deadline) == ("I-001", "Tenants return", "2031-05-01")
        assert (file.stop_when, file.memory[0], file.research) == (["usd_spent > 4"], "Use metres", True)

        await founder.press("1", "g")
        assert "[research]" in founder.screen
        await founder.press("a")
        await fill(founder, "g", "Worth a test")
        await founder.press("e")
        await fill(founder, "readers", "1,000", "14d", "3", "By hand")
        assert "✓research → ✓gate → [experiment]" in founder.screen

        await founder.press("n")
        await fill(founder, "1200")
        assert "That meets E-001" in founder.screen
        assert "[review]" in founder.screen
        await founder.press("E")
        assert "Up to $3.00" in founder.screen
        await fill(founder, "3")
        assert life(stage, "repair-guides").usd_limit == usd(8)
        await founder.press("E")
        assert "has already paid for an expansion" in prose(founder)

        await founder.press("x")
        await founder.rattle(*"repair-guides", "tab", *"It has done its work", "enter")
        assert stage.act(ideas.get, 1).fate == "closed as repair-guides: It has done its work"
        assert "repair-guides is closed" in founder.screen
        assert "[closed]" in founder.screen


async def test_a_refusal_is_shown_in_the_dialog_and_nothing_typed_is_lost_even_by_leaving(stage):
    async with cockpit(stage.desk) as founder:
        await founder.press("v", "o")
        await fill(founder, "shop", "", "", "", "Sell tiles")
        assert "Budget is needed" in founder.screen
        await founder.rattle(*"500", "enter")
        assert "Nothing was opened" in founder.screen
        await founder.press("escape", "o")
        assert "Sell tiles" in founder.screen
        await founder.rattle("tab", "backspace", "enter")
        assert life(stage, "shop").usd_limit == usd(50)
        await founder.press("o")
        assert "Sell tiles" not in founder.screen


async def test_an_idea_is_rejected_with_a_reason_and_does_not_come_back(stage):
    ventures.idea(stage)
    async with cockpit(stage.desk) as founder:
        await founder.press("v", "r")
        assert "Select an idea" in founder.screen
        await founder.press("2", "r")
        await fill(founder, "Too crowded")
        assert "rejected: Too crowded" in founder.selected
        await founder.press("i")
        await fill(founder, "Repair guides")
        assert "It comes back only with a source" in prose(founder)


async def test_scouting_is_in_the_palette_of_the_first_screen_and_a_held_enter_starts_nothing(stage):
    async with cockpit(stage.desk) as founder:
        await founder.press(":")
        await founder.type("scout")
        await founder.hold("enter")
        assert not stage.act(inquiries.unfinished, "holding", "scouting")
        await founder.type("Trades")
        await founder.press("enter")
        assert "T-0001 scouts for ideas" in founder.screen
        assert stage.act(tasks.get, 1).title == "Scout for ideas"


async def test_the_gate_asks_again_on_a_topic_and_closes_only_on_the_name(stage):
    ventures.at_the_gate(stage)
    async with cockpit(stage.desk) as founder:
        await founder.press("v", "a")
        assert ventures.FINDINGS["demand"] in founder.screen
        await fill(founder, "t", "Who pays?", "demand")
        asked = stage.act(inquiries.unfinished, "guides", *inquiries.RESEARCHERS)
        assert [each.title for each in asked] == ["Research demand (round 2)"]
        await founder.press("a")
        await fill(founder, "n", "No one pays", "guide")
        assert life(stage, "guides").stage == "research"
        await founder.press("s", "enter")
        assert life(stage, "guides").why == "No grounds at the gate. No one pays"


async def test_a_review_is_called_and_continued_and_the_direction_paused(stage):
    async with cockpit(stage.desk) as founder:
        await founder.press("v", "R", "enter")
        assert life(stage).stage == "review"
        await founder.press("c")
        await fill(founder, "Too soon to say")
        assert (life(stage).stage, life(stage).advice) == ("working", "continue: Too soon to say")
        await founder.press("p")
        assert stage.act(units.state_of, "site") == "paused"
        await founder.press("p")
        assert stage.act(units.state_of, "site") == "active"


async def test_an_outcome_that_comes_while_the_form_is_open_is_not_continued_past(stage):
    ventures.measuring(stage)
    async with cockpit(stage.desk) as founder:
        await founder.press("v", "c")
        stage.wait(15 * ventures.DAY_MINUTES)
        stage.desk.tidy()
        await founder.press("enter")
        assert "E-001 is missed" in founder.screen
        assert life(stage).stage == "review"


@pytest.mark.parametrize(("key", "answers"), [("w", ["Wrong metric"]), ("e", ["", "5", "3d"])])
async def test_only_the_experiment_that_was_shown_is_withdrawn(stage, key, answers):
    ventures.measuring(stage)
    async with cockpit(stage.desk) as founder:
        await founder.press("v", key)
        stage.act(verdicts.add_experiment, "site", Terms("sales", 5, "3d"))
        await fill(founder, *answers)
        assert "E-002 has been fixed since this opened" in founder.screen
        assert stage.act(evidence.running, "site").id == 2
        await founder.press("escape", key, "enter")
        assert stage.desk.read(experiments)[1].state == "withdrawn"


async def test_a_window_that_waits_for_a_publication_is_begun(stage):
    async with cockpit(stage.desk) as founder:
        await founder.press("v", "e")
        await fill(founder, "readers", "ten", "14d", "", "", "a")
        assert "At least: 'ten' is not a number" in founder.screen
        await founder.rattle(*["up"] * 4, *["backspace"] * 3, *"10", "enter")
        assert stage.act(evidence.running, "site").began_at is None
        await founder.press("B", "enter")
        assert stage.act(evidence.running, "site").began_at == stage.now


async def test_money_is_moved_between_directions(stage):
    async with cockpit(stage.desk) as founder:
        await founder.press("v", "m")
        await fill(founder, "40")
        assert "Only $30.00 is free in site" in founder.screen
        await founder.rattle("backspace", "enter")
        assert (life(stage).usd_limit, life(stage, "tools").usd_limit) == (usd(26), usd(9))


async def test_a_design_is_commissioned_and_proposed(stage):
    async with cockpit(stage.desk) as founder:
        await founder.press("v", "P")
        assert "Commission one first" in founder.screen
        await founder.press("D")
        await fill(founder, "Add a tiler")
        ventures.finish(stage, 1, organisation=ventures.DESIGN)
        await founder.press("P", "enter")
        (card,) = stage.act(cards.all_open)
        assert (card.kind, card.unit) == ("version", "site")


async def test_a_direction_is_opened_with_a_design(stage):
    ventures.designed(stage, None)
    async with cockpit(stage.desk) as founder:
        await founder.press("v", "o")
        await fill(founder, "shop", "5", "", "t", "", "Sell tiles")
        assert "tiler" in stage.act(settings.current).roles("shop")


async def test_closing_shows_what_stops_what_still_stands_and_what_is_kept(stage):
    trigger = {"weekly": {"schedule": "0 7 * * mon", "task": {"title": "Write the letter"}}}
    grant = {"budget": {"usd": 30}, "capabilities": [*FILES, "publish"]}
    stage.holding.direction(retention="purge", triggers=trigger, **grant)
    ventures.measuring(stage, values=[])
    stage.propose(published := stage.start("Tiling guide", route="direct"))
    stage.act(rulings.approve, 1)
    stage.run(lambda tx: tx.run("UPDATE actions SET state = 'done' WHERE task = ?", published))
    work = stage.run(moves.next_move, stage.start("Tool list", route="direct"))
    model, cost = work.settings.holding.models["default"], {ventures.Dimension.USD: usd(0.5)}
    stage.run(gate.begin_call, work.task.id, gate.CallPlan("default", model, cost, b"{}", "", []))
    async with cockpit(stage.desk) as founder:
        await founder.press("v", "x")
        for told in (
            "1 call in flight, with $0.50 reserved",
            "1 trigger: weekly",
            "E-001 (readers at least 1,000",
            "erased after 90 days",
            "still stands",
            "guides/tiling.md",
        ):
            assert told in prose(founder)


async def test_the_underlined_label_is_that_of_the_field_with_the_cursor(stage):
    async with cockpit(stage.desk) as founder:
        await founder.press("v", "i", "tab")
        labels = founder.app.screen.query(".label")
        assert [each.content.plain for each in labels if each.styles.text_style.underline] == ["Hypothesis"]


async def test_a_mistyped_capability_is_refused_and_a_pattern_keeps_its_space(stage):
    async with cockpit(stage.desk) as founder:
        await founder.press("v", "o")
        await fill(founder, "shop", "5", "", "", "Sell", "", "", "", "", "", "read_file(my notes/**")
        assert "is not a capability" in founder.screen
        await founder.rattle(*"), write_file", "enter")
        held = stage.act(settings.current).direction("shop").capabilities
        assert held == ["read_file(my notes/**)", "write_file(**)"]
