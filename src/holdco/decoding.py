"""Turning the bytes of a file that a person saved into text. chardet makes every guess."""

import codecs
import re
from itertools import islice

LARGEST_ATTACHMENT_BYTES = 5_000_000
LARGEST_TABLE_BYTES = 10_000_000

_WIDE = ("utf-32", "utf-16", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
# What Notepad and Excel save as "ANSI", by the language of Windows. The likeliest come first.
_LATIN = ("cp1252", "cp1250", "cp1254", "cp1257")
_OTHER = ("cp1251", "cp1252", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp949", "big5", "koi8-r")
_LETTERS_BEYOND_ASCII = re.compile(rb"[\xa8\xb8\xc0-\xff]+|[\x81-\x9f][\x80-\xff]")
_WORD_BEYOND_ASCII = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][@-\xff]{0,200}")


def decode(raw: bytes) -> str | None:
    """None if it is not text."""
    try:
        text = raw.decode(encoding_of(raw))
    except UnicodeError:
        return None
    return None if "\0" in text else text.removeprefix("\ufeff").replace("\r\n", "\n")


def encoding_of(raw: bytes) -> str:
    """Valid UTF-8 is never taken for anything else."""
    is_wide = b"\0" in raw or raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not is_wide and raw.decode(errors="ignore").encode() == raw:
        return "utf-8"
    from chardet import detect

    sample, candidates = (raw[:4096], _WIDE) if is_wide else _words_and_code_pages(raw)
    otherwise = None if is_wide else "cp1252"
    guess = detect(sample, include_encodings=candidates, no_match_encoding=otherwise)["encoding"] or "utf-8"
    # Windows never saves KOI8-R, whose small letters lie where Windows-1251 has its capitals.
    return "Windows-1251" if guess == "KOI8-R" else guess


def _words_and_code_pages(raw: bytes) -> tuple[bytes, tuple[str, ...]]:
    """Given a whole file, chardet takes a few Cyrillic words among English keys for accented letters."""
    words = b" ".join(word[0] for word in islice(_WORD_BEYOND_ASCII.finditer(raw), 2000))
    # Accented letters mostly stand alone, and a word or two cannot show a rare code page.
    runs = [*map(len, _LETTERS_BEYOND_ASCII.findall(words))]
    pages, likeliest = (_LATIN, 1) if 2 * runs.count(1) >= sum(runs) else (_OTHER, 2)
    return words, pages if len(words) >= 16 else pages[:likeliest]
