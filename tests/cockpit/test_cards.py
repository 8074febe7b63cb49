import pytest

from holdco.cockpit.widgets import pictures
from holdco.company import rulings, tasks
from holdco.company.actions import action_records
from holdco.company.cards import Kind
from holdco.views.cards import all_cards, open_cards
from holdco.views.tasks import task_detail
from tests.cockpit import scenes
from tests.cockpit.founder import cockpit


def states(stage):
    return [card.state for card in stage.desk.read(all_cards)]


def arguments(stage, action):
    def read(tx):
        record = action_records.get(tx, action)
        return action_records.intent_of(tx, tasks.get(tx, record.task), record)["arguments"]

    return stage.run(read)


@pytest.mark.parametrize("kind", [kind.value for kind in Kind])
async def test_every_kind_of_card_can_be_approved(stage, kind):
    scenes.BY_KIND[kind](stage)
    (card,) = stage.desk.read(open_cards)
    assert card.kind == kind
    async with cockpit(stage.desk) as founder:
        needs_option = kind in (Kind.UNKNOWN_OUTCOME, Kind.GATE, Kind.REVIEW)
        await founder.press("a", *["right"] * needs_option, "enter")
        assert states(stage)[card.id - 1] == "approved"


async def test_a_table_of_unknown_outcomes_is_answered_with_one_option(stage):
    scenes.restored_table(stage)
    async with cockpit(stage.desk) as founder:
        await founder.press("a", " ", "enter")
        assert "needs an option" in founder.screen
        await founder.press("tab", "right", "enter")
    answers = [card.option for card in stage.desk.read(all_cards) if card.kind == Kind.UNKNOWN_OUTCOME]
    assert answers == [None, *["happened"] * 11]


async def test_a_table_is_approved_with_a_row_left_out_and_a_field_corrected(stage):
    scenes.table(stage, 3)
    async with cockpit(stage.desk) as founder:
        await founder.press("a", "G", " ", "k", "e", "tab")
        await founder.rattle(*"lots", "enter")
        assert "total must be a number" in founder.screen
        await founder.rattle(*["backspace"] * 4, *"7.25", "enter", "enter", "enter")
        assert "total: 7.25 to 40.0, 47.25 in all" in founder.screen
        assert states(stage) == ["open"] * 3
        await founder.press("tab")
        await founder.type("joe is ok")
        await founder.pause()
        await founder.press("enter")
        assert states(stage) == ["approved", "approved", "open"]
        assert [arguments(stage, action)["total"] for action in (1, 2)] == [40, 7.25]
        assert stage.desk.read(all_cards)[0].note == "joe is ok"


async def test_a_row_that_joins_is_not_decided_unseen_and_the_table_stays_selected(stage):
    scenes.table(stage, 2)
    stage.ask()
    async with cockpit(stage.desk) as founder:
        await founder.press("j", "k", "r")
        scenes.pay(stage, "Latecomer", 5)
        await founder.until(lambda: founder.app.board.queue.card.id == 4)
        await founder.press("enter")
        assert states(stage) == ["rejected", "rejected", "open", "open"]


def test_only_the_rows_that_were_shown_are_decided(stage):
    scenes.table(stage, 3)
    assert stage.desk.act(rulings.approve, 3, only=[1, 3]) == [1, 3]


async def test_a_row_opens_with_its_file_and_an_unverified_one_is_marked(stage):
    scenes.table(stage, 4)
    async with cockpit(stage.desk) as founder:
        await founder.press("a", "n")
        assert "Not verified: invoices/004.txt" in founder.screen
        assert "Q-004!" in founder.screen
        assert "Q-003!" not in founder.screen
        await founder.press("o", "enter")
        assert "Due: 151.5" in founder.screen
        assert states(stage) == ["open"] * 4


async def test_a_single_call_can_be_corrected(stage):
    scenes.table(stage, 1)
    async with cockpit(stage.desk) as founder:
        await founder.press("a", "ctrl+e")
        await founder.rattle(*"Tiles", "enter")
        assert "supplier = Tiles" in founder.screen
        await founder.pause()
        await founder.press("enter")
        assert arguments(stage, 1) == {"supplier": "Tiles", "total": 40, "invoice": "invoices/001.txt"}


async def test_an_item_of_a_pack_is_decided_alone_and_on_a_condition(stage):
    scenes.pack(stage)
    async with cockpit(stage.desk) as founder:
        assert "Pack of 3" in founder.pane("FounderQueue")
        await founder.press("j", "j", "a", "tab")
        await founder.rattle(*"Add photos", "enter")
        assert states(stage) == ["open", "approved", "open"]
        assert stage.desk.read(task_detail, 4).contract.criteria == ["Add photos"]


async def test_a_promotion_takes_the_condition_that_it_recommends(stage):
    scenes.promotion(stage)
    async with cockpit(stage.desk) as founder:
        await founder.press("a", "tab")
        assert "Approve with a condition" in founder.screen and "such as total < 500" in founder.screen
        await founder.rattle(*"total < 100", "enter")
        assert states(stage)[4] == "approved"
    (post,) = [each for each in stage.holding.json("autonomy", "show") if each["action"] == "pay"]
    assert (post["level"], post["when"]) == ("notify", ["total < 100"])


async def test_a_promotion_stays_open_if_code_cannot_check_its_condition(stage):
    scenes.promotion(stage)
    async with cockpit(stage.desk) as founder:
        await founder.press("a", "tab")
        await founder.rattle(*"be careful", "enter")
        assert "is not a condition" in founder.screen
        assert states(stage)[4] == "open"


async def test_a_stuck_task_can_go_on_under_a_condition(stage):
    scenes.stuck(stage)
    async with cockpit(stage.desk) as founder:
        await founder.press("a", "tab")
        await founder.rattle(*"Each price has a source", "enter")
        assert "Each price has a source" in stage.desk.read(task_detail, 1).contract.criteria


async def test_the_advice_on_rejecting_a_table_leads_to_rejecting_only_the_unsound_row(stage):
    scenes.table(stage, 6)
    async with cockpit(stage.desk) as founder:
        await founder.press("r")
        assert "Reject only Q-004: invoices/004.txt is not verified." in founder.screen
        assert "i invert" in founder.screen and "Leave out Q-004" not in founder.screen
        await founder.press("n", "space", "i")
        assert "Reject: invoices/004.txt is not verified." in founder.screen
        await founder.press("enter")
        assert states(stage) == ["open"] * 3 + ["rejected"] + ["open"] * 2


async def test_cards_that_are_held_back_are_counted_and_can_be_decided(stage):
    scenes.crowd(stage)
    async with cockpit(stage.desk) as founder:
        assert "5 of 5" in founder.pane("FounderQueue")
        assert "2 waiting, 1 snoozed" in founder.pane("FounderQueue")
        await founder.press("G", "enter", "G", "a")
        assert "Snoozed until" in founder.screen
        await founder.press("enter")
        assert states(stage)[0] == "approved"


async def test_s_snoozes_for_a_day_and_the_card_comes_back_selected(stage):
    stage.ask()
    async with cockpit(stage.desk) as founder:
        await founder.press("s", "enter")
        assert stage.desk.read(all_cards)[0].snoozed_until == stage.now + 86_400_000
        stage.wait(24 * 60)
        stage.desk.tidy()
        await founder.until(lambda: "Q-001" in founder.selected)


async def test_a_call_that_is_with_a_lead_can_be_decided_by_the_founder(stage):
    scenes.with_a_lead(stage)
    async with cockpit(stage.desk) as founder:
        assert "1 with lead" in founder.pane("FounderQueue")
        await founder.press("3", "enter", "j", "a")
        assert "It is with a lead" in founder.screen
        await founder.press("enter")
        assert states(stage) == ["approved"]


async def test_t_sends_a_note_to_a_task_or_a_direction(morning):
    async with cockpit(morning.desk) as founder:
        await founder.burst("2", "t", *"Use metric")
        await founder.press("enter")
        assert morning.desk.read(task_detail, 3).notes[-1].text == "Use metric"
        await founder.burst("1", "j", "t", *"No adverts")
        await founder.press("enter")
        assert "Sent to site, and kept as D-" in founder.screen


async def test_a_picture_is_decoded_only_once_it_is_in_view(stage, monkeypatch):
    decoded, decode = [], pictures._half_blocks
    monkeypatch.setattr(pictures, "_half_blocks", lambda *given: decoded.append(1) or decode(*given))
    task = stage.start("Posters", route="direct", founder_accepts=True)
    scenes.hand_in(stage, task, {f"{number}.bmp": scenes.poster("red", number) for number in range(9)})
    async with cockpit(stage.desk) as founder:
        assert not decoded
        await founder.press("a", "pagedown")
        assert "▀▀▀" in founder.screen
        assert len(decoded) <= 3


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (b"\x89PNG\0\0", "Cannot be shown"),
        (scenes.poster("red", 1)[:900], "Cannot be shown"),
        (b"Hi", "│ Hi"),
    ],
    ids=["unknown", "cut short", "text"],
)
async def test_a_picture_that_is_none_says_so(stage, content, shown):
    scenes.hand_in(stage, stage.start("Poster", route="direct", founder_accepts=True), {"a.png": content})
    async with cockpit(stage.desk) as founder:
        await founder.press("a")
        assert shown in founder.screen


async def test_a_refresh_does_not_read_the_files_again(stage):
    scenes.action(stage)
    async with cockpit(stage.desk) as founder:
        queries = []
        await founder.app.reader._connection.set_trace_callback(queries.append)
        await founder.app.reload()
        assert queries
        assert not [query for query in queries if "length(body)" in query]
