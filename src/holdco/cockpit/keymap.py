"""The keys of one screen, as the founder has remapped them.

A screen binds and shows its default keys. A pressed key is turned into the default that it stands for, and a
shown key the other way, so that no screen has to know.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from textual.binding import Binding

from holdco.cockpit import keys

Wishes = Mapping[str, Sequence[str]]  # keys, by `action` or `screen.action`

_NAMES = {
    **{"move(1)": "down", "move(-1)": "up", "page(1)": "page_down", "page(-1)": "page_up"},
    **{"jump(-1)": "first", "jump(1)": "last", "fold(True)": "unfold", "fold(False)": "fold"},
    **{"cycle(1)": "next_pane", "cycle(-1)": "previous_pane", "dismiss": "leave"},
    **{"turn(1)": "next_page", "turn(-1)": "previous_page", "group(1)": "next_group"},
    **{"group(-1)": "previous_group", "scroll_sides(1)": "sides_down", "scroll_sides(-1)": "sides_up"},
    **{"steer('open')": "open_direction", "steer('reject')": "reject_idea", "steer('move')": "move_money"},
}
_MOVING = {each for key in keys.MOVING for each in key.actions.items()}


@dataclass(frozen=True)
class Action:
    name: str
    call: str  # as Textual runs it
    keys: tuple[str, ...]  # by default
    meaning: str


class Keymap:
    def __init__(self, screen: type, wishes: Wishes) -> None:
        self.screen = name_of_screen(screen)
        self.actions = actions_of(screen)
        self.clashes: list[str] = []
        is_dialog = self.screen == keys.DIALOG
        self._given = {
            each.name: tuple(wish)
            for each in self.actions
            if (wish := wishes.get(f"{self.screen}.{each.name}", wishes.get(each.name))) is not None
            if not is_dialog or (" ".join(each.keys), each.call) in _MOVING
        }
        while self._drop_a_clash():
            pass
        self._meant: dict[str, str | None] = {}
        self._shown: dict[str, tuple[str, ...]] = {}
        moved = [each for each in self.actions if each.name in self._given]
        for action in moved:
            freed = [each for each in action.keys if not keys.is_fixed(each)]
            self._meant |= dict.fromkeys(keys.as_pressed(freed))
            self._shown |= dict.fromkeys(freed or action.keys[:1], self._given[action.name])
        for with_twins in (True, False):  # a key itself comes before another's twin
            for action in moved:
                pressed = keys.as_pressed(self._given[action.name], with_twins)
                self._meant |= dict.fromkeys(pressed, keys.as_pressed(action.keys)[0])

    def meant_by(self, pressed: str) -> str | None:
        """None for a key whose action has moved elsewhere."""
        return self._meant.get(pressed, pressed)

    def shown(self, written: str, most: int = 1) -> str:
        """`written` is default keys with spaces between, as a hint or the help has them."""
        shown: list[str] = []
        for each in written.split():
            given = self._shown.get(keys.named(each))
            shown += [each] if given is None else [*given[:most], *[each] * keys.is_fixed(keys.named(each))]
        return " ".join(dict.fromkeys(shown))

    def action_on(self, written: str) -> Action | None:
        return next((each for each in self.actions if keys.named(written) in each.keys), None)

    def _drop_a_clash(self) -> bool:
        """An action that loses its wish has its default keys again, which may clash in turn."""
        holders: dict[str, str] = {}
        for action in sorted(self.actions, key=lambda each: each.name in self._given):
            for key in action.keys:
                if action.name not in self._given or keys.is_fixed(key):
                    holders[key] = action.name
        for name, given in self._given.items():
            for key in given:
                if (holder := holders.setdefault(key, name)) != name:
                    self.clashes.append(
                        f"{key} cannot be {name} on the {self.screen} screen, where it is {holder}. "
                        f"Give one of them another key."
                    )
                    del self._given[name]
                    return True
        return False


def name_of_screen(screen: type) -> str:
    if any(each.__name__ == "ModalScreen" for each in screen.__mro__):
        return keys.DIALOG
    return re.sub(r"(?<=.)(?=[A-Z])", "_", screen.__name__.removesuffix("Screen")).lower()


def actions_of(screen: type) -> list[Action]:
    """Its own, then those of every screen, on the keys that it has left free."""
    found: dict[str, Action] = {}
    everywhere = [] if name_of_screen(screen) == keys.DIALOG else keys.bind_keys(keys.EVERYWHERE)
    for binding in (*_bindings_of(screen), *everywhere):
        assert isinstance(binding, Binding)
        taken = {key for each in found.values() for key in each.keys}
        if free := tuple(key for key in (binding.key_display or "").split() if key not in taken):
            name = _name_of(binding.action)
            if name in found and binding in everywhere:
                continue
            meaning = binding.description or keys.MEANINGS.get(name) or name.replace("_", " ").capitalize()
            known = found.get(name, Action(name, binding.action, (), meaning))
            found[name] = replace(known, keys=known.keys + free)
    return list(found.values())


def _bindings_of(screen: type) -> Iterator[Binding]:
    for each in screen.__mro__:
        if each.__module__.startswith("holdco."):
            yield from vars(each).get("BINDINGS", ())


def _name_of(call: str) -> str:
    if call in _NAMES:
        return _NAMES[call]
    words = re.findall(r"\w+", call.removeprefix("app.").replace("-1", "back"))
    return "_".join(words[1:] if words[0] in ("command", "steer", "form") and words[1:] else words).lower()
