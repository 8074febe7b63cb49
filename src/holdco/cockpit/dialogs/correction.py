"""Correcting the fields of one call. Nothing is stored until the call is approved."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult

from holdco.cockpit.calls import Calls, as_typed
from holdco.cockpit.describe_card import field
from holdco.cockpit.dialogs.deciding import Deciding
from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.drawing import WARNING
from holdco.cockpit.keys import bind
from holdco.cockpit.widgets.fields import LineField, labelled
from holdco.cockpit.widgets.paragraphs import Block
from holdco.company.actions.corrections import read_value
from holdco.company.cards import Kind
from holdco.text import printable
from holdco.views.cards import CardDetail

KINDS: dict[type, str] = {str: "string", bool: "boolean", int: "number", float: "number"}


def correctable(row: CardDetail) -> dict[str, object]:
    """All but its files, and the lists and objects of a server's tool."""
    arguments = row.body.terms.get("arguments", {}) if row.card.kind == Kind.ACTION else {}
    return {
        name: value
        for name, value in arguments.items()
        if type(value) in KINDS and as_typed(value) not in row.body.files
    }


def describe_corrections(calls: Calls, row: CardDetail) -> list[Block]:
    fields = calls.corrected.get(row.card.id, {})
    return [field("Corrected", f"{name} = {as_typed(value)}", WARNING) for name, value in fields.items()]


class CorrectionDialog(Dialog):
    BINDINGS: ClassVar = bind({"tab down": "field(1)", "shift+tab up": "field(-1)"})
    AUTO_FOCUS = "LineField"

    def __init__(self, deciding: Deciding, row: CardDetail, then: Callable[[], None]) -> None:
        keys = [("enter", "keep"), ("tab", "next field"), ("esc", "back")]
        super().__init__(deciding.cockpit, f"Correct {row.card.label}", keys)
        self._deciding, self._row, self._then = deciding, row, then
        self._fields = {name: LineField() for name in correctable(row)}
        for name, each in self._fields.items():
            each.value = _on_one_line(deciding.calls.arguments(row)[name])
            each.select_on_focus = True

    def compose_body(self) -> ComposeResult:
        for name, each in self._fields.items():
            yield labelled(name, each)

    async def confirm(self) -> None:
        changed = {
            name: read_value(name, KINDS[type(proposed)], self._fields[name].value)
            for name, proposed in correctable(self._row).items()
            if self._fields[name].value != _on_one_line(proposed)
        }
        self._deciding.calls.correct(self._row, changed)
        self._then()


def _on_one_line(value: object) -> str:
    return " ".join(printable(as_typed(value)).expandtabs().splitlines())
