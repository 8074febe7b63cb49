"""Sends notifications beside the work, which never waits for it."""

import asyncio
import json
import os
import sqlite3
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from holdco.company import notifications
from holdco.company.notifications import Notification
from holdco.names import BELL
from holdco.refusal import Refusal
from holdco.runtime.services import Services
from holdco.store.database import Result
from holdco.tools import apprise_call
from holdco.tools.processes import run_process
from holdco.workspace.schema import Notify
from holdco.workspace.secrets import Vault

STDERR = 2
REST_SECONDS = 0.25  # between looks, however busy the dispatcher is
EXIT_SECONDS = 10
LONGEST_SLEEP_SECONDS = 60


class Notifier:
    def __init__(
        self,
        services: Services,
        has_screen: Callable[[], bool],
        on_done: Callable[[asyncio.Future[Any]], None],
    ) -> None:
        self._services = services
        self._has_screen = has_screen
        self._on_done = on_done
        self._stirred = asyncio.Event()
        self._watcher: asyncio.Task[None] | None = None
        self._sending: dict[str, asyncio.Task[None]] = {}
        self._is_finishing = self._has_flushed = False

    @property
    def has_finished(self) -> bool:
        return not self._watcher or self._watcher.done()

    def look(self, notify: Notify, is_last: bool) -> None:
        """Something has changed. Before an exit for idleness, news no longer waits for its group."""
        self._notify, self._is_finishing = notify, is_last
        self._stirred.set()
        if not is_last:
            self._has_flushed = False
        if self.has_finished and not self._has_flushed and notifications.channels_of(notify):
            self._watcher = asyncio.create_task(self._watch())
            self._watcher.add_done_callback(self._on_done)

    async def close(self) -> None:
        if self._watcher:
            running = [self._watcher, *self._sending.values()]
            for each in running:
                each.cancel()
            await asyncio.gather(*running, return_exceptions=True)
            self._services.write(notifications.abandon).cancel()  # it commits before the writer closes

    async def _watch(self) -> None:
        while not self._is_finishing:
            self._stirred.clear()
            alarm = await self._send_due()
            await asyncio.sleep(REST_SECONDS)
            seconds = alarm and min((alarm - self._services.ports.clock()) / 1000, LONGEST_SLEEP_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._stirred.wait()
        self._has_flushed = True
        with suppress(TimeoutError):
            async with asyncio.timeout(EXIT_SECONDS):
                await self._send_due()
                await asyncio.gather(*self._sending.values())
                await self._send_due()  # what came while its channel was busy
                await asyncio.gather(*self._sending.values())

    async def _send_due(self) -> int | None:
        try:
            due = await self._services.write(notifications.take_due, tuple(self._sending), self._is_finishing)
        except sqlite3.Error:
            return None  # the dispatcher meets the same fault, and reports it
        for notification in due.notifications:
            self._sending[notification.channel] = asyncio.create_task(self._send(notification))
        return due.look_again_at

    async def _send(self, notification: Notification) -> None:
        services = self._services
        try:
            is_left_to_cockpit = notification.channel == BELL and self._has_screen()
            root, vault = services.workspace.root, services.vault
            problem = None if is_left_to_cockpit else await deliver(notification, self._notify, vault, root)
            with suppress(sqlite3.Error):  # the next look finds it interrupted
                await services.write(notifications.conclude, notification, problem)
        finally:
            del self._sending[notification.channel]
            self._stirred.set()


async def deliver(notification: Notification, notify: Notify, vault: Vault, root: Path) -> str | None:
    """Returns what went wrong, if anything did."""
    try:
        async with asyncio.timeout(notify.timeout_seconds):
            if notification.channel == BELL:
                await _detached(lambda: os.isatty(STDERR) and os.write(STDERR, b"\a"))
                return None
            if not (secret := notify.urls.get(notification.channel)):
                return "Its URL is not in the settings."
            url = await _detached(lambda: vault.reveal(f"notify.urls.{notification.channel}", secret))
            finished = await run_process(
                [sys.executable, "-P", apprise_call.__file__],
                cwd=root,
                env=os.environ,
                stdin=json.dumps([url, notification.title, notification.body]).encode(),
                timeout_seconds=notify.timeout_seconds,
                mask=vault,
            )
    except TimeoutError:
        return f"There was no answer in {notify.timeout_seconds:g} s."
    except Refusal as refusal:
        return vault(refusal.sentence)
    except OSError as error:
        return f"It could not be sent: {error.strerror}."
    if finished.exit_code == apprise_call.FAILED:
        return finished.output.splitlines()[-1]
    return None if finished.exit_code == 0 else "Apprise ended without saying whether it was sent."


def _detached(work: Callable[[], Result]) -> asyncio.Future[Result]:
    """Unlike `to_thread`, an exit does not wait for it: a terminal or a secret's command may hang."""
    outcome: Future[Result] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="holdco-notification", daemon=True).start()
    return asyncio.wrap_future(outcome)
