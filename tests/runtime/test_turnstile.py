import asyncio

from holdco.runtime.turnstile import Turnstile
from tests.support.holding import SCRIPTED, eventually


class Crowd:
    def __init__(self, places):
        self.turnstile = Turnstile(places)
        self.entered = []

    async def arrive(self, directions):
        """Each letter is one call of that direction."""
        calls = [asyncio.create_task(self._enter(direction)) for direction in directions]
        await asyncio.sleep(0)
        return calls

    async def leave(self, directions):
        for direction in directions:
            self.turnstile.leave(direction)
        return await self.so_far()

    async def so_far(self):
        for _ in range(3):  # lets the woken ones run
            await asyncio.sleep(0)
        return "".join(self.entered)

    async def _enter(self, direction):
        await self.turnstile.enter(direction)
        self.entered.append(direction)


async def test_a_freed_place_goes_to_the_direction_with_the_fewest_in_flight():
    crowd = Crowd(4)
    await crowd.arrive("aaaa" + "aaabbbc")
    assert await crowd.leave("aa") == "aaaa" + "bc"
    assert await crowd.leave("c") == "aaaabc" + "b"
    assert await crowd.leave("a") == "aaaabcb" + "a"


async def test_equals_take_turns():
    crowd = Crowd(1)
    await crowd.arrive("a" + "aabbcc")
    for _ in range(6):
        await crowd.leave(crowd.entered[-1])
    assert await crowd.so_far() == "a" + "abcabc"


async def test_a_cancelled_call_loses_no_place_whenever_it_is_cancelled():
    crowd = Crowd(1)
    _, waiting, chosen, _ = await crowd.arrive("abcd")
    waiting.cancel()
    crowd.turnstile.leave("a")
    chosen.cancel()  # after it was given the place, before it could run
    assert await crowd.so_far() == "ad"
    await crowd.arrive("e")
    assert await crowd.so_far() == "ad"
    assert await crowd.leave("d") == "ade"


async def test_it_grows_at_once_and_shrinks_as_calls_end():
    crowd = Crowd(1)
    await crowd.arrive("abcd")
    crowd.turnstile.resize(3)
    assert await crowd.so_far() == "abc"
    crowd.turnstile.resize(1)
    assert await crowd.leave("ab") == "abc"
    assert await crowd.leave("c") == "abcd"


def test_a_task_in_line_for_a_call_says_so_until_the_limit_is_raised(holding):
    slow = SCRIPTED | {"pace_seconds": 500}
    holding.mandate(model=slow, rules={"concurrent_calls": 1})
    holding.add(), holding.add()

    def reasons():
        return {task["waiting_on"] for task in holding.json("task", "list")}

    with holding.running():
        eventually(
            lambda: reasons() == {None, "Waits for its turn to call a model (rules.concurrent_calls is 1)"}
        )
        holding.mandate(model=slow, rules={"concurrent_calls": 2})
        eventually(lambda: len(holding.events("call_reserved")) == 2)
        assert reasons() == {None}
