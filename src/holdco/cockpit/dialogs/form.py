"""Any form. A refusal leaves every answer in place, and so does leaving it and coming back."""

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult

from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.drawing import Hint
from holdco.cockpit.forms.form import Field, Form, Questions
from holdco.cockpit.keys import bind
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.fields import Choice, LineField, LinesField, labelled
from holdco.refusal import Refusal
from holdco.text import printable

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

Control = Choice | LineField | LinesField


class QuestionsDialog(Dialog):
    BINDINGS: ClassVar = bind(
        {
            "tab": "field(1)",
            "shift+tab": "field(-1)",
            "down": "step(1)",
            "up": "step(-1)",
            "pagedown": "page(1)",
            "pageup": "page(-1)",
            "ctrl+s": "submit",
        }
    )
    AUTO_FOCUS = "Choice, LineField, LinesField"

    def __init__(self, cockpit: "Cockpit", form: Questions, draft: dict[str, str]) -> None:
        """`draft` has what was typed when it was last left."""
        super().__init__(cockpit, form.title, [("enter", form.verb), ("esc", "back")])
        self._form, self._draft = form, draft
        self._controls = {each.label: _control(each, draft.get(each.label)) for each in form.fields}
        columns = max(map(len, self._controls), default=0) + 1
        self._rows = {label: labelled(label, control, columns) for label, control in self._controls.items()}
        self.set_class(not form.fields, "fieldless")
        self._told = Passage(form.tell(self._answers()))
        self._show_what_applies()

    def compose_body(self) -> ComposeResult:
        yield self._told
        yield from self._rows.values()

    def on_mount(self) -> None:
        for control in self._controls.values():
            if isinstance(control, LinesField):
                control.move_cursor(control.document.end)
            elif isinstance(control, LineField):
                control.action_end()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """In a field of several lines, Enter and the arrows are the field's."""
        return not (action in ("confirm", "step") and isinstance(self.focused, LinesField))

    def on_descendant_focus(self) -> None:
        keys: list[Hint] = [("ctrl+s" if isinstance(self.focused, LinesField) else "enter", self._form.verb)]
        keys += [("← →", "choose")] * isinstance(self.focused, Choice)
        keys += [("tab", "next")] * (len(self._controls) > 1)
        self.show_keys([*keys, *[("pgdn", "read on")] * bool(self._told.lines_below), ("esc", "back")])

    def on_choice_turned(self) -> None:
        self._show_what_applies()
        self._told.show(self._form.tell(self._answers()), from_top=True)
        self.once_painted(self._fit)

    def action_step(self, way: int) -> None:
        self.action_field(way)

    async def action_page(self, way: int) -> None:
        await self._told.move(way * max(1, self._told.size.height - 1))

    async def action_submit(self) -> None:
        await self.action_confirm()

    def action_leave(self) -> None:
        answers = self._answers()
        self._draft.clear()
        for each in self._form.fields:
            if answers[each.label] != _first_answer(each) and not each.is_confirmation:
                self._draft[each.label] = answers[each.label]
        super().action_leave()

    def complete_answers(self) -> dict[str, str]:
        answers = self._answers()
        for each in self._form.fields:
            if each.is_needed and _applies(each, answers) and not answers[each.label]:
                self.set_focus(self._controls[each.label])
                raise Refusal("unanswered", f"{each.label} is needed: {each.hint}.")
        return answers

    def _answers(self) -> dict[str, str]:
        return {
            label: (control.text if isinstance(control, LinesField) else control.value).strip()
            for label, control in self._controls.items()
        }

    def _show_what_applies(self) -> None:
        answers = self._answers()
        for each in self._form.fields:
            self._rows[each.label].display = _applies(each, answers)


class FormDialog(QuestionsDialog):
    _form: Form

    async def confirm(self) -> str:
        answers = self.complete_answers()
        await self.cockpit.learn_secrets()
        outcome = await self.cockpit.act(self._form.submit, answers)
        self._draft.clear()
        self._draft = {}  # what has been done is no draft
        return outcome


def _applies(field: Field, answers: dict[str, str]) -> bool:
    return not field.only_if or answers[field.only_if[0]] == field.only_if[1]


def _first_answer(field: Field) -> str:
    return field.value or next(iter(field.choices), "")


def _control(field: Field, drafted: str | None) -> Control:
    if field.choices:
        chosen = drafted if drafted and drafted in field.choices else _first_answer(field)
        return Choice(field.choices, field.choices.index(chosen))
    text = printable(field.value if drafted is None else drafted)
    if field.has_lines:
        lines = LinesField(field.hint)
        lines.text = text
        return lines
    one = LineField(field.hint)
    with one.prevent(LineField.Changed):
        one.value = " ".join(text.split())
    return one


async def open_form(cockpit: "Cockpit", build: Callable[..., Form], *subject: object) -> None:
    try:
        form = await cockpit.consult(build, *subject)
    except Refusal as refusal:
        cockpit.footer.refuse(refusal.sentence)
    else:
        await cockpit.push_screen(FormDialog(cockpit, form, {}))
