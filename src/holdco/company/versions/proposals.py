"""Proposing a version. It changes nothing until its cases, or the founder, have passed it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from holdco.company import coherence, routes, settings, units
from holdco.company.cards import DEFAULT
from holdco.company.evaluations import beginning
from holdco.company.events import Event
from holdco.company.periods import DAY
from holdco.company.settings import Settings, schema_of
from holdco.company.versions import loosening, proofs, versioning, versions
from holdco.company.versions.versions import IS_OPEN, Change, Origin, State, Version
from holdco.names import FOUNDER, HOLDING, RUNTIME, card_label
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import one_line
from holdco.workspace.differences import changed
from holdco.workspace.layout import HOLDING_FILE, direction_file, folder_of
from holdco.workspace.masking import holds_mask
from holdco.workspace.revisions import Data
from holdco.workspace.validation import invalid, validate

MOST_OPEN = 5  # in one direction
LARGEST_CHARACTERS = 200_000


def propose(
    tx: Tx,
    direction: str,
    changes: Mapping[str, Data],
    reason: str,
    *,
    task: int | None = None,
    card: int | None = None,
    concerns: Sequence[str] = (),
) -> Version:
    """`changes` has, by path, the keys to set over the present file; None removes one.

    With `concerns`, it is a card even when its cases pass. With `card`, the founder has approved it
    there already, so only its cases can stop it.
    """
    now, reason = settings.current(tx), versions.checked_reason(tx, reason)
    units.find_open(tx, direction)
    if not reason and tx.actor != FOUNDER:
        raise Refusal("no_reason", "A proposal needs a reason.")
    every = [_change(now, direction, path, keys, tx.actor) for path, keys in changes.items()]
    if not (wanted := [each for each in every if any(changed(each.before, each.after))]):
        raise Refusal("no_change", f"That would change nothing in {direction}.")
    remarks = [*concerns, *(concern for each in wanted for concern in loosening.concerns(now, each))]
    check_together(now, direction, {each.path: each.after for each in wanted})
    shown = versioning.hidden(wanted, versioning.mask_of(tx, now))
    _check_bounds(tx, now, direction, shown)
    columns = {"reason": reason, "task": task, "card": card, "remarks": tx.clean("\n".join(remarks))}
    version = versions.add(tx, direction, Origin.PROPOSAL, shown, **columns)
    versions.note(tx, version, Event.VERSION_PROPOSED, version.summary)
    tx.stirred = True
    if tried := beginning.prove(tx, version):
        return tried
    return proofs.apply(tx, version) if card else proofs.ask(tx, version, "It has no cases to be tried on.")


def settings_under(tx: Tx, version_id: int) -> Settings:
    return settings.current(tx).with_files(versions.files_under(tx, version_id))


def standing(version: Version) -> str:
    """What its author is told."""
    if version.state == State.ASKING and version.card:
        return f"{version.label} is with the founder, as {card_label(version.card)}, which shows its diff."
    then = "the founder is asked" if version.remarks and not version.card else "it takes effect"
    return f"{version.label} is being tried on its cases. If they pass, {then}."


def check_together(now: Settings, direction: str, files: Mapping[str, Data]) -> None:
    draft = now.with_files(files)
    coherence.check(draft, {path: now.stored(path) for path in files})
    for name, workflow in draft.workflows(direction).items():
        if (path := draft.workflow_path(direction, name)) in files:
            try:
                routes.check_roles(draft, direction, workflow)
            except Refusal as refusal:
                raise invalid(path or name, refusal.sentence) from None


def _change(now: Settings, direction: str, path: str, keys: Data, author: str) -> Change:
    own, folder = (
        (HOLDING_FILE, "")
        if direction == HOLDING
        else (direction_file(direction), f"directions/{direction}/")
    )
    if path != own and not re.fullmatch(rf"{re.escape(folder)}(roles|workflows)/[^/]+\.toml", path):
        raise Refusal(
            "not_permitted",
            f"A proposal changes only roles, workflows and rules of {direction}, not {one_line(path, 80)}.",
        )
    coherence.check_path(path)
    change = Change(path, now.data(path), None, now.inherited(path))
    if not change.before:
        _check_name(now, direction, path)
    new = _set_over(change.before, {key: value for key, value in keys.items() if key != "revision"})
    if folder_of(path) == "workflows" and not change.before:
        new["designed_by"] = keys.get("designed_by") or author
    validate(schema_of(path), new, path)
    return change._replace(new=new)


def _set_over(present: Data, keys: Data) -> Data:
    merged = present | keys
    for key, value in keys.items():
        if isinstance(value, dict):
            merged[key] = _set_over(inner if isinstance(inner := present.get(key), dict) else {}, value)
    return {key: value for key, value in merged.items() if value is not None}


def _check_name(now: Settings, direction: str, path: str) -> None:
    """Some disks cannot tell letter cases apart, and would overwrite the other file."""
    name = PurePath(path).stem
    taken = (
        (FOUNDER, RUNTIME, DEFAULT, *now.roles(direction))
        if folder_of(path) == "roles"
        else (*now.workflows(direction),)
    )
    if name.casefold() in map(str.casefold, taken):
        raise invalid(path, f"the name {name} is taken. Choose another.")


def _check_bounds(tx: Tx, now: Settings, direction: str, changes: list[Change]) -> None:
    if len(repr([each.new for each in changes])) > LARGEST_CHARACTERS:
        raise Refusal("too_long", f"A proposal holds at most {LARGEST_CHARACTERS:,} characters.")
    for each in changes:
        if any(holds_mask(value) for key, value in each.after.items() if value != each.before.get(key)):
            raise invalid(each.path, "a proposal cannot hold a secret, or what looks like one.")
    waiting = versions.where(tx, f"{IS_OPEN} AND direction = ?", direction)
    for version in waiting:
        if {each.path for each in versions.changes_of(tx, version.id)} & {each.path for each in changes}:
            raise Refusal(
                "not_permitted", f"That file has a proposal already. {standing(version)} Wait for it."
            )
    if len(waiting) >= MOST_OPEN:
        raise Refusal("not_permitted", f"{MOST_OPEN} proposals for {direction} are waiting. Wait for them.")
    if tx.actor in (FOUNDER, RUNTIME):
        return
    by_roles = f"direction = ? AND origin = 'proposal' AND author NOT IN ('{FOUNDER}', '{RUNTIME}')"
    most = now.rules(direction).proposals_per_day
    if len(versions.where(tx, f"{by_roles} AND created_at > ?", direction, tx.now - DAY)) >= most:
        raise Refusal("not_permitted", f"Roles may make {most} proposals for {direction} in 24 hours.")
    # Or a role could try the same change until chance lets it pass.
    ended = f"direction = ? AND state IN ('{State.REFUSED}', '{State.REJECTED}') ORDER BY id DESC LIMIT 100"
    for version in versions.where(tx, ended, direction):
        if versions.changes_of(tx, version.id) == sorted(changes, key=lambda each: each.path):
            raise Refusal("not_permitted", f"That is the same as {version.label}, which was {version.state}.")
