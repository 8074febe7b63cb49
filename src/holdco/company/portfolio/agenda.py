"""What the holding's roles are told: reports and aggregates, never a direction's files or conversations."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from holdco.amounts import Dimension
from holdco.company import cards, settings, tasks
from holdco.company.budgets.ledger import Book
from holdco.company.cards import OWN_PROPOSAL, Card, Kind
from holdco.company.portfolio import ideas, inquiries, lives, reports, thresholds, verdicts
from holdco.company.portfolio.ideas import Idea
from holdco.company.portfolio.inquiries import Finding
from holdco.company.portfolio.lives import Life, LifeStage
from holdco.company.portfolio.reports import Report
from holdco.company.privacy import perimeter
from holdco.company.tasks import Task
from holdco.names import HOLDING
from holdco.refusal import Refusal
from holdco.store.transaction import Tx, marks
from holdco.workspace.direction_templates import every_template
from holdco.workspace.layout import Workspace

REQUESTS = (Kind.OPENING.value, Kind.FUNDING.value, Kind.CLOSING.value, Kind.VERSION.value)
NEW_IDEAS, PAST_IDEAS, LAST_REQUESTS, LAST_DESIGNS = 20, 60, 8, 3


@dataclass(frozen=True)
class Standing:
    life: Life
    state: str
    report: Report  # as of this moment
    findings: list[Finding]  # at the gate
    is_due: bool
    goal: str = ""
    hypothesis: str = ""
    has_perimeter: bool = False  # so all of its words are left out


@dataclass(frozen=True)
class Agenda:
    now: int
    usd_free: int | None
    usd_unasked: int | None
    new_ideas: list[Idea]
    past_ideas: list[Idea]
    directions: list[Standing]
    roadmaps: list[tuple[Card, str]]
    requests: list[Card]
    designs: list[tuple[Task, str]]
    templates: list[str]


def gather(tx: Tx) -> Agenda:
    holding, waiting, now = Book(tx).account(HOLDING, Dimension.USD), due(tx), settings.current(tx)
    asked = tx.rows(
        f"SELECT * FROM cards WHERE kind IN ({marks(REQUESTS)}) AND topic NOT GLOB '{OWN_PROPOSAL}*'"
        " ORDER BY id DESC LIMIT ?",
        *REQUESTS,
        LAST_REQUESTS,
    )
    designs = tasks.where(
        tx,
        "id IN (SELECT task FROM inquiries WHERE direction = ? AND topic = ?) ORDER BY id DESC LIMIT ?",
        *(HOLDING, inquiries.DESIGN, LAST_DESIGNS),
    )
    return Agenda(
        now=tx.now,
        usd_free=None if holding.cap is None else holding.remaining,
        usd_unasked=thresholds.room(tx),
        new_ideas=undecided_ideas(tx)[:NEW_IDEAS],
        past_ideas=ideas.where(tx, "state != 'new' ORDER BY id DESC LIMIT ?", PAST_IDEAS),
        directions=[_standing(tx, life, life in waiting) for life in lives.where(tx, "stage != 'closed'")],
        roadmaps=[(card, cards.body_of(tx, card).facts) for card in roadmaps(tx) if is_shown(tx, card)],
        requests=[
            card._replace(note=None) if perimeter.surrounds(now, card.unit) else card
            for card in map(Card._make, asked)
        ],
        designs=[(task, _designed(tx, task)) for task in designs],
        templates=[*_templates(tx)],
    )


def due(tx: Tx) -> list[Life]:
    """At the gate or in review, and not with the founder."""
    return lives.where(
        tx,
        "stage IN ('gate', 'review') AND NOT EXISTS (SELECT 1 FROM cards WHERE"
        " topic = 'stage:' || direction || ':' || entered_seq AND state != 'withdrawn'"
        " OR state = 'open' AND topic IN ('funding:' || direction, 'closing:' || direction))",
    )


def undecided_ideas(tx: Tx) -> list[Idea]:
    return ideas.where(
        tx,
        "state = 'new' AND 'opening:' || id NOT IN (SELECT topic FROM cards WHERE state = 'open')",
    )


def roadmaps(tx: Tx) -> list[Card]:
    rows = tx.rows("SELECT * FROM cards WHERE state = 'open' AND place = 'with_lead' AND kind = 'roadmap'")
    return [*map(Card._make, rows)]


def is_shown(tx: Tx, roadmap: Card) -> bool:
    """A perimeter may have been drawn since it was sent up."""
    return roadmap.id <= last_card_told(tx) and not perimeter.surrounds(settings.current(tx), roadmap.unit)


def last_card_told(tx: Tx) -> int:
    """The newest card that there was when the lead was woken. A later roadmap wakes it again."""
    return int(tx.value("SELECT told_card FROM portfolio"))


def _standing(tx: Tx, life: Life, is_due: bool) -> Standing:
    now, report = settings.current(tx), reports.gather(tx, life)
    state = tx.value("SELECT state FROM units WHERE name = ?", life.direction)
    is_due = is_due and not verdicts.is_founders_to_decide(tx, life)
    if perimeter.surrounds(now, life.direction):
        figures = replace(report, why="", forecast="", risks=[], open_questions=[])
        return Standing(life._replace(why="", advice=""), state, figures, [], is_due, has_perimeter=True)
    findings = inquiries.findings(tx, life.direction) if life.stage == LifeStage.GATE else []
    file = now.direction(life.direction)
    return Standing(life, state, report, findings, is_due, file.goal, file.hypothesis)


def _templates(tx: Tx) -> Iterator[str]:
    for name, template in every_template(Workspace(tx.root)).items():
        with suppress(Refusal):  # one that cannot be read is not on offer
            yield f"{name}: {template.description}"


def _designed(tx: Tx, task: Task) -> str:
    design = inquiries.outputs(tx, task).get("organisation", {})
    return "; ".join(
        f"{part}: {', '.join(design[part])}" for part in ("roles", "workflows") if design.get(part)
    )
