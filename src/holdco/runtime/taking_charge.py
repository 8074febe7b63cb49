"""What a runtime does once, before it starts any work."""

import os
from collections.abc import Callable
from contextlib import suppress

from holdco.company import confinement, edits, landings, recovery, settings, troubles
from holdco.company.faults import FaultKind
from holdco.company.settings import Settings
from holdco.models.port import ModelFault
from holdco.refusal import Refusal
from holdco.runtime.calls import Calls
from holdco.runtime.direction_files import DirectionFiles
from holdco.runtime.role_tools.action_calls import copies_folder
from holdco.runtime.services import Services
from holdco.tools.folder_scan import erase
from holdco.tools.sandbox import NoSandbox


async def take_over(services: Services, has_screen: bool) -> Settings:
    await services.write(recovery.take_charge, os.getpid(), has_screen)
    await services.write(edits.synchronise, services.workspace)
    now = await services.write(settings.current)
    await services.learn_secrets(now)
    return now


async def pick_up(
    services: Services, calls: Calls, files_of: Callable[[str], DirectionFiles], now: Settings
) -> None:
    """Whatever the last runtime left half done, or had to wait for."""
    erase([copies_folder(services), services.workspace.trials])
    for direction in await services.write(landings.unfinished):
        with suppress(OSError, Refusal):  # its task meets the same fault, and raises the card
            await files_of(direction).finish_landing()
    # A key or a sandbox that was missing may be here now. Looking costs nothing.
    for trouble in await services.write(troubles.every):
        if trouble.paused_by == FaultKind.SETUP:
            with suppress(ModelFault):
                await calls.connect(trouble.model, now.holding.models[trouble.model])
                await services.write(troubles.clear, trouble.model, "the model can now be set up")
    if await services.write(confinement.waits_for_sandbox) and not isinstance(
        await services.find_sandbox(), NoSandbox
    ):
        await services.write(confinement.sandbox_found)
