"""A task as a file gives it, and the names that its fields may go by."""

import re
from dataclasses import dataclass, field

from holdco.refusal import Refusal
from holdco.tools.tables.cells import refused
from holdco.workspace.schema import TaskOrder

LISTS = ("criteria", "constraints", "checks", "outputs", "write", "protect", "uses", "after")
# What a generated brief says of a task's past. A new task has none.
HISTORY = ("given by", "part of", "pilot phase")

NAMES = {name.replace("_", " "): name for name in ("direction", *TaskOrder.model_fields, "after", "id")} | {
    "task": "title",
    "description": "brief",
    "criterion": "criteria",
    "acceptance criteria": "criteria",
    "done when": "criteria",
    "constraint": "constraints",
    "check": "checks",
    "output": "outputs",
    "may change": "write",
    "protected": "protect",
    "accept": "founder_accepts",
    "limit": "usd",
    "due": "deadline",
    "depends on": "after",
}


@dataclass
class Draft:
    row: int | None = None  # None in a brief
    values: dict[str, list[str]] = field(default_factory=dict)
    places: dict[str, str] = field(default_factory=dict)
    is_split: bool = False  # its lists are one item each already
    mistake: str | None = None  # found in reading, and reported with those of the other rows

    def add(self, name: str, place: str, *values: str) -> None:
        if kept := [value for value in values if value.strip()]:
            self.places.setdefault(name, place)
            self.values.setdefault(name, []).extend(kept)

    def problem(self, name: str | None, sentence: str) -> Refusal:
        row = f"Row {self.row}" if self.row else "The brief"
        place = self.places.get(name or "") or (f"{row}, column {name}" if self.row and name else row)
        return refused(f"{place}: {sentence}")


def unquoted(text: str) -> str:
    """Without the backticks, where the whole of it is Markdown code."""
    found = re.fullmatch(r"(`+)(?!`)(.*[^`])\1", text := text.strip(), re.DOTALL)
    if not found or found[1] in re.findall("`+", inside := found[2]):
        return text
    return inside[1:-1] if inside[0] == inside[-1] == " " else inside


def item(line: str) -> str:
    return unquoted(re.sub(r"^\s*(?:(?:[-*+•]|\d{1,3}[.)])\s+)?(?:\[[ xX]\]\s+)?", "", line))
