"""One task whose executor reads a file at each turn, against the tests' strict Messages API."""

import os
import random
import string
from pathlib import Path
from typing import Any

from benchmarks import workloads
from holdco.workspace.layout import Workspace
from tests.support.messages_server import MessagesServer, cooperative, offered, reply, text, thinking, tool


def perform(root: Path, turns: int, words_per_file: int) -> tuple[Workspace, list[tuple[Any, Any]]]:
    """Returns each request of the executor's run, with the usage that the server billed for it."""

    def respond(body: dict[str, Any]) -> object:
        turn = len(body["messages"]) // 2 + 1
        if "submit_result" not in offered(body):
            return cooperative(body)
        if turn == turns:
            return tool("submit_result", summary="I have read them all.")
        said = thinking(f"Part {turn} is next."), text(f"Reading part {turn}.")
        return reply(*said, tool("read_file", path=f"part{turn}.md"))

    with MessagesServer(respond) as server:
        os.environ.update(server.environment)
        workspace = workloads.create(root, model=server.settings)
        workspace.work("d0").mkdir(exist_ok=True)
        for turn in range(1, turns):
            (workspace.work("d0") / f"part{turn}.md").write_text(_prose(turn, words_per_file))
        workloads.finish(workloads.queue(workspace, 1))
    if server.rejections:
        raise SystemExit(f"The server rejected a request: {server.rejections}")
    calls = zip(server.requests, server.usages, strict=True)
    run = [(body, usage) for body, usage in calls if "submit_result" in offered(body)]
    assert len(run) == turns
    return workspace, run


def _prose(seed: int, words: int) -> str:
    """No two files are alike, or the store would keep them once."""
    chance = random.Random(seed)
    made_up = ("".join(chance.choices(string.ascii_lowercase, k=5)) for _ in range(words))
    return "".join(word + (" " if place % 12 else "\n") for place, word in enumerate(made_up, 1))
