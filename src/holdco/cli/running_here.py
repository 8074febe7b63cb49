"""Doing one kind of work in this process, for a command that waits for it and finds no runtime."""

import signal

from holdco.runtime.desk import Desk


def run_here(desk: Desk, answers_only: bool = False, trials_only: bool = False) -> None:
    """For the holder of the runtime's lock."""
    import asyncio

    from holdco.runtime.dispatcher import Runtime
    from holdco.runtime.services import Ports
    from holdco.tools.git import require_git

    require_git()
    runtime = Runtime(desk.workspace, Ports(clock=desk.store.clock, watches_files=False, writes_office=False))
    was_interrupted = False

    def interrupt() -> None:
        nonlocal was_interrupted
        was_interrupted = True
        runtime.end(cut=True)

    async def serve() -> None:
        asyncio.get_running_loop().add_signal_handler(signal.SIGINT, interrupt)
        await runtime.run(answers_only=answers_only, trials_only=trials_only)

    asyncio.run(serve())
    if was_interrupted:
        raise KeyboardInterrupt
