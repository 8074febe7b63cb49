"""What is selected on the first screen, as a command sees it."""

from dataclasses import dataclass

from holdco.cockpit.panes.pane import Subject
from holdco.cockpit.wording import is_open
from holdco.company.cards import Card
from holdco.company.tasks import AT_WORK, FINISHED, STOPPED, Task
from holdco.company.units import UnitState
from holdco.names import HOLDING, direction_of
from holdco.refusal import Refusal
from holdco.views.overview import Overview
from holdco.views.portfolio import Unit


@dataclass(frozen=True)
class Selection:
    overview: Overview | None = None
    subject: Subject | None = None
    card: Card | None = None  # that of the founder queue, whichever pane has the keys

    @property
    def unit(self) -> Unit | None:
        """A task, a card or an entry stands for its unit."""
        if not self.subject or not self.overview:
            return None
        name = self.subject.name if isinstance(self.subject, Unit) else self.subject.unit
        return self.overview.units.get(name)

    @property
    def task(self) -> Task | None:
        return self.subject if isinstance(self.subject, Task) else None

    @property
    def direction(self) -> str:
        """Empty for the holding."""
        return direction_of(self.unit.name) if self.unit and self.unit.name != HOLDING else ""

    @property
    def names(self) -> dict[str, str]:
        """For the blanks in a command's title, or in a form."""
        unit = self.unit.name if self.unit else HOLDING
        task, card = (each.label if each else "" for each in (self.task, self.card))
        return {"task": task, "card": card, "unit": unit, "direction": self.direction}

    def is_anything(self) -> bool:
        return bool(self.unit)

    def is_task(self) -> bool:
        return bool(self.task)

    def is_unfinished(self) -> bool:
        return bool(self.task and self.task.state not in FINISHED)

    def is_at_work(self) -> bool:
        return bool(self.task and self.task.state in AT_WORK)

    def is_stopped(self) -> bool:
        return bool(self.task and self.task.wait == STOPPED)

    def is_open(self) -> bool:
        return bool(self.unit and is_open(self.unit))

    def is_in_direction(self) -> bool:
        return self.is_open() and bool(self.direction)

    def has_card(self) -> bool:
        return bool(self.card)

    def has_directions(self) -> bool:
        return bool(self.overview and any(map(is_open, self.overview.directions)))

    def unit_is(self, *states: UnitState) -> bool:
        return bool(self.direction and self.unit and self.unit.state in states)

    def holding_is(self, *states: UnitState) -> bool:
        return bool(self.overview and self.overview.status.state in states)

    def need_task(self) -> Task:
        if not self.task:
            raise Refusal("no_selection", "Select a task first.")
        return self.task

    def need_open_unit(self) -> Unit:
        if not self.unit:
            raise Refusal("no_selection", "Select a direction in the portfolio first.")
        if not is_open(self.unit):
            raise Refusal("closed", f"{self.unit.name} is {self.unit.state}.")
        return self.unit
