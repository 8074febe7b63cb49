"""Looking into the inboxes: taking in whole files, and moving out those whose task has ended."""

import asyncio
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from holdco.company import settings
from holdco.company.attached import Document
from holdco.company.triggers import arrivals
from holdco.company.triggers.arrivals import Arrival, Inbox
from holdco.refusal import Refusal
from holdco.runtime.services import Services, in_thread
from holdco.text import one_line
from holdco.tools import documents
from holdco.tools.inbox_folder import Content, InboxFolder, Stamp

MOST_AT_ONCE = 50  # files a sweep, so that a full inbox does not hold up the dispatcher
PATIENCE_SECONDS = 1.0  # likewise, for reading documents

Attached = tuple[str | Document | None, str]  # or else why there is nothing to attach


class StillReading(Exception):
    pass


@dataclass
class Sighting:
    stamp: Stamp
    since: float
    is_awaited: bool  # keeps the runtime from being idle, which a file that keeps changing must not
    is_taken: bool = False


class Inboxes:
    """Folders are polled: one listing a second is cheap, and works on shared drives too."""

    def __init__(self, services: Services, on_change: Callable[[], None]) -> None:
        """`on_change` is called whenever `is_busy` changes."""
        self.is_busy = False
        self._on_change = on_change
        self._services = services
        self._seen: dict[Inbox, dict[str, Sighting]] = {}
        self._reported: dict[Inbox, str | None] = {}
        self._problems: dict[Inbox, str] = {}
        self._readings: dict[tuple[Inbox, str, Stamp], asyncio.Task[Attached]] = {}
        self._is_behind = False
        self._has_any = asyncio.Event()
        self._one_at_a_time = asyncio.Lock()

    def note_settings(self) -> None:
        self._reported.clear()
        self._has_any.set()

    async def watch(self) -> None:
        """Until it is cancelled. With no inbox, it sleeps."""
        try:
            while await self._has_any.wait():
                await asyncio.sleep(self._services.ports.inbox_quiet_seconds / (40 if self._is_behind else 2))
                await self.sweep()
        finally:
            for reading in self._readings.values():
                reading.cancel()
            await asyncio.gather(*self._readings.values(), return_exceptions=True)

    async def sweep(self) -> None:
        async with self._one_at_a_time:
            if not self._has_any.is_set() or self._services.is_ending:
                return
            self._has_any.clear()  # before the survey, so that an edit meanwhile is not missed
            survey = await self._services.write(arrivals.survey)
            if survey.has_any:
                self._has_any.set()
            self._problems = {}
            has_more = await self._move_out_some(survey.leaving)
            if survey.open_inboxes:
                self._note(await in_thread(self._list, survey.open_inboxes))
            self._seen = {inbox: self._seen[inbox] for inbox in survey.open_inboxes if inbox in self._seen}
            has_more |= await self._take_in_some()
            has_more |= any(each.is_awaited for seen in self._seen.values() for each in seen.values())
            if has_more != self.is_busy:
                self.is_busy = has_more
                self._on_change()
            for inbox in survey.open_inboxes:
                if self._reported.get(inbox, "") != (problem := self._problems.get(inbox)):
                    await self._services.write(arrivals.report, inbox, problem)
                    self._reported[inbox] = problem

    def _list(self, inboxes: list[Inbox]) -> dict[Inbox, dict[str, Stamp]]:
        listings: dict[Inbox, dict[str, Stamp]] = {inbox: {} for inbox in inboxes}
        for inbox in inboxes:
            with self._noting_problems(inbox):
                listings[inbox] = self._folder(inbox).listing()
        return listings

    def _note(self, listings: dict[Inbox, dict[str, Stamp]]) -> None:
        now = asyncio.get_running_loop().time()
        for inbox, listing in listings.items():
            before = self._seen.get(inbox, {})
            self._seen[inbox] = {  # oldest first
                name: old
                if (old := before.get(name)) and old.stamp == stamp
                else Sighting(stamp, now, not old)
                for name, stamp in sorted(listing.items(), key=lambda file: (file[1][0], file[0]))
            }

    async def _take_in_some(self) -> bool:
        """Returns whether there may be more."""
        clock, self._is_behind = asyncio.get_running_loop().time, False
        quiet_since = clock() - self._services.ports.inbox_quiet_seconds
        room = MOST_AT_ONCE
        self._drop_readings()
        for inbox, seen in self._seen.items():
            present, until = set(map(os.fsencode, seen)), clock() + PATIENCE_SECONDS
            with suppress(StillReading):  # the files after it wait, so that tasks keep their order
                for name, sighting in seen.items():
                    if not sighting.is_taken and sighting.since <= quiet_since:
                        sighting.is_awaited = False
                        with self._noting_problems(inbox):
                            sighting.is_taken = await self._take_in(inbox, name, sighting.stamp, present)
                        if not (room := room - sighting.is_taken):
                            return True
                        if sighting.is_taken and clock() > until:
                            self._is_behind = True
                            break
        self._is_behind |= bool(self._readings)
        return self._is_behind or room < MOST_AT_ONCE  # a refused file has yet to be moved out

    async def _take_in(self, inbox: Inbox, name: str, stamp: Stamp, present: set[bytes]) -> bool:
        write, content = self._services.write, await in_thread(self._folder(inbox).read, name)
        if not content or content.stamp != stamp:
            return False
        identity = (inbox, os.fsencode(name), content.fingerprint)
        if documents.is_document(name, content.raw) and await write(arrivals.recognise, *identity, present):
            return True
        text, fault = await self._read(inbox, name, content)
        await self._services.wait_for_secrets()
        is_taken = await write(arrivals.take_in, *identity, text, fault, present)
        self._reported.pop(inbox, None)  # firing clears the trigger's problem
        return is_taken

    async def _read(self, inbox: Inbox, name: str, content: Content) -> Attached:
        """A slow document goes on being read between sweeps, so that the dispatcher never waits for it."""
        is_personal = await self._services.write(arrivals.is_personal, inbox, os.fsencode(name))
        if content.fault or is_personal:
            return None, content.fault
        key = (inbox, name, content.stamp)
        if key not in self._readings:
            language = (await self._services.write(settings.current)).language(inbox.direction)
            self._readings[key] = asyncio.create_task(_attached(name, content.raw, language))
        if not (await asyncio.wait([self._readings[key]], timeout=PATIENCE_SECONDS))[0]:
            raise StillReading
        return self._readings.pop(key).result()

    def _drop_readings(self) -> None:
        """Of files that have changed or gone."""
        for inbox, name, stamp in list(self._readings):
            if not (sighting := self._seen.get(inbox, {}).get(name)) or sighting.stamp != stamp:
                self._readings.pop((inbox, name, stamp)).cancel()

    async def _move_out_some(self, leaving: list[Arrival]) -> bool:
        """Returns whether there may be more."""
        room = MOST_AT_ONCE
        for arrival in leaving:
            inbox = Inbox(arrival.direction, arrival.folder)
            with self._noting_problems(inbox):
                moved_to = await self._move_out(self._folder(inbox), arrival)
                await self._services.write(arrivals.forget, arrival, moved_to)
                self._seen.get(inbox, {}).pop(os.fsdecode(arrival.name), None)
                if not (room := room - 1):
                    return True
        return False

    async def _move_out(self, folder: InboxFolder, arrival: Arrival) -> bytes | None:
        name, outcome = os.fsdecode(arrival.name), arrival.outcome
        if arrival.destination:  # a crash may have come before the move, or after it
            there = await in_thread(folder.read, f"{outcome}/{os.fsdecode(arrival.destination)}")
            if there and there.fingerprint == arrival.fingerprint:
                return arrival.destination
        content = await in_thread(folder.read, name)
        if not content or content.fingerprint != arrival.fingerprint:
            return None
        new_name = await in_thread(folder.free_name, outcome, name)
        if (destination := os.fsencode(new_name)) != arrival.destination:
            await self._services.write(arrivals.begin_move, arrival, destination)
        await in_thread(folder.move, name, content.stamp, outcome, new_name)
        return destination

    def _folder(self, inbox: Inbox) -> InboxFolder:
        return InboxFolder(self._services.workspace.work(inbox.direction).parent, inbox.folder)

    @contextmanager
    def _noting_problems(self, inbox: Inbox) -> Iterator[None]:
        """Whatever fails is tried again by the next sweep."""
        try:
            yield
        except BlockingIOError:
            return  # the file is being written
        except Refusal as refusal:
            self._problems.setdefault(inbox, refusal.sentence)
        except OSError as error:
            self._problems.setdefault(inbox, f"{error.filename or inbox.folder}: {error.strerror}.")


async def _attached(name: str, raw: bytes, language: str | None) -> Attached:
    try:
        return await documents.as_attachment(name, raw, language), ""
    except Refusal as refusal:
        return None, refusal.sentence.removeprefix(one_line(name)).strip(" .")
