"""Picture files as upright pages."""

import io
from functools import partial

from PIL import Image, ImageOps

from holdco.tools.formats import MOST_PIXELS, Unreadable
from holdco.tools.formats.pages import Page, Pages

_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP")


def opened(raw: bytes) -> Pages:
    if raw[4:8] == b"ftyp":
        raise Unreadable("is a HEIC picture. Save it as JPEG or PNG.")
    Image.MAX_IMAGE_PIXELS = None  # each page is measured below, before it is decoded
    file = Image.open(io.BytesIO(raw), formats=_FORMATS)
    require_modest(*file.size)
    count = getattr(file, "n_frames", 1) if file.format == "TIFF" else 1  # other frames are not pages
    return Pages(count, lambda index: Page("", partial(_upright, file, index)))


def require_modest(width: int, height: int) -> None:
    if (pixels := width * height) > MOST_PIXELS:
        raise Unreadable(
            f"has a picture of {pixels:,} pixels, and the limit is {MOST_PIXELS:,}. Scale it down."
        )


def _upright(file: Image.Image, index: int) -> Image.Image:
    file.seek(index)
    require_modest(*file.size)
    page = ImageOps.exif_transpose(file)
    if page.mode.startswith("I"):  # converting 16-bit grey would clip it to white
        page = page.convert("I").point(lambda value: value / 256).convert("L")
    if page.has_transparency_data:  # black letters on nothing would be black on black
        page, paper = page.convert("RGBA"), Image.new("RGB", page.size, "white")
        paper.paste(page, mask=page)
        return paper
    return page if page.mode == "RGB" else page.convert("L" if page.mode in ("1", "L") else "RGB")
