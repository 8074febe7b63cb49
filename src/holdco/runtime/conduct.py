"""When a run has to be ended. It is read off the transcript alone, so a restart changes nothing."""

import json
import re
from collections import Counter
from collections.abc import Sequence

from holdco.company.faults import OF_NO_USE
from holdco.transcript import Message, Reply, Stop, ToolCall, ToolResult

MOST_SLIPS_IN_A_ROW = 3
MOST_MISCALLS_IN_A_ROW = 8  # more, since a model may be finding out what it has
MOST_REPEATS_IN_A_ROW = 3
MOST_REPEATS = 6

_MISCALL = re.compile(r"You have no tool |The input of \S+ is not valid")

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
    for most, fault_in in ((MOST_SLIPS_IN_A_ROW, _slip), (MOST_MISCALLS_IN_A_ROW, _slip_or_miscall)):
        if len(turns) >= most and all(map(fault_in, turns[-most:])):
            return f"{most} replies of {turns[-1][0].model} {OF_NO_USE}. The last {fault_in(turns[-1])}"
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


def _slip_or_miscall(turn: Turn) -> str | None:
    if slip := _slip(turn):
        return slip
    is_miscall = all(result.is_error and _MISCALL.match(result.text) for result in turn[1])
    return f"could not be run: {turn[1][-1].text}" if is_miscall else None


def _fingerprint(turn: Turn) -> int:
    reply, results = turn
    asked = json.dumps([(call.name, call.input) for call in reply.calls], sort_keys=True)
    return hash((asked, *(result.text for result in results)))
