"""A task's work in the order that it happened: each run or verdict, how it came out, and what it cost."""

import json
from collections import Counter
from dataclasses import dataclass, replace

from holdco.company.contracts import Duty
from holdco.company.events import Event
from holdco.company.runs import Run
from holdco.company.tasks import Task
from holdco.refusal import Refusal
from holdco.text import cut_middle
from holdco.tools.git import GitError
from holdco.tools.repository import Repository
from holdco.views.reading import Reader
from holdco.views.why.landed import history_of
from holdco.workspace.layout import Workspace

LONGEST_TEXT = 20_000
REJECTIONS = {Event.STEP_REJECTED: "rejected", Event.TASK_RETURNED: "returned", Event.RUN_FAILED: "failed"}
OUTCOMES = REJECTIONS | {
    Event.TASK_PLANNED: "planned",
    Event.TASK_DELEGATED: "gave out",
    Event.STEP_SUBMITTED: "submitted",
    Event.STEP_ACCEPTED: "accepted",
    Event.TASK_ACCEPTED: "accepted",
    Event.RUN_HANDED_OFF: "handed off",
}
_ENTRIES = f"""
SELECT seq, event, actor, run, figures, CAST(body AS TEXT) FROM journal
LEFT JOIN artifacts ON artifacts.hash = text AND direction = ?
WHERE task = ? AND event IN ({", ".join(f"'{each.name.lower()}'" for each in OUTCOMES)}) ORDER BY seq"""

Commits = tuple[str, str]  # before and after


@dataclass(frozen=True, slots=True)
class Effort:
    """A run, or what code or the founder did or judged without one."""

    key: str
    stage: int | str  # a step's number, or a duty that belongs to no step
    attempt: int
    actor: str
    run: int | None  # its own, or else the one that it judged
    duty: str | None = None  # None without a run of its own
    usd: int = 0
    calls: int = 0
    outcome: str = ""
    text: str = ""
    commits: Commits | None = None

    @property
    def is_rejection(self) -> bool:
        return self.outcome in REJECTIONS.values()

    @property
    def is_checking(self) -> bool:
        return self.duty in (Duty.VERIFY, Duty.REVIEW)


async def efforts(reader: Reader, task: Task) -> list[Effort]:
    runs = {row[0]: Run._make(row) for row in await reader.rows("SELECT * FROM runs WHERE task = ?", task.id)}
    usd, calls, began = Counter[int](), Counter[int](), {}
    for run_id, first, cost, count in await reader.rows(
        "SELECT run, min(seq), coalesce(sum(cost), 0), count(cost) FROM journal WHERE task = ? GROUP BY run",
        task.id,
    ):
        usd[run_id], calls[run_id], began[run_id] = cost, count, first
    placed = {
        # One with no entry yet is the newest.
        run.id: (
            began.get(run.id, 2**62),
            Effort(
                f"run {run.id}",
                run.step or run.duty,
                run.attempt,
                run.role,
                run.id,
                run.duty,
                usd[run.id],
                calls[run.id],
            ),
        )
        for run in runs.values()
    }
    others, judged = [], None
    for seq, event, actor, run_id, stored, text in await reader.rows(_ENTRIES, task.direction, task.id):
        figures, kind = json.loads(stored or "{}"), Event[event.upper()]
        if run := runs.get(run_id):
            effort = placed[run.id][1]
            judged = judged if effort.is_checking else run.id
        else:
            stage, attempt = (
                figures.get("step") or Duty.REVIEW,
                figures.get("attempt", figures.get("round", 1)),
            )
            effort = Effort(f"entry {seq}", stage, attempt, actor, judged if kind in REJECTIONS else None)
        commit = figures.get("commit") if kind in (Event.STEP_SUBMITTED, Event.STEP_REJECTED) else None
        effort = replace(effort, outcome=OUTCOMES[kind], text=cut_middle(text or "", LONGEST_TEXT))
        if run and commit and kind is Event.STEP_SUBMITTED:
            effort = replace(effort, commits=(json.loads(run.versions).get("commit") or f"{commit}^", commit))
        if run:
            placed[run.id] = placed[run.id][0], effort
        else:
            others.append((seq, effort))
    return [effort for _, effort in sorted([*placed.values(), *others], key=lambda each: each[0])]


def commits_of(task: Task) -> Commits | None:
    """With the attempt that is being judged, but not the edits of a run that is under way."""
    latest = task.candidate or task.accepted
    return (task.base, latest) if task.base and latest and latest != task.base else None


def diff_between(workspace: Workspace, direction: str, commits: Commits) -> str:
    """It runs git."""
    if not (git := history_of(workspace, direction)):
        raise Refusal("no_files", f"The files of {direction} have been archived or purged.")
    try:
        return Repository(git.git_dir).diff(*commits, may_see=lambda _: True).text
    except (GitError, OSError) as error:
        raise Refusal("unreadable", f"Its changes cannot be read: {error}") from None
