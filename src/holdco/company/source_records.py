"""What is kept of a fetched page."""

import re
from typing import NamedTuple

from holdco.checks import SOURCE_ID


class Source(NamedTuple):
    id: int
    direction: str
    task: int
    url: str
    final_url: str
    fetched_at: int
    hash: str
    body: str

    @property
    def label(self) -> str:
        return f"S-{self.id:04}"


COLUMNS = ", ".join(Source._fields)


def number(label: str) -> int | None:
    found = re.fullmatch(SOURCE_ID, label.strip(), re.IGNORECASE)
    return int(found[1]) if found else None
