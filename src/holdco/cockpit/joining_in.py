"""The commands with which the founder joins in the work on the selected task."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Literal

from holdco.cockpit.commands import Command
from holdco.cockpit.dialogs.by_hand import ReturnDialog, ReviseDialog, TakeDialog
from holdco.company import lending
from holdco.company.contracts import STEERING
from holdco.company.tasks import State, Task
from holdco.refusal import Refusal
from holdco.views.software import BranchFacts

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

Verb = Literal["revise", "take", "return"]


def offered(app: "Cockpit", task: Task, branch: BranchFacts | None) -> Iterator[Command]:
    """Those that are likely to be of use. The rules have the last word."""
    if task.route == STEERING:
        return
    if task.state == State.DONE and not task.parent:
        yield Command(f"Revise {task.label}", "R", partial(begin, app, "revise", task))
    if branch and branch.landed:
        yield Command(
            f"Push the branch of {task.label}, on a card", "", partial(_send_out, app, task, "push")
        )
        yield Command(
            f"Open a pull request for {task.label}, on a card", "", partial(_send_out, app, task, "open_pr")
        )
    if task.wait == lending.LENT:
        yield Command(f"Show the folder of {task.label}", "e", partial(begin, app, "take", task))
        yield Command(f"Give {task.label} back (return)", "E", partial(begin, app, "return", task))
    # A revision in work/ has no base until it touches a file, but what it landed can be lent.
    elif (task.base or (task.round and not task.finished_at)) and task.state != State.CANCELLED:
        yield Command(f"Take {task.label} in hand", "e", partial(begin, app, "take", task))


async def begin(app: "Cockpit", verb: Verb, task: Task) -> None:
    if verb == "revise" and task.state != State.DONE:
        raise Refusal("not_done", f"{task.label} is {task.state}, and only done work is revised.")
    if verb == "return" and task.wait != lending.LENT:
        raise Refusal("not_lent", f"{task.label} is not with you. Press e to take it.")
    dialogs = {"revise": ReviseDialog, "take": TakeDialog, "return": ReturnDialog}
    await app.push_screen(dialogs[verb](app, task))


async def _send_out(app: "Cockpit", task: Task, action: str) -> None:
    from holdco.runtime.shipping.sending_out import offer

    card = await app.at_desk(offer, task.id, action, {})
    await app.board.reload()
    if card.state == "open":
        app.footer.say(f"{card.label} waits for your approval in the founder queue, with the whole diff.")
    else:
        app.footer.say(f"You have approved this on {card.label}. The runtime sends it.")
