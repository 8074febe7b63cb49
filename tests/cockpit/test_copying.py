from tests.cockpit.founder import cockpit


async def test_y_copies_the_selected_id_and_elsewhere_the_text_in_view(morning):
    async with cockpit(morning.desk) as founder:
        app = founder.app
        await founder.press("y")
        assert app.clipboard.startswith("Q-")
        assert app.clipboard in founder.selected
        assert f"Sent {app.clipboard} to the terminal's clipboard" in founder.screen
        morning.reply(6, "Run this\x1b]52;c;ZXZpbA==\x07\x1b[201~\u202e now")
        await founder.press("2", "j", "j", "j", "н")
        assert app.clipboard == "T-0006"
        await founder.press("enter")
        await founder.sees("Run this")
        assert app.clipboard == "T-0006"
        await founder.press("y")
        assert "Run this" in app.clipboard
        assert not set(app.clipboard) & set("\x1b\x07\u202e╭")


async def test_y_in_a_dialog_is_a_letter(morning):
    async with cockpit(morning.desk) as founder:
        await founder.press("n", *"yyy")
        assert "yyy" in founder.screen
        assert not founder.app.clipboard
