"""A widget that draws only the lines in view, and repaints only those that changed."""

from itertools import zip_longest

from rich.segment import Segment
from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget


class Canvas(Widget):
    ALLOW_SELECT = False

    _lines: list[Content]
    _drawn_at: Size | None = None

    def draw(self, width: int, height: int) -> list[Content]:
        raise NotImplementedError

    def caption(self) -> Content | None:
        """For the lower border."""
        return None

    def redraw(self) -> None:
        if self._drawn_at != self.size:
            self._draw()
            self.refresh()
        else:
            before = self._lines
            self._draw()
            for y, (old, new) in enumerate(zip_longest(before, self._lines, fillvalue=Content())):
                if not old.is_same(new):
                    self.refresh(Region(0, y, self.size.width, 1))
        caption = self.caption() or Content()
        if caption.markup != (self.border_subtitle or ""):
            self.border_subtitle = caption

    def on_resize(self) -> None:
        self.redraw()

    def render_line(self, y: int) -> Strip:
        if self._drawn_at != self.size:
            self._draw()
        base = self.visual_style
        content = self._lines[y] if y < len(self._lines) else Content()
        pieces = content.render(base, end="", parse_style=self.app.stylesheet.parse_style)
        strip = Strip(Segment(text, style.rich_style) for text, style in pieces)
        return strip.adjust_cell_length(self.size.width, base.rich_style)

    def _draw(self) -> None:
        self._drawn_at = self.size
        self._lines = self.draw(*self.size) if self.size.area else []
