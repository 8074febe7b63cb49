"""Rolling a version back, as a new version. Changes that came after it stay."""

from dataclasses import dataclass

from holdco.company import organisation, settings, units
from holdco.company.events import Event
from holdco.company.settings import Settings
from holdco.company.versions import proposals, skill_edits, versioning, versions
from holdco.company.versions.restoring import Restoring
from holdco.company.versions.versions import Change, Origin, State, Version
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.workspace.layout import folder_of
from holdco.workspace.revisions import Data


@dataclass(frozen=True)
class Plan:
    version: Version
    files: dict[str, Data | None]
    changes: list[Change]  # with secrets masked
    left_out: list[str]

    @property
    def diff(self) -> str:
        return versions.diff_of(self.changes)


def plan(tx: Tx, version_id: int) -> Plan:
    """What a rollback would do now. It changes nothing."""
    version, now = versions.get(tx, version_id), settings.current(tx)
    if version.state != State.APPLIED:
        raise Refusal("not_applied", f"{version.label} is {version.state}, so there is nothing to roll back.")
    if version.origin == Origin.FIRST:
        raise Refusal("first_version", f"{version.label} is the first version of {version.direction}.")
    units.find_open(tx, version.direction)
    mask, changes, left_out = versioning.mask_of(tx, now), [], []
    for change in versions.changes_of(tx, version.id):
        is_skill = folder_of(path := change.path) == "skills"
        own = skill_edits.present(tx, path) if is_skill else now.data(path)
        restoring = Restoring(now, change, mask)
        if (restored := restoring.file(own)) != own:
            changes.append(Change(path, own, restored, None if is_skill else now.inherited(path)))
        left_out += restoring.left_out
    if not changes:
        why = "".join(f"\nLeft out: {each}" for each in left_out) or " It has been undone already."
        raise Refusal("no_change", f"Rolling {version.label} back would change nothing.{why}")
    return Plan(
        version, {each.path: each.new for each in changes}, versioning.hidden(changes, mask), left_out
    )


def roll_back(tx: Tx, version_id: int, reason: str = "", shown: str | None = None) -> Version:
    """`shown` is the diff that the founder has seen, if any."""
    planned, reason = plan(tx, version_id), versions.checked_reason(tx, reason)
    if shown not in (None, planned.diff):
        raise Refusal("stale", "The files have changed since this was shown. Look at it again.")
    undone = planned.version
    columns = {"reason": reason or f"Rolls back {undone.label}", "remarks": "\n".join(planned.left_out)}
    version = versions.add(
        tx, undone.direction, Origin.ROLLBACK, planned.changes, undoes=undone.id, **columns
    )
    version = versions.mark_applied(tx, version)
    versions.note(tx, version, Event.VERSION_ROLLED_BACK, reason, undone=undone.id)
    for path, data in planned.files.items():
        if folder_of(path) == "skills":
            skill_edits.rewrite(tx, path, data, version.id)
    if files := {path: data for path, data in planned.files.items() if folder_of(path) != "skills"}:
        _check_nothing_is_orphaned(settings.current(tx), files)
        organisation.rewrite(tx, files, version.id)
    return version


def settings_at(tx: Tx, version_id: int) -> Settings:
    """As they were once this version took effect, or would be if it did, with today's money and authority."""
    if (version := versions.get(tx, version_id)).state != State.APPLIED:
        return proposals.settings_under(tx, version_id)
    then = settings.current(tx)
    mask = versioning.mask_of(tx, then)
    later = "(applied_seq, id) > (?, ?) AND origin != 'first' ORDER BY applied_seq DESC, id DESC"
    for each in versions.where(tx, later, version.applied_seq, version.id):
        changes = (c for c in versions.changes_of(tx, each.id) if folder_of(c.path) != "skills")
        then = then.with_files({c.path: Restoring(then, c, mask).file(then.data(c.path)) for c in changes})
    return then


def _check_nothing_is_orphaned(now: Settings, files: dict[str, Data | None]) -> None:
    draft = now.with_files(files)
    for direction in now.directions if None in files.values() else ():
        gone = now.roles(direction).keys() - draft.roles(direction).keys()
        users = {
            f"the workflow {name}": flow.named_roles for name, flow in draft.workflows(direction).items()
        }
        users |= {unit: {grant.lead, grant.qa} for unit, grant in draft.declared(direction)}
        for user, named in users.items():
            if needed := gone & named:
                raise Refusal(
                    "in_use", f"It would remove the role {min(map(str, needed))}, which {user} needs."
                )
