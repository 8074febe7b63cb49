"""Ideas for directions. One that was rejected or closed comes back only with new evidence."""

import json
from dataclasses import asdict, dataclass, field
from itertools import chain
from typing import Any, NamedTuple

from holdco.company import cards, steps
from holdco.company.events import Event, record
from holdco.company.portfolio.likeness import are_one_idea, plain_source
from holdco.names import HOLDING, RUNTIME, idea_label
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import one_line

RATED = ("demand", "competition", "cost")
LONGEST_TITLE, LONGEST_CASE = 120, 20_000


@dataclass(frozen=True)
class Case:
    """What speaks for an idea. A rating is from 1, low, to 5, high."""

    hypothesis: str = ""
    demand: int | None = None
    competition: int | None = None
    cost: int | None = None
    grounds: str = ""
    sources: list[str] = field(default_factory=list)

    @property
    def ratings(self) -> str:
        return ", ".join(f"{name} {value}/5" for name in RATED if (value := getattr(self, name)))


class Idea(NamedTuple):
    """The columns are explained in the store's schema."""

    id: int
    title: str
    stored_case: str
    author: str
    task: int | None
    follows: int | None
    state: str
    reason: str
    direction: str | None
    added_at: int

    @property
    def label(self) -> str:
        return idea_label(self.id)

    @property
    def case(self) -> Case:
        return Case(**json.loads(self.stored_case))

    @property
    def memories(self) -> list[str]:
        """What its direction starts out knowing."""
        case = self.case
        told = f"The case for {self.label}: {case.grounds} Sources: {'; '.join(case.sources) or 'none'}"
        return [one_line(told, 2000)] if case.grounds or case.sources else []

    @property
    def topic(self) -> str:
        return f"opening:{self.id}"

    @property
    def fate(self) -> str:
        as_direction = f" as {self.direction}" if self.direction else ""
        return f"{self.state}{as_direction}" + (f": {self.reason}" if self.reason else "")


def get(tx: Tx, idea_id: int) -> Idea:
    if found := where(tx, "id = ?", idea_id):
        return found[0]
    raise Refusal("unknown_idea", f"There is no idea {idea_label(idea_id)}.")


def get_new(tx: Tx, idea_id: int) -> Idea:
    if (idea := get(tx, idea_id)).state != "new":
        raise Refusal("decided", f"{idea.label} has been {idea.fate.rstrip('.')}.")
    return idea


def where(tx: Tx, condition: str, *arguments: Any) -> list[Idea]:
    return [Idea._make(row) for row in tx.rows(f"SELECT * FROM ideas WHERE {condition}", *arguments)]


def add(tx: Tx, title: str, case: Case, follows: int | None = None, task: int | None = None) -> Idea:
    """`follows` names the earlier idea that it brings back, where its wording does not show that."""
    title = " ".join(tx.clean(title).split())
    if not 0 < len(title) <= LONGEST_TITLE or len(stored := tx.clean_json(asdict(case))) > LONGEST_CASE:
        raise Refusal(
            "bad_idea",
            f"An idea has a title of 1 to {LONGEST_TITLE} characters, and up to {LONGEST_CASE:,} in all.",
        )
    earlier = _earlier_forms(tx, title, case, follows)
    _require_new_evidence(earlier, case)
    row = {"title": title, "stored_case": stored, "author": tx.actor, "task": task, "state": "new"}
    follows = max((each.id for each in earlier), default=None)
    idea = get(tx, tx.insert("ideas", row | {"follows": follows, "added_at": tx.now}))
    record(tx, Event.IDEA_ADDED, HOLDING, task=task, text=title, figures={"idea": idea.label})
    tx.stirred = True
    return idea


def file_found(tx: Tx, task: int) -> None:
    """Those that an accepted task has handed off. It is landing, so none may stop the others."""
    latest = {
        name: [(each, step.executor or RUNTIME) for each in step.handoff.outputs[name]]
        for step in steps.of(tx, task)
        for name, kind in step.method.outputs.items()
        if kind == "ideas" and step.handoff and step.method.parallel == 1
    }
    for each, author in chain.from_iterable(latest.values()):
        case = Case(**{name: value for name, value in each.items() if name not in ("title", "follows")})
        try:
            with tx.savepoint(), tx.acting_as(author):
                add(tx, each["title"], case, int(each.get("follows", "I-0")[2:]) or None, task)
        except Refusal as refusal:
            record(tx, Event.IDEA_LEFT_OUT, HOLDING, task=task, text=f"{each['title']}. {refusal.sentence}")


def reject(tx: Tx, idea_id: int, reason: str) -> Idea:
    idea = get_new(tx, idea_id)
    if not reason.strip():
        raise Refusal("no_reason", "Say why, so that it is not proposed again for the same reasons.")
    _decide(tx, idea, {"state": "rejected", "reason": one_line(tx.clean(reason), 2000)})
    record(tx, Event.IDEA_REJECTED, HOLDING, text=reason, figures={"idea": idea.label})
    return get(tx, idea.id)


def note_opened(tx: Tx, label: str, direction: str) -> None:
    for idea in where(tx, "state = 'new' AND printf('I-%03d', id) = ?", label):
        _decide(tx, idea, {"state": "opened", "direction": direction})


def note_closed(tx: Tx, direction: str, title: str, hypothesis: str, reason: str) -> None:
    """A direction that came from no idea is remembered as one."""
    if not of_direction(tx, direction):
        stored = tx.clean_json(asdict(Case(one_line(hypothesis, 2000))))
        row = {"title": one_line(tx.clean(title), LONGEST_TITLE), "stored_case": stored, "author": tx.actor}
        tx.insert("ideas", row | {"state": "closed", "direction": direction, "added_at": tx.now})
    reason = one_line(tx.clean(reason), 2000)
    tx.run("UPDATE ideas SET state = 'closed', reason = ? WHERE direction = ?", reason, direction)


def predecessors(tx: Tx, idea: Idea) -> list[str]:
    """The closed directions that have tried it before, the latest first."""
    forms = reversed(_earlier_forms(tx, idea.title, idea.case, idea.id))
    return [each.direction for each in forms if each.direction and each.state == "closed"]


def require_no_other(tx: Tx, own: Idea | None, title: str, hypothesis: str) -> None:
    """So that an idea which was turned down is not tested under another's number."""
    family = _earlier_forms(tx, own.title, own.case, own.id) if own else []
    for each in _earlier_forms(tx, title, Case(hypothesis), None):
        if each not in family and each.state != "new":
            raise Refusal(
                "repeated_idea", f"That is {each.label} ({each.title}), which was {each.fate.rstrip('.')}."
            )


def of_direction(tx: Tx, direction: str) -> Idea | None:
    return next(iter(where(tx, "direction = ?", direction)), None)


def _decide(tx: Tx, idea: Idea, changes: dict[str, Any]) -> None:
    tx.update("ideas", idea.id, changes)
    cards.withdraw(tx, idea.topic, f"{idea.label} has been {changes['state']}")


def _earlier_forms(tx: Tx, title: str, case: Case, follows: int | None) -> list[Idea]:
    """With all that have come from them, so that one closed direction cannot be brought back twice."""
    everything = where(tx, "1")
    family = {
        each.id
        for each in everything
        if are_one_idea(title, case.hypothesis, each.title, each.case.hypothesis)
    }
    family |= {get(tx, follows).id} if follows else set()
    for each in reversed(everything):
        family |= {each.follows} if each.id in family and each.follows else set()
    for each in everything:
        family |= {each.id} if each.follows in family else set()
    return [each for each in everything if each.id in family]


def _require_new_evidence(earlier: list[Idea], case: Case) -> None:
    if twin := next((each for each in earlier if each.state in ("new", "opened")), None):
        raise Refusal("repeated_idea", f"That is {twin.label} ({twin.title}), which is {twin.fate}.")
    known = {plain_source(source) for each in earlier for source in each.case.sources}
    if earlier and not {*map(plain_source, case.sources)} - known - {""}:
        last = earlier[-1]
        raise Refusal(
            "no_new_evidence",
            f"That is {last.label} ({last.title}), which was {last.fate.rstrip('.')}. "
            "It comes back only with a source that it did not have.",
        )
