"""A settings file in the founder's own editor. The work goes on meanwhile."""

import asyncio
import os
import shlex
import signal
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import SuspendNotSupported

from holdco.cockpit import user_settings
from holdco.refusal import Refusal
from holdco.store.transaction import Tx

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


async def edit_workspace_file(cockpit: "Cockpit", path: str) -> str:
    await cockpit.consult(_problem_of, path)  # so that the file has what the store has yet to write back
    file = cockpit.desk.workspace.root / path
    before = _content(file)
    await _edit(cockpit, file)
    has_changed = _content(file) != before
    if problem := await cockpit.act(_problem_of, path):
        raise Refusal("invalid_settings", f"Your edit is saved, but not in force. {problem}")
    return f"Your edit of {path} is in force." if has_changed else f"{path} is as it was."


async def edit_user_settings(cockpit: "Cockpit") -> str:
    try:
        user_settings.folder().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal("user_settings", f"{user_settings.folder()}: {error.strerror}.") from error
    await _edit(cockpit, user_settings.path())
    await cockpit.remapping.reload()
    await cockpit.reload()
    if problems := cockpit.remapping.problems:
        raise Refusal("user_settings", problems[0])
    return f"{user_settings.path()} is in force."


async def _edit(cockpit: "Cockpit", file: Path) -> None:
    editor = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip() or "vi"
    # Ctrl-C in the editor reaches the cockpit too. A handler, unlike SIG_IGN, is not inherited.
    theirs = (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP)
    before = {each: signal.signal(each, lambda *_: None) for each in theirs}
    try:
        with cockpit.batch_update(), cockpit.suspend():  # drawing while suspended would never return
            failure = await _run(editor, file)
    except SuspendNotSupported:
        failure = "this terminal cannot be lent to it"
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if failure:
        raise Refusal("no_editor", f"The editor {editor!r} failed: {failure}. $VISUAL or $EDITOR names it.")


async def _run(editor: str, file: Path) -> str | None:
    """It raises nothing, since the screen would then stay suspended."""
    try:
        process = await asyncio.create_subprocess_exec(*shlex.split(editor), file)
    except (OSError, ValueError) as error:
        return getattr(error, "strerror", None) or str(error)
    if (status := await process.wait()) < 0:
        return "it was interrupted"
    return f"it ended with status {status}" if status else None


def _content(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except OSError:
        return None


def _problem_of(tx: Tx, path: str) -> str | None:
    problem: str | None = tx.value("SELECT max(problem) FROM settings_files WHERE path = ?", path)
    return problem
