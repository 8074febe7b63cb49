"""Picture files as upright pages, and a page as a model is sent it."""

import base64
import io
from collections.abc import Callable
from functools import partial
from math import sqrt

from PIL import Image, ImageOps

from holdco.tools.formats import MOST_PIXELS, Unreadable
from holdco.transcript import Picture

MODEL_SIDE_PIXELS = 1568
MODEL_PIXELS = 1_500_000
LARGEST_PNG_BYTES = 300_000  # a photograph is far smaller as a JPEG
_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP")


def opened(raw: bytes) -> tuple[int, Callable[[int], tuple[str, Callable[[], Image.Image] | None]]]:
    if raw[4:8] == b"ftyp":
        raise Unreadable("is a HEIC picture. Save it as JPEG or PNG.")
    Image.MAX_IMAGE_PIXELS = None  # each page is measured below, before it is decoded
    file = Image.open(io.BytesIO(raw), formats=_FORMATS)
    _require_modest(file)
    count = getattr(file, "n_frames", 1) if file.format == "TIFF" else 1  # other frames are not pages
    return count, lambda index: ("", partial(_upright, file, index))


def for_model(page: Image.Image) -> Picture:
    scale = min(1, MODEL_SIDE_PIXELS / max(page.size), sqrt(MODEL_PIXELS / (page.width * page.height)))
    width, height = (max(1, int(side * scale)) for side in page.size)
    page, kind = page.resize((width, height), Image.Resampling.LANCZOS, reducing_gap=3), "png"
    page.info.clear()
    if len(data := saved(page, kind)) > LARGEST_PNG_BYTES:
        data = saved(page, kind := "jpeg")
    return Picture(f"image/{kind}", base64.b64encode(data).decode(), width, height)


def saved(page: Image.Image, kind: str) -> bytes:
    page.save(file := io.BytesIO(), kind, quality=85)
    return file.getvalue()


def _require_modest(file: Image.Image) -> None:
    if (pixels := file.width * file.height) > MOST_PIXELS:
        raise Unreadable(f"has {pixels:,} pixels, and the limit is {MOST_PIXELS:,}. Scale it down.")


def _upright(file: Image.Image, index: int) -> Image.Image:
    file.seek(index)
    _require_modest(file)
    page = ImageOps.exif_transpose(file)
    if page.mode.startswith("I"):  # converting 16-bit grey would clip it to white
        page = page.convert("I").point(lambda value: value / 256).convert("L")
    if page.has_transparency_data:  # black letters on nothing would be black on black
        page, paper = page.convert("RGBA"), Image.new("RGB", page.size, "white")
        paper.paste(page, mask=page)
        return paper
    return page if page.mode == "RGB" else page.convert("L" if page.mode in ("1", "L") else "RGB")
