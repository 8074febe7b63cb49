"""The parts of a workbook's number format, such as `#,##0.00 [$€-407];[Red]-0`."""

import re
from functools import lru_cache

from holdco.tools.tables.figures import CURRENCY_SIGN

_TOKEN = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|[#0?][#0?,]*(?:\.[#0?]*)?,*|\.[#0?]+|.', re.DOTALL)
# `[$$-C09]` and `[$$-en-AU]` both show a bare `$`, and mean Australia's.
_LOCALE_OF_DOLLAR_SIGN = re.compile(r"\[\$\$-([\w-]+)")
# The United States, Puerto Rico, Ecuador and El Salvador, by name or by Windows's number.
_USES_US_DOLLARS = re.compile(r"(?i).+-(US|PR|EC|SV)|(\w*0)?(409|45C|475|86B)|\w*(540A|500A|300A|440A)")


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
    locale = _LOCALE_OF_DOLLAR_SIGN.search("".join(tokens))
    if locale and not _USES_US_DOLLARS.fullmatch(locale[1]):
        return "%" in tokens, f"non-US $ (locale {locale[1]})"
    shown = (token for token in tokens if token[0] in '"\\[' or re.fullmatch(CURRENCY_SIGN, token))
    unit = "".join(re.findall(rf"[^\W\d_]|%|{CURRENCY_SIGN}", "".join(map(literal, shown))))
    if any(token[0] in "#0?" and token.endswith(",") for token in tokens):
        unit = "".join(re.findall(CURRENCY_SIGN, unit))  # its `k` is only shown: the value is in full
    return "%" in tokens, unit
