"""A task's worktree, made on first use, and the direction's files that it starts from and lands in."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from holdco.company import landings, settings, tasks
from holdco.company.tasks import Task
from holdco.names import task_label, task_number
from holdco.runtime.briefs import branch_of
from holdco.runtime.services import Services, in_thread, to_the_end
from holdco.text import listed
from holdco.tools.folder_scan import erase
from holdco.tools.repository import Repository
from holdco.tools.work_folder import WorkFolder
from holdco.tools.worktree import Worktree


class DirectionFiles:
    def __init__(self, services: Services, direction: str) -> None:
        self.repository = Repository(services.workspace.repository(direction))
        self.one_landing = asyncio.Lock()
        self.folder_lock = asyncio.Lock()  # held while work/ is read or written
        self._folder = WorkFolder(self.repository, services.workspace.work(direction))
        self._services = services
        self._direction = direction

    async def head(self) -> str:
        """The valid commit, with the founder's edits taken in. Needs `folder_lock`."""
        services = self._services
        known = await self.finish_landing()
        await services.learn_secrets(await services.write(settings.current))
        left_out = self._folder.left_out
        head = await in_thread(self._folder.capture, known, services.vault.found_in)
        if self._folder.left_out not in ([], left_out):
            await services.write(landings.note_left_out, self._direction, self._folder.left_out)
        if head != known:
            await services.write(landings.capture, self._direction, head)
        return head

    async def finish_landing(self) -> str | None:
        """Bring work/ up to a landing that the store has recorded, if any. Returns the valid commit."""
        return await to_the_end(self._finish_landing())

    async def _finish_landing(self) -> str | None:
        head, _, landing = await self._services.write(landings.position, self._direction)
        if not head or not landing:
            return head
        kept = await in_thread(self._folder.publish, head, landing)
        changed = await in_thread(self.repository.changed_paths, head, landing)
        await self._services.write(landings.finish, self._direction, changed, kept)
        return landing


class TaskFiles:
    def __init__(self, services: Services, direction: DirectionFiles, task: Task) -> None:
        self.direction = direction
        self.repository = direction.repository
        self.worktree = Worktree(self.repository, services.workspace.worktrees / task.label)
        self.base, self.accepted = task.base, task.accepted
        self._services = services
        self._task = task
        self._exactly_at: str | None = None
        self._branch_at: str | None = None

    async def prepare(self, task: Task, keep_changes: bool) -> None:
        """Before a stage: the files are those of its commit, unless a run is going on with them."""
        self.base, self.accepted = task.base, task.accepted
        if not task.accepted:
            return
        if keep_changes:
            await in_thread(self.worktree.ensure, task.accepted)
        else:
            await self.reset(task.candidate or task.accepted)
        if task.accepted not in (task.base, self._branch_at):
            await in_thread(self.repository.set_branch, branch_of(task.label), task.accepted)
            self._branch_at = task.accepted

    async def root(self, to_change: bool) -> Path:
        if not self.base:
            async with self.direction.folder_lock:
                head = await self.target()
            await self.reset(head)
            task = await self._services.write(landings.start_from, self._task.id, head)
            await self.reset(task.accepted or head)
            self.base, self.accepted = task.base, task.accepted
        if to_change:
            self._exactly_at = None
        return self.worktree.root

    async def target(self) -> str:
        """What the task starts from and lands in: its parent's work, or the head. Needs `folder_lock`."""
        write, task = self._services.write, self._task
        if not task.parent:
            return await self.direction.head()
        commit = await write(landings.parents_commit, task.id)
        commit = commit or await write(landings.parents_commit, task.id, await self.direction.head())
        assert commit
        return commit

    async def commit_step(
        self, task: Task, title: str, may_write: Callable[[str], bool]
    ) -> tuple[str | None, str]:
        """Returns the commit, if it has touched files, and a remark on anything that was left out."""
        if not self.accepted:
            return None, ""
        message = f"{title}\n\n{task.label} step {task.step}: {task.title}"
        snapshot = await in_thread(self.worktree.snapshot, self.accepted, message, may_write)
        self._exactly_at = snapshot.commit
        left_out = {"not allowed": snapshot.undone, "ignored by git": snapshot.ignored}
        remarks = (f"\n[Left out, as {why}: {listed(paths)}]" for why, paths in left_out.items() if paths)
        return snapshot.commit, "".join(remarks)

    async def diff(self, old: str | None, new: str | None, may_see: Callable[[str], bool]) -> str | None:
        return (
            (await in_thread(self.repository.diff, old, new, may_see)).text
            if old and new and old != new
            else None
        )

    async def reset(self, commit: str) -> None:
        if self._exactly_at != commit:
            self._exactly_at = None
            await in_thread(self.worktree.reset, commit)
            self._exactly_at = commit

    async def commits(self) -> list[str]:
        return (
            await in_thread(self.repository.log, self.base, self.accepted)
            if self.base and self.accepted
            else []
        )


async def remove_finished_worktrees(services: Services, except_for: set[int]) -> None:
    folder = services.workspace.worktrees
    present = [task_number(path.name) for path in folder.glob("T-*[0-9]")]
    kept = except_for.union(await services.write(tasks.unfinished_among, present))
    await in_thread(erase, [folder / task_label(task) for task in present if task not in kept])
