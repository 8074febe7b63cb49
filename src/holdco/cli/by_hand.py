"""The commands under `holdco task` with which the founder joins in the work."""

import click

from holdco.cli.context import open_desk, wait_until
from holdco.cli.output import say
from holdco.names import task_label, task_number
from holdco.refusal import Refusal
from holdco.text import listed

LETTING_GO_SECONDS = 600
id_argument = click.argument("label", metavar="ID")


@click.command()
@id_argument
@click.argument("text")
def revise(label: str, text: str) -> None:
    """Reopen finished work, with what to change. In a repository, it goes on on the same branch."""
    from holdco.company import revising

    desk = open_desk(takes_text=True)
    say(f"{desk.act(revising.revise, task_number(label), text).label} is queued again.")


@click.command()
@id_argument
def take(label: str) -> None:
    """Borrow a task's files to change them by hand. Prints their folder; its roles wait meanwhile."""
    from holdco.company import lending, tasks
    from holdco.runtime.software.by_hand import lent_folder

    desk = open_desk()
    task = desk.act(lending.take, task_number(label))
    if task.wait != lending.LENT:
        click.echo("Waiting for its roles to let go...", err=True)

    def has_stopped_waiting() -> object:
        return lent_folder(desk, task.id) or desk.act(tasks.get, task.id).finished_at

    wait_until(has_stopped_waiting, LETTING_GO_SECONDS)
    if not (folder := lent_folder(desk, task.id)):
        desk.act(lending.take, task.id)  # which refuses, if it has been cancelled meanwhile
        raise Refusal("busy", f"A call or a command of {task.label} has not ended. Run this again.")
    say(str(folder))
    click.echo(f"When you have finished: holdco task return {task.label}", err=True)


@click.command("return")
@id_argument
@click.option("--note", default="", help="For its roles.")
def give_back(label: str, note: str) -> None:
    """Give a task back. Your changes are committed, and go on through its checks and its review."""
    from holdco.runtime.software import by_hand

    desk = open_desk(takes_text=True)
    returned = by_hand.give_back(desk, number := task_number(label), note)
    how = "with your changes" if returned.has_changed else "from where it stood, since you changed nothing"
    say(f"{task_label(number)} goes on, {how}.")
    if returned.ignored:
        say(f"Not kept, since git ignores them: {listed(returned.ignored)}.")


@click.command()
@click.argument("number", type=click.IntRange(1, 2**62))
def output(number: int) -> None:
    """Print the whole of a command's output that was cut in the middle."""
    from holdco.company import outputs

    say(open_desk().act(outputs.read, number))


COMMANDS = [revise, take, give_back, output]
