"""An event loop that never waits: where a real one would, it lets the simulated world move on."""

import asyncio
from datetime import UTC, datetime

START = round(datetime(2027, 1, 29, 22, 50, tzinfo=UTC).timestamp() * 1000)  # near the end of a month


class Clock:
    """`seconds` is the loop's time. As on a real machine, it stands still during a sleep."""

    def __init__(self):
        self.seconds = 0.0
        self._slept = 0

    def __call__(self):
        return START + self._slept + round(self.seconds * 1000)

    def sleep(self, milliseconds):
        self._slept += milliseconds


class VirtualLoop(asyncio.BaseEventLoop):
    def __init__(self, clock, wait, latency):
        """`wait(seconds)` passes up to that much time, and `latency()` is what a thread's work takes."""
        super().__init__()
        self._clock, self.wait, self._latency = clock, wait, latency
        self._selector = self

    def time(self):
        return self._clock.seconds

    def select(self, seconds):
        self.wait(seconds)

    def run_in_executor(self, executor, function, *arguments):
        future = self.create_future()

        def run():
            if not future.cancelled():
                try:
                    future.set_result(function(*arguments))
                except Exception as error:
                    future.set_exception(error)

        self.call_later(self._latency(), run)
        return future

    def _process_events(self, events):
        pass

    def _write_to_self(self):
        pass
