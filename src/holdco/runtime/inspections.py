"""The stages that code does alone: a task's checks, and its landing. What is checked is what lands."""

from functools import partial

from holdco.company import gate, landings, progress, reservations
from holdco.company.moves import Inspection
from holdco.names import RUNTIME
from holdco.runtime.run_loop import Conclusion
from holdco.runtime.services import Parked, Services, in_thread
from holdco.runtime.task_files import TaskFiles
from holdco.runtime.tool_calls import command_for, listed, report
from holdco.text import cut_middle

MOST_TRIES_TO_LAND = 5
MEND_CHECKS = "Make the task's checks pass"


async def check(services: Services, files: TaskFiles, inspection: Inspection) -> Conclusion:
    task = inspection.task
    await files.prepare(task, keep_changes=False)
    await files.root(to_change=False)
    assert files.base and files.accepted
    if task.round and (
        marked := await in_thread(files.repository.conflict_markers, files.base, files.accepted)
    ):
        return _send_back(
            task.id, "Finish resolving the conflict", f"Conflict markers remain in {listed(marked)}."
        )
    if failure := await _first_failure(services, files, inspection, files.accepted):
        return _send_back(task.id, MEND_CHECKS, failure)
    return partial(progress.pass_checks, task_id=task.id, count=len(inspection.contract.checks))


async def land(services: Services, files: TaskFiles, inspection: Inspection) -> Conclusion | None:
    task, direction = inspection.task, files.direction
    assert task.base and task.accepted
    base, commit = task.base, task.accepted
    async with direction.one_landing:
        for _ in range(MOST_TRIES_TO_LAND):
            async with direction.folder_lock:
                head = await direction.head()
                if has_moved := head != base:
                    merge = await in_thread(
                        files.repository.merge, head, commit, f"Merge {task.label}: {task.title}"
                    )
                    base, commit = head, merge.commit
                    if merge.conflicts:
                        reason = (
                            f"Other work has changed the same places in {listed(merge.conflicts)}. "
                            "Text files now hold both versions, between markers. Keep what each meant."
                        )
                        return _send_back(
                            task.id, "Resolve the conflict with newer work", reason, (base, commit)
                        )
                if not (has_moved and inspection.contract.checks):
                    services.check_may_go_on()
                    if not await services.write(landings.begin, task.id, commit):
                        raise Parked
                    await direction.finish_landing()
                    return None
            if failure := await _first_failure(services, files, inspection, commit):
                reason = f"Newer work has been merged in, and now: {failure}"
                return _send_back(task.id, MEND_CHECKS, reason, (base, commit))
    raise landings.folder_keeps_changing(task)


async def _first_failure(
    services: Services, files: TaskFiles, inspection: Inspection, commit: str
) -> str | None:
    task, checks = inspection.task, inspection.contract.checks
    if not checks:
        return None
    shell = await services.shell(task.id, for_check=True)
    await files.reset(commit)
    root = await files.root(to_change=True)
    for command in checks:
        held = await services.admit(task.id, gate.begin_check)
        order = command_for(command, root, inspection.settings.rules(task.direction), held.hours, [])
        finished = await shell.run(order, services.vault, services.show_live(task.id))
        services.live.pop(task.id, None)
        await services.write(reservations.settle_time, held, finished.milliseconds)
        services.announce_change()
        if finished.exit_code != 0:
            return f"The check `{command}` failed. {cut_middle(report(finished), 8000)}"
    return None


def _send_back(task: int, title: str, reason: str, rebased: tuple[str, str] | None = None) -> Conclusion:
    return partial(
        progress.send_back, task_id=task, judge=RUNTIME, title=title, reason=reason, rebased=rebased
    )
