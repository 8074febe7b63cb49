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
MARGIN_SHARE = 0.12  # of its height: a header or a footer does not make a scan readable either
GARBLED_SHARE = 0.2  # of its letters: more than a few symbols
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
    if document.formenv or _is_written_on(page):  # that becomes part of the page, once it is loaded again
        constants.FPDFPage_Flatten(page, constants.FLAT_NORMALDISPLAY)
        page.close()
        page = document[index]
    letters, draw = page.get_textpage(), partial(_drawn, page)
    text = letters.get_text_bounded().replace("\r\n", "\n").replace("\x02", "-\n").strip().replace("\0", "")
    if _is_garbled(letters):
        return Page("", draw)
    if not text:  # letters may be drawn as outlines
        return Page("", draw if next(page.get_objects(), None) is not None else None)
    if _share_of_pictures(page) <= SCANNED_SHARE:
        return Page(text, None)
    left, bottom, right, top = page.get_bbox()
    margin = (top - bottom) * MARGIN_SHARE
    if len(letters.get_text_bounded(left, bottom + margin, right, top - margin)) < STAMP_CHARACTERS:
        return Page(text, draw)
    return Page(text, None, ", without what its pictures show")


def _is_written_on(page: Any) -> bool:
    """With a viewer's text box or stamp."""
    kinds = set()
    for index in range(constants.FPDFPage_GetAnnotCount(page)):
        annotation = constants.FPDFPage_GetAnnot(page, index)
        kinds.add(constants.FPDFAnnot_GetSubtype(annotation))
        constants.FPDFPage_CloseAnnot(annotation)
    return not kinds.isdisjoint((constants.FPDF_ANNOT_FREETEXT, constants.FPDF_ANNOT_STAMP))


def _is_garbled(letters: Any) -> bool:
    """A font that does not say which letters its shapes are gives `7RWDO` for `Total`."""
    count = letters.count_chars()
    sample = range(0, count, count // 200 + 1)
    unmapped = sum(constants.FPDFText_HasUnicodeMapError(letters, at) == 1 for at in sample)
    return unmapped > len(sample) * GARBLED_SHARE


def _share_of_pictures(page: Any) -> float:
    width, height = page.get_size()
    return float(sum(map(_area, page.get_objects([constants.FPDF_PAGEOBJ_IMAGE]))) / (width * height))


def _area(drawn: Any) -> float:
    """A picture is a square of side 1, scaled by its own matrix and by that of each form around it."""
    if drawn is None:
        return 1
    matrix = drawn.get_matrix()
    return float(abs(matrix.a * matrix.d - matrix.b * matrix.c)) * _area(drawn.container)


def _drawn(page: Any) -> Image:
    for each in page.get_objects([constants.FPDF_PAGEOBJ_IMAGE]):
        require_modest(*each.get_px_size())
    picture: Image = page.render(
        scale=min(DOTS_PER_POINT, LONGEST_SIDE_PIXELS / max(page.get_size()))
    ).to_pil()
    return picture
