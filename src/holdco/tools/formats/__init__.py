"""The readers of documents, and their limits. `python -m` runs one, for tools/documents.py."""

import re
from enum import Enum, auto
from typing import NamedTuple

from holdco.transcript import Picture

LARGEST_BYTES = 20_000_000
SIGNATURE_BYTES = 1024
MOST_PAGES = 2000
MOST_PIXELS = 80_000_000
MOST_CHARACTERS = 5_000_000
SCAN = "a scan"  # in the heading of a page that has no text of its own


class Kind(Enum):
    PDF = auto()
    OFFICE = auto()
    OLD_OFFICE = auto()
    PICTURE = auto()


class Order(NamedTuple):
    name: str
    raw: bytes
    language: str | None
    first_page: int | None = None  # None asks for all of it
    takes_pictures: bool = False
    needs_text: bool = False  # of scans, even beside their pictures


class Reading(NamedTuple):
    text: str
    pictures: tuple[Picture, ...] = ()
    next_page: int | None = None


class Unreadable(Exception):
    """Its message follows the file's name."""


_SIGNATURES = {
    Kind.PDF: rb"\s*%PDF-\d",
    Kind.OFFICE: rb"PK\x03\x04",
    Kind.OLD_OFFICE: rb"\xd0\xcf\x11\xe0",
    Kind.PICTURE: rb"\x89PNG|\xff\xd8\xff|GIF8[79]a.{6}[^ -~]|II[*+]\0|MM\0[*+]|RIFF.{4}WEBP"
    rb"|BM.{4}\0{4}|.{4}ftyp(hei|mif1)",
}


def kind_of(name: str, raw: bytes) -> Kind | None:
    head = raw[:SIGNATURE_BYTES]
    if name.lower().endswith(".pdf") and b"%PDF-" in head:  # some programs put a header before it
        return Kind.PDF
    return next((kind for kind, start in _SIGNATURES.items() if re.match(start, head, re.DOTALL)), None)


def has_unread_scans(text: str) -> bool:
    return bool(re.search(rf"(?m)^\[Page \d+ of \d+, {SCAN}, not read", text))


def has_scans(text: str) -> bool:
    return bool(re.search(rf"(?m)^\[Page \d+ of \d+, {SCAN}", text))
