"""Watching real processes from a test."""

import asyncio
import secrets
import time

import psutil


class Sleepers:
    """A `sleep` command that can be found again, and that ends by itself should a test fail."""

    def __init__(self):
        self._seconds = f"60.{secrets.randbelow(10**9):09}"
        self.command = f"sleep {self._seconds}"

    def alive(self):
        return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", self._seconds]]


async def until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        await asyncio.sleep(0.01)
