"""The top of the screen: how the holding stands, what it has cost, and anything that is wrong."""

from collections.abc import Sequence

from textual.content import Content
from textual.geometry import Size

from holdco.amounts import dollars
from holdco.cockpit.drawing import BAD, GOOD, MUTED, STRONG, WARNING, bar, line, spread
from holdco.cockpit.widgets.canvas import Canvas
from holdco.cockpit.widgets.paragraphs import Paragraph
from holdco.cockpit.wording import UNIT_MARKS, round_dollars
from holdco.company.periods import local_time
from holdco.company.units import UnitState
from holdco.runtime.host import Host
from holdco.text import one_line
from holdco.views.portfolio import Status

MOST_WARNING_LINES = 3
SCRIPTED, SCRIPTED_IN_SHORT = "scripted replies, simulated spending", "scripted, simulated"


class Header(Canvas):
    def __init__(self, host: Host | None) -> None:
        super().__init__()
        self._host = host
        self._status: Status | None = None

    def show(self, status: Status) -> None:
        self._status = status
        self.redraw()

    def draw(self, width: int, height: int) -> list[Content]:
        if not (status := self._status):
            return [line(("holdco", STRONG))]
        runtime, has_runtime = self._runtime(status)
        state, needs = _state(status, has_runtime), _needs(status)
        room = width - state.cell_length - needs.cell_length - 6
        name = line((one_line(status.name, max(8, room // 3)), STRONG))
        money = _money(status, room - name.cell_length)
        # It moves once a minute, so a frozen connection shows as a clock that is behind.
        fresh = f" · as of {local_time(status.read_at, status.timezone):%H:%M}", MUTED
        second = line(
            runtime, fresh, (f" · {status.reason}" if status.reason else "", UNIT_MARKS[status.state][1])
        )
        second = line(second, _time_on_cards(status))
        has_room = second.cell_length + len(SCRIPTED) < width
        note = ((SCRIPTED if has_room else SCRIPTED_IN_SHORT) * status.is_scripted, WARNING)
        return [spread(line(name, "  ", state), line(money, "  ", needs), width), spread(second, note, width)]

    def _runtime(self, status: Status) -> tuple[Content, bool]:
        if self._host and self._host.is_hosting:
            return line(("runtime here", MUTED)), True
        if self._host and self._host.trouble:
            return line(("runtime absent", BAD)), False
        if status.runtime_pid is not None:
            return line(("runtime elsewhere" + ", attached" * bool(self._host), MUTED)), True
        if self._host:
            return line(("runtime starting", MUTED)), True
        return line(("runtime absent", WARNING)), False


class Warnings(Canvas):
    """Takes no room while all is well. The holding's detail has each warning in full."""

    _warnings: Sequence[str] = ()

    def show(self, warnings: Sequence[str]) -> None:
        if warnings != self._warnings:
            self._warnings = warnings
            self.display = bool(warnings)
            self.refresh(layout=True)
            self.redraw()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return min(len(self._wrapped(width)), MOST_WARNING_LINES)

    def draw(self, width: int, height: int) -> list[Content]:
        lines = self._wrapped(width)
        if len(lines) > height:
            lines[height - 1] = spread(lines[height - 1], ("… press 1 g Enter to read all", STRONG), width)
        return lines[:height]

    def _wrapped(self, width: int) -> list[Content]:
        first = self._warnings[: MOST_WARNING_LINES + 1]
        return [each for text in first for each in Paragraph(text, "", "▲", STRONG, 2).lines(width)]


def attachment(status: Status) -> str:
    """What a cockpit says when it opens on a runtime that is already at work."""
    where = "in another cockpit" if status.runtime_has_screen else "in the background"
    ending = "" if status.runtime_has_screen else " It goes on when you quit, until `holdco shutdown`."
    return f"Attached to the runtime {where} (process {status.runtime_pid}).{ending}"


def _state(status: Status, has_runtime: bool) -> Content:
    if status.state != UnitState.ACTIVE:
        mark, style = UNIT_MARKS[status.state]
        return line((f"{mark} {status.state}", f"bold {style}"))
    if not has_runtime:
        return line(("○ not running", WARNING))
    return line(("● running", GOOD), (", idle" if status.is_idle else "", MUTED))


def _needs(status: Status) -> Content:
    if not (count := status.open_cards):
        return line(("nothing needs you", MUTED))
    return line((f" {count:,} need{'s' * (count == 1)} you ", f"bold $background on {WARNING}"))


def _time_on_cards(status: Status) -> Content:
    if (attention := status.attention).milliseconds is None:
        return line()
    over = ", over" * attention.is_over
    return line((f" · on cards {attention.figure}{over}", WARNING if over else MUTED))


def _money(status: Status, room: int) -> Content:
    limit = status.usd_limit
    against = (
        " spent" if limit is None else f" of {round_dollars(limit)}" + f"/{status.per}" * bool(status.per)
    )
    spent = line((dollars(status.usd_spent), STRONG), (against, MUTED))
    today = line(("  today ", MUTED), dollars(status.usd_today))
    spare = room - spent.cell_length - today.cell_length - 1
    if limit is not None and spare >= 5:
        return line(spent, " ", bar(status.usd_spent, limit, min(spare, 20)), today)
    return line(spent, today) if spare >= -1 else spent
