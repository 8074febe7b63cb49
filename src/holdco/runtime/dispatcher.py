"""The runtime: it starts a driver for each task that gets a slot, and sleeps until something changes."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

from holdco.company import edits, recovery
from holdco.company.dispatch import Orders, dispatch, dispatch_messages
from holdco.company.evaluations import trials
from holdco.company.settings import Settings
from holdco.company.software.shipping_jobs import Purpose
from holdco.names import RUNTIME
from holdco.runtime import taking_charge
from holdco.runtime.calls import Calls
from holdco.runtime.collectors import Collectors
from holdco.runtime.direction_files import DirectionFiles
from holdco.runtime.drivers import Drivers
from holdco.runtime.evaluating.evaluator import Evaluator
from holdco.runtime.in_use import InUse
from holdco.runtime.inboxes import Inboxes
from holdco.runtime.notifier import Notifier
from holdco.runtime.relay import Relay
from holdco.runtime.servers.server_calls import Listings
from holdco.runtime.services import Ports, Services
from holdco.runtime.shipping.shipper import Shipper
from holdco.runtime.upkeep.refresher import Refresher
from holdco.runtime.upkeep.retainer import Retainer
from holdco.runtime.watching import watch_settings
from holdco.store.database import Store
from holdco.store.transaction import Tx
from holdco.store.writer import Writer
from holdco.workspace.layout import Workspace
from holdco.workspace.secrets import Vault

GRACE_SECONDS = 30
# The loop's clock stands still while the machine sleeps, so a far alarm is checked now and then.
LONGEST_SLEEP_SECONDS = 60


class Runtime:
    """Whoever runs one must hold the workspace's lock."""

    def __init__(
        self,
        workspace: Workspace,
        ports: Ports | None = None,
        has_screen: bool = False,
        vault: Vault | None = None,
    ) -> None:
        self._workspace = workspace
        self._ports = ports or Ports()
        self._has_screen = has_screen
        self._why_no_screen: str | None = None
        self._vault = vault or Vault(workspace.root)
        self._refresher = Refresher(workspace, self._vault)
        self._learning: set[asyncio.Task[None]] = set()
        self._stirred = asyncio.Event()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._writer: Writer | None = None
        self._live: dict[int, str] = {}
        self._asked_to_end = self._asked_to_cut = False
        self._grace: asyncio.TimerHandle | None = None
        self._has_edits = False
        self._settings: Settings | None = None
        self._failure: BaseException | None = None

    @property
    def trouble(self) -> str | None:
        return self._writer.trouble if self._writer else None

    def live_output(self, task: int) -> str:
        return self._vault.mask_excerpt(self._live.get(task, ""))

    def lose_screen(self, why: str) -> None:
        """From any thread."""
        self._why_no_screen = why
        self._interject(self._stirred.set)

    def end(self, cut: bool = False) -> None:
        """From any thread. What is in flight has GRACE_SECONDS to finish, unless it is to be cut."""
        self._asked_to_end, self._asked_to_cut = True, cut or self._asked_to_cut
        if cut and self._writer:
            self._writer.stop_retrying()
        self._interject(self._stirred.set)

    def stand_aside(self, wait: Callable[[], None]) -> None:
        """From any thread. Neither tasks nor the office files go on until `wait` returns."""

        def hold() -> None:
            with self._refresher.held:
                wait()

        self._interject(hold)

    def _interject(self, callback: Callable[[], None]) -> None:
        """From any thread: run it on the runtime's, if that is running."""
        if self._loop:
            with suppress(RuntimeError):  # it has already ended
                self._loop.call_soon_threadsafe(callback)

    async def run(
        self, until_idle: bool = False, answers_only: bool = False, trials_only: bool = False
    ) -> None:
        """`answers_only` and `trials_only` do the founder's messages or evaluations, and nothing else."""
        self._loop = asyncio.get_running_loop()
        store = Store(self._workspace.store, RUNTIME, self._ports.clock, self._vault)
        self._writer = writer = self._ports.open_writer(store, self._stirred.set)
        self._services = services = Services(self._workspace, self._ports, writer, self._vault)
        self._live, self._calls = services.live, Calls(services)
        files_of = cache(partial(DirectionFiles, services))
        ended = asyncio.Event()
        self._inboxes = Inboxes(services, self._stirred.set)
        self._notifier = Notifier(services, lambda: self._has_screen, self._note_ended)
        self._collectors = Collectors(services, until_idle, self._note_ended)
        self._shipper = Shipper(services, until_idle, self._note_ended)
        self._in_use = InUse(self._workspace)
        self._retainer = Retainer(services, self._note_ended)
        self._listings = Listings(services)
        self._drivers = Drivers(
            services,
            self._calls,
            self._listings,
            files_of,
            self._stirred.set,
            self._must_succeed,
            lambda: self._asked_to_end,
        )
        self._evaluator = Evaluator(services, self._run_trial, self._note_ended)
        relay = Relay(self._workspace, self.live_output)
        watcher = sweeper = None
        writer.start()
        if self._ports.writes_office:
            self._refresher.start()
        try:
            self._adopt(now := await taking_charge.take_over(services, self._has_screen))
            await taking_charge.pick_up(services, self._calls, files_of, now)
            if self._ports.watches_files:
                await relay.open()
                watcher = asyncio.create_task(watch_settings(self._workspace, self._note_edit, ended))
                watcher.add_done_callback(self._must_succeed)
            if answers_only:
                await self._answer_until_done()
            elif trials_only:
                await self._evaluate_until_done()
            else:
                sweeper = asyncio.create_task(self._inboxes.watch())
                sweeper.add_done_callback(self._must_succeed)
                await self._dispatch_until_done(until_idle)
            await services.write(recovery.sign_off)
        finally:
            ended.set()
            relay.close()
            if sweeper:
                sweeper.cancel()
            await self._drivers.close()
            running = [*self._learning, *filter(None, [sweeper])]
            await asyncio.gather(*running, return_exceptions=True)
            await self._evaluator.close()
            await services.servers.close()
            await self._collectors.close()
            await self._shipper.close()
            await self._retainer.close()
            await self._notifier.close()
            await self._calls.close()
            writer.close()
            self._refresher.close(self._asked_to_cut)
            if watcher:  # last, since it takes a moment to see that it is to end
                await asyncio.wait([watcher])

    async def _dispatch_until_done(self, until_idle: bool) -> None:
        services = self._services
        while True:
            await self._begin_look()
            if not (driven := self._drivers.in_hand):  # it is about to be idle, unless a file has come
                await self._inboxes.sweep()
            errands = self._collectors.in_hand, self._collectors.resting(has_work=bool(driven))
            jobs = self._shipper.in_hand, self._shipper.looked
            trying, may_start = self._evaluator.in_hand, not self._asked_to_end
            due, orders = await services.write(
                _look, trying, driven, may_start, self._inboxes.is_busy, *errands, *jobs
            )
            self._evaluator.obey(due)
            await self._obey(orders)
            self._notifier.look(orders.settings.holding.notify, is_last=until_idle and orders.is_idle)
            await self._retainer.look(orders.settings, orders.is_idle, self._in_use.directions)
            is_done = (
                until_idle and orders.is_idle and self._notifier.has_finished and not self._retainer.is_busy
            )
            is_sending = any(job.purpose is Purpose.SEND for job in jobs[0] | self._shipper.in_hand)
            if not (self._drivers.in_hand or is_sending or trying or due.start) and (
                services.is_ending or is_done
            ):
                return
            await self._sleep(
                min(filter(None, (orders.look_again_at, self._retainer.look_again_at)), default=None)
            )

    async def _answer_until_done(self) -> None:
        while True:
            await self._begin_look()
            orders = await self._services.write(
                dispatch_messages, self._drivers.in_hand, not self._asked_to_end
            )
            await self._obey(orders)
            if not self._drivers.in_hand and (self._services.is_ending or orders.is_idle):
                return
            await self._sleep(orders.look_again_at)

    async def _evaluate_until_done(self) -> None:
        services = self._services
        while True:
            await self._begin_look()
            trying = self._evaluator.in_hand
            due = await services.write(trials.look, trying, not self._asked_to_end)
            self._evaluator.obey(due)
            await self._obey(await services.write(dispatch_messages, (), False))
            if not (trying or due.start):
                return
            await self._sleep(None)

    async def _run_trial(self, copy: Workspace, ports: Ports) -> None:
        await Runtime(copy, ports, vault=self._vault).run(until_idle=True)

    async def _begin_look(self) -> None:
        self._stirred.clear()
        if self._failure:
            raise self._failure
        if self._has_screen and self._why_no_screen:
            self._has_screen = False
            await self._services.write(recovery.lose_screen, self._why_no_screen)
        if self._has_edits:
            self._has_edits = False
            await self._services.write(edits.synchronise, self._workspace)

    async def _obey(self, orders: Orders) -> None:
        self._drivers.cut(orders.cut)
        self._adopt(orders.settings)
        self._collectors.obey(orders.collections, orders.settings)
        self._shipper.obey(orders.shipping)
        self._in_use.note(orders.directions | {job.direction for job in self._shipper.in_hand})
        await self._listings.obey(orders.settings)
        self._drivers.start(orders.start)
        if orders.has_unwritten_settings:
            await self._services.write(edits.synchronise, self._workspace)
        if not orders.cut:
            await self._drivers.clear_away(orders.cancelled_count)
        if self._asked_to_end or orders.shutdown_asked:
            self._asked_to_end = self._services.is_ending = True
            self._grace = self._grace or asyncio.get_running_loop().call_later(GRACE_SECONDS, self.end, True)
            if self._asked_to_cut:
                self._drivers.cut(self._drivers.in_hand)
                self._shipper.cut()
                self._evaluator.cut(self._evaluator.in_hand)
        self._services.announce_change()
        self._refresher.note_change(is_busy=bool(self._drivers.in_hand))

    def _adopt(self, now: Settings) -> None:
        if now is not self._settings:
            self._settings = now
            self._services.in_flight.resize(now.holding.rules.concurrent_calls)
            # A secret's command can take long, and a stop must not wait for it.
            learning = asyncio.create_task(self._services.learn_secrets(now))
            learning.add_done_callback(self._must_succeed)
            learning.add_done_callback(self._learning.discard)
            self._learning.add(learning)
            self._inboxes.note_settings()

    async def _sleep(self, until: int | None) -> None:
        seconds = until and min(max(0.001, (until - self._ports.clock()) / 1000), LONGEST_SLEEP_SECONDS)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._stirred.wait()

    def _note_edit(self) -> None:
        self._has_edits = True
        self._stirred.set()

    def _note_ended(self, work: asyncio.Future[Any]) -> None:
        self._must_succeed(work)
        self._stirred.set()

    def _must_succeed(self, work: asyncio.Future[Any]) -> None:
        if not work.cancelled() and (error := work.exception()):
            self._failure = error
            self._stirred.set()


def _look(
    tx: Tx, trying: frozenset[int], driven: tuple[int, ...], may_start: bool, is_busy: bool, *in_hand: Any
) -> tuple[trials.Due, Orders]:
    due = trials.look(tx, trying, may_start)
    return due, dispatch(tx, driven, may_start, is_busy or bool(trying or due.start), *in_hand)
