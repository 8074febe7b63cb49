"""A small MCP server that uses no SDK: `mcp_server.py FOLDER` for stdio, `serve(folder)` for HTTP.

It reads its tools from FOLDER/tools.json on every listing, and appends each call to FOLDER/calls.jsonl.
"""

import json
import os
import sys
import threading
from contextlib import contextmanager
from pathlib import Path


class Died(Exception):
    pass


def answer(folder, message, seen, released):
    """None for a notification."""
    if "id" not in message:
        return None
    method, params = message["method"], message.get("params", {})
    reply = {"jsonrpc": "2.0", "id": message["id"]}
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "shop", "version": "1"}}
        return reply | {"result": {"protocolVersion": "2025-06-18", **about}}
    if method == "tools/list":
        tools, start = json.loads((folder / "tools.json").read_text()), int(params.get("cursor", 0))
        end = start + len(tools) // 2 + 1
        more = {"nextCursor": str(end)} if tools[end:] else {}
        return reply | {"result": {"tools": tools[start:end], **more}}
    if method != "tools/call":
        return reply | {"error": {"code": -32601, "message": "No such method"}}
    with (folder / "calls.jsonl").open("a") as calls:
        print(json.dumps({**params, "pid": os.getpid(), "seen": seen}), file=calls)
    how = params["arguments"].get("item")
    if how == "complain":
        raise Died(f"Cannot serve {params['arguments']}")
    if how == "hang":
        released.wait(60)
    if how in ("die", "hang"):
        raise Died(f"Out of cheese. My token is {seen.get('SHOP_TOKEN')}")
    if how == "refuse":
        return reply | {"error": {"code": -32602, "message": "No such item"}}
    texts = {"flood": "x" * 2_000_000, "leak": json.dumps(seen), "fail": "Sold out"}
    content = [{"type": "text", "text": texts.get(how, f"{params['name']} is done")}]
    return reply | {"result": {"content": content, "isError": how == "fail"}}


@contextmanager
def serve(folder, token):
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

    released = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.headers["Authorization"] != f"Bearer {token}":
                return self.send_error(401)
            try:
                reply = answer(folder, message, {"SHOP_TOKEN": token}, released)
            except Died:
                return None
            body = json.dumps(reply).encode() if reply else b""
            self.send_response(200 if reply else 202)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/mcp"
        finally:
            released.set()
            server.shutdown()


def _work(line):
    try:
        if reply := answer(Path(sys.argv[1]), json.loads(line), dict(os.environ), threading.Event()):
            os.write(1, json.dumps(reply).encode() + b"\n")
    except Died as death:
        print(death, file=sys.stderr, flush=True)
        os._exit(1)


if __name__ == "__main__":
    with (Path(sys.argv[1]) / "starts").open("a") as starts:
        print(os.getpid(), file=starts)
    print("A banner, which is not JSON", flush=True)
    for each in sys.stdin:
        threading.Thread(target=_work, args=(each,), daemon=True).start()
