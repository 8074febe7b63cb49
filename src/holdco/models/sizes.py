"""How large a request is, and so the most that it can cost before it is sent."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

from holdco.amounts import Dimension
from holdco.company.faults import Fault, FaultKind
from holdco.models.port import Request
from holdco.models.prices import Rates
from holdco.transcript import Message, Picture, Reply, ToolResult
from holdco.workspace.model_schema import Model

# Tokens that a provider adds of its own: its instructions on tool use, and the frame around each part.
REQUEST_ALLOWANCE_TOKENS = 1024
PART_ALLOWANCE_TOKENS = 64
LIKELY_BYTES_PER_TOKEN = 3
# A picture costs a token for each square of it. Other servers may use smaller squares, or enlarge it first.
_USUAL_SQUARE_PIXELS = 27
_SMALLEST_SQUARE_PIXELS = 16
_ENLARGED_PICTURE_TOKENS = 4096
_MINI_PICTURE_TOKENS = 50_000  # gpt-4o-mini counts some thirty times as many as its peers


@dataclass(frozen=True, slots=True)
class Size:
    counted_tokens: int  # what the model reported for everything up to its last reply
    new_bytes: int  # of the messages since
    new_parts: int
    head_bytes: int  # of the system prompt and the tools
    new_pictures: list[Picture]


def worst_case(request: Request, model: Model, rates: Rates) -> dict[Dimension, int]:
    """What a call has to reserve."""
    pictures = measure(request, model.label).new_pictures if model.takes_pictures else []
    input_tokens = input_bound(request, model.label) + sum(_picture_bound(each, model) for each in pictures)
    if model.extra_body:  # a server's template can put it in the prompt
        input_tokens += len(json.dumps(model.extra_body))
    return {
        Dimension.USD: rates.worst_case(input_tokens, model.max_output_tokens),
        Dimension.TOKENS: input_tokens + model.max_output_tokens,
        Dimension.CALLS: 1,
        Dimension.HOURS: max(1, round(model.timeout_seconds * 1000)),
    }


def overflow(request: Request, model: Model) -> Fault | None:
    """Some servers drop the front of a prompt that is too long, and say nothing. So this is asked first."""
    if not model.context_tokens:
        return None
    size = measure(request, model.label)
    uncounted = size.new_bytes + (0 if size.counted_tokens else size.head_bytes)
    likely = size.counted_tokens + ceil(uncounted / LIKELY_BYTES_PER_TOKEN)
    if model.takes_pictures:
        likely += sum(_squares(each, _USUAL_SQUARE_PIXELS) for each in size.new_pictures)
    if likely + model.max_output_tokens <= model.context_tokens:
        return None
    sentence = (
        f"{model.label} has context_tokens = {model.context_tokens}, and the call needs about "
        f"{likely:,} for its prompt and {model.max_output_tokens:,} for the reply."
    )
    return Fault(FaultKind.CONTEXT_FULL, sentence)


def _picture_bound(picture: Picture, model: Model) -> int:
    if model.provider == "anthropic" and not model.base_url:
        return _squares(picture, _USUAL_SQUARE_PIXELS) + PART_ALLOWANCE_TOKENS
    least = _MINI_PICTURE_TOKENS if "4o-mini" in model.name else _ENLARGED_PICTURE_TOKENS
    return _squares(picture, _SMALLEST_SQUARE_PIXELS) + least


def _squares(picture: Picture, pixels: int) -> int:
    return ceil(picture.width / pixels) * ceil(picture.height / pixels)


def input_bound(request: Request, model_label: str) -> int:
    """No token is shorter than a byte. The head always counts, as an edit or a grant can grow it mid-run."""
    size = measure(request, model_label)
    allowance = REQUEST_ALLOWANCE_TOKENS + (size.new_parts + len(request.tools)) * PART_ALLOWANCE_TOKENS
    return size.counted_tokens + size.new_bytes + size.head_bytes + allowance


def measure(request: Request, model_label: str) -> Size:
    counted_tokens = new_bytes = new_parts = 0
    pictures: list[Picture] = []
    for message in reversed(request.messages):
        if isinstance(message, Reply):
            new_parts += len(message.blocks)
            if message.context_tokens and message.model == model_label:
                counted_tokens = message.context_tokens
                break
        elif isinstance(message, ToolResult) and message.pictures:
            pictures += message.pictures
            new_parts += 1  # the words that introduce them, or stand in for them
        new_bytes += _message_bytes(message)
        new_parts += 1
    head_bytes = _text_bytes(request.system) + _tools_bytes(request.tools)
    return Size(counted_tokens, new_bytes, new_parts, head_bytes, pictures)


def _message_bytes(message: Message) -> int:
    if isinstance(message, Reply):
        return len(json.dumps(message.blocks))
    return _text_bytes(message.text) + (len(message.call_id) if isinstance(message, ToolResult) else 0)


def _text_bytes(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="surrogatepass"))


# By identity. An entry holds its tuple, so that no other object can take the same id.
_measured_tools: dict[int, tuple[object, int]] = {}
_MOST_MEASURED_TOOLS = 1024


def _tools_bytes(tools: Sequence[dict[str, Any]]) -> int:
    if known := _measured_tools.get(id(tools)):
        return known[1]
    size = len(json.dumps(list(tools)))
    if isinstance(tools, tuple):
        if len(_measured_tools) >= _MOST_MEASURED_TOOLS:
            _measured_tools.clear()
        _measured_tools[id(tools)] = (tools, size)
    return size
