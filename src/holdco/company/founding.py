"""The founder opens a direction, with settings that no role may give: a repository, its setup, its checks.

They are kept out of `Opening`, which roles fill in too.
"""

import shutil
import tomllib
from dataclasses import replace

from holdco.company import organisation, settings
from holdco.company.opening import Opened, Opening, open_direction
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.workspace.direction_templates import find_template
from holdco.workspace.layout import HOLDING_FILE, Workspace, direction_file
from holdco.workspace.revisions import Data
from holdco.workspace.schema import DirectionFile
from holdco.workspace.validation import validate

OWN_LEAD, ACTIONS_FILE = "lead", "actions.toml"


def open_as_founder(tx: Tx, opening: Opening, software: Data) -> Opened:
    """`software` replaces those keys of the template. A refusal leaves nothing."""
    path, folder = direction_file(opening.name), tx.root / "directions" / opening.name
    declared = _declare_actions(tx, opening.template) if opening.template else ()
    opened = replace(open_direction(tx, opening), declared=declared)
    try:
        changes = dict(software)
        # A template may keep its lead idle until there is a goal to pursue.
        is_idle = not settings.current(tx).lead_of(opening.name)
        if is_idle and (opening.goal or "").strip() and (folder / "roles" / f"{OWN_LEAD}.toml").exists():
            changes["lead"] = OWN_LEAD
        if changes:
            validate(DirectionFile, organisation.in_force(tx, path) | changes, path)
            organisation.amend(
                tx, {(path, (key,)): value for key, value in changes.items()}, "It was opened so"
            )
    except Refusal as refusal:
        shutil.rmtree(folder)
        raise Refusal(refusal.code, f"{refusal.sentence} Nothing was opened.") from None
    return opened


def _declare_actions(tx: Tx, typed: str) -> tuple[str, ...]:
    """An action runs outside the sandbox, so only a shipped template brings any.

    One that holding.toml has already stays as it is, and so does the mandate's word on it.
    """
    holding, template = settings.current(tx).holding, find_template(Workspace(tx.root), typed)
    if not (template.is_shipped and (file := template.folder / ACTIONS_FILE).exists()):
        return ()
    brought = tomllib.loads(file.read_text("utf-8"))["actions"]
    if new := {name: action for name, action in brought.items() if name not in holding.actions}:
        allowed = [*dict.fromkeys((*holding.mandate.capabilities, *new))]
        organisation.amend(
            tx,
            {(HOLDING_FILE, ("mandate", "capabilities")): allowed}
            | {(HOLDING_FILE, ("actions", name)): action for name, action in new.items()},
            f"The template {typed} needs these actions",
        )
    return tuple(new)
