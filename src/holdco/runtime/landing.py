"""Landing an accepted task, one at a time in each direction. What is checked is what lands."""

from holdco.company import landings
from holdco.company.moves import Inspection
from holdco.runtime.inspections import MEND_CHECKS, Inspector, send_back
from holdco.runtime.services import Conclusion, Parked, Services, in_thread
from holdco.runtime.task_files import TaskFiles
from holdco.text import listed

MOST_TRIES = 5


async def land(services: Services, files: TaskFiles, inspection: Inspection) -> Conclusion | None:
    task, contract, direction = inspection.task, inspection.contract, files.direction
    assert task.base and task.accepted
    base, commit = task.base, task.accepted
    async with direction.one_landing:
        for _ in range(MOST_TRIES):
            async with direction.folder_lock:
                head = await files.target()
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
                if not (has_moved and contract.checks):
                    services.check_may_go_on()
                    if not await services.write(landings.begin, task.id, commit):
                        raise Parked
                    await direction.finish_landing()
                    return None
            inspector = Inspector(services, files, inspection)
            if failure := await inspector.first_failure(contract.checks, commit, contract.is_founders):
                reason = f"Newer work has been merged in, and now: {failure}"
                return send_back(task.id, MEND_CHECKS, reason, (base, commit))
    raise landings.folder_keeps_changing(task)
