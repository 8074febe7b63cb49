from holdco.views.weekly import weekly_review
from tests.cockpit import scenes
from tests.cockpit.founder import cockpit


async def test_the_arrows_change_the_mark_and_the_palette_prepares_a_review(stage):
    scenes.weekly(stage)
    async with cockpit(stage.desk) as founder:
        await founder.press("a", "right", "right", "enter")
        ((group, state),) = stage.desk.read(weekly_review, None).groups
        assert (group.mark, group.marker, state) == ("executor", "founder", "approved")
        await founder.press(":", *"weekly", "enter")
        assert "Nothing has been rejected" in founder.screen
