"""Setting and revoking one role's autonomy for one action."""

import re
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, ClassVar

from textual.app import ComposeResult

from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.dialogs.premises import terms_stand
from holdco.cockpit.drawing import MUTED, STRONG, Hint
from holdco.cockpit.keys import bind
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.fields import Choice, LineField, LinesField, labelled
from holdco.cockpit.widgets.paragraphs import BLANK, Block, Paragraph
from holdco.company.autonomy import autonomy_settings
from holdco.company.autonomy.levels import MEANINGS, Level
from holdco.company.autonomy.standings import Standing
from holdco.refusal import Refusal
from holdco.text import printable

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

Changed = Callable[[Standing], Awaitable[None]]
KEEP, ON, OFF = "keep", "on", "off"


class TermsDialog(Dialog):
    BINDINGS: ClassVar = bind({"tab": "field(1)", "shift+tab": "field(-1)", "ctrl+s": "set"})
    AUTO_FOCUS = "Choice"

    def __init__(self, cockpit: "Cockpit", standing: Standing, changed: Changed) -> None:
        super().__init__(cockpit, f"Autonomy of {standing.post.role} for {standing.post.action}", [])
        self._standing, self._changed, terms = standing, changed, standing.terms
        self.premise = terms_stand(standing)
        self._level = Choice([KEEP, *(level.value for level in Level)])
        self._when = LinesField('one a line: total < 500, or supplier in ["A", "B"]', id="conditions")
        self._when.text = printable("\n".join(terms.when))
        self._per_day = LineField("the most calls that run without you; no limit if empty")
        self._per_day.value = "" if terms.per_day is None else str(terms.per_day)
        self._shadow = Choice([ON, OFF], 0 if terms.shadow else 1)
        self._opened_with = self._typed()
        self._preview = Passage(self._describe())

    def compose_body(self) -> ComposeResult:
        yield self._preview
        yield labelled("Level", self._level)
        yield labelled("Conditions", self._when)
        yield labelled("Per day", self._per_day)
        yield labelled("Shadow", self._shadow)

    def on_mount(self) -> None:
        self._when.move_cursor(self._when.document.end)
        self._per_day.action_end()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """In a field of several lines, Enter begins a new one."""
        return not (action == "confirm" and self.focused is self._when)

    def on_descendant_focus(self) -> None:
        keys: list[Hint] = [("ctrl+s" if self.focused is self._when else "enter", "set")]
        keys += [("← →", "choose")] * isinstance(self.focused, Choice)
        self.show_keys([*keys, ("tab", "next"), ("esc", "back")])

    def on_choice_turned(self) -> None:
        self._preview.show(self._describe())

    async def action_set(self) -> None:
        await self.action_confirm()

    async def confirm(self) -> None:
        """Only what was changed is sent, so that a record survives."""
        changes = {key: value for key, value in self._typed().items() if value != self._opened_with[key]}
        if not changes:
            raise Refusal("no_change", "Choose a level, or change a limit.")
        await self._changed(await self.act(autonomy_settings.set_terms, self._standing.post, changes))

    def _typed(self) -> dict[str, Any]:
        if not re.fullmatch(r"[0-9]{0,20}", per_day := self._per_day.value.strip()):
            raise Refusal("bad_count", "Per day takes a whole number, such as 20, or nothing.")
        return {
            "level": self._level.value,
            "when": self._when.filled_lines or None,
            "per_day": int(per_day) if per_day else None,
            "shadow": self._shadow.value == ON,
        }

    def _describe(self) -> list[Block]:
        if self._level.value != KEEP:
            outcome = f"From now on it {MEANINGS[Level(self._level.value)]}. Its record restarts."
        elif self._shadow.value == OFF:
            outcome = "With shadow off it keeps no record, and loses any level that it earned."
        else:
            outcome = "Its level and its record stay. A call outside the limits comes to you."
        return [Paragraph(self._standing.sentences[0], STRONG), Paragraph(outcome, MUTED)]


class RevokeDialog(Dialog):
    """It takes y and not Enter, since a record cannot be brought back."""

    BINDINGS: ClassVar = bind({"y": "confirm", "n": "leave", "enter": "nothing"})

    def __init__(self, cockpit: "Cockpit", standing: Standing, changed: Changed) -> None:
        title = f"Revoke the autonomy of {standing.post.role} for {standing.post.action}"
        super().__init__(cockpit, title, [("y", "revoke"), ("esc", "keep it")])
        self.add_class("reject")
        self._standing, self._changed = standing, changed
        self.premise = terms_stand(standing)

    def compose_body(self) -> ComposeResult:
        outcome = "From now on it asks you first, and its record restarts. Its limits stay."
        yield Passage([Paragraph(self._standing.sentences[0], STRONG), BLANK, Paragraph(outcome)])

    async def confirm(self) -> None:
        await self._changed(await self.act(autonomy_settings.revoke, self._standing.post))
