"""A picture in half blocks, decoded when it comes into view; or, where it cannot be shown, its path."""

import atexit
import warnings
from dataclasses import dataclass
from functools import cache, partial
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from textual.color import Color
from textual.content import Content, Span
from textual.style import Style

from holdco.cockpit.colours import Depth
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
    name: str = ""

    def lines(self, width: int) -> list[Line]:
        try:
            image = _open(self.content)
        except Exception as error:  # a decoder raises whatever a broken file leads it to
            return self._offered(_apology(error), width)
        if not Depth.of_terminal().has_shades:
            size = f"{image.format}, {image.width} by {image.height}"
            return self._offered(f"{size}. This terminal has too few colours to show it.", width)
        scale = min(width / image.width, 2 * max(MOST_LINES, width // 4) / image.height)
        columns, rows = max(1, round(image.width * scale)), max(1, round(image.height * scale / 2))
        drawn = cache(partial(_half_blocks, self.content, columns, rows))

        def row(number: int) -> Content:
            return drawn()[number]

        frames = ", first frame" if getattr(image, "is_animated", False) else ""
        caption = line((f"{image.format}, {image.width} by {image.height}{frames}", MUTED))
        return [*(partial(row, number) for number in range(rows)), caption]

    def _offered(self, reason: str, width: int) -> list[Line]:
        suffix = next((each for each in SUFFIXES if self.name.lower().endswith(each)), "")
        try:
            copy = Path(_copies().name, sha256(self.content).hexdigest()[:12] + suffix)
            if not copy.exists():
                copy.write_bytes(self.content)
            offer = f"Until you quit, a copy is at\n{copy}"
        except OSError as error:
            offer = f"No copy could be made: {error.strerror}."
        return [*Paragraph(reason, WARNING).lines(width), *Paragraph(offer).lines(width)]


@cache
def _copies() -> TemporaryDirectory[str]:
    """Only the founder can read it. It goes with the process, so a purge has nothing to find in it."""
    copies = TemporaryDirectory(prefix="holdco-")
    atexit.register(copies.cleanup)
    return copies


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
