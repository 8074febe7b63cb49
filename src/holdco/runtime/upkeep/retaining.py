"""Archiving and purging closed directions. Each step can be done again, so a crash loses nothing."""

import tarfile
from contextlib import AbstractContextManager, closing
from pathlib import Path
from threading import Event

from holdco.company import tasks
from holdco.company.portfolio import retention
from holdco.company.portfolio.retention import ARCHIVE, Chore
from holdco.company.triggers.arrivals import DONE, FAILED
from holdco.disk import sync
from holdco.names import RUNTIME
from holdco.refusal import Refusal
from holdco.runtime.in_use import wait_until_unused
from holdco.runtime.lock import RETAINING, wait_for_lock
from holdco.store.database import Clock, Store
from holdco.tools.folder_scan import erase
from holdco.views.search import index
from holdco.workspace.layout import CASES, Workspace


def archive(store: Store, workspace: Workspace, typed: str) -> Path:
    with _turn_at(store, workspace, typed):
        return _archive(store, workspace, typed)


def purge(store: Store, workspace: Workspace, typed: str) -> None:
    with _turn_at(store, workspace, typed):
        _purge(store, workspace, typed)


def _turn_at(store: Store, workspace: Workspace, typed: str) -> AbstractContextManager[None]:
    wait_until_unused(workspace, store.write(retention.find_ready, typed).direction)
    return wait_for_lock(workspace, RETAINING)


def _archive(store: Store, workspace: Workspace, typed: str) -> Path:
    life = store.write(retention.find_ready, typed)
    direction, file = life.direction, workspace.archive(life.direction)
    if life.retention != "kept":
        raise Refusal("archived", f"{direction} has already been {life.retention}.")
    parts = {"work": workspace.work(direction), "history.git": workspace.repository(direction)}
    file.parent.mkdir(exist_ok=True)
    draft = file.with_name(f".{file.name}.draft")
    with tarfile.open(draft, "w:gz", compresslevel=3) as packed:
        for name, folder in parts.items():
            if folder.exists():
                packed.add(folder, f"{direction}/{name}")
    sync(draft)
    draft.replace(file)
    sync(file.parent)
    # Before the erasing, so that a crash never leads to a second archive of what is left.
    store.write(retention.note_archived, direction, str(file.relative_to(workspace.root)))
    erase([*parts.values(), workspace.environments / direction])
    return file


def _purge(store: Store, workspace: Workspace, typed: str) -> None:
    direction = store.write(retention.find_ready, typed).direction
    inboxes, work = store.write(retention.purge_text, direction), workspace.work(direction)
    index.forget(workspace.store)
    taken_in = [work.parent / inbox / outcome for inbox in inboxes for outcome in (DONE, FAILED)]
    erase([work, workspace.repository(direction), workspace.archive(direction), *taken_in])
    erase([work.parent / CASES, workspace.trials / direction])
    lent = store.write(tasks.where, "is_given_back AND direction = ?", direction)
    erase([workspace.environments / direction, *(workspace.worktrees / task.label for task in lent)])
    store.write(retention.note_files_gone, direction)
    store.empty_log()


def do_chore(workspace: Workspace, clock: Clock, chore: Chore, until: Event | None = None) -> bool:
    """On a connection of its own, off the runtime's loop. Returns whether it is done."""
    with wait_for_lock(workspace, RETAINING, until), closing(Store(workspace.store, RUNTIME, clock)) as store:
        left = {(each.direction, each.policy) for each in store.write(retention.chores)}
        if (chore.direction, chore.policy) not in left:  # a command has done it meanwhile
            return True
        try:
            (_archive if chore.policy == ARCHIVE else _purge)(store, workspace, chore.direction)
        except (OSError, Refusal) as error:
            store.write(retention.note_failure, chore.direction, str(error))
            return False
    return True
