"""The parts of a brief that only a lead gets: who works for it, and how its direction stands."""

from collections.abc import Iterable, Mapping

from holdco import checks
from holdco.amounts import Dimension, dollars
from holdco.capabilities import RUN
from holdco.company.contracts import Duty
from holdco.company.leads.situation import Direction
from holdco.company.moves import Assignment
from holdco.company.periods import local_time
from holdco.company.settings import Role
from holdco.names import is_temporary
from holdco.runtime.markdown import bullets, section
from holdco.text import counted, one_line


def executors(roles: Iterable[Role], standing_only: bool = False) -> list[str]:
    able = [role for role in roles if role.file.duty == Duty.EXECUTE.value]
    able = [role for role in able if role.path or (is_temporary(role.name) and not standing_only)]
    able.sort(key=lambda role: role.file.on_request)
    lines = [f"{role.name}: {one_line(role.file.instructions, 160)}" for role in able]
    return ["executor: any work", *lines] if able and able[0].file.on_request else lines


def staff(assignment: Assignment) -> list[str]:
    now, task, found = assignment.settings, assignment.task, assignment.staff
    assert found
    teams = (
        f"{name.rpartition('/')[2]} ({'led by ' + lead if (lead := now.lead_of(name)) else 'no lead'}): "
        f"{now.goal(name).rstrip('.') or 'No goal is stated'}. "
        f"It may use {', '.join(map(str, now.authority(name).listed())) or 'nothing'}."
        for name in found.teams
    )
    workflows = (f"{name}: {each.description}" for name, each in now.workflows(task.direction).items())
    return [
        section("What your unit may use", bullets(map(str, now.authority(task.unit).listed()))),
        section(
            "What is left of its budget",
            None if found.usd_remaining is None else dollars(found.usd_remaining),
        ),
        section(
            "The executors; the first is the default",
            bullets(executors(found.executors) or ["executor: any work"]),
        ),
        section("Actions that roles below you took on their own", bullets(assignment.notices)),
        section("The teams below yours", bullets(teams)),
        section("Shared resources, which a task that needs one must name", bullets(now.holding.resources)),
        section("Workflows, which can be given as a route", bullets(workflows)),
        usable_checks(assignment),
    ]


def usable_checks(assignment: Assignment) -> str:
    may_run = assignment.settings.authority(assignment.task.unit).offers(RUN)
    return section(
        "Checks, which cost nothing and cannot be talked round",
        (
            checks.USAGE
            if may_run
            else f"No command may be run here, so a check is one of these:\n{checks.FORMS}"
        )
        + "\nThere is an output:NAME only where the task names that output. A summary is not one.",
    )


def how_to_assign(assignment: Assignment) -> str:
    rounds = assignment.settings.rules(assignment.task.direction).rework_rounds + 1 - assignment.step.rounds
    left = assignment.staff.usd_left_to_task if assignment.staff else None
    is_waiting = any(each.task.finished_at is None for each in assignment.parts)
    sentences = (
        "You do none of the work yourself. Each assignment starts from the files as the accepted ones",
        "before it left them, and you review its result. Assignments run side by side unless `after`",
        "says otherwise, so give those different files.",
        f"You may give out work {counted(max(0, rounds), 'more time')}.",
        "" if left is None else f"The task may spend {dollars(left)} more, with all of its assignments.",
        "Some are still open: cancel them, or submit no assignments to go on waiting." * is_waiting,
        "When the task's goal is met, or cannot be, call submit_assignments with no assignments",
        "and say so plainly.",
    )
    return " ".join(filter(None, sentences))


def situation(assignment: Assignment, direction: Direction) -> list[str]:
    usual = Dimension.USD.amount(assignment.settings.rules(assignment.task.direction).usd_per_task)
    if direction.is_approved:
        ask = (
            "Name under `reached` each milestone whose outcome now exists. File the next few tasks that "
            "the roadmap needs, as far ahead as you can see clearly, and no others. There is room for "
            f"{max(0, direction.backlog_room)}, and each may spend {dollars(usual)} with all of its parts. "
            "You are woken again when they have ended, so there is no need to keep anyone busy: if nothing "
            "is worth its cost, file nothing. You then sleep until something outside changes."
        )
    else:
        ask = (
            "No roadmap is approved for the present goal, so you can file no task yet. Draft "
            "one: a few milestones, "
            "in order, each with an outcome that someone else could confirm, all within the budget."
        )
    return [
        *standing(assignment, direction, {}),
        f"You do no production work yourself. {ask} Then call submit_decisions.",
    ]


def standing(assignment: Assignment, direction: Direction, waits: Mapping[int, str]) -> list[str]:
    zone = assignment.settings.holding.timezone
    milestones = (
        f"{each.title}{' (checkpoint)' * each.is_checkpoint}{' (reached)' * each.is_reached}: {each.outcome}"
        for each in direction.milestones
    )
    waiting = (
        f"{task.label} {task.title} ({task.state}, {'yours' if task.milestone else 'not yours'}"
        f"{', not started' * (task.started_at is None)}{', past its deadline' * task.is_overdue}) "
        f"{waits.get(task.id) or task.waiting_on or ''}".strip()
        for task in direction.open_tasks
    )
    pace = direction.pace and (
        f"{direction.pace.spent_share:.0%} of this period's budget is spent. It renews on "
        f"{local_time(direction.pace.ends_at, zone):%Y-%m-%d}. Tasks that would spend ahead "
        "of time are held back."
    )
    return [
        section("Your direction's goal", assignment.settings.goal(assignment.task.direction)),
        section("The hypothesis that it tests", direction.hypothesis),
        section(
            "Its experiment. Build only what that needs, and put it before its audience", direction.experiment
        ),
        section("Today", f"{local_time(direction.now, zone):%A %Y-%m-%d}"),
        section(
            "The roadmap" if direction.is_approved else "The last roadmap, for an earlier goal",
            bullets(milestones),
        ),
        section("Your last draft", direction.decision),
        section("Pace", pace),
        section(
            "Signals from outside", bullets(f"{name}: {value:g}" for name, value in direction.signals.items())
        ),
        section("Unfinished tasks", bullets(waiting)),
    ]
