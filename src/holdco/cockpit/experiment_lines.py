"""How an experiment reads: its signal against its target, the time left, and where the signal is from."""

from textual.content import Content

from holdco.cockpit.drawing import ACCENT, BAD, GOOD, MUTED, WARNING, line
from holdco.views.comparison import ExperimentLine

BARS = "▁▂▃▄▅▆▇█"
SHORTEST_METRIC = 7
OUTCOME_STYLES = {"met": GOOD, "missed": BAD, "unmeasured": WARNING, "withdrawn": MUTED}
STAGE_STYLES = {"gate": WARNING, "review": WARNING, "working": MUTED, "closed": MUTED}


def stage_style(stage: str) -> str:
    return STAGE_STYLES.get(stage, ACCENT)


def sparkline(experiment_line: ExperimentLine, most: int) -> str:
    """Drawn from zero against the target, so that a full bar is never short of it."""
    if not (values := experiment_line.trend[-most:] if most > 0 else []):
        return ""
    low, high = min(0, *values), max(experiment_line.experiment.at_least, *values)
    span = high / 2 - low / 2  # halved, or two huge values would overflow
    return "".join(BARS[int((each / 2 - low / 2) / span * (len(BARS) - 1)) if span else 0] for each in values)


def standing(experiment_line: ExperimentLine, bars: int) -> Content:
    """Such as `▁▂▃▅▆ 640 of 1,000`."""
    drawn, style = (
        sparkline(experiment_line, bars),
        OUTCOME_STYLES.get(experiment_line.experiment.state, ACCENT),
    )
    return line(
        (drawn, style),
        " " * bool(drawn),
        (experiment_line.progress, MUTED * (experiment_line.experiment.best is None)),
    )


def time_left(experiment_line: ExperimentLine) -> Content:
    return line((experiment_line.time_left, OUTCOME_STYLES.get(experiment_line.experiment.state, "")))


def in_one_line(experiment_line: ExperimentLine, width: int) -> Content:
    """The sparkline gives way first, and then the metric's name."""
    left = line(
        ", ",
        (
            experiment_line.time_left.removesuffix(" left"),
            OUTCOME_STYLES.get(experiment_line.experiment.state, ""),
        ),
    )
    metric = line((experiment_line.experiment.metric, MUTED))
    room = width - standing(experiment_line, 0).cell_length - left.cell_length - 1
    figures = line(standing(experiment_line, room - min(metric.cell_length, 2 * SHORTEST_METRIC) - 1), left)
    kept = max(SHORTEST_METRIC, width - figures.cell_length - 1)
    return line(metric.truncate(kept, ellipsis=True), " ", figures)


def source(experiment_line: ExperimentLine) -> str:
    if experiment_line.source:
        return f"from {experiment_line.source}"
    return (
        f"awaited from {experiment_line.experiment.source}"
        if experiment_line.experiment.source
        else "with no source"
    )
