"""A task's worktree, made on first use."""

import re
from collections.abc import Callable
from pathlib import Path

from holdco.capabilities import Authority
from holdco.company import landings, revising, settings, tasks
from holdco.company.software import branches
from holdco.company.software.branches import Branch
from holdco.company.tasks import Task
from holdco.names import task_label, task_number
from holdco.refusal import Refusal
from holdco.runtime.direction_files import DirectionFiles
from holdco.runtime.services import Services, in_thread
from holdco.text import listed
from holdco.tools.confined_paths import folders_changed_by
from holdco.tools.environment import Environment, lock_files_among
from holdco.tools.folder_scan import erase
from holdco.tools.guidance import read_guidance
from holdco.tools.sandbox.reach import real
from holdco.tools.worktree import Worktree, erase_worktrees


def branch_of(task_label: str) -> str:
    return f"task/{task_label}"


class TaskFiles:
    def __init__(self, services: Services, direction: DirectionFiles, task: Task) -> None:
        self.direction = direction
        self.repository = direction.repository
        self.worktree = Worktree(self.repository, services.workspace.worktrees / task.label)
        self.base, self.accepted = task.base, task.accepted
        self._services = services
        self._task = task
        self._exactly_at: str | None = None  # but for what is directly in the folders below
        self._written_in: set[str] = set()
        self._branch_at: str | None = None
        self._is_looking = False
        self.environment: tuple[object, Environment] | None = None  # with the settings that it is for

    async def prepare(self, task: Task, keep_changes: bool) -> None:
        """Before a stage: the files are those of its commit, unless a run is going on with them."""
        self.base, self.accepted = task.base, task.accepted
        if not task.accepted:
            return
        await self.direction.ensure_settings()
        if keep_changes:
            await in_thread(self.worktree.ensure, task.accepted)
        else:
            await self.reset(task.candidate or task.accepted)
        if task.accepted not in (task.base, self._branch_at):
            await in_thread(self.repository.set_branch, branch_of(task.label), task.accepted)
            self._branch_at = task.accepted

    async def root(self, to_change: bool) -> Path:
        if not self.base and not self._is_looking:
            await self.start_from(await self.look_at_start())
        if to_change:
            self._exactly_at = None
        return self.worktree.root

    async def root_to_write(self, path: str) -> Path:
        """For a tool that changes this path alone, so that its step need not survey every file."""
        root = await self.root(to_change=False)
        try:
            self._written_in |= await in_thread(folders_changed_by, root, path)
        except (Refusal, OSError):  # the tool will say what is wrong with it
            self._exactly_at = None
        return root

    async def look_at_start(self) -> str:
        """Check out what the task would start from. It is bound to that only by `start_from`."""
        async with self.direction.folder_lock:
            task = self._task
            head = await (self.target() if task.parent else self.direction.start_for(task.id))
        await self.reset(head)
        self._is_looking = True
        return head

    async def start_from(self, commit: str) -> None:
        task = await self._services.write(landings.start_from, self._task.id, commit)
        await self.reset(task.accepted or commit)
        self.base, self.accepted, self._is_looking = task.base, task.accepted, False

    async def branch(self) -> Branch | None:
        return await self._services.write(branches.of, self._task.id)

    async def catch_up(self, task: Task) -> tuple[str | None, str | None]:
        """For reopened work: the tip of its branch as the founder has it now, and any new base."""
        if not (landed := await self._services.write(revising.landed_branch, task.id)):
            return None, None
        async with self.direction.folder_lock:
            return await self.direction.as_it_stands(*landed)

    def adopt(self, environment: Environment) -> None:
        """From now on, the setup's paths are left alone."""
        if (earlier := self.worktree.made()) != environment.made:
            # What an earlier setup had here is no role's work, and must not land as if it were.
            gone = (self.worktree.root / path for path in earlier if path not in environment.made)
            erase(
                path
                for path in gone
                if real(path.parent) == real(self.worktree.root) / path.parent.relative_to(self.worktree.root)
            )
            Environment(self.worktree.folder, environment.made).save()

    async def guarded(self, authority: Authority) -> Authority:
        """With what the setup has made, and the submodules, protected."""
        paths = [*self.worktree.made(), *await in_thread(self.repository.links, self.accepted or "")]
        globs = ("/" + re.sub(r"[*?\[\\]", r"\\\g<0>", path) for path in paths)
        return authority.within(authority.write_scope, (*authority.protected, *globs))

    async def guidance(self, may_read: Callable[[str], bool]) -> dict[str, str]:
        """The repository's own notes for agents, as the base has them, before any role's change."""
        await self.root(to_change=False)
        branch = await self.branch()
        return await in_thread(read_guidance, self.repository, branch.origin, may_read) if branch else {}

    async def target(self) -> str:
        """What the task starts from and lands in: its parent's work, or the head. Needs `folder_lock`."""
        write, task = self._services.write, self._task
        if not task.parent:
            return await self.direction.head()
        commit = await write(landings.parents_commit, task.id)
        if not commit:
            whole = (await write(tasks.ancestors, task))[-1]
            commit = await write(landings.parents_commit, task.id, await self.direction.start_for(whole))
        assert commit
        return commit

    async def commit_step(
        self, task: Task, title: str, may_write: Callable[[str], bool]
    ) -> tuple[str | None, str]:
        """Returns the commit, if it has touched files, and a remark on anything that was left out."""
        if not self.accepted:
            return None, ""
        message = f"{title}\n\n{task.label} step {task.step}: {task.title}"
        within = self._written_in if self._exactly_at == self.accepted else None
        snapshot = await in_thread(self.worktree.snapshot, self.accepted, message, may_write, within)
        self._exactly_at, self._written_in = snapshot.commit, set()
        left_out = {"not allowed": snapshot.undone, "ignored by git": snapshot.ignored}
        remarks = (f"\n[Left out, as {why}: {listed(paths)}]" for why, paths in left_out.items() if paths)
        return snapshot.commit, "".join(remarks) + await self._lock_remark(self.accepted, snapshot.commit)

    async def _lock_remark(self, old: str, new: str) -> str:
        if old == new or not await self.branch():
            return ""
        file = (await self._services.write(settings.current)).direction(self._task.direction)
        changed = await in_thread(self.repository.changed_paths, old, new) if file.setup else []
        if not (locks := lock_files_among(changed, file.locks)):
            return ""
        return f"\n[Not installed, so the checks use the base's dependencies: the change to {listed(locks)}]"

    async def diff(self, old: str | None, new: str | None, may_see: Callable[[str], bool]) -> str | None:
        return (
            (await in_thread(self.repository.diff, old, new, may_see)).text
            if old and new and old != new
            else None
        )

    async def reset(self, commit: str) -> None:
        if self._exactly_at != commit or self._written_in:
            self._exactly_at = None
            await in_thread(self.worktree.reset, commit)
            self._exactly_at, self._written_in = commit, set()

    async def commits(self) -> list[str]:
        return (
            await in_thread(self.repository.log, self.base, self.accepted)
            if self.base and self.accepted
            else []
        )


async def remove_finished_worktrees(services: Services, except_for: set[int]) -> None:
    folder = services.workspace.worktrees
    present = [task_number(path.name) for path in folder.glob("T-*[0-9]")]
    kept = except_for.union(await services.write(tasks.needing_worktrees, present))
    await in_thread(erase_worktrees, [folder / task_label(task) for task in present if task not in kept])
