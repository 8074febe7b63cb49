"""Keeps the keys of the founder's settings file in force, and says what is wrong with them."""

import asyncio
from importlib import import_module
from pkgutil import walk_packages
from typing import Any

from textual import events
from textual.screen import Screen

import holdco.cockpit
from holdco.cockpit import keys, user_settings
from holdco.cockpit.keymap import Keymap, Wishes, name_of_screen
from holdco.refusal import Refusal, nearest


class Remapping:
    def __init__(self) -> None:
        self.problems: list[str] = []
        self._wishes: Wishes = {}
        self._keymaps: dict[type, Keymap] = {}
        self._stamp: object = None
        self._read()

    def of(self, screen: Screen[Any]) -> Keymap:
        if (sort := type(screen)) not in self._keymaps:
            self._keymaps[sort] = Keymap(sort, self._wishes)
        return self._keymaps[sort]

    def translate(self, event: events.Key, screen: Screen[object]) -> bool:
        """Into the default key that it stands for. False if it stands for none. A field keeps its letters."""
        if not self._wishes or (
            screen.focused and screen.focused.check_consume_key(event.key, event.character)
        ):
            return True
        if meant := self.of(screen).meant_by(event.key):
            event.key = meant
        return bool(meant)

    async def reload(self) -> object:
        """Returns a stamp of the file. Checking it imports every screen, so it waits for the first frame."""
        try:
            status = user_settings.path().stat()
            stamp: object = (status.st_mtime_ns, status.st_size, status.st_ino)
        except OSError:
            stamp = None
        if stamp != self._stamp:
            problems = self._read()
            if self._wishes:
                problems += await asyncio.to_thread(_misfits, self._wishes)
            self._stamp, self.problems = stamp, problems
        return stamp

    def _read(self) -> list[str]:
        """While the file cannot be read, the keys stay as they were."""
        try:
            asked = user_settings.read().keys
        except Refusal as refusal:
            return [refusal.sentence]
        wishes, problems = {}, []
        for name, given in asked.items():
            if unknown := [each for each in given if not keys.is_key(keys.named(each))]:
                problems.append(
                    _about(f"{unknown[0]!r} is not a key for {name}. Write one as y, Y, ctrl+y or f2.")
                )
            elif not given:
                problems.append(_about(f"{name} needs a key."))
            else:
                wishes[name] = [keys.named(each) for each in given]
        self._wishes, self._keymaps = wishes, {}
        return problems


def every_screen() -> list[type]:
    """But dialogs. The first screen is first."""
    modules = [import_module(each.name) for each in walk_packages(holdco.cockpit.__path__, "holdco.cockpit.")]
    found = {
        each
        for module in modules
        for each in vars(module).values()
        if isinstance(each, type) and issubclass(each, Screen) and each.__module__ == module.__name__
        if name_of_screen(each) != keys.DIALOG
    }
    bases = {base for each in found for base in each.__mro__[1:]}
    return sorted(found - bases, key=lambda each: (each.__name__ != "Board", name_of_screen(each)))


def _misfits(wishes: Wishes) -> list[str]:
    keymaps = [Keymap(each, wishes) for each in every_screen()]
    known = {
        name for each in keymaps for it in each.actions for name in (it.name, f"{each.screen}.{it.name}")
    }
    advice = " docs/reference.md lists them."
    unknown = [
        f"there is no action {name!r}.{nearest(name, sorted(known)) or advice}"
        for name in wishes
        if name not in known
    ]
    return [_about(each) for each in (*unknown, *(clash for each in keymaps for clash in each.clashes))]


def _about(problem: str) -> str:
    return f"Keys in {user_settings.path().name}: {problem}"
