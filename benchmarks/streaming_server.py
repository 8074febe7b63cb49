"""A Messages API on the loopback interface, in a process of its own, whose replies take a set time.

It plans three steps, and submits and accepts each. It checks nothing, so as to leave the cores to holdco.
"""

import asyncio
import itertools
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from aiohttp import web

STEPS = [{"title": f"Step {number}", "criterion": "It is done"} for number in (1, 2, 3)]
_FRAMING_EVENTS = 5
_numbers = itertools.count(1)


@contextmanager
def serving(seconds: float, events: int) -> Iterator[str]:
    """Yields the lines of a [models.NAME] table."""
    command = [sys.executable, __file__, str(seconds), str(events)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = f"http://127.0.0.1:{int(server.stdout.readline())}"
            price = "price = { input = 2, output = 10 }"
            yield f'provider = "anthropic"\nname = "streamed"\nbase_url = "{url}"\n{price}'
        finally:
            server.kill()


def _call(body: dict[str, Any], number: int) -> tuple[str, dict[str, Any]]:
    """In a task whose title says "Rewrite FILE", each step first does so."""
    tools, messages = {tool["name"] for tool in body["tools"]}, body["messages"]
    if "submit_plan" in tools:
        return "submit_plan", {"steps": STEPS}
    if "submit_verdict" in tools:
        return "submit_verdict", {"accepted": True, "reason": f"It meets the criterion, says reply {number}."}
    if len(messages) == 1 and (named := re.search(r"Rewrite (\w+\.md)", messages[0]["content"][0]["text"])):
        return "write_file", {"path": named[1], "content": f"Written by reply {number}.\n"}
    return "submit_result", {"summary": f"The step is done as it was planned, says reply {number}."}


def _event(kind: str, **fields: Any) -> bytes:
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()


def _events(request: bytes, count: int) -> Iterator[bytes]:
    number, parts = next(_numbers), count - _FRAMING_EVENTS
    name, given = _call(json.loads(request), number)
    text = json.dumps(given).ljust(parts)
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": []}
    yield _event("message_start", message={**message, "usage": {"input_tokens": len(request) // 4}})
    block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
    yield _event("content_block_start", index=0, content_block=block)
    for start, end in itertools.pairwise(len(text) * part // parts for part in range(parts + 1)):
        delta = {"type": "input_json_delta", "partial_json": text[start:end]}
        yield _event("content_block_delta", index=0, delta=delta)
    yield _event("content_block_stop", index=0)
    yield _event("message_delta", delta={"stop_reason": "tool_use"}, usage={"output_tokens": parts})
    yield _event("message_stop")


async def _serve(seconds: float, count: int) -> None:
    loop = asyncio.get_running_loop()

    async def answer(request: web.BaseRequest) -> web.StreamResponse:
        began, asked = loop.time(), await request.read()
        stream = web.StreamResponse(headers={"content-type": "text/event-stream"})
        try:
            await stream.prepare(request)
            for place, event in enumerate(_events(asked, count), 1):
                await asyncio.sleep(began + seconds * place / count - loop.time())
                await stream.write(event)
        except ConnectionError:  # the client was ended
            pass
        return stream

    server = await loop.create_server(web.Server(answer, access_log=None), "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(_serve(float(sys.argv[1]), int(sys.argv[2])))
