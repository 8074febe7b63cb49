"""Driving one task from stage to stage, for as long as it holds its slot."""

from collections.abc import Callable

from holdco.company import moves, tasks
from holdco.company.contracts import Stage
from holdco.company.moves import Assignment, Inspection, Preparation
from holdco.names import task_label
from holdco.runtime.calls import Calls
from holdco.runtime.code_stages import code_stage
from holdco.runtime.direction_files import DirectionFiles
from holdco.runtime.inspections import Inspector
from holdco.runtime.landing import land
from holdco.runtime.run_loop import RunLoop
from holdco.runtime.servers.server_calls import Listings
from holdco.runtime.services import Conclusion, Parked, Services, in_thread
from holdco.runtime.software.preparing import prepare
from holdco.runtime.task_files import TaskFiles
from holdco.store.transaction import Tx
from holdco.tools.folder_scan import erase


async def drive(
    services: Services,
    calls: Calls,
    listings: Listings,
    files_of: Callable[[str], DirectionFiles],
    task_id: int,
) -> None:
    files, conclusion = None, None
    await services.wait_for_secrets()
    await listings.complete_for(task_id)
    try:
        while move := await services.write(_conclude_and_move_on, task_id, conclusion):
            files = files or TaskFiles(services, files_of(move.task.direction), move.task)
            if by_code := code_stage(services, files, move):
                conclusion = await by_code
            elif isinstance(move, Assignment):
                conclusion = await RunLoop(services, calls, files, move).perform()
            elif isinstance(move, Preparation):
                conclusion = await prepare(services, files, move)
            elif move.task.stage == Stage.LAND:
                conclusion = await land(services, files, move)
            else:
                conclusion = await Inspector(services, files, move).perform()
    except Parked:
        return
    # Not through `files`: a task that the founder's decision has ended makes no move in this slot.
    worktree = services.workspace.worktrees / task_label(task_id)
    if worktree.exists() and not await services.write(tasks.needing_worktrees, [task_id]):
        await in_thread(erase, [worktree])


def _conclude_and_move_on(
    tx: Tx, task_id: int, conclusion: Conclusion | None
) -> Assignment | Inspection | None:
    if conclusion:
        conclusion(tx)
    return moves.next_move(tx, task_id)
