"""The port through which work reaches a model: one request in, one answer or one fault out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from holdco.company.faults import Fault
from holdco.transcript import Message, Reply


@dataclass(frozen=True, slots=True)
class Occasion:
    """Which run is asking. Scripts choose their replies by it; it is never sent anywhere."""

    duty: str
    role: str
    direction: str
    task_id: str
    task_title: str
    step: int  # from 1; 0 outside a step
    attempt: int


@dataclass(frozen=True, slots=True)
class Request:
    system: str
    tools: Sequence[dict[str, Any]]  # name, description, input_schema
    messages: Sequence[Message]
    occasion: Occasion


@dataclass(frozen=True, slots=True)
class Usage:
    input: int = 0  # not counting what was read from or written to the cache
    output: int = 0
    cache_read: int = 0
    cache_write_5m: int = 0
    cache_write_1h: int = 0
    us_only: bool = False  # inference pinned to the US costs a tenth more

    @property
    def total(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write_5m + self.cache_write_1h


@dataclass(frozen=True, slots=True)
class Answer:
    reply: Reply
    usage: Usage | None  # None when the provider did not report it


class ModelFault(Exception):
    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.sentence)
        self.fault = fault


class Provider(Protocol):
    async def call(self, request: Request, on_text: Callable[[str], None]) -> Answer:
        """Send exactly one request. Every failure is a ModelFault."""

    async def close(self) -> None: ...
