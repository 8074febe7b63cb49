"""Rows of cells as a Markdown table, which models and the built-in checks both read."""

from collections.abc import Sequence


def as_markdown(rows: Sequence[Sequence[str]]) -> str:
    width = max(map(len, rows), default=0)
    lines = [_line([*row, *[""] * (width - len(row))]) for row in rows]
    return "\n".join([lines[0], _line(["---"] * width), *lines[1:]]) if width else ""


def _line(cells: Sequence[str]) -> str:
    shown = ("<br>".join(cell.strip().replace("|", "\\|").splitlines()) for cell in cells)
    return f"| {' | '.join(shown)} |"
