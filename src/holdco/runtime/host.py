"""A runtime on its own thread, for a cockpit: a stalled terminal must not stall the work."""

import threading
from typing import TYPE_CHECKING

from holdco.runtime.lock import try_lock
from holdco.workspace.layout import Workspace

if TYPE_CHECKING:
    from holdco.runtime.dispatcher import Runtime

TAKE_OVER_SECONDS = 0.5


class Host:
    """Hosts the runtime when the lock is free, and otherwise takes over as soon as it frees."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._runtime: Runtime | None = None
        self._failure: str | None = None
        self._ending = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="holdco-runtime", daemon=True)

    def start(self) -> None:
        self._thread.start()

    @property
    def is_hosting(self) -> bool:
        return self._runtime is not None

    @property
    def trouble(self) -> str | None:
        """Why no work is being done here, if something is wrong."""
        runtime = self._runtime
        return runtime.trouble if runtime else self._failure

    def live_output(self, task: int) -> str:
        """The end of the reply or command in flight, which is not yet in the store."""
        runtime = self._runtime
        return runtime.live_output(task) if runtime else ""

    def end(self, cut: bool = False) -> None:
        """Start nothing more, and let what is in flight finish; or cut that too."""
        self._ending.set()
        if runtime := self._runtime:
            runtime.end(cut)

    def join(self, seconds: float | None = None) -> bool:
        if self._thread.is_alive():
            self._thread.join(seconds)
        return not self._thread.is_alive()

    def _serve(self) -> None:
        import asyncio

        from holdco.runtime.dispatcher import Runtime

        while not (lock := try_lock(self._workspace)):
            if self._ending.wait(TAKE_OVER_SECONDS):
                return
        with lock:
            try:
                self._runtime = Runtime(self._workspace, has_screen=True)
                if not self._ending.is_set():
                    asyncio.run(self._runtime.run())
            except Exception as error:
                self._failure = f"The runtime has stopped: {error}. Quit, and open the cockpit again."
            finally:
                self._runtime = None
