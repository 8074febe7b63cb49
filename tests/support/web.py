"""Loopback sites, and a network in which nothing else can be looked up or connected to."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.holding import FILES, result, run

WEB = [*FILES, "fetch_page(*)", "search"]


def page(body, kind="text/html; charset=utf-8", status=200, **headers):
    return status, {"Content-Type": kind, **headers}, body.encode() if isinstance(body, str) else body


def redirect(to, **headers):
    return page("", status=302, Location=to, **headers)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.path, dict(self.headers), body))
        answer = self.server.pages.get(self.path.partition("?")[0], page("", status=404))
        if answer == "hang":
            self.server.ended.wait()
            return
        status, headers, content = answer() if callable(answer) else answer
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *said):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self, address, port):
        super().__init__((address, port), _Handler)
        self.pages, self.requests, self.ended = {}, [], threading.Event()
        self.port = self.server_address[1]
        self.url = f"http://{address}:{self.port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_bind(self):  # HTTPServer's would look its own name up
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()

    def handle_error(self, request, client):
        pass  # a client that has had enough hangs up

    @property
    def paths(self):
        return [path for path, _, _ in self.requests]


class Network:
    """`names` gives each host's answers in turn; the last one stays. A broken guard reaches only a Site."""

    def __init__(self, monkeypatch):
        self.names, self.looked_up, self.strays, self._sites = {}, [], [], []
        connect = socket.socket.connect

        def only_to_sites(opened, address):
            if opened.family != socket.AF_UNIX and address not in [s.server_address for s in self._sites]:
                self.strays.append(address)
                raise ConnectionRefusedError(111, "Connection refused")
            return connect(opened, address)

        monkeypatch.setattr(socket.socket, "connect", only_to_sites)
        monkeypatch.setattr(socket, "getaddrinfo", self._resolve)

    def site(self, address="127.0.0.1", port=0):
        self._sites.append(Site(address, port))
        return self._sites[-1]

    def __enter__(self):
        return self

    def __exit__(self, *raised):
        for site in self._sites:
            site.ended.set()
            site.shutdown()
            site.server_close()
        assert not self.strays

    def _resolve(self, host, port, *options, **named):
        self.looked_up.append(host)
        if not (answers := self.names.get(host)):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        return [
            (socket.AF_INET6 if ":" in each else socket.AF_INET, socket.SOCK_STREAM, 6, "", (each, port))
            for each in answer.split()
        ]


def open_web(holding, capabilities=WEB, mandate=None, **web):
    holding.mandate(capabilities=capabilities, top={"web": web}, **mandate or {})
    holding.direction(capabilities=capabilities)


def results_of(holding, *calls, to="site"):
    """What an executor is told for each call."""
    holding.script(run("execute", *calls, result()))
    label = holding.add("Look", "--route", "direct", to=to)
    holding.run()
    return holding.tool_results(label)
