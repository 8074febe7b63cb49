"""A document with pages: each gives its own text, or is a scan for a model's eyes or for Tesseract."""

import time
from collections.abc import Callable
from typing import NamedTuple

from PIL.Image import Image

from holdco.text import counted
from holdco.tools.formats import MOST_CHARACTERS, MOST_PAGES, SCAN, Order, Reading, Unreadable, tesseract
from holdco.tools.formats.pictures import for_model
from holdco.transcript import Picture

PART_CHARACTERS = 25_000
SCANS_IN_PART = 4
SCANS_IN_WHOLE = 20
RECOGNISING_SECONDS = 45  # no further scan is begun after this


class Page(NamedTuple):
    text: str
    draw: Callable[[], Image] | None  # set for a scan


def read(
    order: Order, count: int, page_at: Callable[[int], tuple[str, Callable[[], Image] | None]]
) -> Reading:
    if count > MOST_PAGES:
        raise Unreadable(f"has {count:,} pages, and the limit is {MOST_PAGES:,}. Split it.")
    if (order.first_page or 1) > count:
        raise Unreadable(f"ends before that: it has {counted(count, 'page')}.")
    is_whole, deadline = order.first_page is None, time.monotonic() + RECOGNISING_SECONDS
    texts: list[str] = []
    pictures: list[Picture] = []
    scans = length = 0
    for number in range(order.first_page or 1, count + 1):
        page, heading = Page(*page_at(number - 1)), f"Page {number} of {count}"
        has_room = scans < (SCANS_IN_WHOLE if is_whole else SCANS_IN_PART) and time.monotonic() < deadline
        is_full = length + len(page.text) > PART_CHARACTERS or (page.draw and not has_room)
        if texts and is_full and not is_whole:
            return Reading("\n\n".join(texts), tuple(pictures), number)
        if not page.draw:
            text = f"[{heading}]\n{page.text}"
        elif order.takes_pictures:
            pictures.append(for_model(page.draw()))
            text = f"[{heading}, {SCAN}: see picture {len(pictures)}]"
        elif not has_room:
            text = f"[{heading}, {SCAN}, not read here]"
        else:
            try:
                said, language = tesseract.recognise(page.draw(), order.language)
                text = (
                    f"[{heading}, {SCAN}, as Tesseract read it {language}]\n{said or '[It found no text.]'}"
                )
            except tesseract.Unavailable as why:
                if not (is_whole or texts or count > 1):
                    raise Unreadable(f"is {SCAN}, and {why}") from None
                text = f"[{heading}, {SCAN}, not read: {why}]\n{page.text}"
        texts.append(text.rstrip())
        scans += bool(page.draw)
        if (length := length + len(text)) > MOST_CHARACTERS:
            break  # and the whole is refused
    return Reading("\n\n".join(texts), tuple(pictures))
