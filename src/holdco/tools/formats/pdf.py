"""The pages of a PDF."""

from functools import partial
from typing import Any

import pypdfium2 as pdfium
from PIL.Image import Image
from pypdfium2 import raw as constants

from holdco.tools.formats import Unreadable
from holdco.tools.formats.pages import Page, Pages
from holdco.tools.formats.pictures import require_modest

DOTS_PER_POINT = 300 / 72
LONGEST_SIDE_PIXELS = 3600
STAMP_CHARACTERS = 200  # a scanner's or a mail room's line of text does not make a scan readable
SCANNED_SHARE = 0.15  # of the page: more than a logo takes
_LOCKED = (constants.FPDF_ERR_PASSWORD, constants.FPDF_ERR_SECURITY)


def opened(raw: bytes) -> Pages:
    try:
        document = pdfium.PdfDocument(raw)
    except pdfium.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise Unreadable("is encrypted. Save a copy with no password.") from None
        raise
    document.init_forms()
    return Pages(len(document), partial(_page, document))


def _page(document: Any, index: int) -> Page:
    page = document[index]
    if document.formenv:  # what was typed into a form becomes part of the page, once it is loaded again
        page.flatten()
        page.close()
        page = document[index]
    text = page.get_textpage().get_text_bounded().replace("\r\n", "\n").replace("\x02", "-\n").strip()
    text = text.replace("\0", "")
    if text:
        is_scan = len(text) < STAMP_CHARACTERS and _share_of_pictures(page) > SCANNED_SHARE
    else:
        is_scan = next(page.get_objects(), None) is not None  # letters may be drawn as outlines
    return Page(text, partial(_drawn, page) if is_scan else None)


def _share_of_pictures(page: Any) -> float:
    boxes = (each.get_bounds() for each in page.get_objects([constants.FPDF_PAGEOBJ_IMAGE]))
    width, height = page.get_size()
    return float(
        sum((right - left) * (top - bottom) for left, bottom, right, top in boxes) / (width * height)
    )


def _drawn(page: Any) -> Image:
    for each in page.get_objects([constants.FPDF_PAGEOBJ_IMAGE]):
        require_modest(*each.get_px_size())
    picture: Image = page.render(
        scale=min(DOTS_PER_POINT, LONGEST_SIDE_PIXELS / max(page.get_size()))
    ).to_pil()
    return picture
