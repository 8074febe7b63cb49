"""Rolling a version back, and giving its reason."""

from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult

from holdco.cockpit import keys
from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.dialogs.premises import plan_stands
from holdco.cockpit.drawing import WARNING
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.fields import LineField, labelled
from holdco.cockpit.widgets.paragraphs import BLANK, Block, Diff, Paragraph
from holdco.cockpit.widgets.scrolling import Scrolling
from holdco.company.versions import rollbacks, versions
from holdco.company.versions.rollbacks import Plan
from holdco.company.versions.versions import Version

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


class RollbackDialog(Scrolling, Dialog):
    """It takes y and not Enter, which may still be held from the palette."""

    BINDINGS: ClassVar = [
        *keys.bind_keys(keys.MOVING),
        *keys.bind({"y": "confirm", "n": "leave", "enter": "nothing"}),
    ]

    def __init__(self, cockpit: "Cockpit", planned: Plan) -> None:
        hints = [("y", "roll back"), ("j k", "scroll"), ("esc", "keep it")]
        super().__init__(cockpit, f"Roll back {planned.version.label}", hints)
        self._planned, self.premise = planned, plan_stands(planned)
        blocks: list[Block] = [Paragraph("Its files are written as shown, as a new version.")]
        blocks += [Paragraph(each, WARNING, "Left out", indent=10) for each in planned.left_out]
        self.document = Passage([*blocks, BLANK, Diff(planned.diff)])

    def compose_body(self) -> ComposeResult:
        yield self.document

    async def confirm(self) -> str:
        undone = self._planned.version
        made = await self.act(rollbacks.roll_back, undone.id, shown=self._planned.diff)
        return f"Rolled {undone.label} back, as {made.label}."


class ReasonDialog(Dialog):
    AUTO_FOCUS = "LineField"

    def __init__(self, cockpit: "Cockpit", version: Version) -> None:
        super().__init__(cockpit, f"Reason for {version.label}", [("enter", "keep"), ("esc", "back")])
        self._version, self._text = version, LineField("why it was changed")

    def compose_body(self) -> ComposeResult:
        yield Passage([Paragraph(self._version.summary)])
        yield labelled("Reason", self._text)

    async def confirm(self) -> str:
        await self.cockpit.learn_secrets()
        await self.cockpit.act(versions.give_reason, self._version.id, self._text.value)
        return f"Kept with {self._version.label}."
