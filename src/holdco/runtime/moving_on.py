"""A stage's end and the choice of the next move commit together."""

from dataclasses import dataclass

from holdco.company import moves
from holdco.company.moves import Assignment, Inspection
from holdco.runtime.services import Conclusion
from holdco.store.transaction import Tx


@dataclass(slots=True)
class Moved:
    to: Assignment | Inspection | None  # None: the task has left its slot


def move_on(tx: Tx, task_id: int, conclusion: Conclusion | None) -> Moved:
    if conclusion:
        conclusion(tx)
    return Moved(moves.next_move(tx, task_id))
