import pytest

from holdco.cockpit.app import Cockpit
from holdco.company import slots
from holdco.company.evaluations import beginning, trials
from holdco.company.evaluations.records import TrialState
from holdco.company.evaluations.trials import Verdict
from holdco.views.evaluations import report
from tests.cockpit.founder import Founder, cockpit
from tests.support.cases import case


@pytest.mark.parametrize("size", [(80, 24), (60, 20)], ids=["80x24", "60x20"])
def test_comparison(snap_compare, stage, size):
    case(stage.holding, "guide", task={"title": "Write a guide"}, judge="It has steps.")
    stage.act(beginning.compare, "direct", "planned")
    while started := stage.run(trials.look, (), True).start:
        for trial in started:
            state = TrialState.PASSED if trial.setup or trial.number == 1 else TrialState.FAILED
            stage.run(
                trials.finish, trial, Verdict(state, "The judge: [bold]No steps.", 4000 + 9000 * trial.setup)
            )

    async def look(pilot):
        await Founder(pilot).settle()
        await Founder(pilot).press("T")
        await Founder(pilot).sees("within the noise")

    assert snap_compare(Cockpit(stage.desk), terminal_size=size, run_before=look)


async def test_a_case_is_made_with_one_key_and_evaluated_from_the_screen(stage):
    stage.add("Write a guide", route="direct")
    stage.run(slots.fill, ())
    async with cockpit(stage.desk) as founder:
        await founder.press("T")
        await founder.sees("No evaluations yet")
        await founder.press("escape", "2", "C")
        await founder.sees("Make a case from T-0001")
        await founder.press("enter")
        await founder.sees("cases/t-0001.toml")
        await founder.press("T", "n")
        await founder.sees("1 case: site/t-0001")
        await founder.press("enter")
        await founder.sees("0 of 3 trials have ended")
        await founder.press("x")
        await founder.sees("Cancel EV-001")
        await founder.press("enter")
        await founder.sees("3 trials cut short")
    assert stage.desk.read(report, 1).is_over
