"""The chain of a task, a card, a decision, an action, a run, a journal entry or a landed file."""

import re
from collections.abc import Callable
from dataclasses import replace

from holdco.company.cards import Body, Card
from holdco.company.precedents import SELECT, Decision
from holdco.names import action_label, card_label, decision_label, entry_label, run_label, task_label
from holdco.refusal import Refusal
from holdco.store.transaction import Row
from holdco.views.journal import ENTRIES_QUERY, Entry
from holdco.views.reading import Reader, artifact
from holdco.views.why.histories import MOST_NEIGHBOURS, history, neighbours, task_of
from holdco.views.why.landed import LandedFile
from holdco.views.why.links import Chain, Kind, Link, walk
from holdco.views.why.origins import card_link, decision_link, goals, origins, standing
from holdco.views.why.work import task_link

_ID = re.compile(r"([TQDARJ]?)-?0*(\d{1,12})", re.IGNORECASE)
_RAISED_BY_LEADS = ("roadmap", "checkpoint", "opening", "funding", "closing")


def is_id(typed: str) -> bool:
    return bool(_ID.fullmatch(typed.strip()))


async def chain(reader: Reader, subject: str | LandedFile) -> Chain:
    """A string is an id. A bare number is a task's."""
    if isinstance(subject, LandedFile):
        return await _of_file(reader, subject)
    found = _ID.fullmatch(subject.strip())
    assert found
    return await _BY_LETTER[found[1].upper() or "T"](reader, int(found[2]))


async def _of_task(reader: Reader, task_id: int) -> Chain:
    past = await history(reader, task_id)
    task = past.task
    links = [
        *await goals(reader, task.unit, past.entry("task_added")),
        *await origins(reader, past),
        *await standing(reader, past),
    ]
    earlier, has_more = await neighbours(reader, task.id, earlier=True)
    if has_more:
        text = f"only the nearest {MOST_NEIGHBOURS} of the tasks that it comes after are shown and counted"
        links.append(Link("more", Kind.NOTE, text))
    for number in earlier:
        if task_label(number) not in {each.key for each in walk(links)}:  # it may be a part of another
            links.append(await task_link(reader, await history(reader, number)))
            links[-1].text += ", which came first"
    links.append(await task_link(reader, past))
    for (number,) in await reader.rows(
        "SELECT task FROM dependencies WHERE needs = ? LIMIT ?", task.id, MOST_NEIGHBOURS
    ):
        later = await task_of(reader, number)
        links.append(Link(later.label, Kind.NOTE, f"comes after it: {later.title}", label=later.label))
    return Chain(task.label, task.id, links, task.label)


async def _of_card(reader: Reader, number: int) -> Chain:
    label = card_label(number)
    card = Card._make(await _row(reader, "SELECT * FROM cards WHERE id = ?", number, f"card {label}"))
    found = await _around(reader, card.unit, card.task)
    if not (link := next((each for each in walk(found.links) if each.label == label), None)):
        found.links.append(link := card_link(card))
    body = Body.from_json(await artifact(reader, card.unit, card.body))
    link.detail = "\n".join(filter(None, (link.detail, body.question, body.facts)))
    if not card.task and card.kind in _RAISED_BY_LEADS:
        link.links += await _raising(reader, card)
    for row in await reader.rows(f"{SELECT} WHERE card = ?", number):
        link.links.append(replace(decision_link(Decision._make(row)), key=f"kept:{row[0]}"))
    return replace(found, subject=label, focus=link.key)


async def _raising(reader: Reader, card: Card) -> list[Link]:
    """The lead's task that was under way when a card of no task was raised."""
    rows = await reader.rows(
        "SELECT id, title FROM tasks WHERE direction = ?1 AND finished_at >= ?2 AND started_at <= ?2"
        " AND route = 'steer' ORDER BY finished_at LIMIT 1",
        *(card.unit, card.created_at),
    )
    return [
        Link("raising", Kind.DECISION, f"was under way when it was raised: {title}", label=task_label(task))
        for task, title in rows
    ]


async def _of_decision(reader: Reader, number: int) -> Chain:
    label = decision_label(number)
    decision = Decision._make(await _row(reader, f"{SELECT} WHERE id = ?", number, f"decision {label}"))
    if decision.card:
        return replace(await _of_card(reader, decision.card), subject=label, focus=f"kept:{number}")
    return Chain(label, None, [*await goals(reader, decision.unit), decision_link(decision)], label)


async def _of_action(reader: Reader, number: int) -> Chain:
    label = action_label(number)
    (task,) = await _row(reader, "SELECT task FROM actions WHERE id = ?", number, f"action {label}")
    return _focused(await _of_task(reader, task), label, lambda link: link.key == label)


async def _of_run(reader: Reader, number: int) -> Chain:
    label = run_label(number)
    (task,) = await _row(reader, "SELECT task FROM runs WHERE id = ?", number, f"run {label}")
    return _focused(await _of_task(reader, task), label, lambda link: link.key == label)


async def _of_entry(reader: Reader, seq: int) -> Chain:
    label = entry_label(seq)
    entry = Entry._make(await _row(reader, f"{ENTRIES_QUERY} WHERE seq = ?", seq, f"journal entry {label}"))
    if decision := entry.figures.get("decision") if entry.event.startswith("decision_") else None:
        return await _of_decision(reader, decision)
    if entry.card:
        return await _of_card(reader, entry.card)
    if entry.task:
        found = await _of_task(reader, entry.task)
        return _focused(found, found.subject, lambda link: seq in link.entries)
    link = Link(label, Kind.DECISION, f"{entry.actor} {entry.sentence}", own_usd=entry.cost or 0)
    return Chain(label, None, [*await goals(reader, entry.unit, entry), link], label)


async def _of_file(reader: Reader, file: LandedFile) -> Chain:
    """That of the last task to change it, with every change listed at the end."""
    changes, last = [], None
    for change in file.changes:
        rows = await reader.rows(
            "SELECT seq, actor, journal.run, title FROM journal JOIN tasks ON id = task WHERE task = ?"
            " AND direction = ? AND event = 'step_submitted' AND figures ->> 'commit' = ? LIMIT 1",
            *(change.task, file.direction, change.commit),
        )
        link = Link(f"commit:{change.commit}", Kind.FILE, "", f"Commit {change.commit}")
        if rows and change.task:
            seq, actor, link.run, title = rows[0]
            link.label, link.text = (
                task_label(change.task),
                f"{title}: changed by {actor}, step {change.step}",
            )
            last = last or (change.task, seq)
        else:
            link.text = f"changed outside any task, in commit {change.commit:.8}"
        changes.append(link)
    found = await _around(reader, file.direction, last[0] if last else None)
    found.links.append(Link("file", Kind.FILE, f"{file.shown}, latest change first", links=changes))
    return _focused(found, file.shown, lambda link: last[1] in link.entries if last else link.key == "file")


async def _around(reader: Reader, unit: str, task: int | None) -> Chain:
    return await _of_task(reader, task) if task else Chain(unit, None, await goals(reader, unit), None)


def _focused(found: Chain, subject: str, is_it: Callable[[Link], bool]) -> Chain:
    focus = next((link.key for link in walk(found.links) if is_it(link)), found.focus)
    return replace(found, subject=subject, focus=focus)


async def _row(reader: Reader, query: str, number: int, name: str) -> Row:
    if rows := await reader.rows(query, number):
        return rows[0]
    raise Refusal("unknown_id", f"There is no {name}.")


_BY_LETTER = {
    "T": _of_task,
    "Q": _of_card,
    "D": _of_decision,
    "A": _of_action,
    "R": _of_run,
    "J": _of_entry,
}
