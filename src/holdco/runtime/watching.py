"""Noticing edits to the settings files. Work folders and worktrees are not watched: they may be vast."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing, suppress

from holdco.workspace.layout import Workspace

# A watch takes a tenth of a second to end, which a short run should not wait for.
UNWATCHED_SECONDS = 0.5


async def watch_settings(workspace: Workspace, on_edit: Callable[[], None], ended: asyncio.Event) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(ended.wait(), UNWATCHED_SECONDS)
        return
    from watchfiles import awatch

    stamps = None
    while not ended.is_set():
        folders = workspace.settings_folders()
        # The timeout covers what a watch cannot see: an edit just before it began, or behind a link.
        changes = awatch(
            *folders,
            recursive=False,
            watch_filter=None,
            debounce=400,
            step=100,
            rust_timeout=15_000 if stamps else 100,
            yield_on_timeout=True,
            stop_event=ended,
        )
        with suppress(FileNotFoundError):  # a folder went just as the watch began
            async with aclosing(changes):
                async for _ in changes:
                    was_first, before = stamps is None, stamps
                    stamps = workspace.settings_stamps() | workspace.skill_stamps()
                    if stamps != before:
                        on_edit()
                    if was_first or workspace.settings_folders() != folders:
                        break
        if not folders:
            return
