"""A card in full: what to accept, what is there, what follows, and its files side by side."""

from collections.abc import Iterator, Sequence

from holdco.amounts import dollars
from holdco.cockpit.calls import Calls
from holdco.cockpit.drawing import ACCENT, BAD, GOOD, MUTED, STRONG, WARNING
from holdco.cockpit.widgets.markdown import MarkdownSource
from holdco.cockpit.widgets.paragraphs import BLANK, Beside, Block, Diff, Heading, Paragraph, Verbatim
from holdco.cockpit.widgets.pictures import SUFFIXES, Picture
from holdco.cockpit.wording import moment
from holdco.company.cards import Card, Kind
from holdco.company.founder_queue import Place
from holdco.names import task_label
from holdco.text import counted
from holdco.views.advice import Advice, Verdict
from holdco.views.card_tables import table_summary
from holdco.views.cards import CardDetail, ShownFile

MOST_LISTED = 6
LABEL_COLUMNS = 16
REFERENCE, BEFORE, AFTER = "reference/", "before/", "after/"


def sort_of(card: Card) -> str:
    """For an action, its class says more than its kind."""
    return card.card_class if card.kind == Kind.ACTION else card.kind.replace("_", " ")


def heading_of(card: Card) -> str:
    return f"{card.label} · {sort_of(card)} · {card.unit}"


def field(label: str, text: str, style: str = "") -> Paragraph:
    return Paragraph(text, style, label, ACCENT, LABEL_COLUMNS)


def describe_card(detail: CardDetail, files: Sequence[ShownFile], zone: str | None) -> list[Block]:
    card, body = detail.card, detail.body
    if detail.rows:
        calls = Calls(detail.rows)
        question = field("What to accept", f"{card.title}. a lets you pick rows, and open each.", STRONG)
        summary = "\n".join(table_summary(detail.rows))
        facts = [field("What is there", summary)] if summary else []
        above = [question, *_place(card, zone), *describe_advice(detail.advice), *facts]
        return [*above, *consequences(detail, zone), BLANK, calls]
    blocks: list[Block] = [field("What to accept", body.question, STRONG), *_place(card, zone)]
    for place, (name, meaning) in enumerate(body.options.items()):
        is_recommended = name == body.recommendation
        text = f"○ {name}{' (recommended)' * is_recommended}{f': {meaning}' * bool(meaning)}"
        blocks.append(field("" if place else "Options", text, GOOD * is_recommended))
    blocks += describe_advice(detail.advice)
    blocks.append(field("What is there", body.facts))
    if files:
        blocks.append(field("", f"Below: {_some([file.name for file in files])}", MUTED))
    blocks += consequences(detail, zone)
    for group in _side_by_side(files):
        sides = [tuple(_file(file)) for file in group]
        blocks += [BLANK, *(sides[0] if len(sides) == 1 else [Beside(*sides)])]
    return blocks


def consequences(detail: CardDetail, zone: str | None) -> list[Block]:
    card, body = detail.card, detail.body
    default = card.default_at and f"The recommendation applies at {moment(card.default_at, zone)}."
    blocked = _some([*map(task_label, detail.blocks)])
    holds_up_unit = detail.card.kind in (Kind.ROADMAP, Kind.CHECKPOINT, Kind.OVERRUN)
    no_task = f"The next work of {detail.card.unit}" if holds_up_unit else "No task"
    each = "For each row: " if detail.rows else ""
    return [
        field("If approved", each + body.if_approved),
        field("If rejected", each + body.if_rejected),
        field("If left", default or "It waits. There is no default."),
        field("Blocks", f"{blocked}, with {dollars(detail.usd_spent)} spent so far" if blocked else no_task),
    ]


def describe_advice(advice: Advice | None) -> list[Block]:
    if not advice:
        return []
    style = {Verdict.APPROVE: GOOD, Verdict.REJECT: BAD, Verdict.LOOK: WARNING}[advice.verdict]
    return [field("Recommended", advice.sentence, style), field("Cost", advice.cost.sentence)]


def _place(card: Card, zone: str | None) -> list[Block]:
    sentences: dict[str, str] = {
        Place.WAITING: "It waits for a place in your queue.",
        Place.SNOOZED: f"Snoozed until {moment(card.snoozed_until or 0, zone)}.",
        Place.WITH_LEAD: "It is with a lead.",
    }
    said = sentences.get(card.place)
    return [field("Held back", f"{said} You can decide it now.", WARNING)] if said else []


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_LISTED:,} more" if len(names) > MOST_LISTED else ""
    return ", ".join(names[:MOST_LISTED]) + more


def _side_by_side(files: Sequence[ShownFile]) -> list[list[ShownFile]]:
    """Every file once. A reference with no namesake goes beside another file of its sort."""
    free = {file.name: file for file in files}
    groups = []
    for prefix, other in ((BEFORE, AFTER), (REFERENCE, "")):
        for name in list(free):
            twin = other + name.removeprefix(prefix)
            if name.startswith(prefix) and name in free and twin in free:
                groups.append([free.pop(name), free.pop(twin)])
    for name in [name for name in free if name.startswith(REFERENCE)]:
        samples = (each for each in free if not each.startswith(REFERENCE) and not _is_diff(each))
        if sample := next((each for each in samples if _is_picture(each) == _is_picture(name)), None):
            groups.append([free.pop(name), free.pop(sample)])
    groups += ([file] for file in free.values())

    def turn(group: list[ShownFile]) -> tuple[bool, ...]:
        name = group[0].name
        return not _is_picture(name), not name.startswith(REFERENCE), not _is_diff(name)

    return sorted(groups, key=turn)


def _file(file: ShownFile) -> Iterator[Block]:
    yield Heading(file.name)
    yield Paragraph(f"{counted(file.size, 'byte')} · sha256 {file.digest[:12]}", MUTED)
    is_whole = len(file.content) == file.size
    if _is_picture(file.name) and not _is_text(file.content):
        unread = Paragraph("A picture. Enter or d shows it.", WARNING)
        yield Picture(file.content, file.name) if is_whole else unread
        return
    text = file.content.decode(errors="backslashreplace")
    is_markdown = file.name.lower().endswith((".md", ".markdown"))
    yield Diff(text) if _is_diff(file.name) else MarkdownSource(text) if is_markdown else Verbatim(text)
    if not is_whole:
        yield Paragraph("This is only its beginning. Enter or d shows all of it.", WARNING)


def _is_text(content: bytes) -> bool:
    """Calling a file a picture must not hide what it says."""
    return b"\0" not in content[:1000]


def _is_picture(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def _is_diff(name: str) -> bool:
    return name.endswith((".diff", ".patch"))
