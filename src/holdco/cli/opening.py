"""`holdco direction open`"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from holdco.amounts import Dimension, dollars
from holdco.cli.budgets import read_limits
from holdco.cli.context import open_desk
from holdco.cli.output import json_option, print_json, say, section
from holdco.company import units
from holdco.names import idea_number, task_number
from holdco.runtime.desk import Desk
from holdco.views.portfolio import status
from holdco.workspace.secrets import file_of

if TYPE_CHECKING:
    from holdco.workspace.schema import DirectionFile


@click.command("open")
@click.argument("name")
@click.argument("limits", nargs=-1, required=True, metavar="DIMENSION=AMOUNT...")
@click.option("--template", help="One from `holdco template list`. By default, a plain direction.")
@click.option("--goal", help="What it is for. A lead steers by it.")
@click.option("--title", help="Shown beside its name.")
@click.option("--idea", metavar="ID", help="The idea that it tests.")
@click.option("--hypothesis", help="What it tests. By default, its idea's.")
@click.option("--research", is_flag=True, help="Research it first, and decide at the gate.")
@click.option("--deadline", help="When it is reviewed, such as 30d or 2030-01-31.")
@click.option("--stop-when", multiple=True, metavar="CRITERION", help="Such as 'usd_spent > 8'.")
@click.option("--remember", "memory", multiple=True, metavar="TEXT", help="Its starting memory.")
@click.option("--capability", "capabilities", multiple=True, help="In place of the template's.")
@click.option("--design", metavar="TASK", help="An organisation from `holdco direction design`.")
@click.option("--repo", metavar="PATH", help="Your git checkout. Each task lands on a branch of its own.")
@click.option("--base", metavar="BRANCH", help="What tasks start from. By default, its default branch.")
@click.option("--setup", multiple=True, metavar="COMMAND", help="Makes a fresh checkout build.")
@click.option("--check", "checks", multiple=True, metavar="COMMAND", help="What every task must pass.")
@json_option
def open_new(name: str, limits: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Create a direction, with a budget such as usd=5 out of the holding's. If refused, it leaves nothing."""
    from holdco.company import settings
    from holdco.company.founding import open_as_founder
    from holdco.company.opening import Opening
    from holdco.runtime.checkups.checkup import secret_notes

    wanted, per = read_limits(limits)
    if Dimension.USD not in wanted:
        raise click.UsageError("Give it a dollar budget, such as usd=5. usd=none draws on the holding's.")
    software = _software(*(given.pop(key) for key in ("repo", "base", "setup", "checks")))
    desk = open_desk(takes_text=True)
    given["idea"] = given["idea"] and idea_number(given["idea"])
    given["design"] = given["design"] and task_number(given["design"])
    given["capabilities"] = list(given["capabilities"]) or None
    opened = desk.act(open_as_founder, Opening(name, wanted, per, **given), software)
    now = desk.act(settings.current)
    lacks = [f"{each}: the mandate in holding.toml allows less." for each in opened.narrowed]
    lacks += [
        f"{action}: holding.toml has no such action. Once it has, add it to the capabilities of the "
        f"mandate and of {' and '.join(paths)}, and of each team that needs it."
        for action, paths in opened.left_out.items()
    ]
    lacks += secret_notes(desk, now, name)
    steps = [
        f"The action {each} has been added to holding.toml and its mandate. "
        f"{now.holding.actions[each].description}."
        for each in opened.declared
    ]
    steps += _what_happens_next(desk, name, now.direction(name))
    if as_json:
        not_given = [*opened.narrowed, *opened.left_out]
        print_json({"name": name, "not_given": not_given, "notes": lacks, "next": steps})
        return
    limit = wanted[Dimension.USD]
    funds = "the holding's budget" if limit is None else dollars(limit)
    say(f"Opened {name} with {funds}, in directions/{name}/.")
    section("Goal", [goal] if (goal := now.goal(name)) else [])
    section("It does not get", lacks)
    section("Next", steps)


def _software(
    repo: str | None, base: str | None, setup: Sequence[str], checks: Sequence[str]
) -> dict[str, Any]:
    said = {"repo": repo if repo is None else _checkout(repo), "base": base}
    commands = {"setup": list(setup) or None, "checks": list(checks) or None}
    return {key: value for key, value in (said | commands).items() if value is not None}


def _checkout(typed: str) -> str:
    """As an absolute path, since direction.toml reads a relative one from the workspace."""
    folder = file_of(Path.cwd(), typed).resolve()
    is_bare = (folder / "HEAD").is_file() and (folder / "objects").is_dir()
    if not typed or not (is_bare or (folder / ".git").exists()):
        raise click.BadParameter(
            f"{typed!r} is not the top folder of a git repository on this machine.", param_hint="--repo"
        )
    return str(folder)


def _what_happens_next(desk: Desk, name: str, file: "DirectionFile") -> list[str]:
    steps = [f"Put the files that it should work from in directions/{name}/work/."]
    if file.repo:
        steps = [f"Each task lands on a branch {file.branch_prefix}... of {file.repo}, for you to merge."]
        if not file.checks:
            steps.append(
                f"No test is required of its tasks until directions/{name}/direction.toml has checks."
            )
    if file.research:
        steps.append(
            f"Three roles research it, and it then comes to the gate: `holdco direction show {name}`."
        )
    elif lead := file.lead:
        steps += [
            f"Its lead, the role {lead}, drafts a roadmap, and files tasks once you have approved it.",
            f"See `holdco card list` and `holdco roadmap {name}`.",
        ]
    elif file.first_tasks:
        steps.append("Its first tasks are queued: see `holdco task list`.")
    elif inboxes := [each.inbox for each in file.triggers.values() if each.inbox]:
        steps.append(f"Each file that you drop into directions/{name}/{inboxes[0]}/ becomes a task.")
    else:
        steps.append(f'It does the tasks that you give it: `holdco task add {name} "TITLE"`.')
    holding = desk.read(status)
    if holding.state != units.UnitState.ACTIVE:
        steps.append(f"The holding is {holding.state}, so nothing moves until `holdco resume`.")
    if not holding.runtime_pid:
        steps.append("No runtime is running. Start one with `holdco` or `holdco run`.")
    return steps
