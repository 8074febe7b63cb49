"""The commands under `holdco task` that send a landed branch out, and bring back what is said of it."""

from collections.abc import Callable
from typing import Any

import click

from holdco.cli.by_hand import id_argument
from holdco.cli.context import open_desk
from holdco.cli.output import say
from holdco.names import task_number
from holdco.text import counted


@click.command()
@id_argument
def push(label: str) -> None:
    """Raise the card that pushes a task's branch, with the whole diff. Calls no model."""
    _offer(label, "push")


@click.command()
@id_argument
@click.option("--title", help="By default, the task's.")
@click.option("--body", help="By default, the summaries of its steps.")
def pr(label: str, **words: str | None) -> None:
    """Raise the card that pushes a task's branch and opens its pull request. Calls no model."""
    _offer(label, "open_pr", **{name: text for name, text in words.items() if text is not None})


@click.command()
@id_argument
def feedback(label: str) -> None:
    """Read a task's pull request now. New reviews and failed checks reopen the task."""
    import asyncio

    from holdco.company.software import shipping
    from holdco.runtime.shipping import pull_requests
    from holdco.tools.repository import Repository

    async def write(rule: Callable[..., Any], *arguments: Any) -> Any:
        return desk.act(rule, *arguments)

    desk = open_desk(takes_text=True)
    task = desk.act(shipping.landed, task_number(label)).task
    ours = Repository(desk.workspace.repository(task.direction))
    found = asyncio.run(pull_requests.look(write, ours, task.id, desk.vault, by_hand=True))
    if found.took_commits:
        say("Its branch has taken in what others pushed.")
    if found.remarks:
        say(f"{task.label} is reopened, with {counted(found.remarks, 'new remark')}.")
    elif not found.state:
        say(f"{task.label} has no pull request. `holdco task pr {task.label}` opens one.")
    elif found.state == "open" and task.state != "done":
        say(f"{task.label} is {task.state}. Anything new on its pull request waits until it is done.")
    else:
        say(f"The pull request of {task.label} is {found.state}, with nothing new.")


def _offer(label: str, name: str, **given: str) -> None:
    from holdco.runtime.shipping import sending_out

    card = sending_out.offer(open_desk(), task_number(label), name, given)
    if card.state == "open":
        say(f"{card.label} waits for your approval. Read it with `holdco card show {card.label}`.")
    else:
        say(f"You have approved this on {card.label}. The runtime sends it.")


COMMANDS = [push, pr, feedback]
