"""What the cockpit's first screen shows, read at one moment and at a cost that history does not raise."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from holdco.company.cards import Card
from holdco.company.tasks import State, Task
from holdco.names import HOLDING, direction_of, lineage
from holdco.store.transaction import marks
from holdco.views.cards import card_caps, open_cards, shown_by_lane
from holdco.views.comparison import ExperimentLine, experiment_lines, stages
from holdco.views.portfolio import Status, Unit, all_units, status
from holdco.views.reading import Reader
from holdco.views.tasks import UNFINISHED, TaskLine, in_slots, in_state, last_finished

MOST_CARDS = 500
MOST_WAITING = 30
MOST_SHIPPED = 5
MOST_IDEAS = 8


@dataclass(frozen=True, slots=True)
class Overview:
    now: int
    status: Status
    units: dict[str, Unit]  # in the order of the tree
    cards: list[Card]
    shown_by_lane: Counter[str]
    card_caps: dict[str, int]
    at_work: list[TaskLine]
    blocked: list[TaskLine]  # the first few
    queued: list[TaskLine]  # likewise
    stages: dict[str, str]  # by direction
    experiment_lines: dict[str, ExperimentLine]  # likewise
    new_ideas: list[tuple[int, str]]  # the first few that are undecided, each with its title
    new_idea_count: int
    lead: str | None  # of the holding

    @property
    def directions(self) -> list[Unit]:
        return [unit for unit in self.units.values() if unit.parent == HOLDING]


@dataclass(frozen=True, slots=True)
class UnitWork:
    shipped: list[Task]  # newest first
    blocked: list[TaskLine]
    lead: str | None  # of a direction, or of the holding
    milestones: list[dict[str, Any]]  # its roadmap, with the fields of a Milestone


async def overview(reader: Reader) -> Overview:
    units = await all_units(reader)
    ideas = await reader.rows(
        "SELECT id, title, count(*) OVER () FROM ideas WHERE state = 'new' ORDER BY id LIMIT ?", MOST_IDEAS
    )
    ((lead,),) = await reader.rows(
        "SELECT (SELECT json_extract(in_force, '$.lead') FROM settings_files WHERE path = 'holding.toml')"
    )
    return Overview(
        now=reader.now,
        status=await status(reader),
        units={unit.name: unit for unit in units},
        cards=await open_cards(reader, MOST_CARDS),
        shown_by_lane=await shown_by_lane(reader),
        card_caps=await card_caps(reader),
        at_work=await in_slots(reader),
        blocked=await in_state(reader, State.BLOCKED, MOST_WAITING),
        queued=await in_state(reader, State.QUEUED, MOST_WAITING),
        stages=await stages(reader),
        experiment_lines=await experiment_lines(reader),
        new_ideas=[(number, title) for number, title, _ in ideas],
        new_idea_count=ideas[0][2] if ideas else 0,
        lead=lead,
    )


async def unit_work(reader: Reader, unit: str) -> UnitWork:
    if unit == HOLDING:
        directions = [
            name for (name,) in await reader.rows("SELECT name FROM units WHERE ? IN (name, parent)", unit)
        ]
    else:
        directions = [direction_of(unit)]
    shipped = await last_shipped(reader, directions, MOST_SHIPPED)
    ((lead, roadmap),) = await reader.rows(
        "SELECT (SELECT json_extract(in_force, '$.lead') FROM settings_files WHERE path = ?),"
        " (SELECT roadmap FROM leads WHERE direction = ?)",
        *("holding.toml" if unit == HOLDING else f"directions/{unit}/direction.toml", unit),
    )
    return UnitWork(
        [task for task in shipped if unit in lineage(task.unit)],
        await in_state(reader, State.BLOCKED, MOST_SHIPPED, None if unit == HOLDING else unit),
        lead,
        json.loads(roadmap or "[]"),
    )


async def tasks_of(reader: Reader, direction: str, limit: int) -> list[TaskLine]:
    """Up to `limit` unfinished tasks, those that are moving first, then as many finished ones."""
    lines: list[TaskLine] = []
    for state in UNFINISHED:
        lines += await in_state(reader, state, limit - len(lines), direction)
    return lines + await last_finished(reader, direction, limit)


async def last_shipped(reader: Reader, directions: Sequence[str], limit: int) -> list[Task]:
    """Newest first. A lead's steering ships nothing."""
    rows = await reader.rows(
        "SELECT tasks.* FROM units CROSS JOIN tasks ON id IN ("
        " SELECT id FROM tasks WHERE direction = name AND finished_at IS NOT NULL AND +state = 'done'"
        f" AND route != 'steer' ORDER BY finished_at DESC LIMIT ?) WHERE name IN ({marks(directions)})"
        " ORDER BY finished_at DESC, id DESC LIMIT ?",
        *(limit, *directions, limit),
    )
    return [Task._make(row) for row in rows]
