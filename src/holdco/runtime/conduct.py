"""When a run has to be ended. It is read off the transcript alone, so a restart changes nothing."""

import json
from collections import Counter
from collections.abc import Sequence

from holdco.transcript import Message, Reply, Stop, ToolCall, ToolResult

MOST_SLIPS_IN_A_ROW = 3
MOST_REPEATS_IN_A_ROW = 3
MOST_REPEATS = 6

Turn = tuple[Reply, list[ToolResult]]


def turns_of(messages: Sequence[Message]) -> list[Turn]:
    turns: list[Turn] = []
    for message in messages:
        if isinstance(message, Reply):
            turns.append((message, []))
        elif isinstance(message, ToolResult):
            turns[-1][1].append(message)
    return turns


def unanswered(turn: Turn) -> list[ToolCall]:
    reply, results = turn
    return reply.calls[len(results) :]


def reason_to_end(turns: list[Turn], turn_limit: int) -> str | None:
    if not turns:
        return None
    if turns[-1][0].stop is Stop.REFUSED:
        return f"The model refused to do it. {turns[-1][0].text}".strip()
    if len(turns) >= MOST_SLIPS_IN_A_ROW and all(slips := [*map(_slip, turns[-MOST_SLIPS_IN_A_ROW:])]):
        return f"{MOST_SLIPS_IN_A_ROW} replies in a row were of no use. The last {slips[-1]}"
    prints = [_fingerprint(turn) for turn in turns if turn[1]]
    in_a_row = prints[-MOST_REPEATS_IN_A_ROW:]
    if prints and (
        in_a_row.count(prints[-1]) == MOST_REPEATS_IN_A_ROW or Counter(prints)[prints[-1]] >= MOST_REPEATS
    ):
        return "The run kept repeating the same tool call, with the same result."
    if len(turns) >= turn_limit:
        return f"The run used all {turn_limit} of its turns without submitting."
    return None


def _slip(turn: Turn) -> str | None:
    reply, results = turn
    if reply.stop is Stop.CUT_OFF:
        return "was cut off at max_output_tokens."
    if reply.stop is Stop.MALFORMED:
        return "had a tool call that could not be read."
    if not results:
        return "called no tool."
    if reply.calls[-1].name.startswith("submit_"):
        return f"could not be submitted: {results[-1].text}"
    return None


def _fingerprint(turn: Turn) -> int:
    reply, results = turn
    asked = json.dumps([(call.name, call.input) for call in reply.calls], sort_keys=True)
    return hash((asked, *(result.text for result in results)))
