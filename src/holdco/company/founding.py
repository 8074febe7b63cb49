"""The founder opens a direction, with settings that no role may give: a repository, its setup, its checks.

They are kept out of `Opening`, which roles fill in too.
"""

import shutil

from holdco.company import organisation, settings
from holdco.company.opening import Opened, Opening, open_direction
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.workspace.layout import direction_file
from holdco.workspace.revisions import Data
from holdco.workspace.schema import DirectionFile
from holdco.workspace.validation import validate

OWN_LEAD = "lead"


def open_as_founder(tx: Tx, opening: Opening, software: Data) -> Opened:
    """`software` replaces those keys of the template. A refusal leaves nothing."""
    path, folder = direction_file(opening.name), tx.root / "directions" / opening.name
    opened = open_direction(tx, opening)
    try:
        changes = dict(software)
        # A template may keep its lead idle until there is a goal to pursue.
        is_idle = not settings.current(tx).lead_of(opening.name)
        if is_idle and (opening.goal or "").strip() and (folder / "roles" / f"{OWN_LEAD}.toml").exists():
            changes["lead"] = OWN_LEAD
        if changes:
            validate(DirectionFile, organisation.in_force(tx, path) | changes, path)
            organisation.amend(tx, {(path, (key,)): value for key, value in changes.items()})
    except Refusal as refusal:
        shutil.rmtree(folder)
        raise Refusal(refusal.code, f"{refusal.sentence} Nothing was opened.") from None
    return opened
