"""A limit on calls in flight, shared fairly: a freed place goes to the direction that has the fewest."""

import asyncio
from collections import defaultdict, deque


class Turnstile:
    def __init__(self, places: int) -> None:
        self._places = places
        self._taken = 0
        self._held: defaultdict[str, int] = defaultdict(int)
        # No line is empty, and the direction served longest ago comes first.
        self._lines: dict[str, deque[asyncio.Future[None]]] = {}

    def resize(self, places: int) -> None:
        """With fewer places, those inside finish and nobody enters until there is room."""
        self._places = places
        self._let_in()

    async def enter(self, direction: str) -> None:
        if self._taken < self._places:  # then nobody is waiting
            self._take(direction)
            return
        turn = asyncio.get_running_loop().create_future()
        self._lines.setdefault(direction, deque()).append(turn)
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():  # its place came just before the cancellation
                self.leave(direction)
            raise

    def leave(self, direction: str) -> None:
        self._taken -= 1
        self._held[direction] -= 1
        self._let_in()

    def _take(self, direction: str) -> None:
        self._taken += 1
        self._held[direction] += 1

    def _let_in(self) -> None:
        while self._lines and self._taken < self._places:
            direction = min(self._lines, key=self._held.__getitem__)
            line = self._lines[direction]
            if not (turn := line.popleft()).cancelled():
                self._take(direction)
                turn.set_result(None)
                self._lines[direction] = self._lines.pop(direction)
            if not line:
                del self._lines[direction]
