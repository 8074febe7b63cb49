"""Pages that roles have fetched: who may fetch one, and what is kept of it."""

from collections.abc import Iterable
from contextlib import suppress

from holdco.addresses import web_url
from holdco.capabilities import FETCH
from holdco.checks import CitedPage
from holdco.company import gate, settings, tasks
from holdco.company.budgets import reservations
from holdco.company.budgets.reservations import Held, Purpose, Reservation
from holdco.company.events import Event
from holdco.company.runs import Run
from holdco.company.source_records import COLUMNS, Source, number
from holdco.company.tasks import Task
from holdco.refusal import Refusal, mistake
from holdco.store.transaction import Tx, marks
from holdco.text import one_line

MOST_VERSIONS = 5  # of one page, that a citation by its address is looked up in


def permitted(tx: Tx, task_id: int, capability: str, argument: str) -> tuple[Task, Run] | Held:
    if not (found := gate.current_run(tx, task_id)):
        return Held.PARKED
    if objection := gate.authority_of(tx, found[0], found[1].role).objection(capability, argument):
        raise Refusal("not_permitted", objection)
    return found


def begin_request(tx: Tx, task_id: int, capability: str, argument: str) -> Reservation | Held:
    """A request that costs only time."""
    if isinstance(found := permitted(tx, task_id, capability, argument), Held):
        return found
    task, run = found
    seconds = settings.current(tx).holding.web.timeout_seconds
    return reservations.reserve_time(tx, task, seconds, Purpose(run.role, run.id))


def keep(tx: Tx, task: Task, run: Run, url: str, final_url: str, digest: str, text: str) -> Source:
    body = tx.put_text(task.unit, text)
    values = (task.direction, task.id, tx.clean(url), tx.clean(final_url), tx.now, digest, body)
    source = Source(tx.insert("sources", dict(zip(Source._fields[1:], values, strict=True))), *values)
    figures = {"source": source.id, "hash": digest, "body": body}
    tasks.note(
        tx, task, Event.PAGE_FETCHED, actor=run.role, run=run.id, text=source.final_url, figures=figures
    )
    return source


def read(tx: Tx, task_id: int, citation: str) -> tuple[Source, str] | Held:
    """Whoever judges a task may read what it fetched. Other pages are for units that may fetch them."""
    if not (task := gate.at_work(tx, task_id)):
        return Held.PARKED
    authority = settings.current(tx).authority(task.unit)
    for source in _named(tx, task.direction, citation):
        if source.task == task.id or not authority.objection(FETCH, web_url(source.final_url).raw_host or ""):
            return source, tx.artifact(task.unit, source.body).decode()
    raise mistake(f"You have no source {one_line(citation)}. Fetch the page first.")


def cited(tx: Tx, direction: str, citations: Iterable[str]) -> dict[str, list[CitedPage]]:
    return {
        citation: [
            CitedPage(source.label, source.final_url, tx.artifact(direction, source.body))
            for source in _named(tx, direction, citation)
        ]
        for citation in citations
    }


def _named(tx: Tx, direction: str, citation: str) -> list[Source]:
    """By its id, or else the versions of the page at that address, newest first."""
    if (wanted := number(citation)) is not None:
        rows = tx.rows(f"SELECT {COLUMNS} FROM sources WHERE id = ? AND direction = ?", wanted, direction)
        return list(map(Source._make, rows))
    with suppress(ValueError):
        url = str(web_url(citation)).removesuffix("/")
        forms = (url, url + "/")
        rows = tx.rows(
            f"SELECT max(id), {COLUMNS} FROM sources WHERE direction = ?"
            f" AND (url IN ({marks(forms)}) OR final_url IN ({marks(forms)}))"
            " GROUP BY body ORDER BY 1 DESC LIMIT ?",
            *(direction, *forms, *forms, MOST_VERSIONS),
        )
        return [Source._make(row[1:]) for row in rows]
    return []
