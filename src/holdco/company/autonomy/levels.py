"""The four levels of autonomy, as the founder's settings give them."""

from enum import StrEnum
from typing import NamedTuple

from holdco.company.settings import Settings
from holdco.names import FOUNDER, HOLDING, is_temporary, lineage
from holdco.workspace.action_schema import Action
from holdco.workspace.schema import Autonomy
from holdco.workspace.server_schema import ServerTool

FOUNDERS_CLASSES = ("canon", "budget")


class Level(StrEnum):
    ASK_FOUNDER = "ask_founder"
    ASK_LEAD = "ask_lead"
    NOTIFY = "notify"
    ACT = "act"


MEANINGS = {
    Level.ASK_FOUNDER: "asks you first",
    Level.ASK_LEAD: "asks the lead above it first, who may pass the call up to you",
    Level.NOTIFY: "acts, and the lead above it is told, or else your digest",
    Level.ACT: "acts, and the journal alone records it",
}


class Post(NamedTuple):
    """What a level is set or earned for, and what a record is kept for."""

    direction: str
    role: str
    action: str  # or another kind of step, such as `question:canon`. No action's name has a colon

    @property
    def is_step(self) -> bool:
        return ":" in self.action


def terms(now: Settings, post: Post) -> Autonomy:
    return _tables(now, post.direction).get(post.role, {}).get(post.action) or Autonomy()


def given(now: Settings, post: Post) -> Level:
    action = now.holding.actions[post.action]
    # Or a lead could get round a restriction on its staff by creating a role that has none.
    is_way_round = is_temporary(post.role) and any(
        post.action in each for each in _tables(now, post.direction).values()
    )
    if always_asks(action) or is_way_round:
        return Level.ASK_FOUNDER
    default = Level.ACT if action.card_class == "reversible" else Level.ASK_FOUNDER
    return Level(terms(now, post).level or default)


def always_asks(action: Action) -> bool:
    """No setting and no record lets it run without the founder."""
    return action.card_class in FOUNDERS_CLASSES or (isinstance(action, ServerTool) and not action.is_classed)


def can_earn(now: Settings, post: Post) -> bool:
    action = now.holding.actions.get(post.action)
    return (
        action is not None
        and not always_asks(action)
        and post.direction in now.directions
        and post.role in now.roles(post.direction)
        and not is_temporary(post.role)
        and terms(now, post).shadow
        and given(now, post) is Level.ASK_FOUNDER
    )


def lead_above(now: Settings, unit: str, role: str) -> str | None:
    """The nearest that the founder appointed: one that a role made or chose has no say."""
    leads = (now.lead_of(each) for each in lineage(unit) if not is_temporary(each))
    return next((lead for lead in leads if lead and lead not in (role, FOUNDER)), None)


def next_step(level: Level, has_lead: bool) -> Level | None:
    ladder = list(Level)
    above = (each for each in ladder[ladder.index(level) + 1 :] if has_lead or each is not Level.ASK_LEAD)
    return next(above, None)


def _tables(now: Settings, direction: str) -> dict[str, dict[str, Autonomy]]:
    return {} if direction == HOLDING else now.direction(direction).autonomy
