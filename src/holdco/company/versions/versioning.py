"""Every edit, command and card that changes the settings becomes a version here."""

import re
from collections.abc import Iterable, Mapping
from itertools import groupby

from holdco.company.settings import Settings
from holdco.company.versions import versions
from holdco.company.versions.versions import Change, Origin
from holdco.store.transaction import Tx
from holdco.workspace.differences import changed
from holdco.workspace.layout import HOLDING_FILE, folder_of, owner_of
from holdco.workspace.masking import Mask, masked, masked_pair
from holdco.workspace.secrets import Vault

_REASON = re.compile(r"^#[ \t]*reason:(.+)$", re.IGNORECASE | re.MULTILINE)


def note_files(
    tx: Tx, earlier: Settings, now: Settings, paths: Iterable[str], origin: Origin
) -> dict[str, int]:
    """Returns the version of each file that has one. Money alone is none, nor is a temporary role."""
    every = (
        Change(path, earlier.data(path), now.data(path), now.inherited(path))
        for path in paths
        if path.endswith(".toml")
    )
    changes = [each for each in every if _is_more_than_money(each)]
    return note(tx, hidden(changes, mask_of(tx, earlier, now)), origin) if changes else {}


def note(tx: Tx, changes: list[Change], origin: Origin) -> dict[str, int]:
    """One version for each direction, so that each is rolled back and purged by itself."""
    numbers: dict[str, int] = {}
    in_order = sorted(changes, key=lambda each: (each.path.startswith("directions/"), owner_of(each.path)))
    for owner, group in groupby(in_order, lambda each: owner_of(each.path)):
        own = list(group)
        if any(each.old is None and not folder_of(each.path) for each in own):
            version = versions.add(
                tx, owner, Origin.FIRST, own, summary="its first files", reason=f"{owner} was opened"
            )
        else:
            version = versions.add(tx, owner, origin, own)
        versions.mark_applied(tx, version)
        numbers |= {each.path: version.id for each in own}
    return numbers


def mask_of(tx: Tx, *states: Settings) -> Mask:
    """A command that applies an edit has read no secret yet. One that comes from a command is not run for."""
    vault = Vault(tx.root)
    for each in states:
        if each.data(HOLDING_FILE):
            secrets = [(name, secret) for name, secret in each.secrets() if not secret.command]
            vault.learn(secrets, each.key_variables())
    return lambda text: tx.clean(vault(text))


def hidden(changes: Iterable[Change], mask: Mask) -> list[Change]:
    return [
        Change(path, *masked_pair(old, new, mask), inherited and masked(inherited, mask))
        for path, old, new, inherited in changes
    ]


def reason_in(tx: Tx, path: str, text: str) -> str:
    """A comment such as `# reason: too wordy`, the first time that the file carries it."""
    written = [masked({"text": each.strip()}, tx.clean)["text"] for each in _REASON.findall(text)]
    reasons = (each[: versions.LONGEST_REASON] for each in written)
    used = "SELECT 1 FROM version_files JOIN versions ON id = version WHERE path = ? AND instr(reason, ?)"
    return " ".join(each for each in reasons if not tx.value(used, path, each))


def give_reasons(tx: Tx, reasons: Mapping[str, str], since_seq: int) -> None:
    """To the versions that these files have just become."""
    made = "applied_seq >= ? AND EXISTS (SELECT 1 FROM version_files WHERE version = id AND path = ?)"
    for path, reason in reasons.items():
        for version in versions.where(tx, made, since_seq, path) if reason else []:
            if reason not in version.reason:
                versions.update(tx, version, reason=". ".join(filter(None, (version.reason, reason))))


def _is_more_than_money(change: Change) -> bool:
    if change.old is None or change.new is None:
        return change.old != change.new
    return any("budget" not in keys[-2:-1] for keys, _, _ in changed(change.old, change.new))
