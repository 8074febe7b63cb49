"""Whether a value stands in a document, so that a role cannot mend an invoice's sums as it reads them."""

import re
from decimal import Decimal

from holdco.text import as_meant


class Printed:
    def __init__(self, text: str) -> None:
        self._text = " ".join(map(as_meant, text.split()))

    def has_words(self, words: str) -> bool:
        """Whole, so that INV-1 is not found in INV-12."""
        meant = as_meant(words)
        ends = [rf"(?<!{_like(meant[:1])})", rf"(?!{_like(meant[-1:])})"]
        return bool(meant and re.search(" ?".join(map(re.escape, meant)).join(ends), self._text))

    def has_figure(self, figure: Decimal) -> bool:
        """With either decimal mark and any grouping. Its sign is left to the sums."""
        whole, _, fraction = f"{abs(figure):f}".partition(".")
        gap, fraction = "[.,'\u2019 ]?", fraction.rstrip("0")
        grouped = "".join(digit + gap * (len(whole) - at > 3) for at, digit in enumerate(whole))
        ending = f"[.,]{fraction}0*" if fraction else "(?:[.,]0+)?"
        return bool(re.search(rf"(?<!\d)(?<!\d[.,]){grouped}{ending}(?![.,]?\d)", self._text))


def _like(character: str) -> str:
    return r"\d" if character.isdigit() else "[a-z]"
