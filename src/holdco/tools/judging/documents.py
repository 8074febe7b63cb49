"""What a check reads, as text or as JSON with exact numbers."""

import json
import unicodedata
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from holdco.decoding import decode
from holdco.text import one_line

MOST_LISTED = 10


class Failed(Exception):
    """The check did not pass. The sentence goes to whoever must mend the result."""


class _Fraction(Decimal):
    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True)
class Document:
    name: str
    text: str

    @classmethod
    def of(cls, name: str, raw: bytes) -> "Document":
        if (text := decode(raw)) is None:
            raise Failed(f"{name} is not text. Save it as UTF-8.")
        if not text.strip():
            raise Failed(f"{name} is empty.")
        return cls(name, unicodedata.normalize("NFC", text.replace("\r", "\n")))

    def json(self) -> Any:
        try:
            return json.loads(self.text, parse_float=_exact, parse_constant=_refuse, object_pairs_hook=_once)
        except ValueError as error:
            raise Failed(f"{self.name} is not valid JSON: {error}.") from None
        except RecursionError:
            raise Failed(f"{self.name} is nested too deeply.") from None

    def structure(self) -> Any:
        """Its JSON list or object, or None if it is some other text."""
        try:
            return self.json() if self.text.lstrip().startswith(("[", "{")) else None
        except Failed:
            if self.name.lower().endswith(".json"):
                raise
            return None


def listed(lines: list[str]) -> str:
    more = [f"and {len(lines) - MOST_LISTED:,} more"] if len(lines) > MOST_LISTED else []
    return "".join(f"\n- {one_line(line, 350)}" for line in lines[:MOST_LISTED] + more)


def _exact(written: str) -> int | Decimal:
    number = _Fraction(written)
    if abs(number.adjusted()) > 400:
        raise ValueError(f"{one_line(written, 40)} is out of range")
    return int(number) if number == number.to_integral_value() else number


def _refuse(written: str) -> None:
    raise ValueError(f"{written} is not a JSON number")


def _once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is given twice")
    return fields
