"""A provider that calls a server. A subclass adds only its wire format."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from holdco import garbage
from holdco.models.endpoint import Endpoint
from holdco.models.port import Answer, ModelFault, Request
from holdco.models.repair import repaired
from holdco.models.wire import Draft
from holdco.transcript import Reply
from holdco.workspace.model_schema import Model

# Without a key of ours, an SDK looks for one in the environment. This one is never sent.
NO_KEY = "none"


class ServedProvider(ABC):
    def __init__(self, model: Model, key: str, root: Path) -> None:
        self.model = model
        self.endpoint = Endpoint(model, key, root)
        try:
            self._open(key)
        except ModelFault:
            raise
        except Exception as error:
            raise self.endpoint.unusable(error) from None
        garbage.spare(model.provider)

    async def call(self, request: Request, on_text: Callable[[str], None]) -> Answer:
        try:
            draft = await self._exchange(request, on_text)
            blocks, stop = repaired(draft, request, reads_text=self.model.base_url is not None)
        except Exception as error:
            raise self.fault_of(error) from None
        blocks, tokens = draft.seal(blocks), draft.usage.total if draft.usage else 0
        return Answer(Reply(blocks, stop, self.model.label, tokens), draft.usage)

    @abstractmethod
    def fault_of(self, error: Exception) -> ModelFault:
        """What an error of the SDK means."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    def _open(self, key: str) -> None:
        """Make a client that never retries, and takes nothing from the environment."""

    @abstractmethod
    async def _exchange(self, request: Request, on_text: Callable[[str], None]) -> Draft: ...
