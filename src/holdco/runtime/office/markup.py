"""Outside text in Markdown. What could be taken for markup or a link is set as code, unchanged."""

import re
from collections.abc import Callable, Iterable

from holdco.runtime.markdown import joined
from holdco.text import cut_middle, one_line, printable

_MARKUP = re.compile(r"[\\`*\[\]<>&|~#@\t]|_(?:(?<![^\W_]_)|(?![^\W_]))|://|[wW]{3}\.")
_OPENS_A_BLOCK = re.compile(r"^(?:[^\w\n\"'($]|\d+[.)](?!\S))|[^\S\n]$", re.MULTILINE)
_BACKTICKS = re.compile("`+")


class Markup:
    def __init__(self, mask: Callable[[str], str]) -> None:
        self._mask = mask

    def line(self, text: str, width: int = 300) -> str:
        """Within a line of holdco's own."""
        return _inline(one_line(self._mask(text), width))

    def block(self, text: str, longest: int | None = None) -> str:
        text = self._shown(text, longest)
        return text if _is_plain(text) else _fenced(text)

    def items(self, texts: Iterable[str], longest: int | None = None) -> str:
        """A list that keeps each text whole."""
        return bullets(
            _fenced(text).replace("\n", "\n  ") if "\n" in text else _inline(text)
            for text in (self._shown(each, longest) for each in texts)
        )

    def _shown(self, text: str, longest: int | None) -> str:
        text = printable(self._mask(text)).rstrip().lstrip("\n")
        return cut_middle(text, longest) if longest else text


def bullets(lines: Iterable[str], total: int = 0) -> str:
    """`total` is how many there are, where the list is cut short."""
    shown = [f"- {line}" for line in lines if line]
    more = [f"- and {total - len(shown):,} more"] if total > len(shown) else []
    return "\n".join(shown + more)


def section(heading: str, *parts: str) -> str:
    return joined(f"## {heading}", *parts) if any(parts) else ""


def _is_plain(text: str) -> bool:
    return not (_MARKUP.search(text) or _OPENS_A_BLOCK.search(text))


def _inline(text: str) -> str:
    if _is_plain(text):
        return text
    ticks, space = _longer_run(text, 1), " " * ("`" in text)
    return f"{ticks}{space}{text}{space}{ticks}"


def _fenced(text: str) -> str:
    ticks = _longer_run(text, 3)
    return f"{ticks}text\n{text}\n{ticks}"


def _longer_run(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in _BACKTICKS.findall(text))])
