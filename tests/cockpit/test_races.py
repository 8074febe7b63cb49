"""Screens that open, read and close at awkward moments. Each test holds a read or a write at the moment."""

import asyncio
import threading
from unittest import mock

import pytest

from holdco.cockpit.dialogs import by_hand
from holdco.company import attention, lending
from holdco.views.attention import time_by_card
from holdco.views.why.chains import chain
from tests.cockpit import scenes
from tests.cockpit.founder import cockpit


class Gate:
    """Reads are made as usual, and their results wait here."""

    def __init__(self, app, only=None):
        self.reached, self.opened, self.passed = asyncio.Event(), asyncio.Event(), 0
        read = app.reader.read

        async def held(view, *arguments, **named):
            found = await read(view, *arguments, **named)
            if only in (None, view):
                self.reached.set()
                await self.opened.wait()
                self.passed += 1
            return found

        app.reader.read = held
        self.remove = lambda: vars(app.reader).pop("read")


def unpainted(screen):
    """Until this ends, whatever waits for the screen's next paint goes on waiting."""
    return mock.patch.object(screen, "_invoke_and_clear_callbacks", lambda: asyncio.sleep(0))


async def test_a_screen_that_is_left_while_it_reads_goes_no_further(morning):
    async with cockpit(morning.desk) as founder:
        app = founder.app
        await founder.stop_polling()
        for keys in ("V", "v", "u", "T", "w", "B", "i", "c", "x"):
            await founder.press(*keys)
            gate = Gate(app)
            reloading = asyncio.create_task((screen := app.screen).reload())
            await gate.reached.wait()
            await screen.dismiss()
            gate.opened.set()
            await reloading
            await screen.reload()
            assert (gate.passed, app.board.has_problem) == (0, False), keys
            gate.remove()
            app.board.come_forward()
        assert not founder.has_quit


async def test_a_change_that_is_made_while_a_screen_opens_is_shown(morning):
    async with cockpit(morning.desk) as founder:
        app = founder.app
        await founder.stop_polling()
        gate = Gate(app, only=chain)
        opening = asyncio.create_task(app.board.commands.trace("T-0006"))
        await gate.reached.wait()
        morning.judge(6, False, "It rounds down.")
        reloading = asyncio.create_task(app._reload_one(app.screen))
        await asyncio.sleep(0)
        gate.opened.set()
        await asyncio.gather(opening, reloading)
        await founder.settle()
        assert "It rounds down." in founder.screen


async def test_the_reloads_of_a_dialog_take_turns(morning, monkeypatch, tmp_path):
    async with cockpit(morning.desk) as founder:
        app = founder.app
        await founder.stop_polling()
        monkeypatch.setattr(lending, "take", lambda *_: None)
        monkeypatch.setattr(by_hand, "lent_folder", lambda *_: None)
        await founder.press("2", "j", "j", "e", "y")
        asked = []
        monkeypatch.setattr(by_hand, "lent_folder", lambda *_: asked.append(1) or tmp_path)
        await asyncio.gather(app.screen.reload(), app.screen.reload())
        assert asked == [1]


@pytest.mark.parametrize("keys", ["u", "u?"], ids=["view", "dialog"])
async def test_closing_a_screen_twice_closes_no_other(morning, keys):
    async with cockpit(morning.desk) as founder:
        await founder.press(*keys)
        *behind, screen = founder.app.screen_stack
        screen.dismiss()
        screen.dismiss()
        assert founder.app.screen_stack == behind


async def test_a_dialog_that_has_gone_is_not_fitted_to_the_screen(stage):
    scenes.table(stage, 3)
    async with cockpit(stage.desk) as founder:
        await founder.press("a")
        with unpainted(founder.app.board):
            founder.app.screen.refuse("Too late.")
            await founder.app.screen.dismiss()
        await founder.settle()
        assert not founder.has_quit


async def test_what_waits_for_a_paint_outlives_a_screen_that_is_left_before_it(stage):
    """As the runtime's start does, behind the digest."""
    async with cockpit(stage.desk) as founder:
        app, started = founder.app, []
        await founder.press("?")
        with unpainted(app.screen):
            app.board.call_after_refresh(started.append, 1)
            await founder.until(lambda: app.screen._callbacks)
            await app.screen.dismiss()
        await founder.settle()
        assert started == [1]


async def test_the_cockpit_ends_only_after_a_write_that_was_under_way(morning, monkeypatch):
    began, may_write, add_time = threading.Event(), threading.Event(), attention.add_time
    order = []

    def slowly(*given):
        began.set()
        assert may_write.wait(20)
        add_time(*given)
        order.append("written")

    async with cockpit(morning.desk) as founder:
        monkeypatch.setattr(attention, "add_time", slowly)
        morning.now += 20_000
        await founder.press("j")
        founder.app.presence._save_aside()
        await founder.until(began.is_set)
        close, finish = founder.app.reader.close, founder.app._writes.finish
        founder.app._writes.finish = lambda: may_write.set() or finish()
        founder.app.reader.close = lambda: order.append("closed") or may_write.set() or close()
    assert order == ["written", "closed"]
    assert morning.desk.read(time_by_card) == {1: 20_000}


async def test_the_reader_is_closed_only_after_the_last_look_at_the_store(stage):
    async with cockpit(stage.desk) as founder:
        app, was_done = founder.app, []
        close = app.reader.close
        app.reader.close = lambda: was_done.append(app._poller.done()) or close()
        await app.presence.save()
    assert was_done == [True]
