"""The top of a chain: the goals, and the decisions that made a task of them."""

import re

from holdco.company.cards import Card
from holdco.company.contracts import STEERING, Stage
from holdco.company.precedents import SELECT, Decision
from holdco.names import FOUNDER, HOLDING, RUNTIME, direction_of, idea_label, lineage, task_label
from holdco.store.transaction import marks
from holdco.text import counted
from holdco.views.journal import ENTRIES_QUERY, Entry
from holdco.views.reading import Reader, artifact
from holdco.views.why.histories import History, history
from holdco.views.why.links import Kind, Link, Outcome

ONE_RULE = 2000  # more entries than one rule writes
_CARD_OUTCOMES = {"open": Outcome.OPEN, "approved": Outcome.PASSED, "rejected": Outcome.FAILED}


async def goals(reader: Reader, unit: str, then: Entry | None = None) -> list[Link]:
    """The unit's own is the one that `then` recorded. Those above it are as they are now."""
    links: dict[str, Link] = {}
    for name in reversed(lineage(unit)):
        ((present,),) = await reader.rows("SELECT (SELECT goal FROM units WHERE name = ?)", name)
        stored = then.goal if then and then.unit == name else present
        if text := stored and (await artifact(reader, name, stored)).decode():
            since = "It has changed since." * (stored != present)
            links.setdefault(text, Link(f"goal:{name}", Kind.GOAL, f"{name}: {text}", since))
    found = [*links.values()] or [Link("goal", Kind.GOAL, f"{unit} states none")]
    for opener, idea, title in await reader.rows(
        "SELECT opened_by, ideas.id, title FROM lives LEFT JOIN ideas USING (direction)"
        " WHERE direction = ? AND (opened_by != ? OR ideas.id) LIMIT 1",
        *(direction_of(unit), FOUNDER),
    ):
        source = f", from the idea {idea_label(idea)}: {title}" if idea else ""
        found.append(Link("opening", Kind.DECISION, f"{opener} opened {direction_of(unit)}{source}"))
    return found


async def origins(reader: Reader, past: History) -> list[Link]:
    """From the outermost task that it is part of, inwards."""
    task, added = past.task, past.entry("task_added")
    actor = added.actor if added else past.contract.owner
    link = Link(f"origin:{task.id}", Kind.DECISION, f"{actor} added {task.label}")
    link.entries = [added.seq] if added else []
    if task.parent:
        whole = await history(reader, task.parent, with_parts=False)
        given = next((each for each in whole.entries if task.id in each.figures.get("parts", ())), None)
        link.text = f"{whole.task.title}: {actor} gave out {task.label} as a part of it"
        link.label = whole.task.label
        if given:
            link.run, link.detail = given.run, given.told
        return [*await origins(reader, whole), link]
    if fired := past.entry("trigger_fired"):
        link.text = f"the trigger {fired.figures.get('trigger')} added {task.label}: {fired.told}"
        link.entries.append(fired.seq)
    elif task.route == STEERING and actor == RUNTIME:
        link.text = f"the runtime called on the lead: {past.contract.brief or task.title}"
    elif topics := await reader.rows("SELECT topic FROM inquiries WHERE task = ?", task.id):
        link.text += f", to inform the holding ({topics[0][0]})"
    elif added and actor != FOUNDER:
        await _name_source(reader, past, added, link)
    return [*await _roadmap(reader, past), link]


async def standing(reader: Reader, past: History) -> list[Link]:
    """The decisions that the task's first run was told of."""
    units = lineage(past.task.unit)
    briefs = await reader.rows(
        "SELECT body FROM messages WHERE run = ? AND position = 0", min(past.runs, default=0)
    )
    brief = await artifact(reader, past.task.unit, briefs[0][0]) if briefs else b""
    named = [int(number) for number in re.findall(rb"\\n- D-(\d{3,12}): ", brief)]
    rows = await reader.rows(
        f"{SELECT} WHERE id IN ({marks(named)}) AND unit IN ({marks(units)})", *named, *units
    )
    told = [decision_link(Decision._make(row)) for row in rows]
    text = f"its roles were told {counted(len(told), 'standing decision')}"
    return [Link("standing", Kind.DECISION, text, links=told)] if len(told) > 1 else told


def decision_link(decision: Decision) -> Link:
    revoked = " (revoked)" * bool(decision.revoked_at)
    text = f"{decision.decided_by} decided{revoked}: {decision.statement}"
    grounds = decision.grounds and f"Grounds: {decision.grounds}"
    return Link(decision.label, Kind.DECISION, text, grounds, decision.label)


def card_link(card: Card) -> Link:
    verdict = f"{card.state} by {card.decided_by}" if card.decided_by else card.state
    said = {"Option": card.option, "Note": card.note, "On condition": card.condition}
    detail = "\n".join(f"{name}: {text}" for name, text in said.items() if text)
    text = f"{verdict}: {card.title}"
    return Link(card.label, Kind.APPROVAL, text, detail, card.label, _CARD_OUTCOMES.get(card.state))


async def _roadmap(reader: Reader, past: History) -> list[Link]:
    task = past.task
    if task.milestone is None:
        return []
    rows = await reader.rows(
        "SELECT * FROM cards WHERE topic = ? AND state = 'approved' AND created_at <= ?"
        " ORDER BY id DESC LIMIT 1",
        *(f"roadmap:{task.direction}", task.created_at),
    )
    links = [card_link(Card._make(row)) for row in rows]
    for link in links:
        link.kind = Kind.DECISION
    milestone = f"the milestone {task.milestone}" if task.milestone else "a milestone that has been dropped"
    return [*links, Link(f"milestone:{task.id}", Kind.DECISION, f"{task.label} serves {milestone}")]


async def _name_source(reader: Reader, past: History, added: Entry, link: Link) -> None:
    """The other task in which this one was decided on, where the journal shows one."""
    if added.actor == RUNTIME:  # the rule that lands a workflow's task adds those that the founder confirmed
        condition = (
            "seq BETWEEN ?1 - ?2 AND ?1 AND at = ?3 AND unit = ?4 AND event = 'task_done' AND EXISTS"
            " (SELECT 1 FROM steps WHERE steps.task = journal.task"
            " AND stored_method ->> 'files_tasks' IS NOT NULL) ORDER BY seq DESC"
        )
        arguments: tuple[object, ...] = (added.seq, ONE_RULE, added.at, added.unit)
    elif past.task.milestone is not None:
        condition = "seq BETWEEN ?1 AND ?1 + ?2 AND unit = ?3 AND event = 'direction_steered' ORDER BY seq"
        arguments = (added.seq, ONE_RULE, past.task.direction)
    else:
        condition = (
            "task IN (SELECT id FROM tasks WHERE direction = ?1 AND finished_at >= ?2 AND started_at <= ?2"
            " AND stage = ?3) AND event = 'direction_steered' AND actor = ?4 AND seq > ?5 ORDER BY seq"
        )
        arguments = (HOLDING, added.at, Stage.GOVERN.value, added.actor, added.seq)
    for row in await reader.rows(f"{ENTRIES_QUERY} WHERE {condition} LIMIT 1", *arguments):
        source = Entry._make(row)
        link.label, link.run = task_label(source.task or 0), source.run
        link.text = (
            f"{link.text}: {source.told}"
            if source.run
            else f"proposed {past.task.label}, and the founder confirmed it"
        )
