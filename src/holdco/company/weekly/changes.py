"""The change of rule that goes with a mark: one more line in one role's instructions, in one direction."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from holdco.company import settings
from holdco.company.weekly.findings import Finding
from holdco.company.weekly.groups import Mark
from holdco.names import HOLDING, is_temporary
from holdco.store.transaction import Tx
from holdco.workspace.revisions import Data

# Code's wording quotes no reason: a role's text must not become an instruction unless it was written as one.
WORDING = {
    Mark.EXECUTOR: "Before you hand in, check your work against each criterion in turn, and mend what fails.",
    Mark.CRITERION: "A criterion must be one that the result alone settles, yes or no. Write and read it so.",
    Mark.HANDOFF: "When you hand work on, pass on every requirement, figure and constraint in full.",
    Mark.SOURCE: "Before you rely on a source, check its date, compare it with another, and state any doubt.",
}


@dataclass(frozen=True)
class Change:
    direction: str
    role: str
    line: str

    @property
    def path(self) -> str:
        return f"directions/{self.direction}/roles/{self.role}.toml"

    @property
    def diff(self) -> str:
        """Without context, so that it stays true when another item adds to the same role first."""
        return f"--- a/{self.path}\n+++ b/{self.path}\n@@ the end of instructions @@\n+{self.line}\n"


def role_to_change(findings: Sequence[Finding], mark: Mark) -> str:
    roles = (
        each.setter if mark is Mark.CRITERION else each.giver if mark is Mark.HANDOFF else each.role
        for each in findings
    )
    return Counter(roles).most_common(1)[0][0]


def objection(tx: Tx, change: Change) -> str | None:
    role = settings.current(tx).roles(change.direction).get(change.role)
    if not role or is_temporary(change.role):
        return f"{change.role} is not a standing role of {change.direction}"
    if change.direction == HOLDING:
        return "the holding's own roles are shared, so only you change them"
    if change.line in role.file.instructions:
        return f"{change.role} is already told so"
    return None


def is_copy(tx: Tx, change: Change) -> bool:
    return settings.current(tx).roles(change.direction)[change.role].path != change.path


def cost_of_copy(tx: Tx, change: Change) -> str:
    shared = settings.current(tx).roles(change.direction)[change.role].path
    missed = f"edits of {shared}, even to its limits," if shared else "releases of the built-in role"
    return f"Once {change.role} is copied, later {missed} no longer reach {change.direction}."


def changed_keys(tx: Tx, change: Change) -> Data:
    """A shared or built-in role is copied into the direction, since the others have no part in this."""
    now = settings.current(tx)
    role = now.roles(change.direction)[change.role]
    keys: Data = {"instructions": f"{role.file.instructions.rstrip()}\n{change.line}\n"}
    usual = now.usual_roles(change.direction, role.file.duty)
    if role.path != change.path and next(usual, None) is not role:
        keys["on_request"] = True  # or, being nearer, the copy could take over its duty
    return keys
