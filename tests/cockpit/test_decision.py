from holdco.company import decisions
from holdco.views.cards import all_cards
from tests.cockpit.founder import cockpit


def cards(stage):
    return [(card.state, card.option, card.note) for card in stage.desk.read(all_cards)]


OPEN = ("open", None, None)


async def test_a_approves_the_selected_card_from_any_pane_with_a_note(morning):
    async with cockpit(morning.desk) as founder:
        await founder.press("4", "a")
        await founder.rattle(*"Shipp", "backspace", *" it", "enter")
        assert cards(morning) == [("approved", None, "Ship it"), OPEN]
        assert "1 needs you" in founder.screen


async def test_r_rejects_and_escape_decides_nothing(morning):
    async with cockpit(morning.desk) as founder:
        await founder.press("r", "escape", "j", "r", "enter")
        assert cards(morning) == [OPEN, ("rejected", None, "")]


async def test_an_arrow_chooses_an_option(morning):
    async with cockpit(morning.desk) as founder:
        await founder.press("j", "a", "right", "right", "enter")
        assert cards(morning) == [OPEN, ("approved", "The Toolbox", "")]


async def test_the_dialog_scrolls_through_every_byte_of_a_file(stage):
    content = "".join(f"line {number:05} {'x' * 90}\n" for number in range(300)) + "y" * 5000 + "THE END"
    stage.propose(stage.start("Guide", route="direct"), content)
    async with cockpit(stage.desk, (80, 100)) as founder:
        await founder.press("a")
        seen = founder.screen
        while "more line" in founder.pane("#frame"):
            await founder.press("pagedown")
            seen += founder.screen
        assert all(f"line {number:05}" in seen for number in range(300))
        assert "THE END" in founder.screen


async def test_a_card_decided_elsewhere_is_said_to_be_and_its_successor_is_spared(morning):
    async with cockpit(morning.desk) as founder:
        await founder.press("a")
        morning.act(decisions.reject, 1)
        await founder.sees("Q-001 has been rejected since this opened")
        await founder.press("enter")
        assert "Q-001 has been rejected" in founder.screen
        assert cards(morning) == [("rejected", None, ""), OPEN]


async def test_a_held_enter_decides_one_card(morning):
    async with cockpit(morning.desk) as founder:
        await founder.press("a", *["enter"] * 6)
        assert [state for state, *_ in cards(morning)] == ["approved", "open"]


async def test_keys_sent_before_the_card_was_shown_decide_nothing_until_a_pause(morning):
    async with cockpit(morning.desk) as founder:
        await founder.burst(*["a", "enter"] * 5)
        assert cards(morning) == [OPEN, OPEN]
        assert "Read it, then press Enter" in founder.screen
        await founder.pause()
        await founder.press("enter")
        assert [state for state, *_ in cards(morning)] == ["approved", "open"]


async def test_a_paste_is_only_ever_text(morning):
    async with cockpit(morning.desk) as founder:
        await founder.paste("a\ra\r")
        await founder.press("a")
        await founder.paste("one\rtwo\x1b[2J\r")
        assert cards(morning) == [OPEN, OPEN]
        await founder.press("enter")
        assert cards(morning)[0] == ("approved", None, r"one two\x1b[2J")


async def test_a_secret_in_a_note_is_masked(stage, monkeypatch):
    monkeypatch.setenv("BLOG_TOKEN", "hunter2-hunter2")
    stage.holding.direction(secrets={"TOKEN": {"env": "BLOG_TOKEN"}})
    stage.ask()
    async with cockpit(stage.desk) as founder:
        await founder.press("a")
        await founder.rattle(*"Use hunter2-hunter2", "enter")
        ((state, _, note),) = cards(stage)
        assert state == "approved"
        assert "hunter2" not in note
