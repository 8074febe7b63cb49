import pytest

from holdco.cockpit.cells import drawable
from holdco.cockpit.forms.errands import ERRANDS
from holdco.company.actions import action_records, actions
from holdco.runtime.desk import Desk
from tests.cockpit.founder import cockpit
from tests.cockpit.tour import Tour
from tests.support.outside_text import AWKWARD, awkward_holding


async def test_no_screen_passes_a_control_character_from_outside_to_the_terminal(awkward_desk):
    """`python -m tests.trials.outside_text` starts from every sort of selection, and at other sizes."""
    async with cockpit(awkward_desk) as founder:
        tour = Tour(
            founder,
            skipped=("move(", "page(", "cycle(", "field(", "fold(", "jump(-", "palette", "help", "reject"),
        )
        await tour.start_from("3", "g")
        await tour.press("2", "G", "enter")
    assert tour.showed_awkward_text >= {"Board", "DecisionDialog", "ChainScreen", "PortfolioScreen"}


async def test_nor_does_a_dialog_that_only_the_palette_opens(awkward_desk):
    """Of the errands, which share their dialogs, it takes a form and a table. The trial takes all."""
    errands = [each.title for each in ERRANDS if each.command not in ("task import", "decision list")]
    async with cockpit(awkward_desk) as founder:
        tour = Tour(founder)
        await founder.press("escape")
        opened = await tour.open_from_palette("2", "g", but=errands)
        await founder.command("decisions stand")
        await founder.sees("1 of 1 row")
        await tour.press("enter")
        await founder.sees("Grounds")
        tour.look()
    assert opened >= {
        "AssessmentDialog",
        "CancelDialog",
        "DigestDialog",
        "ErrandDialog",
        "JournalExportDialog",
    }
    assert tour.showed_awkward_text >= {"TableReport", "Report"}


@pytest.fixture
def awkward_desk(tmp_path):
    with Desk(awkward_holding(tmp_path.resolve() / "acme").workspace) as desk:
        yield desk


async def test_all_that_a_card_approves_can_be_scrolled_to_at_any_size(stage):
    params = {"to": "string", "page": "file"}
    stage.declare("send", {"description": "Send", "params": params, "command": ["./send"]})
    task = stage.start("Send it", route="direct")
    stage.reply(task)
    to = "begin" + "q" * 1100 + " " * 300 + "end"
    content = f"<!-- unseen -->[a](http://b){' ' * 200}1\u200d0\r{AWKWARD}{'漢' * 90}\n\n\n**last**"
    file = action_records.File(content.encode(), is_verified=True)
    proposal = action_records.Proposal("send", {"to": to, "page": "a.md"}, {"page": file}, "key")
    stage.run(actions.proceed, task, "1", proposal)

    def bare(text):
        return "".join(each for each in text if each not in " \n│┆")

    async with cockpit(stage.desk) as founder:
        await founder.press("a")
        document = founder.app.screen.document
        for size in ((250, 60), (61, 20), (40, 12)):
            await founder.pilot.resize_terminal(*size)
            await founder.settle()
            await document.jump(-1)
            assert document.region in founder.app.screen.region
            lines = [document.render_line(y).text for y in range(document.size.height)]
            assert not document.lines_below or "more line" in founder.screen
            while document.lines_below:
                await document.move(1)
                lines.append(document.render_line(document.size.height - 1).text)
            assert bare(to) in bare("".join(lines))
            assert bare(drawable(content)) in bare("".join(lines))
