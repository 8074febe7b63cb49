import pytest

from holdco.amounts import Dimension
from holdco.views.portfolio import all_units
from holdco.views.tasks import task_detail, task_lines
from tests.cockpit.founder import cockpit


def unit(stage, name="site"):
    return next(each for each in stage.desk.read(all_units) if each.name == name)


@pytest.mark.parametrize(
    ("typed", "usd", "tokens"),
    [
        ("25", 25, 2_000_000),
        ("$25", 25, 2_000_000),
        ("+10", 40, 2_000_000),
        ("-$5", 25, 2_000_000),
        ("12,50", 12.5, 2_000_000),
        ("tokens=+1,000", 30, 2_001_000),
        ("20 tokens = none", 20, None),
    ],
)
async def test_b_takes_an_amount_as_people_write_it(stage, typed, usd, tokens):
    async with cockpit(stage.desk) as founder:
        await founder.burst("j", "b", *typed)
        await founder.press("enter")
        budget = unit(stage).budget
        assert (budget[Dimension.USD].limit, budget[Dimension.TOKENS].limit) == (usd * 1_000_000, tokens)


async def test_the_preview_of_both_remainders_is_what_then_holds(morning):
    async with cockpit(morning.desk) as founder:
        await founder.burst("b", *"+10")
        await founder.sees("$23.52 → $33.52 in site")
        assert "$65.00 → $55.00 in holding" in founder.screen
        await founder.press("enter")
        left = [unit(morning, name).budget[Dimension.USD].remaining for name in ("site", "holding")]
        assert left == [33_520_000, 55_000_000]
        assert "usd = 40" in (morning.holding.root / "directions/site/direction.toml").read_text()


@pytest.mark.parametrize(
    ("typed", "refusal"),
    [
        ("1", "$6.48 is committed"),
        ("500", "more than holding has left"),
        ("1,234", "can be read in two ways"),
        ("tokns=5", "Did you mean tokens?"),
        ("calls=+5", "no calls limit to change"),
        ("-99", "cannot be -$69.00"),
        ("", "Write an amount"),
    ],
)
async def test_a_refused_budget_is_explained_in_place(morning, typed, refusal):
    async with cockpit(morning.desk) as founder:
        await founder.burst("b", *typed)
        await founder.press("enter")
        assert refusal in founder.screen
        assert f"New limit  {typed}" in founder.screen
        assert unit(morning).budget[Dimension.USD].limit == 30_000_000


async def test_x_shows_what_stops_and_closes_only_on_the_name(morning):
    async with cockpit(morning.desk) as founder:
        await founder.press("x", "enter")
        assert "4 tasks: 1 at work, 2 blocked, 1 queued" in founder.screen
        assert "Up to $23.52 to holding" in founder.screen
        await founder.rattle(*"sit", "enter")
        assert unit(morning).state == "active"
        await founder.rattle("e", "enter")
        assert unit(morning).state == "closed"
        assert "$88.52 free" in founder.pane("Portfolio")


async def test_a_title_and_enter_add_a_task_to_the_selected_direction(stage):
    async with cockpit(stage.desk) as founder:
        await founder.burst("G", "n", *"Fix the box, quick")
        await founder.press("enter")
        ((task,),) = [[each.task] for each in stage.desk.read(task_lines)]
        assert (task.unit, task.title, task.kind, task.route) == (
            "tools",
            "Fix the box, quick",
            "feature",
            "planned",
        )


async def test_every_field_reaches_the_task_and_survives_a_refusal(stage):
    stage.holding.direction(teams={"editors": {}})
    stage.desk.tidy()
    async with cockpit(stage.desk) as founder:
        await founder.burst(
            "n", "shift+tab", "right", "tab", "tab", *"One", "enter", *"Two", "tab", "c", "tab"
        )
        await founder.burst("right", "tab", "right", "tab", *"Short", "enter", *"True", "tab")
        await founder.paste("make test\rmake lint")
        await founder.press("ctrl+s")
        assert "A task needs a title" in founder.screen
        await founder.burst("tab", "tab", *"Edit")
        await founder.press("enter")
        detail = stage.desk.read(task_detail, 1)
        task, contract = detail.line.task, detail.contract
        assert (task.unit, task.title, task.kind, task.route) == (
            "site/editors",
            "Edit",
            "critical",
            "direct",
        )
        assert (contract.brief, contract.criteria) == ("One\nTwo", ["Short", "True"])
        assert contract.founder_accepts
        assert contract.checks == ["make test", "make lint"]


async def test_a_workflow_and_a_pilot_can_be_chosen(stage):
    async with cockpit(stage.desk) as founder:
        await founder.burst("n", *"Posters", "tab", "tab", "tab", "d", "tab", "left")
        await founder.press("enter")
        await founder.burst("n", *"Survey", "tab", "tab", "tab", "p")
        await founder.press("enter")
        added = [(each.task.title, each.task.route) for each in stage.desk.read(task_lines)]
        assert added == [
            *((f"{phase}Posters", "direct") for phase in ("Reference: ", "Sample: ", "")),
            ("Survey", "panel"),
        ]


async def test_cancelling_a_task_takes_y_and_not_an_enter_still_held(morning):
    async with cockpit(morning.desk) as founder:
        await founder.press("2")
        await founder.command("cancel")
        await founder.press("enter", "enter")
        assert morning.desk.read(task_detail, 3).line.task.state == "blocked"
        await founder.press("y")
        assert morning.desk.read(task_detail, 3).line.task.state == "cancelled"
