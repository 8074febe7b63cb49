"""What is compared, of directions and of ideas."""

from collections.abc import Callable

from textual.content import Content

from holdco.amounts import dollars
from holdco.cockpit import experiment_lines
from holdco.cockpit.drawing import ACCENT, GOOD, MUTED, STRONG, WARNING, Part, bar, line
from holdco.cockpit.widgets.listing import Column
from holdco.cockpit.wording import UNIT_MARKS, round_dollars
from holdco.company.portfolio.ideas import RATED, Idea
from holdco.company.portfolio.lives import LifeStage
from holdco.company.units import UnitState
from holdco.views.comparison import Compared, ExperimentLine

NO_DATA = ("no data", MUTED)
NOTHING = ("-", MUTED)
BARS, SHORT_RUNWAY_DAYS, LONGEST_RUNWAY_DAYS = 8, 3, 999
IDEA_STYLES = {"new": ACCENT, "opened": GOOD}


def _is_closed(each: Compared) -> bool:
    return each.life.stage == LifeStage.CLOSED


def _name(each: Compared) -> Part:
    return each.life.direction, MUTED if _is_closed(each) else STRONG


def _stage(each: Compared) -> Part:
    stage = each.life.stage
    if each.state in (UnitState.PAUSED, UnitState.STOPPED):
        mark, style = UNIT_MARKS[each.state]
        return f"{mark} {stage}", style
    return each.state if _is_closed(each) else stage, experiment_lines.stage_style(stage)


def _spent(each: Compared) -> Part:
    own = each.figures
    if own.usd_limit is None or _is_closed(each):
        return dollars(each.usd_spent_of_limit if not _is_closed(each) else own.usd_spent)
    return line(dollars(each.usd_spent_of_limit), (f"/{round_dollars(own.usd_limit)}", MUTED))


def _gauge(each: Compared) -> Part:
    limit = each.figures.usd_limit
    return "" if limit is None or _is_closed(each) else bar(each.usd_spent_of_limit, limit, 6)


def _runway(each: Compared) -> Part:
    if _is_closed(each) or each.figures.usd_limit is None:
        return NOTHING
    return runway(each.figures.runway_days)


def runway(days: float | None) -> Part:
    if days is None:
        return NO_DATA
    told = (
        "<1d"
        if 0 < days < 1
        else f">{LONGEST_RUNWAY_DAYS}d"
        if days > LONGEST_RUNWAY_DAYS
        else f"{int(days)}d"
    )
    return told, WARNING * (days < SHORT_RUNWAY_DAYS)


def _per_task(each: Compared) -> Part:
    cost = each.figures.usd_per_accepted_task
    return NO_DATA if cost is None else dollars(cost)


def _advice(each: Compared) -> Part:
    decision, colon, ground = each.life.advice.partition(":")
    return line(decision, (colon + ground, MUTED)) if decision else ("none yet", MUTED)


def _of_experiment(
    cell: Callable[[ExperimentLine], Part], otherwise: Part = ""
) -> Callable[[Compared], Part]:
    return lambda each: cell(each.experiment_line) if each.experiment_line else otherwise


def _signal(experiment_line: ExperimentLine) -> Content:
    return line(
        (experiment_line.experiment.metric, MUTED), " ", experiment_lines.standing(experiment_line, BARS)
    )


def experiment_beneath(each: Compared) -> Content:
    if not (experiment_line := each.experiment_line):
        return line()
    return line(
        _signal(experiment_line),
        ", ",
        experiment_lines.time_left(experiment_line),
        (f", {experiment_lines.source(experiment_line)}", MUTED),
    )


DIRECTIONS = [
    Column[Compared]("Direction", _name, most=16),
    Column[Compared]("Stage", _stage),
    Column[Compared]("Spent", _spent, to_right=True),
    Column[Compared]("", _gauge, only_if_wide=True),
    Column[Compared]("Runway", _runway, to_right=True),
    Column[Compared]("Per task", _per_task, to_right=True),
    Column[Compared]("Signal", _of_experiment(_signal, ("no experiment", MUTED)), only_if_wide=True, most=60),
    Column[Compared]("Time", _of_experiment(experiment_lines.time_left), only_if_wide=True),
    Column[Compared](
        "Source",
        _of_experiment(lambda experiment_line: experiment_line.source or NO_DATA),
        only_if_wide=True,
        most=20,
    ),
    Column[Compared]("Recommendation", _advice),
]


def _rating(name: str) -> Column[Idea]:
    return Column(
        name.capitalize(), lambda idea: str(getattr(idea.case, name) or "") or NOTHING, to_right=True
    )


IDEAS = [
    Column[Idea]("Idea", lambda idea: line((idea.label, MUTED), " ", idea.title), most=30),
    *map(_rating, RATED),
    Column[Idea]("Sources", lambda idea: str(len(idea.case.sources)), to_right=True, only_if_wide=True),
    Column[Idea]("By", lambda idea: (idea.author, MUTED), only_if_wide=True, most=16),
    Column[Idea]("Outcome", lambda idea: (idea.fate, IDEA_STYLES.get(idea.state, MUTED))),
]
