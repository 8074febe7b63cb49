"""The founder asks for a landed branch to be pushed, or for its pull request. Either only raises a card."""

import asyncio
from collections.abc import Mapping
from uuid import uuid4

from holdco.company.cards import Card
from holdco.company.software import shipping
from holdco.runtime.desk import Desk
from holdco.runtime.shipping import shipments
from holdco.tools.repository import Repository


def offer(desk: Desk, task_id: int, action: str, given: Mapping[str, str]) -> Card:
    """`given` takes the place of a pull request's usual title or body."""
    desk.learn_secrets()
    source = desk.act(shipping.landed, task_id)
    call = desk.act(shipping.usual_call, task_id, action)
    assert call
    name, words = call[0], {key: given.get(key, text) for key, text in call[1].items()}
    ours = Repository(desk.workspace.repository(source.task.direction))
    proposal = asyncio.run(shipments.propose(ours, source, name, words, desk.vault.found_in, str(uuid4())))
    return desk.act(shipping.offer, source.branch, proposal)
