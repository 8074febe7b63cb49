from holdco.cockpit import presence
from holdco.company import attention, notifications
from holdco.views.attention import time_by_card
from holdco.views.portfolio import status
from tests.cockpit.founder import cockpit
from tests.cockpit.stage import PUBLISH


async def test_a_first_visit_opens_on_the_board_and_a_later_one_on_what_is_new(morning):
    for _ in range(2):
        async with cockpit(morning.desk) as founder:
            assert "Digest" not in founder.screen
    morning.ship("Made [/] overnight", "tools", usd=0.3)
    async with cockpit(morning.desk) as founder:
        await founder.sees("Made [/] overnight")
        assert "1 shipped" in founder.screen and "tools $0.42" in founder.screen
        await founder.press("enter")
        assert "Digest" not in founder.screen
        await founder.command("digest")
        await founder.sees("1 shipped")
    async with cockpit(morning.desk) as founder:
        assert "Digest" not in founder.screen


async def test_a_digest_that_nobody_touched_comes_again(stage):
    stage.act(attention.note_visit)
    stage.ship("Overnight")
    for _ in range(2):
        async with cockpit(stage.desk) as founder:
            await founder.sees("1 shipped")


async def test_keys_meant_for_the_digest_do_not_act_on_the_board(stage):
    stage.act(attention.note_visit)
    stage.busy_morning()
    async with cockpit(stage.desk) as founder:
        await founder.burst("p", "a", "x", "q", "q", "q")
        assert founder.app.screen is founder.app.board and not founder.has_quit
        assert stage.desk.read(status).state == "active"


async def test_a_cockpit_left_open_digests_the_time_away(morning):
    async with cockpit(morning.desk) as founder:
        await founder.press("1")
        await founder.app.presence.save()
        morning.ship("Overnight", "tools")
        morning.wait(600)
        await founder.command("digest")
        await founder.sees("1 shipped")


async def test_time_counts_for_the_card_in_view_and_not_across_a_long_gap(morning, monkeypatch):
    monkeypatch.setattr(presence, "SAVE_SECONDS", 0.01)
    async with cockpit(morning.desk) as founder:
        assert "on cards" not in founder.screen
        for seconds, key in ((20, "j"), (30, "a"), (40, "escape"), (900, "1"), (50, "j")):
            morning.now += seconds * 1000
            await founder.press(key)
        await founder.sees("on cards 1.5 of 10 min")
    assert morning.desk.read(time_by_card) == {1: 20_000, 2: 70_000}


async def test_the_cockpit_rings_once_for_each_notification_and_not_for_earlier_ones(stage):
    def notify(question):
        stage.ask(question)
        (notification,) = stage.run(notifications.take_due, (), True).notifications
        stage.run(notifications.conclude, notification, None)

    stage.holding.mandate(top={"notify": {"bell": True}}, actions={"publish": PUBLISH})
    notify("A?")
    async with cockpit(stage.desk) as founder:
        rings = []
        founder.app.bell = lambda: rings.append(1)
        await founder.app.reload()
        notify("B?")
        await founder.app.reload()
        await founder.app.reload()
        assert rings == [1]
