"""A direction's setup runs once for each state of its lock files, and only on the founder's own commit."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from holdco.company import gate
from holdco.company.budgets import reservations
from holdco.company.settings import Settings
from holdco.company.software import baselines
from holdco.company.tasks import Task
from holdco.refusal import Refusal
from holdco.runtime.commands import command_for, report, run_for, with_network
from holdco.runtime.services import Services, in_thread
from holdco.runtime.task_files import TaskFiles
from holdco.tools import environment as environments
from holdco.tools.environment import PROGRAMS, Environment
from holdco.tools.folder_scan import erase
from holdco.tools.sandbox import Shell
from holdco.tools.sandbox.bubblewrap import WORKTREE
from holdco.tools.setup_git import lend_git
from holdco.tools.worktree import Worktree

SETUP_FAILED = "setup_failed"


async def environment_for(
    services: Services, files: TaskFiles, now: Settings, task: Task, shell: Shell
) -> Environment | None:
    """Call once the task's worktree is there, before each command."""
    branch = await files.branch()
    if not branch or not ((file := now.direction(task.direction)).setup or file.copy_in):
        return None
    if files.environment and files.environment[0] is file:
        return files.environment[1]
    tree = await in_thread(files.repository.tree, branch.origin)
    copies = await in_thread(environments.to_copy, Path(branch.repo), file.copy_in, tree)
    submodules = await in_thread(files.repository.links, branch.origin)
    terms = repr((file.setup, file.sandbox, submodules))
    key = await in_thread(environments.key_of, tree, file.locks, copies.values(), terms)
    cache = services.workspace.environments / task.direction
    # An install records where it was made. Only a sandbox that shows every worktree at one path can share it.
    folder = cache / key if shell.has_one_path else files.worktree.folder
    async with files.direction.one_setup:
        if not (found := Environment.ready_in(folder)):
            staging = Worktree(files.repository, folder)
            if shell.has_one_path:
                await in_thread(erase, [folder])
            else:
                set_aside = await in_thread(staging.draft, files.accepted or branch.origin, lambda path: True)
            await in_thread(staging.reset, branch.origin)
            staging.distrust()
            await in_thread(environments.copy_in, staging.root, copies)
            if file.setup:
                tag = await in_thread(files.direction.founders_git(branch.repo).nearest_tag, branch.origin)
                await in_thread(lend_git, files.repository, staging.root, branch.origin, tag)
            await _run_setup(services, now, task, shell, folder)
            await in_thread(erase, [staging.root / ".git"])
            found = await in_thread(environments.gather, folder, tree, file.sandbox.caches, copies)
            _require_live_install(found, WORKTREE if shell.has_one_path else staging.root, submodules)
            found.save()
            if not shell.has_one_path:
                await in_thread(staging.reset, set_aside)
        if shell.has_one_path:
            await in_thread(environments.forget_unused, cache, folder)
    files.adopt(found)
    files.environment = file, found
    return found


async def _run_setup(services: Services, now: Settings, task: Task, shell: Shell, folder: Path) -> None:
    file = now.direction(task.direction)
    (folder / "home").mkdir(exist_ok=True)
    for line in file.setup:
        held = await services.admit(task.id, gate.begin_check, file.setup_seconds)
        await services.write(baselines.note_setup, task, line)
        command = command_for(services, now, task.direction, line, folder / "files", held.hours)
        command = replace(with_network(command), is_setup=True, setup_folder=folder, programs=PROGRAMS)
        finished = await run_for(services, task.id, shell, command)
        await services.write(reservations.settle_time, held, finished.milliseconds)
        services.announce_change()
        if finished.exit_code != 0:
            raise Refusal(SETUP_FAILED, f"The setup command `{line}` failed. {report(finished)}")


def _require_live_install(found: Environment, seen_at: Path, submodules: Collection[str]) -> None:
    if name := environments.stale_install(found, seen_at, submodules):
        raise Refusal(
            SETUP_FAILED,
            f"The setup installs a copy of {name}, so tests would import that and pass whatever a role "
            "changed. Install it as editable, as `pip install -e .` does.",
        )
