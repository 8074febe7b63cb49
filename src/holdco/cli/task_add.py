"""`holdco task add`"""

from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from holdco.amounts import Dimension
from holdco.cli.context import open_desk
from holdco.cli.output import say
from holdco.company.contracts import PRIORITIES
from holdco.decoding import LARGEST_ATTACHMENT_BYTES, decode
from holdco.names import direction_of, task_label, task_number
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk

if TYPE_CHECKING:
    from holdco.company.attached import Document

MOST_ATTACHMENTS = 50


@click.command()
@click.argument("direction")
@click.argument("title")
@click.option("--kind", type=click.Choice(list(PRIORITIES), case_sensitive=False), default="feature")
@click.option("--route", default="planned", help="planned (the default), direct, team, panel or a workflow.")
@click.option("--role", help="The executor, where the direction has several.")
@click.option("--brief", type=click.File("rb"), help="A file with the goal in full; - for standard input.")
@click.option(
    "--attach", type=click.File("rb"), multiple=True, help="A text, document or picture for the roles."
)
@click.option("--criterion", "criteria", multiple=True, help="Something that the reviewer holds it to.")
@click.option(
    "--check", "checks", multiple=True, metavar="COMMAND", help="A command, or a check such as @exists PATH."
)
@click.option("--write", multiple=True, metavar="GLOB", help="What it may change. By default, everything.")
@click.option("--protect", multiple=True, metavar="GLOB", help="What it may not change.")
@click.option("--constraint", "constraints", multiple=True, help="Something that every step must respect.")
@click.option(
    "--output", "outputs", multiple=True, metavar="NAME=TYPE", help="A value that it must hand off."
)
@click.option("--reviewer", help="The reviewer, where the direction has several.")
@click.option("--qa", metavar="ROLE", help="A role that judges it again, after the review.")
@click.option("--accept", "founder_accepts", is_flag=True, help="Ask you, on a card, before it lands.")
@click.option(
    "--pilot", is_flag=True, help="Accept a reference, then the method on a sample, then the whole."
)
@click.option("--limit", "usd", metavar="USD", help="Its ceiling, in place of usd_per_task.")
@click.option("--deadline", help="Such as 12h or 2030-01-31. A missed one escalates.")
@click.option("--uses", multiple=True, metavar="RESOURCE", help="One of [resources] in holding.toml.")
@click.option("--after", multiple=True, metavar="ID", help="A task that must be done first.")
def add(
    direction: str,
    brief: IO[bytes] | None,
    attach: tuple[IO[bytes], ...],
    after: tuple[str, ...],
    **fields: Any,
) -> None:
    """Give a direction, or a team such as site/engineering, a task. Prints its id."""
    from holdco.company.intake import add_task
    from holdco.workspace.schema import TaskOrder
    from holdco.workspace.validation import validate

    fields = {name: list(value) if isinstance(value, tuple) else value for name, value in fields.items()}
    fields["outputs"] = {
        name: kind or "string" for name, _, kind in (each.partition("=") for each in fields["outputs"])
    }
    fields["usd"] = fields["usd"] and Dimension.USD.figure(Dimension.USD.parse(fields["usd"]))
    order = validate(TaskOrder, fields | {"brief": _text_of(brief) if brief else ""}, "The task")
    if len({Path(file.name).name for file in attach[:MOST_ATTACHMENTS]}) != len(attach):
        raise Refusal(
            "bad_attachments", f"Attach up to {MOST_ATTACHMENTS} files, each with a different name."
        )
    desk = open_desk()
    attachments = {Path(file.name).name: _attachment(desk, direction, file) for file in attach}
    desk.learn_secrets()
    say(task_label(desk.act(add_task, direction, order, [task_number(each) for each in after], attachments)))


def _attachment(desk: Desk, unit: str, file: IO[bytes]) -> "str | Document":
    import asyncio

    from holdco.company import settings, units
    from holdco.company.privacy import personal_data
    from holdco.tools import documents, formats

    now, direction = desk.act(settings.current), direction_of(desk.act(units.find_open, unit))
    personal_data.refuse_to_attach(now.authority(direction), desk.workspace.work(direction), file.name)
    language = now.language(direction)
    return asyncio.run(documents.as_attachment(file.name, file.read(formats.LARGEST_BYTES + 1), language))


def _text_of(file: IO[bytes]) -> str:
    if len(raw := file.read(LARGEST_ATTACHMENT_BYTES + 1)) > LARGEST_ATTACHMENT_BYTES:
        raise Refusal(
            "too_large", f"{file.name} is larger than the limit of {LARGEST_ATTACHMENT_BYTES:,} bytes."
        )
    if (text := decode(raw)) is None:
        raise Refusal("not_text", f"{file.name} is not a text file. Save it as text, Markdown or CSV.")
    return text
