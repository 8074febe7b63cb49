"""What the founder can do to ideas and directions, declared once for the keys, the footer and the palette.

Forms are imported as they are needed, since their rules bring pydantic with them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from holdco.cockpit.drawing import Hint
from holdco.company.portfolio.lives import BEFORE_GROUNDS, LifeStage
from holdco.names import idea_label
from holdco.refusal import Refusal
from holdco.views.comparison import ExperimentLine

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


@dataclass(frozen=True)
class Chosen:
    """An idea, or a direction as it stands, or nothing."""

    idea: int | None = None
    is_new_idea: bool = False
    direction: str | None = None
    stage: str = ""
    experiment_line: ExperimentLine | None = None

    @property
    def open_direction(self) -> str | None:
        return None if self.stage == LifeStage.CLOSED else self.direction

    @property
    def lack_of_direction(self) -> str:
        return f"{self.direction} is closed." if self.direction else "Select a direction in pane 1 first."

    @property
    def new_idea(self) -> int | None:
        return self.idea if self.is_new_idea else None

    @property
    def is_early(self) -> bool:
        return self.stage in BEFORE_GROUNDS

    @property
    def is_in_review(self) -> bool:
        return self.stage in (LifeStage.REPORT, LifeStage.REVIEW)

    @property
    def is_testing(self) -> bool:
        return bool(self.experiment_line and self.experiment_line.experiment.state == "running")

    @property
    def awaits_publication(self) -> bool:
        return bool(
            self.is_testing and self.experiment_line and self.experiment_line.experiment.began_at is None
        )

    @property
    def has_success(self) -> bool:
        return bool(
            self.experiment_line
            and self.experiment_line.experiment.state == "met"
            and not self.experiment_line.experiment.paid
        )


@dataclass(frozen=True)
class Move:
    key: str
    hint: str
    title: str  # {} is what it is done to
    form: str  # a function in cockpit/forms
    takes: Literal["direction", "idea", None] = None
    is_apt: Callable[[Chosen], bool] = lambda _: True  # and so in the footer
    can_do_without: bool = False  # what it takes

    def subject(self, chosen: Chosen) -> str | int | None:
        return {"direction": chosen.open_direction, "idea": chosen.new_idea, None: None}[self.takes]


# The footer drops the last of them when it has no room.
MOVES = (
    Move("a", "gate", "Decide the gate of {}", "verdicts.gate", "direction", lambda it: it.is_early),
    Move("E", "expand", "Expand {}", "money.expand", "direction", lambda it: it.has_success),
    Move("c", "continue", "Continue {}", "verdicts.go_on", "direction", lambda it: it.is_in_review),
    Move("n", "signal", "Add a signal to {}", "experiments.signal", "direction", lambda it: it.is_testing),
    Move("e", "experiment", "Fix an experiment for {}", "experiments.fix", "direction"),
    Move(
        "R", "review", "Call a review of {}", "verdicts.review", "direction", lambda it: not it.is_in_review
    ),
    Move("o", "open", "Open a direction for {}", "organising.open_new", "idea", can_do_without=True),
    Move("r", "reject", "Reject {}", "ideas.reject", "idea"),
    Move("i", "idea", "Add an idea", "ideas.add"),
    Move("s", "scout", "Scout for ideas", "ideas.scout"),
    Move("m", "move", "Move money from or to {}", "money.move", "direction"),
    Move(
        "w",
        "withdraw",
        "Withdraw the experiment of {}",
        "experiments.withdraw",
        "direction",
        lambda it: it.is_testing,
    ),
    Move(
        "B",
        "begin",
        "Begin the window of the experiment of {}",
        "experiments.begin",
        "direction",
        lambda it: it.awaits_publication,
    ),
    Move("D", "design", "Commission a design for {}", "organising.design", "direction", can_do_without=True),
    Move("P", "propose", "Propose a design as a new version of {}", "organising.propose", "direction"),
)


def offered(chosen: Chosen) -> Iterator[tuple[str, Move]]:
    """With its title. One that is not apt is offered too, and says why when it is tried."""
    for move in MOVES:
        if subject := move.subject(chosen):
            yield move.title.format(idea_label(subject) if isinstance(subject, int) else subject), move
        elif move.can_do_without or not move.takes:
            yield move.title.removesuffix(" for {}"), move


def hints(chosen: Chosen) -> list[Hint]:
    return [(move.key, move.hint) for _, move in offered(chosen) if move.is_apt(chosen)]


class Steering:
    def __init__(self, cockpit: "Cockpit") -> None:
        self._cockpit = cockpit
        self._drafts: dict[str, dict[str, str]] = defaultdict(dict)

    async def begin(self, move: Move, chosen: Chosen) -> None:
        from holdco.cockpit.dialogs.form import FormDialog

        subject = move.subject(chosen)
        if move.takes and not subject and not move.can_do_without:
            raise Refusal("no_selection", _lack(move, chosen))
        module, name = move.form.split(".")
        build = getattr(import_module(f"holdco.cockpit.forms.{module}"), name)
        form = await self._cockpit.consult(build, *filter(None, [subject]))
        await self._cockpit.push_screen(FormDialog(self._cockpit, form, self._drafts[form.title]))


def _lack(move: Move, chosen: Chosen) -> str:
    if move.takes == "idea":
        return f"{idea_label(chosen.idea)} is decided." if chosen.idea else "Select an idea in pane 2 first."
    return chosen.lack_of_direction
