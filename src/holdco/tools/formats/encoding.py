"""A drawn page as bytes: small for a model, or whole for Tesseract."""

import base64
import io
from math import sqrt

from PIL import Image

from holdco.transcript import Picture

MODEL_SIDE_PIXELS = 1568
MODEL_PIXELS = 1_500_000
LARGEST_PNG_BYTES = 300_000  # a photograph is far smaller as a JPEG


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
