import json
import re
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

KEY = "key/with+odd&signs=1"


class Stats(ThreadingHTTPServer):
    """Gives its answers in turn, and then the last one for ever. None is silence."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.answers, self.ended = [], [], threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.ended.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A collector that has had enough closes its end."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body, answers = self.rfile.read(int(self.headers["Content-Length"] or 0)), self.server.answers
        self.server.requests.append((self.command, self.path, self.headers, body))
        if (answer := answers.pop(0) if answers[1:] else answers[0]) is None:
            self.server.ended.wait()
            return
        status, text = answer
        self.send_response(status)
        if status == 307:
            self.send_header("Location", text)
        self.end_headers()
        self.wfile.write(text.encode())

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def stats(monkeypatch):
    monkeypatch.setenv("PLAUSIBLE_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Stats() as server:
        yield server


def declare(holding, stats, **keys):
    table = {"metric": "readers", "directions": ["*"], "url": stats.url, "value": "rows.-1.count"}
    table |= {"secrets": {"KEY": {"env": "PLAUSIBLE_API_KEY"}}, "headers": {"X-Key": "{KEY}"}}
    holding.mandate(top={"collectors": {"stats": table | keys}})


def test_the_manuals_plausible_example_works_as_written(holding, stats):
    manual = (Path(__file__).parents[2] / "docs/signals.md").read_text(encoding="utf-8")
    example = re.search(r"(?s)\[collectors\.plausible\].*?(?=```)", manual)[0]
    holding.mandate(top=tomllib.loads(example.replace("https://plausible.io", stats.url)))
    stats.answers = [(200, '{"results": [{"metrics": [812], "dimensions": []}], "meta": {}}')]
    holding.run()
    ((method, path, headers, body),) = stats.requests
    assert (method, path, headers["Authorization"]) == ("POST", "/api/v2/query", f"Bearer {KEY}")
    assert headers["Content-Type"] == "application/json"
    assert json.loads(body) == {"site_id": "site.example.com", "metrics": ["visitors"], "date_range": "7d"}
    (signal,) = holding.json("signal", "list")
    assert (signal["metric"], signal["value"], signal["source"]) == ("weekly_readers", 812, "plausible")


def test_a_dry_run_shows_the_value_and_records_nothing(holding, stats):
    declare(holding, stats, url=stats.url + "/{direction}?key={KEY}", date="rows.-1.day")
    stats.answers = [(200, '{"rows": [{}, {"count": "7.5", "day": "2024-02-29T00:00:00Z"}]}')]
    assert "7.5 on 2024-02-29 (would be recorded)" in holding.cli("collector", "run", "stats", "--dry-run")
    assert stats.requests[0][:2] == ("GET", "/site?key=key/with%2Bodd%26signs%3D1")
    assert holding.json("signal", "list") == []
    assert [holding.json("collector", "run", "stats")[0]["outcome"] for _ in "ab"] == [
        "recorded",
        "unchanged",
    ]
    assert "7.5 on 2024-02-29" in holding.cli("collector", "list")


@pytest.mark.parametrize("text", ['{"rows": []}', '{"rows": [{"count": null}]}'])
def test_no_data_is_neither_zero_nor_a_failure(holding, stats, text):
    declare(holding, stats)
    stats.answers = [(200, text)]
    assert holding.cli("collector", "run", "stats") == "site: no value.\n"
    assert holding.json("signal", "list") == []


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((401, f"{KEY} is wrong"), "HTTP 401: [secret] is wrong"),
        ((200, "<html>"), "not JSON"),
        ((200, '{"data": 1}'), "has no 'rows'"),
        ((200, '{"rows": [{"count": true}]}'), "is not a number"),
        ((200, '{"rows": [{"count": NaN}]}'), "is not a number"),
        ((200, " " * 1_000_001), "larger than the limit"),
        ((307, "/again"), "more than 5 times"),
        (None, "No answer came within 0.2 s"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_failure_shows_everywhere_until_a_run_succeeds(holding, stats, answer, cause):
    declare(holding, stats, timeout_seconds=30 if answer else 0.2)
    stats.answers = [answer]
    holding.cli("collector", "run", "stats", status=1)
    assert holding.json("signal", "list") == []
    for command in (["collector", "list"], ["check"], ["status"]):
        assert cause in holding.cli(*command)
    if answer:
        stats.answers = [(200, '{"rows": [{"count": 0}]}')]
        holding.cli("collector", "run", "stats")
        assert cause not in holding.cli("status")


def test_a_redirect_is_followed_only_within_its_host(holding, stats):
    declare(holding, stats)
    stats.answers = [(307, "/moved"), (200, '{"rows": [{"count": 3}]}')]
    assert holding.json("collector", "run", "stats")[0]["value"] == 3
    with Stats() as other:
        stats.answers, other.answers = [(307, other.url)], stats.answers
        holding.cli("collector", "run", "stats", status=1)
    assert other.requests == []
    assert "another host" in holding.json("collector", "list")[0]["problem"]


def test_a_stopped_holding_sends_nothing_even_when_asked(holding, stats):
    declare(holding, stats)
    holding.cli("stop")
    assert "did not run" in holding.cli("collector", "run", "stats", status=1)
    assert (stats.requests, holding.json("collector", "list")[0]["held_by"]) == ([], "stopped")


def test_check_names_a_missing_program_and_a_missing_secret(holding):
    table = {"metric": "readers", "directions": ["sit"], "command": ["./gone.sh"]}
    holding.mandate(top={"collectors": {"stats": table | {"secrets": {"K": {"env": "NOT_SET_AT_ALL"}}}}})
    notes = holding.cli("check")
    assert all(words in notes for words in ("./gone.sh is missing", "NOT_SET_AT_ALL", "serves no direction"))
