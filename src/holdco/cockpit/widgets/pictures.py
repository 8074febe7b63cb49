"""A picture in half blocks, which any colour terminal shows. It is decoded only when it comes into view."""

import warnings
from dataclasses import dataclass
from functools import cache, partial
from io import BytesIO
from typing import TYPE_CHECKING

from textual.color import Color
from textual.content import Content, Span
from textual.style import Style

from holdco.cockpit.drawing import MUTED, WARNING, line
from holdco.cockpit.widgets.paragraphs import Line, Paragraph

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp")
FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP")  # none that Pillow hands to another program
MOST_PIXELS = 40_000_000
MOST_LINES = 14
BEHIND_TRANSPARENCY = (128, 128, 128, 255)  # shows both black and white ink


@dataclass(frozen=True, slots=True)
class Picture:
    content: bytes

    def lines(self, width: int) -> list[Line]:
        try:
            image = _open(self.content)
        except Exception as error:  # a decoder raises whatever a broken file leads it to
            return [*Paragraph(_apology(error), WARNING).lines(width)]
        scale = min(width / image.width, 2 * max(MOST_LINES, width // 4) / image.height)
        columns, rows = max(1, round(image.width * scale)), max(1, round(image.height * scale / 2))
        drawn = cache(partial(_half_blocks, self.content, columns, rows))

        def row(number: int) -> Content:
            return drawn()[number]

        frames = ", first frame" if getattr(image, "is_animated", False) else ""
        caption = line((f"{image.format}, {image.width} by {image.height}{frames}", MUTED))
        return [*(partial(row, number) for number in range(rows)), caption]


def _open(content: bytes) -> "Image":
    from PIL import Image

    with warnings.catch_warnings(action="ignore"):
        image = Image.open(BytesIO(content), formats=FORMATS)
    if image.width * image.height > MOST_PIXELS:
        raise ValueError(f"{image.width} by {image.height} is too large")
    return image


def _half_blocks(content: bytes, columns: int, rows: int) -> list[Content]:
    from PIL import Image

    try:
        with _open(content) as image, warnings.catch_warnings(action="ignore"):
            image.draft("RGB", (columns, rows * 2))
            small = image.convert("RGBA").resize((columns, rows * 2), Image.Resampling.BOX)
    except Exception as error:
        return [line((_apology(error), WARNING)), *[Content()] * rows]
    pixels = Image.alpha_composite(Image.new("RGBA", small.size, BEHIND_TRANSPARENCY), small).tobytes()

    def colour(x: int, y: int) -> Color:
        start = 4 * (y * columns + x)
        return Color(pixels[start], pixels[start + 1], pixels[start + 2])

    def cell(x: int, y: int) -> Span:
        return Span(x, x + 1, Style(foreground=colour(x, y), background=colour(x, y + 1)))

    return [Content("▀" * columns, [cell(x, y) for x in range(columns)]) for y in range(0, rows * 2, 2)]


def _apology(error: Exception) -> str:
    reason = error if isinstance(error, ValueError) else "it is damaged, or is not a picture"
    return f"Cannot be shown: {reason}."
