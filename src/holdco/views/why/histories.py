"""All that the store knows of one task and its parts, read once for the chain and for the hand-offs."""

from dataclasses import dataclass

from holdco.company.cards import Card
from holdco.company.contracts import STEPS_QUERY, Contract, Step
from holdco.company.runs import Run
from holdco.company.tasks import Task
from holdco.names import PURGED, task_label
from holdco.refusal import Refusal
from holdco.store.transaction import marks
from holdco.views.journal import ENTRIES_QUERY, ROUTINE_NAMES, Entry
from holdco.views.reading import Reader, artifact

MOST_NEIGHBOURS = 20  # of the tasks that one comes after, and of those that come after it


@dataclass(frozen=True, slots=True)
class History:
    task: Task
    contract: Contract
    entries: list[Entry]
    steps: dict[int, Step]
    runs: dict[int, Run]
    cards: dict[int, Card]
    after: list[int]
    parts: list["History"]

    @property
    def is_purged(self) -> bool:
        return self.task.title == PURGED

    @property
    def first_seq(self) -> int:
        return self.entries[0].seq if self.entries else 0

    def entry(self, event: str) -> Entry | None:
        return next((each for each in self.entries if each.event == event), None)


async def task_of(reader: Reader, task_id: int) -> Task:
    if rows := await reader.rows("SELECT * FROM tasks WHERE id = ?", task_id):
        return Task._make(rows[0])
    raise Refusal("unknown_task", f"There is no task {task_label(task_id)}.")


async def history(reader: Reader, task_id: int, with_parts: bool = True) -> History:
    task = await task_of(reader, task_id)
    found = await reader.rows(
        f"{ENTRIES_QUERY} WHERE task = ? AND event NOT IN ({marks(ROUTINE_NAMES)}) ORDER BY seq",
        *(task.id, *ROUTINE_NAMES),
    )
    entries = [*map(Entry._make, found)]
    named = sorted({each.card for each in entries if each.card})
    cards = await reader.rows(f"SELECT * FROM cards WHERE id IN ({marks(named)})", *named)
    runs = await reader.rows("SELECT * FROM runs WHERE task = ?", task.id)
    parts = await reader.rows("SELECT id FROM tasks WHERE parent = ? ORDER BY id", task.id)
    return History(
        task,
        Contract.from_json(await artifact(reader, task.unit, task.contract)),
        entries,
        {row[0]: Step._make(row) for row in await reader.rows(STEPS_QUERY, task.id)},
        {row[0]: Run._make(row) for row in runs},
        {row[0]: Card._make(row) for row in cards},
        [needs for (needs,) in await reader.rows("SELECT needs FROM dependencies WHERE task = ?", task.id)],
        [await history(reader, part) for (part,) in parts if with_parts],
    )


async def neighbours(reader: Reader, task_id: int, *, earlier: bool) -> tuple[list[int], bool]:
    """The nearest tasks that it comes after, or that come after it, and whether there are more."""
    known, sought = ("task", "needs") if earlier else ("needs", "task")
    rows = await reader.rows(
        f"WITH RECURSIVE near (id) AS (SELECT ? UNION SELECT {sought} FROM dependencies, near"
        f" WHERE {known} = near.id LIMIT ?) SELECT id FROM near",
        *(task_id, MOST_NEIGHBOURS + 2),
    )
    found = [number for (number,) in rows[1:]]
    return sorted(found[:MOST_NEIGHBOURS]), len(found) > MOST_NEIGHBOURS
