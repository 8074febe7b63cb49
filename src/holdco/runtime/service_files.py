"""What systemd or launchd needs in order to keep `holdco run` going. No key is ever part of it."""

import os
import plistlib
import re
import shlex
import sys
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from holdco.refusal import Refusal
from holdco.workspace.layout import Workspace

STOP_SECONDS = 60  # more than the runtime gives to calls in flight
RESTART_SECONDS = 30

# launchd cannot read variables from a file, so under either manager a shell reads them and becomes holdco.
_WITH_KEYS = 'set -a; if [ -e "$1" ]; then . "$1"; fi; shift; exec "$@"'


@dataclass(frozen=True)
class Service:
    content: bytes
    place: Path  # where its manager looks for it
    enable: list[str]
    watch: str
    disable: str


def name_of(workspace: Workspace) -> str:
    """Two workspaces may have folders of one name."""
    word = "-".join(re.findall(r"[a-z0-9]+", workspace.root.name.lower()))[:32].strip("-")
    return "-".join(filter(None, ("holdco", word, sha256(os.fsencode(workspace.root)).hexdigest()[:6])))


def keys_file(workspace: Workspace) -> Path:
    """Outside the workspace, so that no backup or repository of it holds a key."""
    return _configuration() / "holdco" / f"{name_of(workspace)}.env"


def systemd(workspace: Workspace) -> Service:
    name = name_of(workspace)
    command = " ".join(_quoted(word.replace("$", "$$")) for word in _command(workspace))
    text = f"""\
# Written by `holdco service`.
[Unit]
Description=holdco run ({name})

[Service]
ExecStart={command}
Environment={_quoted(f"PATH={_search_path()}")}
# After `holdco shutdown` it stays down.
Restart=on-failure
RestartSec={RESTART_SECONDS}
# Only holdco gets SIGTERM, so that its calls and commands in flight can finish.
KillMode=mixed
TimeoutStopSec={STOP_SECONDS}
# A role's command that runs out of memory must not take the holding with it.
OOMPolicy=continue

[Install]
WantedBy=default.target
"""
    enable = [
        "systemctl --user daemon-reload",
        f"systemctl --user enable --now {name}",
        "loginctl enable-linger",
    ]
    place = _configuration() / "systemd" / "user" / f"{name}.service"
    watch, disable = f"journalctl --user -u {name}", f"systemctl --user disable --now {name}"
    return Service(text.encode(), place, enable, watch, disable)


def launchd(workspace: Workspace) -> Service:
    name, library = name_of(workspace), Path.home() / "Library"
    log, place = str(library / "Logs" / f"{name}.log"), library / "LaunchAgents" / f"{name}.plist"
    job = {
        "Label": name,
        "ProgramArguments": _command(workspace),
        "EnvironmentVariables": {"PATH": _search_path()},
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ThrottleInterval": RESTART_SECONDS,
        "ExitTimeOut": STOP_SECONDS,
        "StandardOutPath": log,
        "StandardErrorPath": log,
    }
    try:
        content = plistlib.dumps(job)
    except ValueError:
        raise Refusal("bad_path", "launchd cannot take a path with a control character. Rename it.") from None
    enable = [f"launchctl bootstrap gui/$(id -u) {shlex.quote(str(place))}"]
    return Service(
        content, place, enable, f"tail {shlex.quote(log)}", f"launchctl bootout gui/$(id -u)/{name}"
    )


def _command(workspace: Workspace) -> list[str]:
    holdco = [sys.executable, "-P", "-m", "holdco", "-w", str(workspace.root), "run"]
    return ["/bin/sh", "-c", _WITH_KEYS, "holdco", str(keys_file(workspace)), *holdco]


def _configuration() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config").absolute()


def _search_path() -> str:
    """Yours, where git and the servers are found. A relative entry would mean something else there."""
    return os.pathsep.join(dict.fromkeys(each for each in os.get_exec_path() if each.startswith("/")))


def _quoted(word: str) -> str:
    """As systemd.syntax(7) reads it. % begins a specifier even inside quotes."""
    escaped = re.sub(r'["\\]', r"\\\g<0>", word.replace("%", "%%"))
    spelled = (
        each if each.isprintable() else "".join(f"\\x{byte:02x}" for byte in os.fsencode(each))
        for each in escaped
    )
    return f'"{"".join(spelled)}"'
