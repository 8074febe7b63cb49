"""The founder's conversation with a lead: what was said, what it cost, and what was proposed."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from holdco.amounts import Dimension, dollars
from holdco.company.leads import conversations
from holdco.company.leads.conversations import Answer, Proposal
from holdco.company.notes import NoteKind
from holdco.company.tasks import Task
from holdco.names import PURGED, task_label
from holdco.views.reading import Reader, artifact
from holdco.views.tasks import task_detail

# Up to the last whole character of the last answer that has begun.
_ANSWER_SO_FAR = re.compile(r'.*"answer":\s*"((?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*)', re.DOTALL)


@dataclass(frozen=True)
class Exchange:
    task: Task
    message: str
    answer: Answer | None
    why_not: str | None  # why it was not answered, or what it still waits for
    usd_spent: int

    @property
    def is_over(self) -> bool:
        return self.task.finished_at is not None


async def conversation(reader: Reader, unit: str, limit: int = -1) -> list[Exchange]:
    """The last few exchanges since the founder last started afresh, oldest first."""
    ((last,),) = await reader.rows(conversations.LAST_QUERY, unit)
    rows = await reader.rows(conversations.THREAD_QUERY, last, limit)
    return [await exchange(reader, row[0]) for row in rows]


async def exchange(reader: Reader, message: int) -> Exchange:
    detail = await task_detail(reader, message)
    task, line = detail.line.task, detail.line
    endings = [note.text for note in detail.notes if note.kind == NoteKind.CANCELLATION]
    why_not = endings[-1] if endings else line.waiting_on
    return Exchange(task, detail.contract.brief, await _answer(reader, task), why_not, line.usd_spent)


def last_proposing(exchanges: list[Exchange]) -> Exchange | None:
    return next((each for each in reversed(exchanges) if each.answer and each.answer.proposals), None)


def answer_so_far(live_output: str) -> str:
    """What can be read of an answer from the call that is still writing it."""
    found = _ANSWER_SO_FAR.match(live_output)
    text: str = json.loads(f'"{found[1]}"', strict=False) if found else ""
    return text.encode(errors="ignore").decode()  # half of a surrogate pair


def terms(proposal: Proposal) -> list[tuple[str, str]]:
    """Everything about a proposed task but its title and its brief, so that nothing is accepted unseen."""
    order = proposal.order
    listed: dict[str, Sequence[str | None]] = {
        "Criterion": order.criteria,
        "Check": order.checks,
        "May change": order.write,
        "May not change": order.protect,
        "Uses": order.uses,
        "Executor": [order.role],
        "Ceiling": [None if order.usd is None else dollars(Dimension.USD.amount(order.usd))],
        "Deadline": [order.deadline],
        "After": [f"proposal {each}" for each in proposal.after],
        "Accepted as": [task_label(proposal.accepted_as) if proposal.accepted_as else None],
    }
    return [
        ("For", f"{proposal.unit} ({order.kind}, {order.route})"),
        *((name, each) for name, values in listed.items() for each in values if each),
    ]


async def _answer(reader: Reader, task: Task) -> Answer | None:
    if not (rows := await reader.rows(conversations.ANSWER_QUERY, task.id)):
        return None
    lead, text, proposals = rows[0]
    stored = await artifact(reader, task.unit, proposals)
    accepted = await reader.rows(conversations.ACCEPTED_QUERY, task.id)
    return Answer(
        lead,
        (await artifact(reader, task.unit, text)).decode(),
        [] if stored == PURGED.encode() else conversations.read_proposals(stored, accepted),
    )
