"""The few shapes that prompts are built from. An empty part leaves no trace."""

from collections.abc import Iterable


def bullets(items: Iterable[str]) -> str:
    return "\n".join([f"- {item}" for item in items])


def section(heading: str, text: str | None) -> str:
    return f"## {heading}\n{text}" if text else ""


def joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
