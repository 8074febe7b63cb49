"""A direction's story and an idea's case, in full."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from textual.content import Content

from holdco.cockpit import experiment_lines
from holdco.cockpit.drawing import ACCENT, FAINT, GOOD, MUTED, STRONG, WARNING, line
from holdco.cockpit.widgets.paragraphs import Block, Heading, Paragraph
from holdco.cockpit.wording import moment
from holdco.company.periods import local_time
from holdco.company.portfolio.ideas import Idea
from holdco.company.portfolio.inquiries import Finding
from holdco.company.portfolio.lives import LifeStage
from holdco.company.portfolio.reports import Report
from holdco.names import idea_label
from holdco.text import figure, one_line
from holdco.views.comparison import Compared
from holdco.views.journal import Entry
from holdco.views.stories import MOST_ENTRIES, Story

LABEL_COLUMNS, LONGEST_ENTRY = 12, 600
NEXT = {
    LifeStage.RESEARCH: "Three roles research it, and it then comes to the gate.",
    LifeStage.GATE: "Are there grounds to test it? a decides.",
    LifeStage.EXPERIMENT: "It is reviewed once its target is met, or its time is up.",
    LifeStage.REPORT: "Its roles are writing their part of its report.",
    LifeStage.REVIEW: "c continues it, e changes its experiment, E expands it, x closes it.",
    LifeStage.WORKING: "Nothing is being tested. e fixes an experiment.",
}
# The entries that show that it has been through a stage.
PASSED = {
    LifeStage.RESEARCH: {"research_begun"},
    LifeStage.GATE: {"gate_reached", "gate_decided"},
    LifeStage.EXPERIMENT: {"experiment_fixed"},
    LifeStage.REPORT: {"review_called"},
    LifeStage.REVIEW: {"review_called"},
}


@dataclass(frozen=True, slots=True)
class Lifeline:
    stage: str
    passed: frozenset[str]

    def lines(self, width: int) -> list[Content]:
        parts = []
        for stage in LifeStage:
            parts.append(line(({LifeStage.RESEARCH: "", LifeStage.CLOSED: " | "}.get(stage, " → "), FAINT)))
            if stage == self.stage:
                parts.append(line((f"[{stage}]", f"bold {ACCENT}")))
            else:
                parts.append(line((f"✓{stage}", GOOD) if stage in self.passed else (stage.value, MUTED)))
        return line(*parts).wrap(width)


def tell_direction(each: Compared, story: Story, zone: str | None) -> list[Block]:
    life, is_closed = each.life, each.life.stage == LifeStage.CLOSED
    blocks: list[Block] = [
        Lifeline(life.stage, _passed(life.stage, story)),
        *_field("Closed" if is_closed else "Called as", life.why),
        *_field(each.state.capitalize(), story.halted_for, WARNING),
        *_field("Next", NEXT.get(LifeStage(life.stage), ""), MUTED),
        *(_field("Hypothesis", story.hypothesis) or _field("Hypothesis", "None is stated.", MUTED)),
        *_field("Advice", "" if is_closed else life.advice),
    ]
    for experiment in reversed(story.experiments):
        told = f"{experiment.criterion(zone)}. {experiment.state.capitalize()}: {experiment.result}."
        blocks += _field(experiment.label, told, experiment_lines.OUTCOME_STYLES.get(experiment.state, ""))
    if experiment_line := each.experiment_line:
        values = ", ".join(map(figure, experiment_line.trend))
        blocks += _field(
            "Signals", f"{values}; the latest {experiment_lines.source(experiment_line)}" if values else ""
        )
        blocks += _field(
            "Signals", "" if values else f"No data, {experiment_lines.source(experiment_line)}.", MUTED
        )
    if not is_closed:
        blocks += [
            *_field("Deadline", life.deadline or ""),
            *_field("Stops when", " or ".join(story.stop_when)),
        ]
    blocks += _field("Opened", f"{moment(life.opened_at, zone)}, by {life.opened_by}")
    blocks += _field("Its files", life.retention.capitalize() * is_closed)
    if story.report:
        blocks += _report(story.report, zone)
    if story.findings or life.rounds:
        blocks.append(Heading("Research"))
        lack = "It has been purged." if life.retention in ("purging", "purged") else "No report yet."
        blocks += [one for found in story.findings for one in _finding(found)] or [_none(lack)]
    if not story.report:
        when = "once its last calls have settled" if is_closed else "at a review, which R calls"
        blocks += [Heading("Last report"), _none(f"None yet. It reports {when}.")]
    return blocks


def tell_idea(idea: Idea, zone: str | None) -> list[Block]:
    case = idea.case
    return [
        Paragraph(idea.title, STRONG),
        *_field(
            "Outcome", "Undecided. o opens a direction, r rejects it." if idea.state == "new" else idea.fate
        ),
        *_field("Hypothesis", case.hypothesis),
        *(_field("Ratings", case.ratings) or _field("Ratings", "Not rated.", MUTED)),
        *_field("Grounds", case.grounds),
        *(_listed("Sources", case.sources) or _field("Sources", "None.", MUTED)),
        *_field("Brings back", idea_label(idea.follows) if idea.follows else ""),
        *_field("Added", f"{moment(idea.added_at, zone)}, by {idea.author}"),
    ]


def tell_timeline(entries: Sequence[Entry], zone: str | None) -> list[Block]:
    """The newest first."""
    blocks: list[Block] = [
        Paragraph(
            f"{each.actor}: {one_line(each.sentence, LONGEST_ENTRY)}",
            label=f"{local_time(each.at, zone):%m-%d %H:%M}",
            indent=13,
        )
        for each in reversed(entries)
    ]
    if len(entries) == MOST_ENTRIES:
        blocks.append(_none("Earlier ones are in the audit log."))
    return blocks or [_none("Nothing has been decided yet.")]


def _passed(present: str, story: Story) -> frozenset[str]:
    """A review that is called before the gate leads only to the gate."""
    events = [each.event for each in story.timeline]
    events = [
        event
        for event, following in zip(events, [*events[1:], ""], strict=False)
        if (event, following) != ("review_called", "gate_reached")
    ]
    passed = [stage for stage, signs in PASSED.items() if signs.intersection(events)]
    order = [*LifeStage]
    return frozenset(stage for stage in passed if order.index(stage) < order.index(LifeStage(present)))


def _report(report: Report, zone: str | None) -> Iterator[Block]:
    is_closing = report.usd_returned is not None
    yield Heading(f"{'Closing' if is_closing else 'Last'} report, {moment(report.at, zone)}")
    yield from (Paragraph(each, label="·", indent=2) for each in report.measured)
    yield from _field("Advice", report.recommendation)
    yield from _field("Forecast", report.forecast and f"{report.forecast} (its roles' own view)")
    yield from _listed("Risks", report.risks)
    yield from _listed("Untested" if is_closing else "Questions", report.open_questions)
    yield from _listed("Still stand", report.standing_actions)


def _finding(found: Finding) -> list[Block]:
    if found.finding is None:
        return _field(found.topic.capitalize(), f"No report was accepted ({found.task}).", WARNING)
    return [
        *_field(found.topic.capitalize(), f"{found.finding} ({found.task})"),
        *_field("", f"Sources: {'; '.join(found.sources) or 'none'}", MUTED),
        *_field("", f"Unknown: {'; '.join(found.unknowns)}" * bool(found.unknowns), MUTED),
    ]


def _field(label: str, text: str, style: str = "") -> list[Block]:
    return [Paragraph(text, style, label, indent=LABEL_COLUMNS)] if text else []


def _listed(label: str, items: Sequence[str]) -> list[Block]:
    return [block for place, each in enumerate(items) for block in _field("" if place else label, each)]


def _none(text: str) -> Paragraph:
    return Paragraph(text, MUTED)
