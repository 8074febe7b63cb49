"""Before a task's first run: its base is fetched, set up and checked, with no model call."""

from functools import partial

from holdco.company import lending, revising
from holdco.company.contracts import STEP_STAGES
from holdco.company.moves import Preparation
from holdco.company.software import baselines
from holdco.refusal import Refusal
from holdco.runtime.inspections import Inspector
from holdco.runtime.services import Conclusion, Parked, Services, in_thread
from holdco.runtime.software.setting_up import SETUP_FAILED, environment_for
from holdco.runtime.task_files import TaskFiles
from holdco.tools.git import GitError


async def prepare(services: Services, files: TaskFiles, move: Preparation) -> Conclusion | None:
    task = move.task
    if task.is_given_back:
        return await _take_in(files, move)
    if task.is_reopened:
        tip, base = await files.catch_up(task)
        return partial(revising.note_caught_up, task_id=task.id, commit=tip, base=base)
    try:
        commit = await files.look_at_start()
        failure = await _check_base(services, files, move, commit)
    except (Refusal, GitError) as error:
        code = error.code if isinstance(error, Refusal) else "repo_unusable"
        predicament = {SETUP_FAILED: "cannot be set up", "repo_unusable": "cannot use its repository"}.get(
            code
        )
        if not predicament:
            raise
        await services.write(baselines.hold, task.id, predicament, str(error))
        raise Parked from None
    if not await services.write(baselines.admits, task.id, commit, failure):
        raise Parked
    await files.start_from(commit)
    return None


async def _check_base(services: Services, files: TaskFiles, move: Preparation, commit: str) -> str | None:
    task, file = move.task, move.settings.direction(move.task.direction)
    if file.setup or file.copy_in:
        await _set_up(services, files, move, commit)
    if not file.checks:
        return None
    subject = (task.direction, commit, baselines.terms_of(move.settings, task.direction))
    async with files.direction.one_baseline:
        if verdict := await services.write(baselines.known, *subject):
            return verdict.failure
        failure = await Inspector(services, files, move).first_failure(file.checks, commit, from_founder=True)
        await services.write(baselines.note_checked, *subject, failure)
    return failure


async def _set_up(services: Services, files: TaskFiles, move: Preparation, commit: str) -> None:
    """A failure is remembered, or each waiting task would sit through it again."""
    task, shell = move.task, await services.shell(move.task.id, for_check=True)
    subject = (task.direction, commit, "setup " + baselines.terms_of(move.settings, task.direction))
    async with files.direction.one_first_setup:
        if (verdict := await services.write(baselines.known, *subject)) and verdict.failure:
            raise Refusal(SETUP_FAILED, verdict.failure)
        try:
            await environment_for(services, files, move.settings, task, shell)
        except Refusal as refusal:
            if refusal.code == SETUP_FAILED:
                await services.write(baselines.keep, *subject, refusal.sentence)
            raise


async def _take_in(files: TaskFiles, move: Preparation) -> Conclusion:
    task = move.task
    files.base, files.accepted = task.base, task.accepted
    await in_thread(files.worktree.ensure, task.candidate or task.accepted or "")
    step = task.step if task.stage in STEP_STAGES else task.step_count + 1  # which it is about to become
    commit, remarks = await files.commit_step(task._replace(step=step), lending.BY_HAND, lambda path: True)
    assert commit
    return partial(lending.take_in, task_id=task.id, commit=commit, remarks=remarks)
