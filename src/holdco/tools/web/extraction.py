"""Reads a page from stdin, and prints its main text as JSON: null if it is not text."""

import json
import os
import pickle
import sys

from bs4.dammit import EncodingDetector, UnicodeDammit

_HTML = ("text/html", "application/xhtml+xml")
# trafilatura can move words out of order where these are nested, and their style says little.
_STYLES = ("b", "strong", "i", "em", "u", "code", "tt", "var", "kbd", "samp")
_UNSTATED = "application/octet-stream"


def text_of(url: str, media_type: str, charset: str | None, raw: bytes) -> str | None:
    is_html = media_type in _HTML or (media_type == _UNSTATED and b"<html" in raw[:2000].lower())
    # UTF-8 goes before what is declared: that is often wrong, and other text is hardly ever valid UTF-8.
    declared = (charset, EncodingDetector.find_declared_encoding(raw, is_html))
    text = UnicodeDammit(raw, user_encodings=["utf-8", *map(_as_browsers_read, filter(None, declared))])
    if text.unicode_markup is None or "\0" in text.unicode_markup:
        return None
    return _of_html(url, text.unicode_markup) if is_html else text.unicode_markup.replace("\r\n", "\n")


def _as_browsers_read(charset: str) -> str:
    return "windows-1252" if charset.lower() in ("iso-8859-1", "latin1", "us-ascii") else charset


def _of_html(url: str, html: str) -> str:
    import trafilatura

    if (tree := trafilatura.load_html(html if "<html" in html[:2000].lower() else f"<html>{html}")) is None:
        return ""
    title = " ".join((tree.findtext(".//title") or "").split())
    tree.make_links_absolute(url, handle_failures="discard")
    for styled in list(tree.iterdescendants(*_STYLES)):
        styled.drop_tag()
    text = trafilatura.extract(tree, url, output_format="markdown", include_links=True, favor_recall=True)
    return f"{title}\n\n{text}" if text and title not in text[:1000] else text or ""


if __name__ == "__main__":
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # a library's warning would spoil the JSON
    url, media_type, charset, raw, longest = pickle.load(sys.stdin.buffer)
    found = text_of(url, media_type, charset, raw)
    print(json.dumps(found and found[:longest]))
