import asyncio
from contextlib import suppress

from holdco.runtime.in_hand import InHand


async def cut_while_clearing_up(limit_seconds, cuts_before):
    """Returns what the work got done."""
    in_hand, done = InHand[int](), []
    has_begun, is_clearing_up, may_go_on = (asyncio.Event() for _ in range(3))

    async def work():
        with suppress(TimeoutError):
            async with asyncio.timeout(limit_seconds):
                try:
                    has_begun.set()
                    await asyncio.Future()
                finally:
                    is_clearing_up.set()
                    await may_go_on.wait()
                    done.append("cleared up")
        await asyncio.Future()

    ended = asyncio.Future()
    in_hand.start(1, work(), ended.set_result)
    await has_begun.wait()
    in_hand.cut(cuts_before)
    await is_clearing_up.wait()
    in_hand.cut([1])
    may_go_on.set()
    assert (await asyncio.wait_for(ended, 20)).cancelled()
    return done


async def test_a_cut_is_not_lost_on_work_whose_own_time_limit_has_just_run_out():
    assert await cut_while_clearing_up(0, cuts_before=[]) == ["cleared up"]


async def test_a_second_cut_does_not_break_into_the_clearing_up():
    assert await cut_while_clearing_up(None, cuts_before=[1]) == ["cleared up"]
