from holdco.company import rulings
from tests.cockpit import scenes
from tests.cockpit.founder import cockpit


async def test_the_holdings_own_tasks_can_be_added_and_listed(stage):
    async with cockpit(stage.desk) as founder:
        await founder.burst("n", *"Compare them", "shift+tab", "h")
        await founder.press("enter")
        await founder.press("j", "enter")
        assert "T-0001 Compare them" in founder.pane("Portfolio")


async def test_a_direction_shows_its_lead_and_roadmap(stage):
    scenes.roadmap(stage)
    stage.act(rulings.approve, 1)
    async with cockpit(stage.desk) as founder:
        await founder.press("j", "d")
        assert "Lead      lead" in founder.screen
        assert "○ Ten guides (checkpoint)" in founder.screen


async def test_a_temporary_team_leaves_the_tree_once_it_is_closed(stage):
    stage.run(
        lambda tx: tx.run_each(
            "INSERT INTO units (name, parent, state) VALUES (?, 'site', ?)",
            [("site/gone+1", "closed"), ("site/here+2", "active"), ("site/old", "closed")],
        )
    )
    stage.run(
        lambda tx: tx.run(
            "INSERT INTO budgets (unit, dimension) SELECT name, dimension FROM units, budgets"
            " WHERE parent = 'site' AND unit = 'site'"
        )
    )
    async with cockpit(stage.desk, (140, 40)) as founder:
        assert [name in founder.pane("Portfolio") for name in ("gone", "here", "old")] == [False, True, True]
