"""A form is data: what it tells, what it asks, and the rule that takes the answers."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from holdco.amounts import Dimension
from holdco.cockpit.widgets.paragraphs import Block, Paragraph
from holdco.refusal import Refusal
from holdco.store.transaction import Tx

Answers = Mapping[str, str]  # by label
LABEL_COLUMNS = 11
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


@dataclass(frozen=True)
class Field:
    label: str
    hint: str = ""
    value: str = ""
    choices: Sequence[str] = ()
    has_lines: bool = False
    is_needed: bool = False
    only_if: tuple[str, str] | None = None  # another field, and its answer
    is_confirmation: bool = False  # typed afresh each time


@dataclass(frozen=True)
class Questions:
    title: str
    verb: str
    tell: Callable[[Answers], Sequence[Block]]
    fields: Sequence[Field]


@dataclass(frozen=True)
class Form(Questions):
    submit: Callable[[Tx, Answers], str]  # says what was done


def fact(label: str, text: str, style: str = "") -> Paragraph:
    return Paragraph(text, style, label, indent=LABEL_COLUMNS)


def lines_of(answer: str) -> list[str]:
    return [each.strip() for each in answer.splitlines() if each.strip()]


def usd_of(answers: Answers, label: str) -> int:
    try:
        return Dimension.USD.parse(answers[label])
    except Refusal as refusal:
        raise Refusal(refusal.code, f"{label}: {refusal.sentence}") from None


def number_of(answers: Answers, label: str) -> float:
    """Also as the screen writes one, with commas between thousands."""
    typed = answers[label]
    try:
        return float(typed.replace(",", "") if _GROUPED.fullmatch(typed) else typed)
    except ValueError:
        raise Refusal("bad_value", f"{label}: {typed!r} is not a number. Write 1000, or 2.5.") from None
