"""The figures before and after a version, on like tasks: those of one direction, kind and route."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from holdco.company.contracts import MESSAGE, STEERING
from holdco.company.versions.versions import Origin, Version
from holdco.names import HOLDING
from holdco.text import counted
from holdco.views.metrics.figures import BY_NAME, Readings
from holdco.views.metrics.report import figures
from holdco.views.metrics.scope import Scope
from holdco.views.reading import Reader
from holdco.workspace.layout import folder_of

MOST_TASKS = 200  # on each side, the nearest
MOST_GROUPS = 8
FEW_TASKS = 10
COMPARED = (
    "passed_check",
    "steps_rejected",
    "rework_rounds",
    "autonomy",
    "cycle_median",
    "cost_per_accepted",
)

_NEIGHBOURS = (
    "SELECT max(applied_at) FILTER (WHERE applied_seq < ?2), min(applied_at) FILTER (WHERE applied_seq > ?2)"
    " FROM version_files AS own JOIN version_files AS other USING (path) JOIN versions ON id = other.version"
    " WHERE own.version = ?1 AND origin != 'first'"
)


class Likeness(NamedTuple):
    direction: str
    kind: str
    route: str


@dataclass(frozen=True)
class Group:
    likeness: Likeness
    counts: tuple[int, int]
    before: Readings
    after: Readings

    @property
    def title(self) -> str:
        return f"{', '.join(self.likeness)}: {counted(self.counts[0], 'task')} before, {self.counts[1]} after"

    @property
    def rows(self) -> list[tuple[str, str, str]]:
        def shown(name: str, side: Readings) -> str:
            return f"{BY_NAME[name].unit.show(side[name].value)} (n={side[name].n})"

        return [(BY_NAME[name].title, shown(name, self.before), shown(name, self.after)) for name in COMPARED]


@dataclass(frozen=True)
class Comparison:
    groups: list[Group]
    cautions: list[str]


async def compare(reader: Reader, version: Version) -> Comparison:
    """A task is on the side on which it began. Each side ends where the same files were next changed."""
    if (at := version.applied_at) is None or version.origin == Origin.FIRST:
        return Comparison([], [])
    since, until = (await reader.rows(_NEIGHBOURS, version.id, version.applied_seq))[0]
    sides = [
        await _tasks(reader, version, since, at, "DESC"),
        await _tasks(reader, version, at, until, "ASC"),
    ]
    alike: defaultdict[Likeness, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, tasks in enumerate(sides):
        for task, _, likeness in tasks:
            alike[likeness][side].append(task)
    paired = sorted((each for each in alike if all(alike[each])), key=lambda k: (-min(map(len, alike[k])), k))
    if not paired:
        counts = f"{counted(len(sides[0]), 'task')} finished from before it and {len(sides[1])} from after"
        return Comparison([], [f"No like tasks to compare: {counts}."])
    groups = []
    for likeness in paired[:MOST_GROUPS]:
        before, after = [await figures(reader, Scope(tasks=ids)) for ids in alike[likeness]]
        groups.append(Group(likeness, (len(alike[likeness][0]), len(alike[likeness][1])), before, after))
    starts = [started_at for tasks in sides for _, started_at, _ in tasks]
    others = await reader.rows(
        "SELECT count(*) FROM versions WHERE id != ?1 AND origin != 'first' AND applied_at BETWEEN ?3 AND ?4"
        " AND ('holding' = ?2 OR direction IN (?2, 'holding'))",
        *(version.id, version.direction, min(starts), max(starts)),
    )
    unshown = len(starts) - sum(sum(each.counts) for each in groups)
    is_scripted = (await reader.rows("SELECT scripted FROM holding"))[0][0]
    cautions = {
        "This holding has a scripted model, whose replies and costs are simulated.": is_scripted,
        f"With under {FEW_TASKS} tasks on a side, a difference may be chance.": any(
            min(each.counts) < FEW_TASKS for each in groups
        ),
        f"{counted(others[0][0], 'other version')} took effect among these tasks.": others[0][0],
        f"Not compared: {counted(unshown, 'task')} of other kinds or routes.": unshown,
    }
    return Comparison(groups, [caution for caution, applies in cautions.items() if applies])


async def finished_count(reader: Reader) -> int:
    """A comparison can change only when this does, or the versions do."""
    return int(
        (await reader.rows("SELECT total(count) FROM task_counts WHERE state IN ('done', 'cancelled')"))[0][0]
    )


async def _tasks(
    reader: Reader, version: Version, since: int | None, until: int | None, order: str
) -> list[tuple[int, int, Likeness]]:
    # A task gets its workflow when it is added, and its roles when it starts.
    paths = await reader.rows("SELECT path FROM version_files WHERE version = ?", version.id)
    began = "created_at" if any(folder_of(path) == "workflows" for (path,) in paths) else "started_at"
    own = "" if version.direction == HOLDING else "AND direction = ?4"
    rows = await reader.rows(
        "SELECT id, started_at, direction, kind, route FROM tasks WHERE finished_at >= ?1 AND ?4 IS NOT NULL"
        f" {own} AND {began} >= ?1 AND {began} < ?2 AND started_at IS NOT NULL AND +parent IS NULL"
        f" AND kind != '{MESSAGE}' AND route != '{STEERING}' ORDER BY finished_at {order} LIMIT ?3",
        *(since or 0, 2**62 if until is None else until, MOST_TASKS, version.direction),
    )
    return [(row[0], row[1], Likeness._make(row[2:])) for row in rows]
