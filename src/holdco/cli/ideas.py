"""`holdco idea ...`"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from holdco.cli.context import open_desk
from holdco.cli.output import iso, json_option, print_json, print_table, say, section
from holdco.names import idea_label, idea_number, task_label

if TYPE_CHECKING:
    from holdco.company.portfolio.ideas import Idea

RATING = click.IntRange(1, 5)


@click.group()
def idea() -> None:
    """Add, list, reject and scout for ideas for directions."""


@idea.command()
@click.argument("title")
@click.option("--hypothesis", default="", help="Who will do what, in a form that a measurement could refute.")
@click.option("--demand", type=RATING, help="From low to high.")
@click.option("--competition", type=RATING, help="From low to high.")
@click.option("--cost", type=RATING, help="Of a first test, from low to high.")
@click.option("--grounds", default="", help="What speaks for it.")
@click.option(
    "--source", "sources", multiple=True, help="Evidence. A rejected or closed idea needs a new one."
)
def add(title: str, sources: tuple[str, ...], **case: Any) -> None:
    """Add an idea, and print its id."""
    from holdco.company.portfolio import ideas

    desk = open_desk(takes_text=True)
    say(desk.act(ideas.add, title, ideas.Case(sources=list(sources), **case)).label)


@idea.command("list")
@json_option
def list_ideas(as_json: bool) -> None:
    """Every idea, with what became of it."""
    from holdco.views.stories import ideas

    found = open_desk().read(ideas)
    if as_json:
        print_json([*map(_as_data, found)])
        return
    print_table(
        ("id", "title", "demand", "competition", "cost", "state"),
        (
            (each.label, each.title, each.case.demand, each.case.competition, each.case.cost, each.fate)
            for each in found
        ),
        'No ideas. Add one with `holdco idea add "TITLE"`, or have roles look: `holdco idea scout`.',
    )


@idea.command()
@click.argument("label", metavar="ID")
@json_option
def show(label: str, as_json: bool) -> None:
    """An idea, with its grounds and sources."""
    from holdco.company.portfolio import ideas

    found = open_desk().act(ideas.get, idea_number(label))
    if as_json:
        print_json(_as_data(found))
        return
    say(f"{found.label}  {found.title}", f"By {found.author}. It is {found.fate}")
    section("Hypothesis", [found.case.hypothesis])
    section("Ratings", [found.case.ratings, found.case.grounds])
    section("Sources", found.case.sources)
    section("It brings back", [idea_label(found.follows)] if found.follows else [])


@idea.command()
@click.argument("label", metavar="ID")
@click.argument("reason")
def reject(label: str, reason: str) -> None:
    """Reject an idea. It comes back only with new evidence."""
    from holdco.company.portfolio import ideas

    desk = open_desk(takes_text=True)
    say(f"{desk.act(ideas.reject, idea_number(label), reason).label} is rejected.")


@idea.command()
@click.option("--focus", default="", help="Where to look.")
def scout(focus: str) -> None:
    """Have the scout and the analyst look for ideas now. Prints their task's id.

    They read the evidence that you put in directions/holding/work/.
    """
    from holdco.company.portfolio import inquiries

    desk = open_desk(takes_text=True)
    say(task_label(desk.act(inquiries.scout, focus)))


def _as_data(found: "Idea") -> dict[str, Any]:
    return {
        "id": found.label,
        **{name: getattr(found, name) for name in ("title", "state", "reason", "direction", "author")},
        **asdict(found.case),
        "task": found.task and task_label(found.task),
        "follows": found.follows and idea_label(found.follows),
        "added_at": iso(found.added_at),
    }


COMMANDS = [idea]
