"""What a string of digits, points and commas can mean. Signs, units and doubts are left to the caller."""

import re
from decimal import Decimal

Notation = dict[str, re.Pattern[str]]  # by decimal mark

PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")  # as a program writes one


def _form(mark: str, *grouped: str) -> re.Pattern[str]:
    whole = "|".join((r"\d*", *grouped))
    return re.compile(rf"(?=.*\d)(?P<whole>{whole})(?:[{mark}](?P<fraction>\d+))?")


def _thousands(gaps: str) -> str:
    return rf"[1-9]\d{{0,2}}(?P<gap>[{gaps}])(?:\d{{3}}(?P=gap))*\d{{3}}"


_LAKHS = r"[1-9]\d?(?:,\d{2})+,\d{3}"
IN_A_TABLE: Notation = {".": _form(".", _thousands(",' "), _LAKHS), ",": _form(",", _thousands(".' "))}
# A typed number has no column to settle it, so its point is always decimal. `0,125` is never 125.
TYPED: Notation = {".": _form(".", r"(?![^1-9]\d*,\d+$)\d{1,3}(?:,\d{3})+"), ",": _form(",")}


def readings(digits: str, notation: Notation, sign: str = "") -> dict[str, Decimal]:
    """Its value under each decimal mark that fits. `1,234` has two, and what is no number has none."""
    found = {}
    for mark, form in notation.items():
        if parts := form.fullmatch(digits):
            whole = re.sub(r"\D", "", parts["whole"]) or "0"
            found[mark] = Decimal(f"{sign}{whole}.{parts['fraction'] or ''}")
    return found
