"""What undoing a version makes of one file. Money and revoked authority never come back.

Whatever is not known here to be safe is left out, so a new setting is left out until it is named.
"""

from collections.abc import Iterator
from typing import Any

from holdco.company.autonomy.levels import Level
from holdco.company.settings import Settings
from holdco.company.versions.loosening import is_tighter, widens
from holdco.company.versions.versions import Change
from holdco.names import HOLDING
from holdco.workspace.action_schema import SHIPPING
from holdco.workspace.differences import Keys
from holdco.workspace.layout import folder_of, owner_of
from holdco.workspace.masking import Mask, holds_mask, masked
from holdco.workspace.revisions import Data, is_list_of_text, merge
from holdco.workspace.schema import Autonomy, HoldingRules

MONEY, AUTHORITY = "a rollback restores no money", "a rollback restores no authority"
SECRET, MOVED = "it held a secret, which was not kept", "it has been changed again since"

_PLAIN = (
    *("name", "title", "goal", "goals", "constraints", "lead", "qa", "language", "timezone", "resources"),
    *("hypothesis", "deadline", "stop_when", "checks", "triggers", "first_tasks", "memory", "research"),
    *("duty", "instructions", "model", "fallback_model", "skills", "metrics", "on_request", "criteria"),
    *("bell", "group_seconds", "quiet_hours", "timeout_seconds", "base", "branch_prefix", "lock_files"),
)
_GUARDS = ("exclusions", "personal_data", "canon")
# Tables whose every entry opens something.
_OPENINGS = ("actions", "servers", "collectors", "secrets", "urls")
_OFF_BY_DEFAULT = ("sandbox", "unconfined", "feedback_from", "setup", "copy_in", "ship")
_GUARDED_RULES = {
    "usd": MONEY,
    **dict.fromkeys(("promotion_", "irreversible_", "sample_", "proposals_", "temporaries"), AUTHORITY),
}
_WAY_OUT = ("provider", "base_url", "ca_file", "proxy_env")


class Restoring:
    def __init__(self, now: Settings, change: Change, mask: Mask) -> None:
        self._now, self._change, self._mask = now, change, mask
        self._direction = owner_of(change.path)
        self.left_out: list[str] = []

    def file(self, own: Data | None) -> Data | None:
        """`own` is the file as it now is. None is no file."""
        change, folder = self._change, folder_of(self._change.path)
        inherited = None if folder == "skills" else self._now.inherited(change.path)
        present = own or inherited or {}
        if not (change.before and change.after and present):
            return self._whole(own, present, folder)
        if folder in ("skills", "workflows") and self._seen((), present) != self._seen((), change.after):
            self._leave((), MOVED, own)
            return own
        restored = self._table((), change.before, change.after, present)
        if restored == present:
            return own
        return None if change.old is None and restored == inherited else restored

    def _whole(self, own: Data | None, present: Data, folder: str) -> Data | None:
        change = self._change
        if self._seen((), present) != self._seen((), change.after):
            self._leave((), MOVED, own)
            return own
        if holds_mask(change.before):
            self._leave((), SECRET, own)
            return own
        if folder == "roles" and change.before:  # a deleted role holds nothing
            self._leave(("capabilities",), AUTHORITY, None)
            leading = {"grants": [], "may_propose": False} if change.before["duty"] == "lead" else {}
            held = {
                key: value for key, value in change.before.items() if key not in ("decides", "may_propose")
            }
            return held | {"capabilities": []} | leading
        return change.before or None

    def _table(self, keys: Keys, old: Data, new: Data, present: Data) -> Data:
        restored = {
            key: self._value((*keys, key), old.get(key), new.get(key), present.get(key))
            for key in present | old | new
        }
        return {key: value for key, value in restored.items() if value is not None}

    def _value(self, keys: Keys, old: Any, new: Any, present: Any) -> Any:
        if old == new:
            return present
        place = _without_unit(keys)
        if not place and None in (old, new, present) and keys[-1] != "mandate":
            return self._leave(keys, "a rollback neither opens nor closes a team", present)
        if _is_gone_into(place) and all(isinstance(each, dict | None) for each in (old, new, present)):
            return self._table(keys, old or {}, new or {}, present or {}) or (
                None if None in (old, present) else {}
            )
        if holds_mask(old) and holds_mask(old := _with_unchanged(old, new, present)):
            return self._leave(keys, SECRET, present)
        if self._seen(keys, present) != self._seen(keys, new):
            if not all(is_list_of_text(each) for each in (old or [], new or [], present)) or place[0] in (
                "setup",
            ):
                return present if present == old else self._leave(keys, MOVED, present)
            if old is None and place[0] in ("capabilities", "grants", "models"):
                return self._leave(keys, AUTHORITY, present)
            old = merge({"list": present}, {"list": new or []}, {"list": old or []})["list"]
        if folder_of(self._change.path) in ("workflows", "skills"):
            return old
        value, objection = self._allowed(keys, place, old, present)
        return value if value == old else self._leave(keys, objection, value)

    def _allowed(self, keys: Keys, place: Keys, old: Any, present: Any) -> tuple[Any, str]:
        """As much of the old value as may come back, and why no more."""
        key, is_role = place[0], folder_of(self._change.path) == "roles"
        if key in ("capabilities", "grants"):
            return _within(old, present if is_role else present or [], is_role), AUTHORITY
        if key == "models" and len(place) == 1:
            return (old if present is None else [m for m in old or [] if m in present] or present), AUTHORITY
        if key in _GUARDS:
            return [
                *(old or []),
                *(each for each in present or [] if each not in (old or [])),
            ] or old, AUTHORITY
        if key == "decides":
            return old and [each for each in old if each in (present or [])], AUTHORITY
        objection = next(self._objections(place, old, present), "")
        return (present if objection else old), objection

    def _objections(self, place: Keys, old: Any, present: Any) -> Iterator[str]:
        match place:
            case ("budget" | "when_exhausted" | "escalate_above", *_):
                yield MONEY
            case ("usd_per_day",):
                if present is not None and (old is None or old > present):
                    yield MONEY
            case ("may_propose",):
                if (self._change.before["duty"] == "lead" if old is None else old) is True:
                    yield AUTHORITY
            case ("rules", rule):
                held = self._rule(rule, present)
                for word, objection in _GUARDED_RULES.items():
                    if word in rule and not is_tighter(rule, held, self._rule(rule, old)):
                        yield objection
            case ("autonomy", _, action):
                if self._is_freer(action, Autonomy(**old or {}), Autonomy(**present or {})):
                    yield AUTHORITY
            case ("models", name):
                if old is not None and self._reopens(name, old, present):
                    yield AUTHORITY
            case ("notify", "urls", _) | ("sandbox", _) if old is None:
                pass
            case (table, name) if table in _OPENINGS and old is None and name not in SHIPPING:
                pass
            case ("notify", key) | (key, *_) if key in _PLAIN or (key in _OFF_BY_DEFAULT and old is None):
                pass
            case _:
                yield AUTHORITY

    def _rule(self, rule: str, value: Any) -> Any:
        above = HoldingRules() if self._direction == HOLDING else self._now.holding.rules
        return getattr(above, rule) if value is None else value

    def _is_freer(self, name: str, old: Autonomy, present: Autonomy) -> bool:
        action = self._now.holding.actions.get(name)
        usual = "ask_founder" if action and action.card_class != "reversible" else "act"
        was, now = ([*Level].index(Level(each.level or usual)) for each in (old, present))
        is_capped = present.per_day is None or (old.per_day is not None and old.per_day <= present.per_day)
        return was > now or (was > 0 and not (is_capped and {*old.when} >= {*present.when}))

    def _reopens(self, name: str, old: Data, present: Data | None) -> bool:
        """It would use a key that was taken away, or send a direction's data outside its perimeter."""
        if present is None or any(
            old.get(k) not in (None, present.get(k)) for k in ("api_key", "api_key_env")
        ):
            return True
        is_fenced = any(name in (self._now.direction(each).models or []) for each in self._now.directions)
        return is_fenced and any(old.get(key) != present.get(key) for key in _WAY_OUT)

    def _seen(self, keys: Keys, value: Any) -> Any:
        """As a version holds it."""
        return repr(_sorted(masked(value, self._mask, keys))).replace(" (changed)", "")

    def _leave(self, keys: Keys, why: str, value: Any) -> Any:
        self.left_out.append(f"{' in '.join(filter(None, ('.'.join(keys), self._change.path)))}: {why}.")
        return value


def _without_unit(keys: Keys) -> Keys:
    """A key means the same in a team's table and the mandate as in a direction's."""
    if keys[0] == "mandate":
        return keys[1:]
    while keys[:1] == ("teams",) and keys[1:]:
        keys = keys[2:]
    return keys


def _is_gone_into(place: Keys) -> bool:
    """Other tables, such as one model or one action, are restored whole or not at all."""
    return len(place) <= 1 or place == ("notify", "urls") or (place[0] == "autonomy" and len(place) == 2)


def _with_unchanged(old: Any, new: Any, present: Any) -> Any:
    """A secret that the version did not touch is still in the file."""
    if not all(isinstance(each, dict) for each in (old, new, present)):
        return present if old == new and present is not None else old
    return {key: _with_unchanged(value, new.get(key), present.get(key)) for key, value in old.items()}


def _sorted(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_sorted, value)]
    return {key: _sorted(value[key]) for key in sorted(value)} if isinstance(value, dict) else value


def _within(old: list[str] | None, present: list[str] | None, is_role: bool) -> list[str] | None:
    """What both allow. A role with no list has all of its unit's, and a unit with none has nothing."""
    if present is None or (old is None and not is_role):
        return old
    if old is None:
        return present
    if not widens(present, old):
        return old
    return [each for each in present if not widens(old, [each])] + [
        each for each in old if each not in present and not widens(present, [each])
    ]
