"""The messages of a run, in a form that belongs to no provider."""

import json
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple, assert_never


class Stop(StrEnum):
    FINISHED = "finished"
    CUT_OFF = "cut_off"  # ran out of output tokens
    MALFORMED = "malformed"  # a tool call could not be read
    REFUSED = "refused"
    CONTEXT_FULL = "context_full"


@dataclass(frozen=True, slots=True)
class Said:
    """What the runtime tells a role."""

    text: str


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    input: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Reply:
    """`blocks` are `text` and `tool_use` blocks as in the Messages API, and others kept unread."""

    blocks: list[dict[str, Any]]
    stop: Stop
    model: str
    context_tokens: int = 0  # input and output together; 0 when the provider did not say

    @property
    def text(self) -> str:
        return "\n".join(block["text"] for block in self.blocks if block["type"] == "text")

    @property
    def calls(self) -> list[ToolCall]:
        return [ToolCall(b["id"], b["name"], b["input"]) for b in self.blocks if b["type"] == "tool_use"]


class Picture(NamedTuple):
    media_type: str  # image/png or image/jpeg
    data: str  # base64
    width: int
    height: int


@dataclass(frozen=True, slots=True)
class ToolResult:
    call_id: str
    text: str
    is_error: bool = False
    pictures: tuple[Picture, ...] = ()


Message = Said | Reply | ToolResult


def to_data(message: Message) -> list[Any]:
    match message:
        case Said():
            return ["said", message.text]
        case Reply():
            return ["reply", message.blocks, message.stop, message.model, message.context_tokens]
        case ToolResult():
            return ["result", message.call_id, message.text, message.is_error, *message.pictures]
        case _:
            assert_never(message)


def from_json(stored: bytes) -> Message:
    kind, *fields = json.loads(stored)
    if kind == "reply":
        return Reply(fields[0], Stop(fields[1]), *fields[2:])
    if kind == "said":
        return Said(*fields)
    return ToolResult(fields[0], fields[1], fields[2], tuple(map(Picture._make, fields[3:])))
