"""A form is data: what it tells, what it asks, and the rule that takes the answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from holdco.amounts import Dimension
from holdco.cockpit.widgets.paragraphs import Block, Paragraph
from holdco.numerals import typed_number
from holdco.refusal import Refusal
from holdco.store.transaction import Tx

Answers = Mapping[str, str]  # by label
LABEL_COLUMNS = 11
Number = TypeVar("Number", int, float)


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
    return _read(answers, label, Dimension.USD.parse)


def number_of(answers: Answers, label: str) -> float:
    return _read(answers, label, typed_number)


def _read(answers: Answers, label: str, parse: Callable[[str], Number]) -> Number:
    try:
        return parse(answers[label])
    except Refusal as refusal:
        raise Refusal(refusal.code, f"{label}: {refusal.sentence}") from None
