"""What a string of digits, points and commas can mean. Units and doubts are left to the caller."""

import re
from decimal import Decimal

from holdco.refusal import Refusal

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
_TYPED: Notation = {".": _form(".", r"(?![^1-9]\d*,\d+$)\d{1,3}(?:,\d{3})+"), ",": _form(",")}


def readings(digits: str, notation: Notation, sign: str = "") -> dict[str, Decimal]:
    """Its value under each decimal mark that fits. `1,234` has two, and what is no number has none."""
    found = {}
    for mark, form in notation.items():
        if parts := form.fullmatch(digits):
            whole = re.sub(r"\D", "", parts["whole"]) or "0"
            found[mark] = Decimal(f"{sign}{whole}.{parts['fraction'] or ''}")
    return found


def typed_readings(digits: str) -> dict[str, Decimal]:
    """Spaces, underscores and a mark at the end are passed over."""
    return readings(re.sub(r"^(\d+)[.,]$", r"\1", re.sub(r"[\s_]", "", digits)), _TYPED)


def typed_number(typed: str) -> float:
    """With its sign and exponent. `1,000` is a thousand, since that is how holdco writes one."""
    parts = re.fullmatch(r"([+-]?)(.*?)([eE][+-]?[0-9]{1,2})?", typed.strip())
    if not (parts and (found := typed_readings(parts[2]))):
        raise Refusal("bad_value", f"{typed!r} is not a number. Write 1000, or 2.5.")
    return float(f"{parts[1]}{max(found.values()):f}{parts[3] or ''}")
