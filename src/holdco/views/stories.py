"""The ideas, and each direction's story: its decisions and its reports."""

import json
from dataclasses import dataclass

from holdco.company.contracts import STEPS_QUERY, Step, outputs_of
from holdco.company.portfolio import inquiries, reports
from holdco.company.portfolio.evidence import Experiment
from holdco.company.portfolio.ideas import Idea
from holdco.company.portfolio.inquiries import Finding
from holdco.company.portfolio.reports import Report
from holdco.names import task_label
from holdco.text import one_line
from holdco.views.comparison import experiments
from holdco.views.journal import ENTRIES_QUERY, Entry
from holdco.views.reading import Reader
from holdco.workspace.layout import direction_file

MOST_ENTRIES = 500


@dataclass(frozen=True, slots=True)
class Story:
    hypothesis: str
    stop_when: list[str]
    halted_for: str  # why it is paused or stopped
    findings: list[Finding]
    experiments: list[Experiment]
    report: Report | None
    timeline: list[Entry]


async def story(reader: Reader, direction: str) -> Story:
    ((in_force, halted_for),) = await reader.rows(
        "SELECT (SELECT in_force FROM settings_files WHERE path = ?),"
        " iif(state IN ('paused', 'stopped'), reason, '') FROM units WHERE name = ?",
        *(direction_file(direction), direction),
    )
    file = json.loads(in_force or "{}")
    return Story(
        file.get("hypothesis") or "",
        file.get("stop_when", []),
        halted_for,
        await findings(reader, direction),
        await experiments(reader, direction),
        await last_report(reader, direction),
        await timeline(reader, direction),
    )


async def findings(reader: Reader, direction: str) -> list[Finding]:
    found = []
    for task, topic, state in await reader.rows(
        "SELECT task, topic, state FROM inquiries JOIN tasks ON id = task"
        " WHERE inquiries.direction = ? AND finished_at IS NOT NULL ORDER BY task",
        direction,
    ):
        if topic in inquiries.RESEARCHERS:
            steps = await reader.rows(STEPS_QUERY, task) if state == "done" else []
            given = outputs_of([*map(Step._make, steps)])
            finding = one_line(given["finding"], inquiries.LONGEST_LINE) if given else None
            sources, unknowns = (inquiries.lines(given.get(name, [])) for name in ("sources", "unknowns"))
            found.append(Finding(topic, task_label(task), finding, sources, unknowns))
    return found


async def ideas(reader: Reader) -> list[Idea]:
    """The undecided ones first, then the newest."""
    return [*map(Idea._make, await reader.rows("SELECT * FROM ideas ORDER BY state != 'new', id DESC"))]


async def timeline(reader: Reader, direction: str) -> list[Entry]:
    """Oldest first."""
    rows = await reader.rows(
        f"{ENTRIES_QUERY} WHERE seq IN"
        " (SELECT seq FROM timelines WHERE direction = ? ORDER BY seq DESC LIMIT ?) ORDER BY seq",
        *(direction, MOST_ENTRIES),
    )
    return [*map(Entry._make, rows)]


async def last_report(reader: Reader, direction: str) -> Report | None:
    rows = await reader.rows(f"{reports.QUERY} LIMIT 1", direction)
    return Report.from_json(rows[0][0]) if rows else None
