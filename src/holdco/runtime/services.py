"""What every task's driver shares, and the ports through which it reaches the outside."""

import asyncio
import errno
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate
from uuid import uuid4

from holdco.company import confinement, gate
from holdco.company.budgets.reservations import Held
from holdco.company.settings import Settings
from holdco.models.port import Provider
from holdco.models.providers import connect
from holdco.runtime.servers.server_pool import ServerPool
from holdco.runtime.turnstile import Turnstile
from holdco.store.database import Arguments, Clock, Result, Store, wall_clock
from holdco.store.transaction import Tx
from holdco.store.writer import Writer
from holdco.tools.processes import Finished, run_process
from holdco.tools.sandbox import NoSandbox, Shell, Unconfined, find_sandbox
from holdco.workspace.layout import Workspace
from holdco.workspace.model_schema import Model
from holdco.workspace.secrets import Vault

if TYPE_CHECKING:
    from holdco.runtime.evaluating.standing_in import CaseStandIn

LIVE_CHARACTERS = 8000
DISK_MARGIN_BYTES = 64 * 1024 * 1024


@dataclass(frozen=True)
class Ports:
    """Time, randomness and the outside world, so that a simulation can stand in for them."""

    clock: Clock = wall_clock
    new_key: Callable[[], str] = lambda: str(uuid4())
    connect: Callable[[Model, Path], Provider] = connect
    find_sandbox: Callable[[Sequence[Path]], Awaitable[Shell | NoSandbox]] = find_sandbox
    run_action: Callable[..., Awaitable[Finished]] = run_process
    open_writer: Callable[[Store, Callable[[], None]], Writer] = Writer
    watches_files: bool = True
    writes_office: bool = True
    stand_in: "CaseStandIn | None" = None  # in a trial, for every tool that reaches outside
    inbox_quiet_seconds: float = 2  # a file must stay unchanged this long to count as whole


# The rule that ends a stage. It commits together with the choice of the next move.
Conclusion = Callable[[Tx], object]


class Parked(Exception):
    """The task has left its slot, and the store says what wakes it."""


class Ending(Exception):
    """The runtime is ending, so the task begins nothing more."""


class Services:
    def __init__(self, workspace: Workspace, ports: Ports, writer: Writer, vault: Vault) -> None:
        self.workspace = workspace
        self.ports = ports
        self.write = writer.write
        self.vault = vault
        self.servers = ServerPool(workspace.root, vault)
        self.in_flight = Turnstile(1)  # the dispatcher keeps it at rules.concurrent_calls
        self.is_ending = False
        self.live: dict[int, str] = {}
        self._admitted_at: dict[int, float] = {}
        self._changed: asyncio.Future[None] | None = None
        self.changes = 0
        self._sandbox: Shell | None = None
        self._learning = asyncio.Lock()

    async def admit(
        self,
        task: int,
        rule: Callable[Concatenate[Tx, int, Arguments], Result | Held],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Pass the gate, waiting in line if other reservations are in the way."""
        while True:
            changes = self.changes
            if not isinstance(outcome := await self._try_gate(task, rule, *args, **kwargs), Held):
                return outcome
            await self.change_since(changes)

    @asynccontextmanager
    async def admit_call(
        self, direction: str, task: int, rule: Callable[..., Result | Held], *args: object
    ) -> AsyncIterator[Result]:
        """As `admit`, with a place among the calls in flight. No place is held while it waits for money."""
        while True:
            changes = self.changes
            await self.in_flight.enter(direction)
            try:
                try:
                    outcome = await self._try_gate(task, rule, *args)
                except asyncio.CancelledError:
                    self.write(gate.void_call, task)  # it may have been reserved, but was never sent
                    raise
                if not isinstance(outcome, Held):
                    yield outcome
                    return
            finally:
                self.in_flight.leave(direction)
            await self.change_since(changes)

    async def _try_gate(
        self,
        task: int,
        rule: Callable[Concatenate[Tx, int, Arguments], Result | Held],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result | Held:
        self.check_may_go_on()
        outcome = await self.write(rule, task, *args, **kwargs)
        if outcome is Held.PARKED:
            raise Parked
        self._admitted_at[task] = asyncio.get_running_loop().time()
        return outcome

    async def change_since(self, changes: int) -> None:
        if changes == self.changes:
            self._changed = self._changed or asyncio.get_running_loop().create_future()
            await asyncio.shield(self._changed)

    def announce_change(self) -> None:
        """Something has settled or changed, so those in line should ask again."""
        self.changes += 1
        if self._changed:
            self._changed.set_result(None)
            self._changed = None

    def milliseconds_since_admitted(self, task: int) -> int:
        now = asyncio.get_running_loop().time()
        return round((now - self._admitted_at.get(task, now)) * 1000)

    def forget(self, task: int) -> None:
        self._admitted_at.pop(task, None)
        self.live.pop(task, None)

    def show_live(self, task: int) -> Callable[[str], None]:
        def append(text: str) -> None:
            self.live[task] = (self.live.get(task, "") + text)[-LIVE_CHARACTERS:]

        return append

    def check_may_go_on(self) -> None:
        if self.is_ending:
            raise Ending
        # Stop while there is still room to record the replies in flight.
        disk = os.statvfs(self.workspace.root)
        if disk.f_bavail * disk.f_frsize < min(DISK_MARGIN_BYTES, disk.f_blocks * disk.f_frsize // 10):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    async def learn_secrets(self, settings: Settings) -> None:
        async with self._learning:
            await in_thread(self.vault.learn, list(settings.secrets()), settings.key_variables())

    async def wait_for_secrets(self) -> None:
        """Until those that are being fetched can be masked."""
        async with self._learning:
            return

    async def find_sandbox(self) -> Shell | NoSandbox:
        found = self._sandbox or await self.ports.find_sandbox([self.workspace.root])
        if not isinstance(found, NoSandbox):
            self._sandbox = found
        return found

    async def shell(self, task: int, *, for_check: bool) -> Shell:
        found = await self.find_sandbox()
        if not isinstance(found, NoSandbox):
            return found
        if await self.write(confinement.allows_unconfined, task, for_check, found.reason, found.remedy):
            return Unconfined()
        raise Parked


async def to_the_end(work: Coroutine[Any, Any, Result]) -> Result:
    """Work that must not be left half done. A cancellation takes effect after it."""
    running = asyncio.ensure_future(work)
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        await asyncio.gather(running, return_exceptions=True)
        raise


async def in_thread(
    function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """A thread cannot be cut, so nothing else may touch its files until it has ended."""
    return await to_the_end(asyncio.to_thread(function, *args, **kwargs))
