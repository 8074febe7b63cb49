"""Landing an accepted task, one at a time in each direction. What is checked is what lands."""

from holdco.capabilities import glob_touches
from holdco.company import canon, landings, settings
from holdco.company.moves import Inspection
from holdco.company.tasks import Task
from holdco.runtime.inspections import MEND_CHECKS, Inspector, send_back
from holdco.runtime.services import Conclusion, Parked, Services, in_thread
from holdco.runtime.task_files import TaskFiles
from holdco.text import listed

MOST_TRIES = 5


async def land(services: Services, files: TaskFiles, inspection: Inspection) -> Conclusion | None:
    task, direction, inspector = inspection.task, files.direction, Inspector(services, files, inspection)
    assert task.base and task.accepted
    base, commit = task.base, task.accepted
    async with direction.one_landing:
        for _ in range(MOST_TRIES):
            async with direction.folder_lock:
                # A branch holds exactly what was checked. Merging it is the founder's to do.
                head = base if not task.parent and await files.branch() else await files.target()
                if has_moved := head != base:
                    message = f"Merge {task.label}: {task.title}"
                    merge = await in_thread(files.repository.merge, head, commit, message)
                    base, commit = head, merge.commit
                    if merge.conflicts:
                        reason = (
                            f"Other work has changed the same places in {listed(merge.conflicts)}. "
                            "Text files now hold both versions, between markers. Keep what each meant."
                        )
                        return send_back(
                            task.id, "Resolve the conflict with newer work", reason, (base, commit)
                        )
                if not (has_moved and inspection.final_checks):
                    if not task.parent and not await _canon_allows(services, files, task, head, commit):
                        return None
                    services.check_may_go_on()
                    if not await services.write(landings.begin, task.id, commit):
                        raise Parked
                    await direction.finish_landing()
                    return None
            if failure := await inspector.first_final_failure(commit):
                reason = f"Newer work has been merged in, and now: {failure}"
                return send_back(task.id, MEND_CHECKS, reason, (base, commit))
    raise landings.folder_keeps_changing(task)


async def _canon_allows(services: Services, files: TaskFiles, task: Task, head: str, commit: str) -> bool:
    if not (globs := (await services.write(settings.current)).canon(task.direction)):
        return True

    def is_canon(path: str) -> bool:
        return any(glob_touches(glob, path) for glob in globs)

    if not (changes := await in_thread(files.repository.changes, head, commit, is_canon)):
        return True
    diff = await files.diff(head, commit, is_canon)
    return await services.write(canon.clears, task.id, changes, diff or "")
