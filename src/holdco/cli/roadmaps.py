"""`holdco roadmap`"""

from typing import TYPE_CHECKING, Any

import click

from holdco.cli.context import find_unit, open_desk
from holdco.cli.output import json_option, print_json, say, section
from holdco.names import HOLDING, card_label, direction_of
from holdco.refusal import Refusal
from holdco.text import one_line

if TYPE_CHECKING:
    from holdco.company.leads.roadmaps import Milestone
    from holdco.views.organisation import Roadmap


@click.command()
@click.argument("direction")
@click.option(
    "--reached", metavar="MILESTONE", help="Raise the card of this checkpoint, by its title or number."
)
@json_option
def roadmap(direction: str, reached: str | None, as_json: bool) -> None:
    """A direction's milestones, whether they are approved, and the tasks of each."""
    from holdco.company.leads import checkpoints
    from holdco.views import organisation

    desk = open_desk()
    if (name := find_unit(desk, direction).name) == HOLDING or name != direction_of(name):
        raise Refusal("not_a_direction", f"A roadmap belongs to a direction, which {name} is not.")
    if reached is not None:
        raised = desk.act(checkpoints.declare, name, reached)
        if as_json:
            print_json({"card": raised.label})
        else:
            say(f"{raised.label}  {raised.title}", f"Accept it with `holdco card approve {raised.label}`.")
        return
    found = desk.read(organisation.roadmap, name)
    state, sentence = _standing(name, found)
    milestones = [_milestone_as_data(each, found) for each in found.milestones]
    if as_json:
        facts = {"direction": name, "lead": found.lead, "goal": found.goal, "state": state}
        draft = [
            {"title": each.title, "outcome": each.outcome, "checkpoint": each.is_checkpoint}
            for each in found.draft
        ]
        card = card_label(found.card) if found.card else None
        print_json(facts | {"milestones": milestones, "card": card, "draft": draft})
        return
    say(f"{name}: {one_line(found.goal, 400) or 'no goal'}", sentence)
    for number, each in enumerate(milestones, start=1):
        tasks = [f"{task['id']} {task['state']}: {task['title']}" for task in each["tasks"]]
        heading = f"{number}. {one_line(each['title'], 300)}{_marks(found.milestones[number - 1])}"
        section(heading, [each["outcome"], *(tasks or ["No tasks."])])
    drafted = enumerate(found.draft, start=1)
    section("The draft", (f"{at}. {each.title}{_marks(each)}: {each.outcome}" for at, each in drafted))


def _standing(direction: str, found: "Roadmap") -> tuple[str, str]:
    if not found.lead:
        return "no_lead", f"It has no lead, so nobody drafts a roadmap. Set `lead` for {direction}."
    if found.card:
        before = " The approved one stands meanwhile." * found.is_approved
        return "waiting", f"A draft by {found.lead} waits for you on {card_label(found.card)}.{before}"
    if found.is_approved:
        return "approved", f"The roadmap is approved, and {found.lead} files tasks within it."
    if found.milestones:
        return "outdated", "This roadmap was approved for an earlier goal, so its tasks wait for a new one."
    return "none", f"No roadmap is approved, and {found.lead} has no draft waiting."


def _marks(milestone: "Milestone") -> str:
    checkpoint = "checkpoint, accepted" if milestone.is_passed else "checkpoint"
    marks = ["reached"] * milestone.is_reached + [checkpoint] * milestone.is_checkpoint
    return f" ({'; '.join(marks)})" if marks else ""


def _milestone_as_data(milestone: "Milestone", found: "Roadmap") -> dict[str, Any]:
    own = (line.task for line in found.tasks if line.task.milestone == milestone.title)
    return {
        "title": milestone.title,
        "outcome": milestone.outcome,
        "checkpoint": milestone.is_checkpoint,
        "reached": milestone.is_reached,
        "accepted": milestone.is_passed,
        "tasks": [{"id": task.label, "title": task.title, "state": task.state} for task in own],
    }


COMMANDS = [roadmap]
