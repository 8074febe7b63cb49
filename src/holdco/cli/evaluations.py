"""`holdco eval`, `holdco compare`, `holdco evaluation ...` and `holdco case ...`"""

from typing import Any

import click

from holdco.amounts import Dimension, dollars
from holdco.cli.context import open_desk, wait_until
from holdco.cli.output import iso, json_option, print_json, print_table, say, seconds, section, usd
from holdco.cli.running_here import run_here
from holdco.company.evaluations.records import Outcome
from holdco.company.evaluations.scores import Estimate
from holdco.names import evaluation_label, evaluation_number, task_number
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from holdco.runtime.lock import try_lock
from holdco.text import counted, one_line
from holdco.views import evaluation_wording as wording
from holdco.views.evaluations import Report, Score, latest, report

cases_argument = click.argument("wanted", metavar="[CASES]...", nargs=-1)
trials_option = click.option("--trials", type=int, help="For each case; rules.evaluation_trials by default.")
usd_option = click.option("--usd", "limit", help="The limit of each set-up; rules.evaluation_usd by default.")
wait_option = click.option("--no-wait", is_flag=True, help="Only queue it, for the runtime to perform.")


@click.command("eval")
@cases_argument
@trials_option
@usd_option
@wait_option
@json_option
def evaluate(
    wanted: tuple[str, ...], trials: int | None, limit: str | None, no_wait: bool, as_json: bool
) -> None:
    """Run cases several times, with no outside action, and report their pass rates.

    CASES are cases, globs, directions, roles or routes; every case when left out. It exits with 1 unless
    they all pass.
    """
    from holdco.company.evaluations import beginning

    desk = open_desk(takes_text=True)
    found = _see_through(desk, desk.act(beginning.evaluate, wanted, trials, _micros(limit)), no_wait, as_json)
    if found.is_over and found.whole.outcome is not Outcome.PASSED:
        raise SystemExit(1)


@click.command()
@click.argument("one")
@click.argument("other")
@cases_argument
@trials_option
@usd_option
@wait_option
@json_option
def compare(
    one: str,
    other: str,
    wanted: tuple[str, ...],
    trials: int | None,
    limit: str | None,
    no_wait: bool,
    as_json: bool,
) -> None:
    """Run the same cases through two set-ups, with equal budgets and criteria.

    A set-up is `current`, a route such as `direct` or `team`, `role:NAME`, `model:NAME` or `version:ID`, or
    several of them with commas between.
    """
    from holdco.company.evaluations import beginning

    desk = open_desk(takes_text=True)
    _see_through(
        desk, desk.act(beginning.compare, one, other, wanted, trials, _micros(limit)), no_wait, as_json
    )


@click.group()
def evaluation() -> None:
    """See past evaluations and comparisons, or cancel one."""


@evaluation.command("list")
@click.option("--limit", type=click.IntRange(1, 10**6), default=20, show_default=True, help="How many.")
@json_option
def list_evaluations(limit: int, as_json: bool) -> None:
    """The latest, newest first."""
    found = open_desk().read(latest, limit)
    if as_json:
        print_json([_as_data(each) for each in found])
        return
    print_table(
        ("evaluation", "passed", "cost", "outcome"),
        (
            (
                wording.title(each),
                ", ".join(wording.cells(score)[0] for _, score in each.setups),
                dollars(each.whole.usd),
                wording.state(each),
            )
            for each in found
        ),
        "No evaluations. Begin one with `holdco eval`.",
    )


@evaluation.command("show")
@click.argument("label", metavar="ID")
@json_option
def show_evaluation(label: str, as_json: bool) -> None:
    """Its pass rates, and why each trial that did not pass did not."""
    _show(open_desk().read(report, evaluation_number(label)), as_json)


@evaluation.command("cancel")
@click.argument("label", metavar="ID")
def cancel_evaluation(label: str) -> None:
    """Cut the trials that have yet to end."""
    from holdco.company.evaluations import trials

    open_desk().act(trials.cancel, number := evaluation_number(label))
    say(f"{evaluation_label(number)} is cancelled.")


@click.group()
def case() -> None:
    """List the cases, or make one from past work."""


@case.command("list")
@json_option
def list_cases(as_json: bool) -> None:
    """Each case, with its role or route."""
    from holdco.company import settings
    from holdco.company.evaluations import cases

    desk = open_desk()
    found, problems = cases.read(desk.workspace.root, desk.act(settings.current).directions)
    for problem in problems.values():
        click.echo(f"Warning: {one_line(problem, 1000)}", err=True)
    rows = [(each.label, each.subject, each.file.task.title, each.path) for each in found]
    if as_json:
        print_json([dict(zip(("case", "of", "title", "path"), row, strict=True)) for row in rows])
    else:
        empty = (
            "No cases. Make one with `holdco case make TASK`, or write directions/DIRECTION/cases/NAME.toml."
        )
        print_table(("case", "of", "title"), (row[:3] for row in rows), empty)


@case.command("make")
@click.argument("task")
@click.option("--step", type=int, help="Make the case of the role that did this step, and not the chain's.")
@click.option("--run", type=int, help="The same, from one run: see `holdco task show TASK --runs`.")
@click.option("--name", help="The task's id by default.")
@json_option
def make_case(task: str, step: int | None, run: int | None, name: str | None, as_json: bool) -> None:
    """Write a case with a task's brief, files, memory and the replies that its tools got."""
    from holdco.company.evaluations import recording

    desk, number = open_desk(), task_number(task)
    if step is not None:
        if run is not None:
            raise click.UsageError("Give --step or --run, not both.")
        by_step = {each.step: each.id for each in desk.act(recording.executors_runs, number)}
        if not (run := by_step.get(step)):
            raise Refusal("unknown_run", f"No role has worked on step {step} of {task}.")
    made = desk.act(recording.make_case, number, run, name)
    if as_json:
        print_json({"case": made.label, "path": made.path})
    else:
        say(f"Wrote {made.path}. Read it, then run `holdco eval {made.label}`.")


def _micros(typed: str | None) -> int | None:
    return None if typed is None else Dimension.USD.parse(typed)


def _see_through(desk: Desk, number: int, no_wait: bool, as_json: bool) -> Report:
    """A runtime that is running performs it. If there is none, or it ends first, this process does."""
    from holdco.company.evaluations import trials

    def has_come_to_rest() -> bool:
        if (now := desk.read(report, number)).is_over or now.halted_by:
            return True
        if lock := try_lock(desk.workspace):
            with lock:
                run_here(desk, trials_only=True)
        return bool(lock)

    if not no_wait:
        count = len(desk.read(report, number).whole.tried)
        click.echo(f"{evaluation_label(number)}: {counted(count, 'trial')}. Ctrl-C cancels it.", err=True)
        try:
            wait_until(has_come_to_rest, float("inf"))
        except KeyboardInterrupt:
            if not desk.read(report, number).is_over:
                desk.act(trials.cancel, number)
            raise
    _show(found := desk.read(report, number), as_json)
    if not (found.is_over or no_wait):
        raise Refusal("unfinished", f"{found.evaluation.label} has not ended. It goes on when the work does.")
    return found


def _show(found: Report, as_json: bool) -> None:
    if as_json:
        print_json(_as_data(found))
        return
    say(wording.title(found), "")
    print_table(
        ("case", *wording.COLUMNS), ((name, *wording.cells(each)) for name, each in wording.rows(found)), ""
    )
    section("Not passed", wording.failures(found))
    say("", *wording.conclusion(found))


def _as_data(found: Report) -> dict[str, Any]:
    row = found.evaluation
    return {
        "id": row.label,
        "outcome": found.whole.outcome if found.is_over and not found.is_comparison else None,
        "better": found.better,
        "difference": _estimate(found.difference),
        "conclusion": wording.conclusion(found),
        "scripted": bool(row.is_scripted),
        "usd_limit": usd(row.usd_limit),
        "started_by": row.started_by,
        "created_at": iso(row.created_at),
        "finished_at": iso(row.finished_at),
        "setups": [
            {
                "name": name,
                **_figures(score),
                "cases": [_case_data(label, own) for label, own in score.by_case.items()],
            }
            for name, score in found.setups
        ],
    }


def _case_data(label: str, score: Score) -> dict[str, Any]:
    trials = [
        {"state": trial.state, "reason": reason, "usd": usd(cost), "seconds": seconds(trial.milliseconds)}
        for trial, cost, reason in score.tried
    ]
    return {"case": label, "of": score.tried[0].trial.subject, **_figures(score), "trials": trials}


def _figures(score: Score) -> dict[str, Any]:
    return {
        "passed": score.passed,
        "ended": score.ended,
        "unjudged": score.unjudged,
        "pass_rate": _estimate(score.rate),
        "usd": usd(score.usd),
        "seconds": seconds(score.milliseconds),
        "interventions": score.interventions,
    }


def _estimate(found: Estimate | None) -> dict[str, float] | None:
    return None if found is None else {key: round(value, 4) for key, value in found._asdict().items()}


COMMANDS = [evaluate, compare, evaluation, case]
