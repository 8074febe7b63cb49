"""Driving one task from stage to stage, for as long as it holds its slot."""

from collections.abc import Callable

from holdco.company import tasks
from holdco.company.contracts import Stage
from holdco.company.moves import Assignment, Preparation
from holdco.names import task_label
from holdco.runtime.calls import Calls
from holdco.runtime.code_stages import code_stage
from holdco.runtime.direction_files import DirectionFiles
from holdco.runtime.inspections import Inspector
from holdco.runtime.landing import land
from holdco.runtime.moving_on import Moved, move_on
from holdco.runtime.run_loop import RunLoop
from holdco.runtime.servers.server_calls import Listings
from holdco.runtime.services import Conclusion, Parked, Services, in_thread
from holdco.runtime.software.preparing import prepare
from holdco.runtime.task_files import TaskFiles
from holdco.tools.worktree import erase_worktrees


async def drive(
    services: Services,
    calls: Calls,
    listings: Listings,
    files_of: Callable[[str], DirectionFiles],
    task_id: int,
) -> None:
    files: TaskFiles | None = None
    end: Moved | Conclusion | None = None
    await services.wait_for_secrets()
    await listings.complete_for(task_id)
    try:
        while move := (end if isinstance(end, Moved) else await services.write(move_on, task_id, end)).to:
            files = files or TaskFiles(services, files_of(move.task.direction), move.task)
            if by_code := code_stage(services, files, move):
                end = await by_code
            elif isinstance(move, Assignment):
                end = await RunLoop(services, calls, files, move).perform()
            elif isinstance(move, Preparation):
                end = await prepare(services, files, move)
            elif move.task.stage == Stage.LAND:
                end = await land(services, files, move)
            else:
                end = await Inspector(services, files, move).perform()
    except Parked:
        return
    # Not through `files`: a task that the founder's decision has ended makes no move in this slot.
    worktree = services.workspace.worktrees / task_label(task_id)
    if worktree.exists() and not await services.write(tasks.needing_worktrees, [task_id]):
        await in_thread(erase_worktrees, [worktree])
