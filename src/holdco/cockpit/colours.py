"""The theme in a terminal with fewer colours.

Left to Textual, dark greys turn navy at 256 colours, and at 16 the selection melts into the background.
"""

import os
from collections.abc import Iterable, Mapping
from enum import Enum
from functools import lru_cache
from math import dist

from rich.color import Color as TerminalColour
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.constants import COLOR_SYSTEM
from textual.filter import LineFilter

Rgb = tuple[int, int, int]

INKS = ("foreground", "text-muted", "border-blurred", "primary", "success", "warning", "error", "background")
PAPERS = ("background", "surface", "panel", "foreground", "primary", "success", "warning", "error")
SIGNALS = ("primary", "success", "warning", "error")

_CUBE = (0, 95, 135, 175, 215, 255)
_CUBE_STEP = 40
_GREYS = {16: 0, 231: 255} | dict(enumerate(range(8, 239, 10), start=232))
_FRAME = "╭─╮│╰╯"
_HEAVY = str.maketrans(_FRAME, "┏━┓┃┗┛")


class Depth(Enum):
    NONE, SIXTEEN, INDEXED, FULL = None, "standard", "256", "truecolor"

    @classmethod
    def of_terminal(cls) -> "Depth":
        console = Console(color_system=COLOR_SYSTEM, force_terminal=True)  # type: ignore[arg-type]
        return cls.NONE if os.environ.get("NO_COLOR") else cls(console.color_system)

    @property
    def has_shades(self) -> bool:
        return self in (Depth.INDEXED, Depth.FULL)


class FewerColours(LineFilter):
    """At 16 colours or none, the terminal keeps its background. Weight and reverse video do the rest."""

    def __init__(self, depth: Depth, variables: Mapping[str, str]) -> None:
        super().__init__()
        self._depth = depth
        self._colours = {name: Color.parse(variables[name]) for name in {*INKS, *PAPERS}}
        self._restyled = lru_cache(4096)(self._indexed if depth is Depth.INDEXED else self._by_meaning)

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [self._segment(each.text, each.style) if each.style else each for each in segments]

    def _segment(self, text: str, style: Style) -> Segment:
        is_frame = not self._depth.has_shades and not text.strip(_FRAME)
        if is_frame and self._meaning(style.color, INKS) == "primary":
            text = text.translate(_HEAVY)  # the frame of whatever has the focus
        return Segment(text, self._restyled(style))

    def _indexed(self, style: Style) -> Style:
        ink, paper = (
            each and TerminalColour.from_ansi(nearest_of_256(each.get_truecolor()))
            for each in (style.color, style.bgcolor)
        )
        return style + Style.from_color(ink, paper)

    def _by_meaning(self, style: Style) -> Style:
        ink, paper = self._meaning(style.color, INKS), self._meaning(style.bgcolor, PAPERS)
        signal = paper if paper in SIGNALS else ink if ink in SIGNALS and paper != "panel" else None
        has_colour = signal and self._depth is Depth.SIXTEEN
        is_reversed = style.reverse or paper == "panel" or paper in SIGNALS
        return style + Style(
            color=self._hue(signal) if signal and has_colour else "default",
            bgcolor="default",
            reverse=is_reversed,
            dim=ink == "border-blurred" and not is_reversed,
            bold=style.bold or (ink in ("warning", "error") and not has_colour),
            underline=style.underline or paper == "foreground",  # a field's cursor
        )

    def _meaning(self, colour: TerminalColour | None, among: Iterable[str]) -> str | None:
        if not colour or not (given := colour.triplet):
            return None
        return min(among, key=lambda name: dist(self._colours[name].rgb, given))

    def _hue(self, name: str) -> str:
        """Most terminals' blue cannot be read on black, nor their cyan on white."""
        cold = "cyan" if self._colours["background"].brightness < 0.5 else "blue"
        degrees = self._colours[name].hsl.h * 360
        ends = {30: "red", 75: "yellow", 165: "green", 245: cold, 330: "magenta"}
        return next((hue for end, hue in ends.items() if degrees < end), "red")


def nearest_of_256(colour: Rgb) -> int:
    """Among the cube and the greys. The first 16 are whatever the terminal's owner has made them."""
    if max(colour) - min(colour) < _CUBE_STEP:  # the cube would exaggerate so slight a tint
        return min(_GREYS, key=lambda number: abs(3 * _GREYS[number] - sum(colour)))
    red, green, blue = (min(range(6), key=lambda step: abs(_CUBE[step] - part)) for part in colour)
    return 16 + 36 * red + 6 * green + blue
