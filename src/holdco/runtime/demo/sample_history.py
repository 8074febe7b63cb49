"""The demo's past: the sample's made-up founder visits for four weeks, and the runtime does the work."""

import asyncio
import re
import tomllib
from collections.abc import Callable
from contextlib import closing
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from pydantic import Field

from holdco.company import attention, cards, intake, rulings
from holdco.company.periods import DAY, next_period
from holdco.company.signals import signals
from holdco.company.versions import versions
from holdco.models.port import Answer, Provider, Request
from holdco.models.providers import connect
from holdco.refusal import Refusal
from holdco.runtime.demo.fast_forward import SkippingClock
from holdco.runtime.desk import Desk
from holdco.runtime.dispatcher import Runtime
from holdco.runtime.lock import try_lock
from holdco.runtime.services import Ports
from holdco.store.database import wall_clock
from holdco.store.transaction import Tx
from holdco.tools.git import require_git
from holdco.workspace.fields import Table
from holdco.workspace.layout import HOLDING_FILE, Workspace
from holdco.workspace.model_schema import Model
from holdco.workspace.schema import TaskOrder

HISTORY_FILE = "history.toml"
SOURCE = "scripted-history"
MORNING_MILLISECONDS = 9 * 3_600_000
REPLY_MILLISECONDS = 20_000
# What the founder adds on the day that the demo opens, and so starts its story.
_TODAYS_SETTINGS = re.compile(r"(?m)^(lead|scouting) = .*\n")


class Answered(Table):
    title: str  # a glob for the card's
    approve: bool
    seconds: int
    note: str = ""


class Visit(Table):
    day: int
    cards: list[Answered] = Field([])
    tasks: list[TaskOrder] = Field([])
    signal: float | None = None


class History(Table):
    direction: str
    route: str
    metric: str
    visits: list[Visit]


class _Timed:
    """A reply takes no real time, and moves the clock instead."""

    def __init__(self, provider: Provider, clock: SkippingClock) -> None:
        self._provider, self._clock = provider, clock

    async def call(self, request: Request, on_text: Callable[[str], None]) -> Answer:
        self._clock.skip_to(self._clock() + REPLY_MILLISECONDS)
        return await self._provider.call(request, on_text)

    async def close(self) -> None:
        await self._provider.close()


def play(workspace: Workspace, ends_seconds_ago: int = 0) -> None:
    """For a fresh copy of the sample. Its last visit falls on the latest Monday."""
    require_git()
    history = History.model_validate(tomllib.loads((workspace.root / HISTORY_FILE).read_text("utf-8")))
    end = wall_clock() - ends_seconds_ago * 1000
    first = next_period("week", end - (history.visits[-1].day + 7) * DAY, None) + MORNING_MILLISECONDS
    clock = SkippingClock((wall_clock() - first) // 1000, ends_seconds_ago)

    @cache
    def timed(root: Path, stored: str) -> Provider:
        return _Timed(connect(Model.model_validate_json(stored), root), clock)

    ports = Ports(
        clock=clock,
        connect=lambda model, root: timed(
            root, model.model_dump_json(exclude_unset=True, exclude={"pace_seconds"})
        ),
        watches_files=False,
        writes_office=False,
    )
    holding = workspace.root / HOLDING_FILE
    today = holding.read_text("utf-8")
    holding.write_text(_TODAYS_SETTINGS.sub("", today), "utf-8")
    with closing(Desk(workspace, clock)) as desk:
        for visit in history.visits:
            clock.skip_to(first + visit.day * DAY)
            if visit.day and visit.day % 7 == 0:  # the weekly review is there before the founder is
                _work(workspace, ports)
            _visit(desk, clock, history, visit)
            if visit.cards or visit.tasks:
                _work(workspace, ports)
        clock.skip_to(end)
        holding.write_text(today, "utf-8")
        desk.act(_begin_story)


def _begin_story(tx: Tx) -> None:
    appointment = versions.where(tx, "origin = 'edit' ORDER BY id DESC LIMIT 1")[0]
    versions.give_reason(tx, appointment.id, "A lead is to look for a second business.")
    attention.note_visit(tx)


def _work(workspace: Workspace, ports: Ports) -> None:
    if not (lock := try_lock(workspace)):
        raise Refusal("busy", f"Another runtime is at work in {workspace.root}. Name a new folder.")
    with lock:
        asyncio.run(Runtime(workspace, ports).run(until_idle=True))


def _visit(desk: Desk, clock: SkippingClock, history: History, visit: Visit) -> None:
    for answer in visit.cards:
        for card in desk.act(cards.all_open):
            if fnmatchcase(card.title, answer.title):
                desk.act(attention.begin_reading, card.id)
                clock.skip_to(clock() + answer.seconds * 1000)
                decided = (
                    desk.act(rulings.approve, card.id, answer.note)
                    if answer.approve
                    else desk.act(rulings.reject, card.id, answer.note)
                )
                desk.act(attention.end_reading, decided)
    for order in visit.tasks:
        desk.act(intake.add_task, history.direction, order.model_copy(update={"route": history.route}))
    if visit.signal is not None:
        desk.act(signals.add, history.direction, history.metric, visit.signal, None, SOURCE)
