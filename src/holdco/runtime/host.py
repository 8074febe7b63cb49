"""A runtime on its own thread, for a cockpit: a stalled terminal must not stall the work."""

import asyncio
import threading
import time
from typing import TYPE_CHECKING

from holdco import garbage
from holdco.runtime import relay
from holdco.runtime.lock import ATTACHED, share_lock, try_lock
from holdco.workspace.layout import Workspace

if TYPE_CHECKING:
    from holdco.runtime.dispatcher import Runtime

TAKE_OVER_SECONDS = 0.5
LONGEST_GIVING_WAY_SECONDS = 0.05


class Host:
    """Hosts the runtime when the lock is free, and otherwise takes over as soon as it frees."""

    def __init__(self, workspace: Workspace, may_stay: bool = False) -> None:
        """`may_stay` says that the process can outlive its cockpit."""
        self._may_stay = may_stay
        self._was_left = False
        self._gives_way_again_at = 0.0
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
    def is_ending(self) -> bool:
        return self._ending.is_set()

    @property
    def can_stay(self) -> bool:
        return self._may_stay and self.is_hosting and not self.is_ending

    @property
    def is_staying(self) -> bool:
        return self._was_left and self.can_stay

    @property
    def trouble(self) -> str | None:
        """Why no work is being done here, if something is wrong."""
        runtime = self._runtime
        return runtime.trouble if runtime else self._failure

    def live_output(self, task: int) -> str:
        """The end of the reply or command in flight, which is not yet in the store."""
        runtime = self._runtime
        return runtime.live_output(task) if runtime else relay.ask(self._workspace, task)

    def give_way(self, until: threading.Event) -> None:
        """Leave the interpreter to the screen: briefly, and never for more than half of the time."""

        def wait() -> None:
            if (began := time.monotonic()) >= self._gives_way_again_at:
                until.wait(LONGEST_GIVING_WAY_SECONDS)
                self._gives_way_again_at = 2 * time.monotonic() - began

        if runtime := self._runtime:
            runtime.stand_aside(wait)

    def stay(self, why: str) -> None:
        """The cockpit is about to end, and its runtime is to carry on without a screen."""
        if (runtime := self._runtime) and not self._was_left:
            self._was_left = True
            runtime.lose_screen(why)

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
        with share_lock(self._workspace, ATTACHED):
            while not (lock := try_lock(self._workspace)):
                if self._ending.wait(TAKE_OVER_SECONDS):
                    return
        with lock:
            try:
                from holdco.runtime.dispatcher import Runtime  # which an attached cockpit does without

                garbage.spare("runtime")
                self._runtime = Runtime(self._workspace, has_screen=True)
                if not self._ending.is_set():
                    asyncio.run(self._runtime.run())
            except Exception as error:
                self._failure = f"The runtime has stopped: {error}. Quit, and open the cockpit again."
            finally:
                self._runtime = None
