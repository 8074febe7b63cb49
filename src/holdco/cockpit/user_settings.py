"""The founder's own settings, which hold in every workspace: the theme, and keys that they have remapped."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from holdco.refusal import Refusal


@dataclass(frozen=True)
class UserSettings:
    theme: str | None = None
    keys: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by the name of their action


def folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config").absolute() / "holdco"


def path() -> Path:
    return folder() / "settings.toml"


def read() -> UserSettings:
    """With no file, the defaults. A file that cannot be used is a `Refusal`."""
    data = tomllib.loads(_text())
    theme, keys = data.pop("theme", None), data.pop("keys", {})
    if data:
        raise _unusable(f"{next(iter(data))} is not a setting. There are theme and [keys].")
    if not isinstance(theme, str | None):
        raise _unusable('theme is a name in quotes, such as "light".')
    if not isinstance(keys, dict):
        raise _unusable('[keys] is a table, with lines such as approve = "y".')
    return UserSettings(theme, dict(_remapped(keys)))


def remember_theme(name: str) -> None:
    """The rest of the file stays as the founder wrote it."""
    import tomlkit

    document = tomlkit.parse(_text())
    document["theme"] = name
    target = path().resolve()  # a link into their dotfiles stays a link
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(tomlkit.dumps(document), encoding="utf-8")
        draft.replace(target)
    except OSError as error:
        raise _unusable(f"it cannot be written: {error.strerror}.") from error


def _text() -> str:
    try:
        text = path().read_text(encoding="utf-8-sig")
        tomllib.loads(text)
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise _unusable(f"it cannot be read: {error.strerror}.") from error
    except ValueError as error:
        raise _unusable(f"it is not valid TOML: {error}.") from error
    return text


def _remapped(table: dict[str, object], prefix: str = "") -> list[tuple[str, tuple[str, ...]]]:
    """`[keys.portfolio]` with `gate`, and `"portfolio.gate"`, say the same."""
    found = []
    for name, value in table.items():
        if isinstance(value, dict):
            found += _remapped(value, f"{prefix}{name}.")
        elif isinstance(value, str):
            found.append((prefix + name, tuple(value.split())))
        elif isinstance(value, list) and all(isinstance(each, str) for each in value):
            found.append((prefix + name, tuple(value)))
        else:
            raise _unusable(f'keys.{prefix}{name} takes keys in quotes, such as "y" or ["y", "f2"].')
    return found


def _unusable(reason: str) -> Refusal:
    return Refusal("user_settings", f"{path()}: {reason}")
