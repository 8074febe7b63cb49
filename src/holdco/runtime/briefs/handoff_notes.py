"""What a run is told of the one before it, which was interrupted or ran out of context."""

from collections.abc import Sequence

from holdco.company.moves import Assignment
from holdco.runtime.markdown import bullets, joined, section
from holdco.runtime.task_files import branch_of
from holdco.text import one_line
from holdco.transcript import Message, Reply, ToolResult


def handoff_note(assignment: Assignment, messages: Sequence[Message], commits: list[str]) -> str:
    """Written by code, so that it costs nothing and cannot be embellished."""
    task, steps = assignment.task, assignment.steps
    results = {message.call_id: message for message in messages if isinstance(message, ToolResult)}
    calls = [
        f"{call.name} {one_line(str(call.input), 120)} -> {one_line(results[call.id].text, 120)}"
        for message in messages
        if isinstance(message, Reply)
        for call in message.calls
        if call.id in results
    ]
    return joined(
        "The files are as they were left, with any unfinished changes. Look before you redo anything.",
        section("Steps done", bullets(step.title for step in steps if step.done)),
        section("Steps remaining", bullets(step.title for step in steps if not step.done)),
        section(f"Commits on the branch {branch_of(task.label)}", bullets(commits)),
        section("The last tool calls", bullets(calls[-30:])),
    )
