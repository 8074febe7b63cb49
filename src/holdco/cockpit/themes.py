"""Themes: the TOML files in themes/, and the founder's own, which are read again whenever they change."""

import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from textual.app import App
from textual.filter import LineFilter
from textual.theme import Theme

from holdco.cockpit import user_settings
from holdco.cockpit.colours import Depth, FewerColours
from holdco.refusal import Refusal
from holdco.workspace.layout import shipped

DEFAULT_THEME = "dark"


class Themes:
    def __init__(self, app: App[None]) -> None:
        self.filters: list[LineFilter] = []
        self._app = app
        self._depth = Depth.of_terminal()
        app.set_class(not self._depth.has_shades, "-no-shades", update=False)
        self._shipped = {theme.name: theme for theme in shipped_themes()}
        self._own: dict[str, Theme] = {}
        self._remembered: str | None = None
        self._wanted = DEFAULT_THEME
        self._stamps: dict[Path, tuple[int, int]] = {}
        self._unsaid: list[str] = []
        self._show()
        self._look()

    @property
    def names(self) -> list[str]:
        return [*(self._shipped | self._own)]

    def choose(self, name: str) -> None:
        """It is in use even if it cannot be remembered, which is then a `Refusal`."""
        self._wanted = name
        self._show()
        user_settings.remember_theme(name)

    def follow(self) -> str | None:
        """Takes up any edit, and says once what was wrong with it."""
        self._look()
        problems, self._unsaid = self._unsaid, []
        return " ".join(problems) or None

    def _look(self) -> None:
        stamps = _stamps()
        if stamps == self._stamps:
            return
        before, self._stamps = self._stamps, stamps
        files = [file for file in stamps if file != user_settings.path()]
        self._own = {file.stem: self._own[file.stem] for file in files if file.stem in self._own}
        for file in files:
            if stamps[file] != before.get(file):
                try:
                    self._own[file.stem] = self._read_own(file)
                except Refusal as refusal:  # what it last said stays in use
                    self._unsaid.append(refusal.sentence)
        with suppress(Refusal):  # the keys come from the same file, and their reader says what is wrong
            if (remembered := user_settings.read().theme) != self._remembered:
                self._remembered, self._wanted = remembered, remembered or DEFAULT_THEME
        if self._wanted not in (*self._shipped, *(file.stem for file in files)):
            self._unsaid.append(f"There is no theme {self._wanted}. There are {', '.join(self.names)}.")
        self._show()

    def _show(self) -> None:
        themes = self._shipped | self._own
        theme = themes.get(self._wanted) or themes[DEFAULT_THEME]
        if theme != self._app.current_theme:
            if self._depth is not Depth.FULL:
                self.filters = [FewerColours(self._depth, theme.to_color_system().generate())]
            self._app.register_theme(theme)
            self._app.set_reactive(App.theme, theme.name)
            self._app.mutate_reactive(App.theme)  # an edited theme has the name that it had
            self._app.call_next(self._repaint)

    def _repaint(self) -> None:
        """Textual repaints only where a stylesheet's colour has changed."""
        for screen in self._app.screen_stack:
            screen.query("*").refresh()

    def _read_own(self, file: Path) -> Theme:
        """Colours that it leaves out are those of `dark` or `light`."""
        try:
            if not re.fullmatch(r"[A-Za-z0-9_-]+", file.stem):
                raise ValueError("name the file with Latin letters, digits, - and _")
            settings = _settings(file)
            is_dark, colours = settings.pop("dark", True), settings.pop("colours", {})
            if settings or not isinstance(is_dark, bool) or not isinstance(colours, dict):
                raise ValueError("it takes dark = true or false, and a table [colours]")
            usual = _settings(shipped("themes") / f"{'dark' if is_dark else 'light'}.toml")["colours"]
            for name, value in colours.items():
                if name not in usual:
                    raise ValueError(f"{name} is not one of {', '.join(usual)}")
                if not isinstance(value, str) or not re.fullmatch(r"#[0-9A-Fa-f]{6}", value):
                    raise ValueError(f'{name} is {value!r}, and should be like "{usual[name]}"')
        except (OSError, ValueError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            raise Refusal("bad_theme", f"Theme {file.stem} is not loaded: {reason}. See {file}") from error
        return _theme(file.stem, is_dark, usual | colours)


def shipped_themes() -> list[Theme]:
    files = {file.stem: _settings(file) for file in sorted(shipped("themes").glob("*.toml"))}
    return [_theme(name, settings["dark"], settings["colours"]) for name, settings in files.items()]


def _stamps() -> dict[Path, tuple[int, int]]:
    stamps = {}
    with suppress(OSError):  # a home folder that cannot be entered
        for file in (user_settings.path(), *sorted((user_settings.folder() / "themes").glob("[!.]*.toml"))):
            with suppress(FileNotFoundError):
                status = file.stat()
                stamps[file] = status.st_mtime_ns, status.st_size
    return stamps


def _settings(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text(encoding="utf-8-sig"))


def _theme(name: str, is_dark: bool, colours: dict[str, str]) -> Theme:
    return Theme(
        name=name,
        dark=is_dark,
        background=colours["background"],
        surface=colours["surface"],
        panel=colours["selection"],
        foreground=colours["text"],
        primary=colours["accent"],
        success=colours["good"],
        warning=colours["warning"],
        error=colours["bad"],
        variables={"text-muted": colours["muted"], "border-blurred": colours["border"]},
    )
