"""A task that is under way keeps the roles and skills that it began with. Authority and limits never wait."""

import json
from dataclasses import replace

from holdco.company import settings
from holdco.company.settings import Role, Settings
from holdco.company.tasks import Task
from holdco.names import is_temporary
from holdco.store.transaction import Tx
from holdco.workspace.layout import folder_of

# Latest first, so that what a file said before the earliest of them is read last.
_SINCE = (
    "SELECT path, old FROM versions INDEXED BY versions_applied JOIN version_files ON version = id"
    " WHERE applied_seq >= ? AND direction IN (?, 'holding') AND origin != 'first'"
    " ORDER BY applied_seq DESC, id DESC"
)
_ALWAYS_PRESENT = ("capabilities", "grants", "usd_per_day", "may_propose")


class Kept(Settings):
    def __init__(self, now: Settings, earlier: dict[str, str | None]) -> None:
        super().__init__(now.files)
        self._now, self.holding = now, now.holding
        was = {path: old and json.loads(old) for path, old in earlier.items()}
        self._then = now.with_files({path: old for path, old in was.items() if folder_of(path) == "roles"})
        self.kept_skills = {
            path: old["text"] if old else None for path, old in was.items() if folder_of(path) == "skills"
        }

    def roles(self, direction: str) -> dict[str, Role]:
        """One that has been deleted is gone. One that is new comes last, so that it takes no work over."""
        if direction not in self._roles:
            present, then = self._now.roles(direction), self._then.roles(direction)
            kept = {
                name: self._as_kept(direction, role, present[name])
                for name, role in then.items()
                if name in present and not is_temporary(name)
            }
            self._roles[direction] = kept | {name: role for name, role in present.items() if name not in kept}
        return self._roles[direction]

    def _as_kept(self, direction: str, then: Role, present: Role) -> Role:
        old, new = then.file, present.file
        changes = {key: getattr(new, key) for key in _ALWAYS_PRESENT}
        changes["decides"] = [each for each in old.decides if each in new.decides]
        changes["may_propose"] = old.proposes and new.proposes
        for key in ("model", "fallback_model"):
            model = getattr(old, key)
            if model not in self.holding.models or not self.allows_model(direction, model):
                changes[key] = getattr(new, key)
        return replace(then, file=old.model_copy(update=changes))


def settings_of(tx: Tx, task: Task) -> Settings:
    """It costs nothing more than the present settings, unless a version has come since the task began."""
    now = settings.current(tx)
    if task.kept_at is None:
        return now
    return Kept(now, dict(tx.rows(_SINCE, task.kept_at, task.direction)))
