"""What a direction's tasks start from and land in: its work/ folder, or the founder's repository."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from holdco.company import landings, settings, tasks
from holdco.company.software import branches
from holdco.company.software.branches import Branch
from holdco.names import HOLDING, task_label
from holdco.refusal import Refusal
from holdco.runtime.services import Services, in_thread, to_the_end
from holdco.text import listed
from holdco.tools.environment import CACHES, INSTALLED
from holdco.tools.founders_git import FoundersGit
from holdco.tools.git import GitError
from holdco.tools.repository import Repository
from holdco.tools.work_folder import WorkFolder
from holdco.workspace.secrets import file_of

Result = TypeVar("Result")


class DirectionFiles:
    def __init__(self, services: Services, direction: str) -> None:
        self.repository = Repository(services.workspace.repository(direction))
        self.one_landing = asyncio.Lock()
        self.one_setup, self.one_baseline = asyncio.Lock(), asyncio.Lock()
        self.one_first_setup = asyncio.Lock()  # held until its outcome is recorded
        self.folder_lock = asyncio.Lock()  # held while work/ is read or written
        self._folder = WorkFolder(self.repository, services.workspace.work(direction))
        self._services = services
        self._direction = direction
        self._theirs: dict[str, FoundersGit] = {}
        self._has_read_settings = False

    def founders_git(self, repo: str) -> FoundersGit:
        return self._theirs.setdefault(repo, FoundersGit(self.repository, Path(repo)))

    async def start_for(self, task: int) -> str:
        """The commit that a task which is no part of another starts from. Needs `folder_lock`."""
        if repo := await self.read_settings():
            file = (await self._services.write(settings.current)).direction(self._direction)
            await in_thread(self.founders_git(repo).require_room, file.branch_prefix)
            return await self._start_on_branch(task, repo, file.base)
        return await self.head()

    async def read_settings(self) -> str | None:
        """Brings what is ignored, and who commits, up to date. Returns the founder's repository."""
        if self._direction == HOLDING:
            return None
        file = (await self._services.write(settings.current)).direction(self._direction)
        repo = file.repo and str(file_of(self._services.workspace.root, file.repo).resolve())
        ignored = [*file.sandbox.caches, *(CACHES if file.is_prepared else ())]
        if repo:
            theirs = self.founders_git(repo)
            ignored += [*INSTALLED, *await in_thread(theirs.excludes)]
            self.repository.identity = await in_thread(lambda: theirs.identity)
        await in_thread(self.repository.exclude, ignored)
        self._has_read_settings = True
        return repo

    async def ensure_settings(self) -> None:
        """For a task that goes on after a restart."""
        if not self._has_read_settings:
            await self.read_settings()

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
        head, task, landing = await self._services.write(landings.position, self._direction)
        if task and landing and (branch := await self._services.write(branches.of, task)):
            await self._deliver(branch, landing)
            return head
        if not head or not landing:
            return head
        kept = await in_thread(self._folder.publish, head, landing)
        changed = await in_thread(self.repository.changed_paths, head, landing)
        await self._services.write(landings.finish, self._direction, changed, kept)
        return landing

    async def _deliver(self, branch: Branch, commit: str) -> None:
        services = self._services
        try:
            name = await in_thread(self.founders_git(branch.repo).deliver, branch.name, commit)
        except (Refusal, GitError) as error:
            await services.write(landings.give_up_delivery, self._direction)
            raise Refusal("repo_unusable", f"The branch {branch.name} could not be made. {error}") from None
        base = (await services.write(tasks.get, branch.task)).base
        changed = await in_thread(self.repository.changed_paths, base or commit, commit)
        await services.write(landings.finish_on_branch, self._direction, changed, name)

    async def _start_on_branch(self, task: int, repo: str, named: str | None) -> str:
        """The base, or on top of it the unmerged branches of the tasks that this one comes after."""
        write, theirs = self._services.write, self.founders_git(repo)
        await self.finish_landing()
        base = await _fetch(theirs, partial(theirs.fetch_base, named))
        if base.remarks:
            await write(branches.note_remarks, task, base.remarks)
        commit, stacked_on, target = base.commit, None, base.branch
        for below in await write(branches.beneath, task):
            tip = await self.tip_of(below)
            if await in_thread(self.repository.contains_work, commit, tip):
                continue
            if stacked_on is None or await in_thread(self.repository.descends, tip, commit):
                commit, stacked_on, target = tip, below.task, below.name
            else:
                commit = await self._merged(commit, tip, f"Merge {below.name}", task)
        await write(branches.begin, task, repo, base.commit, target, base.remote, stacked_on)
        return commit

    async def tip_of(self, branch: Branch) -> str:
        """What has landed, with whatever the founder has since made of that branch."""
        assert branch.landed
        theirs = await in_thread(self.founders_git(branch.repo).take_branch, branch.landed_as or branch.name)
        return theirs or branch.landed

    async def as_it_stands(
        self, repo: str, name: str, landed: str, began: str, named: str | None
    ) -> tuple[str, str | None]:
        """A landed branch's tip, and any new base. Needs `folder_lock`."""
        theirs = self.founders_git(repo)
        return await _fetch(theirs, partial(theirs.as_it_stands, name, landed, began, named))

    async def _merged(self, one: str, other: str, message: str, task: int) -> str:
        merge = await in_thread(self.repository.merge, one, other, message)
        if merge.conflicts:
            raise Refusal(
                "branches_conflict",
                f"The branches that {task_label(task)} comes after change the same places in "
                f"{listed(merge.conflicts)}. Merge them into the base, then approve this card.",
            )
        return merge.commit


async def _fetch(theirs: FoundersGit, fetch: Callable[[], Result]) -> Result:
    """A remote may take minutes, and a stop does not wait for it."""
    fetching = asyncio.ensure_future(in_thread(fetch))
    try:
        return await asyncio.shield(fetching)
    except asyncio.CancelledError:
        theirs.called_off.set()
        await asyncio.gather(fetching, return_exceptions=True)
        raise
    finally:
        theirs.called_off.clear()
