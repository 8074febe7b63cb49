"""The parts of a workbook's number format, such as `#,##0.00 [$€-407];[Red]-0`."""

import re
from functools import lru_cache

from holdco.tools.tables.figures import CURRENCY_SIGN

_TOKEN = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|[#0?][#0?,]*(?:\.[#0?]*)?,*|\.[#0?]+|.', re.DOTALL)


def sections_of(form: str) -> list[list[str]]:
    """The tokens for positive numbers, then for negative ones, and so on."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(form):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": "", "[": ""}.get(token[0], token)


@lru_cache(maxsize=256)
def unit_of(form: str) -> tuple[bool, str]:
    """Whether it shows hundredths as a percentage, and the word or sign that it puts beside a number."""
    tokens = sections_of(form)[0]
    shown = (token for token in tokens if token[0] in '"\\[' or re.fullmatch(CURRENCY_SIGN, token))
    unit = "".join(re.findall(rf"[^\W\d_]|%|{CURRENCY_SIGN}", "".join(map(literal, shown))))
    if any(token[0] in "#0?" and token.endswith(",") for token in tokens):
        unit = "".join(re.findall(CURRENCY_SIGN, unit))  # its `k` is only shown: the value is in full
    return "%" in tokens, unit
