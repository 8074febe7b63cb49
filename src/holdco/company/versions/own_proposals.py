"""A role's call of `propose_change`. It reaches the files of its own direction, and no others."""

import json
from collections.abc import Mapping

from holdco.company import gate, settings
from holdco.company.budgets.reservations import Held
from holdco.company.settings import Settings
from holdco.company.versions import proposals, versioning, versions
from holdco.names import HOLDING, is_temporary
from holdco.refusal import Refusal, mistake, nearest
from holdco.store.transaction import Tx
from holdco.text import one_line
from holdco.transcript import ToolResult
from holdco.workspace.layout import SHARED_FOLDERS, direction_file
from holdco.workspace.masking import masked
from holdco.workspace.revisions import Data

RULES = "rules"
RECENT = 5


def answer(tx: Tx, task_id: int, call_id: str, changes: Mapping[str, Data], reason: str) -> ToolResult | Held:
    """The proposal and the tool's result commit together, so a crash cannot repeat it."""
    if not (found := gate.current_run(tx, task_id)):
        return Held.PARKED
    (task, run), now = found, settings.current(tx)
    role = now.roles(direction := task.direction).get(run.role)
    if direction == HOLDING or is_temporary(run.role) or not (role and role.file.proposes):
        raise Refusal("not_permitted", "You may not propose changes.")
    if any(changes.values()):
        files = {_path(direction, name): {RULES: k} if name == RULES else k for name, k in changes.items()}
        with tx.acting_as(run.role):
            told = proposals.standing(proposals.propose(tx, direction, files, reason, task=task.id))
    else:
        told = _show(tx, now, direction, [*changes])
    return gate.finish_tool(
        tx, task, run.id, ToolResult(call_id, told), f"propose_change {one_line(', '.join(changes))}"
    )


def _path(direction: str, name: str) -> str:
    if name == RULES:
        return direction_file(direction)
    if name.partition("/")[0] not in SHARED_FOLDERS or name.count("/") != 1:
        raise Refusal("not_permitted", f"Only roles/NAME, workflows/NAME and {RULES} can be changed.")
    return f"directions/{direction}/{name.removesuffix('.toml')}.toml"


def _show(tx: Tx, now: Settings, direction: str, names: list[str]) -> str:
    files = {}
    for name in names:
        path = _path(direction, name)
        files[name] = (
            now.rules(direction).model_dump() if name == RULES else now.data(path) or now.inherited(path)
        )
        if not files[name]:
            known = [f"roles/{each}" for each in now.roles(direction)]
            known += [f"workflows/{each}" for each in now.workflows(direction)]
            raise mistake(f"There is no {name}.{nearest(name, known)}")
    recent = versions.where(
        tx, "direction = ? AND origin = 'proposal' ORDER BY id DESC LIMIT ?", direction, RECENT
    )
    shown = json.dumps(masked(files, versioning.mask_of(tx, now)), ensure_ascii=False)
    return "\n".join([shown, *(f"{each.label} ({each.summary}) is {each.state}." for each in recent)])
