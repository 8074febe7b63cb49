"""Textual's driver for a real terminal, less two traps."""

import asyncio
import signal
import threading
from typing import Any

from textual.drivers.linux_driver import LinuxDriver

MOST_WAITING_WRITES = 30
CATCH_UP_SECONDS = 0.1


class Driver(LinuxDriver):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._catching_up: asyncio.Task[None] | None = None
        # A hang-up comes with SIGCONT. Textual would start its threads again, and the old ones spin.
        for number in (signal.SIGTSTP, signal.SIGCONT):
            signal.signal(number, signal.SIG_DFL)

    def write(self, data: str) -> None:
        """Never waits. A loop blocked in the middle of a read would keep the store's log from shrinking."""
        assert self._writer_thread
        self._writer_thread._queue.maxsize = 0
        super().write(data)
        is_on_loop = threading.current_thread() is threading.main_thread()
        if self._waiting > MOST_WAITING_WRITES and is_on_loop and not self._catching_up:
            self._catching_up = self._loop.create_task(self._catch_up())

    @property
    def _waiting(self) -> int:
        return self._writer_thread._queue.qsize() if self._writer_thread else 0

    async def _catch_up(self) -> None:
        """Nothing is drawn until the terminal has read what waits. Then it gets the present, in one frame."""
        with self._app.batch_update():
            while self._waiting:
                await asyncio.sleep(CATCH_UP_SECONDS)
        self._catching_up = None
        if self._app.is_running:
            self._app.refresh(layout=True)
