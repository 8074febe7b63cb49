"""A task that is under way keeps the version that it began with. What narrows, and money, never wait."""

import json
from dataclasses import replace
from functools import lru_cache, reduce
from typing import Any

from holdco.capabilities import Authority, Capability, parse_all
from holdco.company import notes, settings
from holdco.company.notes import NoteKind
from holdco.company.settings import Role, Settings, place_of
from holdco.company.tasks import Task
from holdco.names import HOLDING, RUNTIME, direction_of, is_temporary, lineage
from holdco.store.transaction import Row, Tx
from holdco.workspace.layout import HOLDING_FILE, direction_file, folder_of
from holdco.workspace.masking import holds_mask
from holdco.workspace.model_schema import Model
from holdco.workspace.schema import DirectionFile, Rules

# Latest first, so that what a file said before the earliest of them is read last.
_SINCE = (
    "SELECT path, old FROM versions INDEXED BY versions_applied JOIN version_files ON version = id"
    " WHERE applied_seq >= ? AND direction IN (?, 'holding') AND origin != 'first'"
    " ORDER BY applied_seq DESC, id DESC"
)
_GAINED = (
    "SELECT CAST(body AS TEXT) FROM notes JOIN artifacts ON hash = text AND direction = ?"
    f" WHERE task = ? AND kind = '{NoteKind.GRANT}'"
)
_ALWAYS_PRESENT = ("capabilities", "grants", "usd_per_day", "may_propose")
_BOUNDS_OF_A_TASK = (
    *("rework_rounds", "attempts_per_step", "steps_per_task", "turns_per_run", "memory_characters"),
    *("command_seconds", "command_memory_mb", "command_processes"),
)
_HOW_A_MODEL_IS_REACHED = ("api_key", "api_key_env", "ca_file", "proxy_env", "timeout_seconds")


class Kept(Settings):
    """A version holds no secret, so whatever it has masked is taken from the present."""

    def __init__(
        self,
        now: Settings,
        direction: str,
        earlier: dict[str, str | None],
        gained: tuple[Capability, ...],
        keeps_checks: bool,
    ) -> None:
        super().__init__(now.files)
        self._now, self._gained = now, gained
        self._was = was = {path: old and json.loads(old) for path, old in earlier.items()}
        self._then = now.with_files({path: old for path, old in was.items() if folder_of(path) == "roles"})
        self.kept_skills = {
            path: old["text"] if old else None for path, old in was.items() if folder_of(path) == "skills"
        }
        self.holding = now.holding.model_copy(update={"models": self._models(direction)})
        self.earlier_checks: list[str] = self._said(direction_file(direction), "checks") or []
        self._checked = direction if keeps_checks else None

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

    def authority(self, unit: str, role: str | None = None) -> Authority:
        """What it held then and still holds, with what it has since asked for and been given."""
        present, places = self._now.authority(unit, role), map(place_of, lineage(unit))
        lists = [
            self._said(path, *keys, "capabilities") or [] for path, keys in places if self._said(path, *keys)
        ]
        found = self._then.roles(direction_of(unit)).get(role or "")
        if found and found.file.capabilities is not None:
            lists.append(found.file.capabilities)
        levels = [(*parse_all(each), *self._gained) for each in lists if not holds_mask(each)]
        barred = parse_all(self._said(HOLDING_FILE, "mandate", "exclusions") or [])
        lifted = {each.name for each in self._gained}
        exclusions = [*present.exclusions, *(each for each in barred if each.name not in lifted)]
        return replace(
            present,
            levels=tuple(dict.fromkeys([*present.levels, *levels])),
            exclusions=tuple(dict.fromkeys(exclusions)),
        )

    def rules(self, direction: str) -> Rules:
        if direction not in self._rules:
            present, then = self._now.rules(direction), Rules().model_dump()
            for path in (HOLDING_FILE, direction_file(direction)):
                then |= (self._was.get(path) or self._now.data(path) or {}).get("rules", {})
            tighter = {rule: min(then[rule], getattr(present, rule)) for rule in _BOUNDS_OF_A_TASK}
            self._rules[direction] = present.model_copy(update=tighter)
        return self._rules[direction]

    def direction(self, name: str) -> DirectionFile:
        """A new check holds at once, or work that fails it would land and hold up every later task."""
        present = self._now.direction(name)
        if name != self._checked:
            return present
        return present.model_copy(
            update={"checks": [*dict.fromkeys([*self.earlier_checks, *present.checks])]}
        )

    def _models(self, direction: str) -> dict[str, Model]:
        """Another name at the same address. Inside a perimeter, a name can decide who gets the data."""
        models = dict(self._now.holding.models)
        if direction != HOLDING and self._now.direction(direction).models is not None:
            return models
        for key, present in models.items():
            old = self._said(HOLDING_FILE, "models", key) or {}
            old = {field: value for field, value in old.items() if field not in _HOW_A_MODEL_IS_REACHED}
            is_there = (old.get("provider"), old.get("base_url")) == (present.provider, present.base_url)
            if is_there and old.get("name", "") != present.name and not holds_mask(old):
                way = {field: getattr(present, field) for field in _HOW_A_MODEL_IS_REACHED}
                models[key] = Model.model_validate(old).model_copy(update=way)
        return models

    def _said(self, path: str, *keys: str) -> Any:
        """None also where the file has not changed."""
        return reduce(lambda table, key: (table or {}).get(key), keys, self._was.get(path))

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
    since = tuple(tx.steady(_SINCE, task.kept_at, task.direction))
    terms = (now, task.direction, since, parse_all(tx.column(_GAINED, task.direction, task.id)))
    kept = _kept(*terms, keeps_checks=False)
    return _kept(*terms, keeps_checks=True) if _have_passed(tx, now, task, kept.earlier_checks) else kept


def gain(tx: Tx, task: Task, wanted: Capability) -> bool:
    """Let it use a capability that its role holds today. False if that changes nothing."""
    if task.kept_at is None or tx.clean(str(wanted)) in tx.column(_GAINED, task.direction, task.id):
        return False
    notes.add(tx, task, NoteKind.GRANT, RUNTIME, str(wanted))
    return True


@lru_cache(maxsize=64)
def _kept(
    now: Settings, direction: str, since: tuple[Row, ...], gained: tuple[Capability, ...], keeps_checks: bool
) -> Kept:
    return Kept(now, direction, dict(since), gained, keeps_checks)


def _have_passed(tx: Tx, now: Settings, task: Task, checks: list[str]) -> bool:
    """On its base, with today's set-up. Any others may be the very ones that the founder has mended."""
    from holdco.company.software import baselines  # which passes the gate, as the gate asks here

    if not (checks and task.base) or checks == now.direction(task.direction).checks:
        return False
    then = now.direction(task.direction).model_copy(update={"checks": checks})
    return baselines.known(tx, task.direction, task.base, baselines.terms_in(then)) == baselines.Verdict(None)
