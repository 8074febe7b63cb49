"""The text of a scan, by the Tesseract program."""

import csv
import os
import re
import subprocess
from functools import cache
from itertools import groupby
from operator import itemgetter
from statistics import fmean

from PIL import ImageStat
from PIL.Image import Image

from holdco.tools.formats.encoding import saved

LONGEST_SIDE_PIXELS = 5000
SURE_PERCENT = 70
UPRIGHT_PERCENT = 85  # digits that are upside down still look much like digits
_NAMES = dict(
    pair.split(":")
    for pair in re.findall(
        r"\S+",
        """ar:ara be:bel bg:bul bn:ben ca:cat cs:ces da:dan de:deu el:ell en:eng es:spa et:est fa:fas fi:fin
        fr:fra he:heb hi:hin hr:hrv hu:hun hy:hye id:ind it:ita ja:jpn ka:kat kk:kaz ko:kor lt:lit lv:lav
        nb:nor nl:nld no:nor pl:pol pt:por ro:ron ru:rus sk:slk sl:slv sr:srp sv:swe th:tha tr:tur uk:ukr
        uz:uzb vi:vie zh:chi_sim zh-hant:chi_tra zh-hk:chi_tra zh-tw:chi_tra""",
    )
)


class Unavailable(Exception):
    """Its message follows `is a scan, and`."""


def recognise(page: Image, language: str | None) -> tuple[str, str]:
    """Its text, and a phrase that says in which languages it was read."""
    tag = (language or "en").lower().replace("_", "-")
    wanted = _NAMES.get(tag) or _NAMES.get(tag.partition("-")[0], tag)
    usable = "+".join(each for each in dict.fromkeys((wanted, "eng")) if each in _installed())
    if not usable:
        raise Unavailable(f"Tesseract has no data for {wanted}. Install it (tesseract-ocr-{wanted}).")
    page = page.convert("L")
    page.thumbnail((LONGEST_SIDE_PIXELS, LONGEST_SIDE_PIXELS))
    text, confidence = _read(_whitened(page), usable)
    if confidence < SURE_PERCENT:  # it may lie sideways, or whitening may have taken faint print
        again = _read(page.rotate(-_turn(page), expand=True), usable)
        text, confidence = max((text, confidence), again, key=itemgetter(1))
    if confidence < UPRIGHT_PERCENT:
        again = _read(_whitened(page).rotate(180), usable)
        text, confidence = max((text, confidence), again, key=itemgetter(1))
    lacking = "" if wanted in _installed() else f", since its data for {wanted} is not installed"
    doubt = "; it is unsure, so expect mistakes" if text and confidence < SURE_PERCENT else ""
    return text, f"in {usable}{lacking}{doubt}"


def _whitened(page: Image) -> Image:
    """Grain makes Tesseract misread digits, so all that is near the paper's shade becomes white."""
    if (paper := ImageStat.Stat(page).median[0]) < 128:  # light letters on a dark ground
        return page
    black, white = 0.16 * paper, 0.89 * paper
    return page.point(lambda shade: min(255, max(0, round((shade - black) * 255 / (white - black)))))


def _read(page: Image, languages: str) -> tuple[str, float]:
    """As one block, so that a table's row stays on one line. Two spaces stand for a wide gap."""
    layout = ("--psm", "6", "-c", "tessedit_create_tsv=1")
    table = _run("stdin", "stdout", "-l", languages, *layout, given=saved(page, "ppm"))
    rows = csv.DictReader(table.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    words = [row for row in rows if (row["text"] or "").strip()]
    lines = []
    for _, line in groupby(words, itemgetter("block_num", "par_num", "line_num")):
        text, end = "", 0
        for word in line:
            text = joined(text, word["text"], (int(word["left"]) - end) / max(1, int(word["height"])))
            end = int(word["left"]) + int(word["width"])
        lines.append(text.strip())
    return "\n".join(lines), fmean(float(word["conf"]) for word in words) if words else 0


def joined(line: str, word: str, gap: float) -> str:
    """`gap` is in heights of the word. Tesseract sometimes splits a number before its decimal mark."""
    if gap < 0.5 and line[-1:].isdigit() and re.match(r"[.,]\d", word):
        return line + word
    return line + ("  " if gap > 2 else " ") + word


def _turn(page: Image) -> int:
    """The degrees, clockwise, that would set it upright."""
    try:
        said = _run(
            "stdin", "stdout", "--psm", "0", "-c", "min_characters_to_try=10", given=saved(page, "ppm")
        )
    except Unavailable:  # too few letters to tell
        return 0
    return int(found[1]) if (found := re.search(r"Rotate: (\d+)", said)) else 0


@cache
def _installed() -> list[str]:
    return _run("--list-langs").splitlines()[1:]


def _run(*arguments: str, given: bytes = b"") -> str:
    alone = os.environ | {"OMP_THREAD_LIMIT": "1"}  # its threads only slow each other on a busy machine
    try:
        ran = subprocess.run(["tesseract", *arguments], input=given, capture_output=True, env=alone)
    except FileNotFoundError:
        raise Unavailable(
            "Tesseract is not installed. Install it (apt install tesseract-ocr, or brew install tesseract), "
            "or use a model with sees_pictures = true."
        ) from None
    if ran.returncode:
        cause = ran.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise Unavailable(f"Tesseract failed: {cause[:200] or ran.returncode}")
    return ran.stdout.decode(errors="replace")
