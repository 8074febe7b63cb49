"""Single lines of the screen. Every string passes through `line`, so none is markup or a control code."""

from collections.abc import Sequence

from textual.content import Content

from holdco.cockpit.cells import drawable

STRONG, MUTED, FAINT = "bold", "$text-muted", "$border-blurred"
ACCENT, GOOD, WARNING, BAD = "$primary", "$success", "$warning", "$error"

WIDEST_LINE = 1000
HINT_GAP = "  "

Part = str | tuple[str, str] | Content
Hint = tuple[str, str]  # a key, and what it does

_LAYOUT_TO_SPACES = str.maketrans("\n\t", "  ")


def line(*parts: Part) -> Content:
    return Content.assemble(*map(_safe, parts))


def fit(part: Part, width: int) -> Content:
    """Exactly this wide."""
    return line(part).truncate(width, ellipsis=True, pad=True) if width > 0 else Content()


def spread(left: Part, right: Part, width: int) -> Content:
    """The left side gives way."""
    end = line(right)
    return line(fit(left, width - end.cell_length - 1), " ", end) if end else fit(left, width)


def bar(used: int, limit: int, width: int) -> Content:
    share = min(1, used / limit) if limit else 1
    halves = max(round(share * width * 2), used > 0)
    filled = "━" * (halves // 2) + "╸" * (halves % 2)
    style = BAD if share >= 0.95 else WARNING if share >= 0.8 else GOOD
    return line((filled, style), ("─" * (width - len(filled)), FAINT))


def hints(keys: Sequence[Hint]) -> Content:
    return Content(HINT_GAP).join(line((key, f"bold {ACCENT}"), " ", meaning) for key, meaning in keys)


def _safe(part: Part) -> Content:
    if isinstance(part, Content):
        return part
    text, style = (part, "") if isinstance(part, str) else part
    text = drawable(text[:WIDEST_LINE]).translate(_LAYOUT_TO_SPACES)
    return Content.styled(text, style) if style else Content(text)
