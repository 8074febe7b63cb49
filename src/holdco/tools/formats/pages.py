"""A document with pages: each gives its own text, or is a scan for a model's eyes or for Tesseract."""

import time
from collections.abc import Callable
from typing import NamedTuple

from PIL.Image import Image

from holdco.text import counted
from holdco.tools.formats import MOST_CHARACTERS, MOST_PAGES, SCAN, Order, Reading, Unreadable, tesseract
from holdco.tools.formats.encoding import for_model
from holdco.transcript import Picture

PART_CHARACTERS = 25_000
SCANS_IN_PART = 4
SCANS_IN_WHOLE = 20
RECOGNISING_SECONDS = 45  # no further scan is begun after this


class Page(NamedTuple):
    text: str
    draw: Callable[[], Image] | None  # set for a scan
    remark: str = ""  # for its heading


class Pages(NamedTuple):
    length: int
    at: Callable[[int], Page]  # from 0


def read(order: Order, pages: Pages) -> Reading:
    count, first, is_whole = pages.length, order.first_page or 1, order.first_page is None
    if count > MOST_PAGES:
        raise Unreadable(f"has {count:,} pages, and the limit is {MOST_PAGES:,}. Split it.")
    if first > count:
        raise Unreadable(f"ends before that: it has {counted(count, 'page')}.")
    scans, length, next_page = _Scans(order), 0, None
    texts: list[str] = []
    for number in range(first, count + 1):
        page = pages.at(number - 1)
        is_full = length + len(page.text) > PART_CHARACTERS or (page.draw and not scans.has_room())
        if texts and is_full and not is_whole:
            next_page = number
            break
        remark, text = scans.read(page.draw, page.text) if page.draw else (page.remark, page.text)
        texts.append(f"[Page {number} of {count}{remark}]\n{text}".rstrip())
        if (length := length + len(texts[-1])) > MOST_CHARACTERS:
            break  # and the whole is refused
    if not (is_whole or scans.pictures) and len(scans.faults) == len(texts) == count:
        raise Unreadable(f"is {SCAN}, and {scans.faults[0]}")
    return Reading("\n\n".join(texts), tuple(scans.pictures), next_page)


class _Scans:
    def __init__(self, order: Order) -> None:
        self.pictures: list[Picture] = []
        self.faults: list[str] = []
        self._order = order
        self._left = SCANS_IN_WHOLE if order.first_page is None else SCANS_IN_PART
        self._deadline = time.monotonic() + RECOGNISING_SECONDS

    def has_room(self) -> bool:
        return self._left > 0 and time.monotonic() < self._deadline

    def read(self, draw: Callable[[], Image], own_text: str) -> tuple[str, str]:
        """What to add to the page's heading, and its text."""
        if not self.has_room():
            return f", {SCAN}, not read here", own_text
        self._left -= 1
        page, remark = draw(), f", {SCAN}"
        if self._order.takes_pictures:
            self.pictures.append(for_model(page))
            remark += f": see picture {len(self.pictures)}"
            if not self._order.needs_text:
                return remark, own_text
        try:
            text, manner = tesseract.recognise(page, self._order.language)
        except tesseract.Unavailable as why:
            self.faults.append(str(why))
            return f"{remark}, not read: {why}", own_text
        exact = f"\n[The part of it that the file holds as text]\n{own_text}" if own_text else ""
        return f"{remark}, as Tesseract read it {manner}", (text or "[It found no text.]") + exact
