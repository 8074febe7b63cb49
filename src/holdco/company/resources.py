"""Heavy resources, which all directions share. A task holds those it uses for as long as its slot."""

from collections.abc import Mapping, Sequence

from holdco.company import tasks
from holdco.company.events import Event
from holdco.company.tasks import Task
from holdco.refusal import Refusal, nearest
from holdco.store.transaction import Tx


def declare(tx: Tx, places: Mapping[str, int]) -> None:
    tx.run("DELETE FROM resources")
    tx.run_each("INSERT INTO resources VALUES (?, ?)", places.items())


def require(tx: Tx, task: Task, names: Sequence[str]) -> None:
    """For a new task."""
    if not names:
        return
    known = tx.column("SELECT name FROM resources")
    for name in names:
        if name not in known:
            hint = nearest(name, known) or f" Declare it in holding.toml: [resources] {name} = 1."
            raise Refusal("unknown_resource", f"There is no resource {name!r}.{hint}")
    uses = " ".join(sorted(set(names)))
    tasks.note(tx, tasks.update(tx, task, uses=uses), Event.TASK_USES, text=uses)
