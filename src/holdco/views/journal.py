"""The journal as sentences, a page at a time."""

import json
from typing import Any, NamedTuple

from holdco.amounts import Dimension
from holdco.company.events import ROUTINE, Event
from holdco.names import PURGED, card_label, evaluation_label, task_label
from holdco.store.transaction import marks
from holdco.views.reading import Reader

ENTRIES_QUERY = (
    "SELECT journal.*, CAST(body AS TEXT) FROM journal LEFT JOIN artifacts"
    " ON artifacts.hash = text AND direction = substr(unit, 1, instr(unit || '/', '/') - 1)"
)
OF_DIRECTION = "(? = '' OR unit = ? OR unit GLOB ?)"
LATEST_ENTRIES = 20_000
ROUTINE_NAMES = tuple(event.name.lower() for event in ROUTINE)  # as the journal stores them


def of_direction(direction: str) -> tuple[str, str, str]:
    """For `OF_DIRECTION`. An empty one stands for all."""
    return direction, direction, f"{direction}/*"


class Entry(NamedTuple):
    seq: int
    at: int
    event: str
    actor: str
    unit: str
    goal: str | None
    task: int | None
    run: int | None
    card: int | None
    model: str | None
    inputs: str | None
    cost: int | None
    checker: str | None
    stored_figures: str | None
    text_hash: str | None
    hash: str
    text: str | None

    @property
    def figures(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self.stored_figures or "{}"))
        except (ValueError, TypeError):
            return {}

    @property
    def told(self) -> str:
        """Its text, or the mark of one that has been purged."""
        return PURGED if self.text is None and self.text_hash else self.text or ""

    @property
    def sentence(self) -> str:
        """What the actor did. It holds outside text, so it must be made printable."""
        try:
            return self._worded()
        except (LookupError, ValueError, TypeError, ArithmeticError):
            return "(This entry is damaged. Run `holdco log verify`.)"

    def _worded(self) -> str:
        words, text = self.figures, self.told
        dimension = Dimension(words.get("dimension", Dimension.USD))
        words["override"] = ", as the founder's override" if words.get("override") else ""
        words["collected"] = f", from {self.checker}" if self.checker else ""
        words.setdefault("amount", words.get("usd"))
        for key in words.keys() & {"amount", "limit", "before"}:
            words[key] = "no limit" if words[key] is None else dimension.show(words[key])
        taskless = evaluation_label(words["evaluation"]) if words.get("evaluation") else "`holdco doctor`"
        return Event[self.event.upper()].value.format(
            **words,
            unit=self.unit,
            task=task_label(self.task) if self.task else taskless,
            card=card_label(self.card or 0),
            model=self.model,
            text=text,
            because=f": {text}" if text else "",
        )


async def entries(
    reader: Reader,
    limit: int,
    *,
    before: int | None = None,
    after: int | None = None,
    task: int | None = None,
    with_routine: bool = False,
    direction: str = "",
    only_latest: bool = False,
) -> list[Entry]:
    """Oldest first: the `limit` that follow `after`, or else the last `limit` (before `before`)."""
    lowest = max(after or 0, await before_the_latest(reader) if only_latest else 0)
    hidden = () if with_routine else ROUTINE_NAMES
    rows = await reader.rows(
        f"{ENTRIES_QUERY} WHERE seq > ? AND seq < ? AND event NOT IN ({marks(hidden)})"
        f" AND {OF_DIRECTION} {'' if task is None else f'AND task = {task:d}'}"
        f" ORDER BY seq {'DESC' if after is None else 'ASC'} LIMIT ?",
        *(lowest, before or 2**62, *hidden, *of_direction(direction), limit),
    )
    return sorted(map(Entry._make, rows))


async def count_entries(reader: Reader, after: int, most: int, direction: str = "") -> int:
    """How many entries of the audit log follow this one, counting no further than `most`."""
    after = max(after, await before_the_latest(reader)) if direction else after
    rows = await reader.rows(
        "SELECT count(*) FROM"
        f" (SELECT 1 FROM journal WHERE seq > ? AND event NOT IN ({marks(ROUTINE_NAMES)})"
        f" AND {OF_DIRECTION} LIMIT ?)",
        *(after, *ROUTINE_NAMES, *of_direction(direction), most),
    )
    return int(rows[0][0])


async def before_the_latest(reader: Reader) -> int:
    """Where a scan may begin that is repeated at every commit."""
    return int((await reader.rows("SELECT coalesce(max(seq), 0) FROM journal"))[0][0]) - LATEST_ENTRIES


async def timezone(reader: Reader) -> str | None:
    zone: str | None = (await reader.rows("SELECT timezone FROM holding"))[0][0]
    return zone
