"""How an experiment reads: its signal against its target, the time left, and where the signal is from."""

from textual.content import Content

from holdco.cockpit.drawing import ACCENT, BAD, GOOD, MUTED, WARNING, line
from holdco.views.comparison import Trial

BARS = "▁▂▃▄▅▆▇█"
SHORTEST_METRIC = 7
OUTCOME_STYLES = {"met": GOOD, "missed": BAD, "unmeasured": WARNING, "withdrawn": MUTED}
STAGE_STYLES = {"gate": WARNING, "review": WARNING, "working": MUTED, "closed": MUTED}


def stage_style(stage: str) -> str:
    return STAGE_STYLES.get(stage, ACCENT)


def sparkline(trial: Trial, most: int) -> str:
    """Drawn from zero against the target, so that a full bar is never short of it."""
    if not (values := trial.trend[-most:] if most > 0 else []):
        return ""
    low, high = min(0, *values), max(trial.experiment.at_least, *values)
    span = high / 2 - low / 2  # halved, or two huge values would overflow
    return "".join(BARS[int((each / 2 - low / 2) / span * (len(BARS) - 1)) if span else 0] for each in values)


def standing(trial: Trial, bars: int) -> Content:
    """Such as `▁▂▃▅▆ 640 of 1,000`."""
    drawn, style = sparkline(trial, bars), OUTCOME_STYLES.get(trial.experiment.state, ACCENT)
    return line((drawn, style), " " * bool(drawn), (trial.progress, MUTED * (trial.experiment.best is None)))


def time_left(trial: Trial) -> Content:
    return line((trial.time_left, OUTCOME_STYLES.get(trial.experiment.state, "")))


def in_one_line(trial: Trial, width: int) -> Content:
    """The sparkline gives way first, and then the metric's name."""
    left = line(", ", (trial.time_left.removesuffix(" left"), OUTCOME_STYLES.get(trial.experiment.state, "")))
    metric = line((trial.experiment.metric, MUTED))
    room = width - standing(trial, 0).cell_length - left.cell_length - 1
    figures = line(standing(trial, room - min(metric.cell_length, 2 * SHORTEST_METRIC) - 1), left)
    kept = max(SHORTEST_METRIC, width - figures.cell_length - 1)
    return line(metric.truncate(kept, ellipsis=True), " ", figures)


def source(trial: Trial) -> str:
    if trial.source:
        return f"from {trial.source}"
    return f"awaited from {trial.experiment.source}" if trial.experiment.source else "with no source"
