"""Themes, read from the TOML files in themes/."""

import tomllib
from pathlib import Path

from textual.theme import Theme

from holdco.workspace.layout import shipped

DEFAULT_THEME = "dark"


def shipped_themes() -> list[Theme]:
    return [_read(file) for file in sorted(shipped("themes").glob("*.toml"))]


def _read(file: Path) -> Theme:
    settings = tomllib.loads(file.read_text(encoding="utf-8"))
    colours = settings["colours"]
    return Theme(
        name=file.stem,
        dark=settings["dark"],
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
