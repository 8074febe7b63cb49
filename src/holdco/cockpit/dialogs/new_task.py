"""Adding a task. A title is enough."""

from typing import TYPE_CHECKING, ClassVar, get_args

from textual.app import ComposeResult

from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.drawing import Hint
from holdco.cockpit.keys import bind
from holdco.cockpit.widgets.fields import Choice, LineField, LinesField, labelled
from holdco.company import intake
from holdco.names import task_label
from holdco.views.organisation import routes
from holdco.views.reading import Reader
from holdco.workspace.schema import TaskOrder
from holdco.workspace.validation import validate

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


AFTER_REVIEW, ON_A_CARD, PILOT = "reviewer", "you, at the end", "you, in a pilot"


async def routes_by_unit(reader: Reader, units: list[str]) -> dict[str, list[str]]:
    return {unit: [route.name for route in await routes(reader, unit)] for unit in units}


class NewTaskDialog(Dialog):
    BINDINGS: ClassVar = bind({"tab": "field(1)", "shift+tab": "field(-1)", "ctrl+s": "add"})
    AUTO_FOCUS = "LineField"

    def __init__(self, cockpit: "Cockpit", offered: dict[str, list[str]], selected: str) -> None:
        """`offered` has the routes of each unit."""
        super().__init__(cockpit, "New task", [])
        self._routes, units = offered, list(offered)
        self._unit = Choice(units, units.index(selected) if selected in units else 0)
        self._task_title = LineField("what should be done")
        self._brief = LinesField("the goal in full (optional)", id="brief")
        self._kind = Choice(get_args(TaskOrder.model_fields["kind"].annotation))
        self._route = Choice(offered[self._unit.value])
        self._acceptance = Choice([AFTER_REVIEW, ON_A_CARD, PILOT])
        self._criteria = LinesField("what the reviewer holds it to, one a line", id="criteria")
        self._checks = LinesField("commands that must exit 0, one a line", id="checks")

    def compose_body(self) -> ComposeResult:
        yield labelled("Direction", self._unit)
        yield labelled("Title", self._task_title)
        yield labelled("Brief", self._brief)
        yield labelled("Kind", self._kind)
        yield labelled("Route", self._route)
        yield labelled("Accepts", self._acceptance)
        yield labelled("Criteria", self._criteria)
        yield labelled("Checks", self._checks)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """In a field of several lines, Enter begins a new one."""
        return not (action == "confirm" and isinstance(self.focused, LinesField))

    def on_descendant_focus(self) -> None:
        keys: list[Hint] = [("ctrl+s" if isinstance(self.focused, LinesField) else "enter", "add")]
        keys += [("← →", "choose")] * isinstance(self.focused, Choice)
        self.show_keys([*keys, ("tab", "next"), ("shift+tab", "previous"), ("esc", "back")])

    def on_choice_turned(self) -> None:
        self._route.offer(self._routes[self._unit.value])

    async def action_add(self) -> None:
        await self.action_confirm()

    async def confirm(self) -> str:
        typed = {
            "title": self._task_title.value,
            "brief": self._brief.text.strip(),
            "kind": self._kind.value,
            "route": self._route.value,
            "founder_accepts": self._acceptance.value == ON_A_CARD,
            "pilot": self._acceptance.value == PILOT,
            "criteria": self._criteria.filled_lines,
            "checks": self._checks.filled_lines,
        }
        order = validate(TaskOrder, typed, "The task")
        await self.cockpit.learn_secrets()
        task = await self.cockpit.act(intake.add_task, self._unit.value, order)
        if order.pilot:
            return f"Added a reference, a sample and the whole, {task_label(task)}, to {self._unit.value}."
        return f"Added {task_label(task)} to {self._unit.value}."
