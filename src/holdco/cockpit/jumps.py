"""The palette's entries that go to a direction, a role, a card or a task."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from holdco.cockpit.commands import Command
from holdco.company.cards import Card
from holdco.views import finding
from holdco.views.finding import ID, FoundRole

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


def is_id(typed: str) -> bool:
    return bool(ID.fullmatch(typed))


def to_directions(cockpit: "Cockpit") -> Iterator[Command]:
    board = cockpit.board
    for each in board.overview.directions if board.overview else ():
        yield Command(f"Go to {each.name}  {each.title}", "", partial(board.show_unit, each.name))


async def to_roles(cockpit: "Cockpit") -> list[Command]:
    roles, found = await cockpit.reader.read(finding.roles), []
    for role in roles:
        name = role.name + f" of {role.direction}" * bool(role.direction)
        found.append(Command(f"Role {name}", "", partial(_show_role, cockpit, role)))
        if role.path:
            edit = partial(cockpit.board.commands.edit_file, role.path)
            found.append(Command(f"Edit the role {name}", "", edit))
    return found


async def to_work(cockpit: "Cockpit", typed: str) -> list[Command]:
    return [
        Command(
            f"{each.label} {each.title}",
            "",
            partial(_show_card, cockpit, each)
            if isinstance(each, Card)
            else partial(cockpit.board.show_task, each),
            f"{each.unit} · {each.state}",
        )
        for each in await cockpit.reader.read(finding.tasks_and_cards, typed)
    ]


async def _show_card(cockpit: "Cockpit", card: Card) -> None:
    """One that has left the queue is shown with its history."""
    if card.state != "open" or not await cockpit.board.show_card(card):
        await cockpit.board.commands.trace(card.label)


async def _show_role(cockpit: "Cockpit", role: FoundRole) -> None:
    await cockpit.board.commands.show("browsing.organisation:OrganisationScreen", role.direction, role.name)
