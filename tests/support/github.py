"""A stand-in for `gh`, on PATH. It keeps what GitHub would in a JSON file, and reaches nothing."""

import json
import os
import sys
from contextlib import contextmanager

ADDRESS = "https://github.invalid/acme/shop.git"
SCRIPT = """
import json, pathlib, re, subprocess, sys, time, urllib.parse

file = pathlib.Path(__file__).with_name("github.json")
hub, words = json.loads(file.read_text()), sys.argv[1:]
if hub["fault"]:
    sys.exit(hub["fault"])
if words[:2] == ["run", "view"]:
    assert words[2:] == ["--repo=github.invalid/acme/shop", "--job=7", "--log-failed"], words
    print(hub["log"])
    sys.exit()
assert words[:2] == ["api", "--hostname=github.invalid"], words
path, _, query = words[-1].removeprefix("repos/acme/shop/").partition("?")
query = dict(urllib.parse.parse_qsl(query))

def shown(pull):
    tip = subprocess.check_output(["git", "--git-dir", hub["remote"], "rev-parse", pull["head"]], text=True)
    address = f"https://github.invalid/acme/shop/pull/{pull['number']}"
    return pull | {"head": {"sha": tip.strip()}, "html_url": address}

def page(items):
    size, number = int(query["per_page"]), int(query["page"])
    return items[size * (number - 1) : size * number]

if "--method=POST" in words:
    if hub["refusal"]:
        sys.exit(hub["refusal"])
    hub["pulls"].append(json.load(sys.stdin) | {"number": len(hub["pulls"]) + 1, "state": "open"})
    file.with_suffix(".draft").write_text(json.dumps(hub))
    file.with_suffix(".draft").replace(file)
    while hub["hangs"] and json.loads(file.read_text())["hangs"]:
        time.sleep(0.05)
    answer = shown(hub["pulls"][-1])
elif path == "pulls":
    found = [each for each in hub["pulls"] if f"acme:{each['head']}" == query["head"]]
    answer = [shown(each) for each in found if query["state"] in ("all", each["state"])]
elif re.fullmatch("pulls/[0-9]+", path):
    answer = shown(hub["pulls"][int(path[6:]) - 1])
else:
    key = path.rpartition("/")[2]
    key = {"check-runs": "check_runs", "status": "statuses"}.get(key, key)
    answer = {key: page(hub[key])} if path.startswith("commits/") else page(hub[key])
print(json.dumps(answer))
"""


class GitHub:
    def __init__(self, folder, checkout, remote, monkeypatch):
        folder.mkdir()
        (folder / "gh").write_text(f"#!{sys.executable} -S\n{SCRIPT}")
        (folder / "gh").chmod(0o755)
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
        checkout.git("config", f"url.{remote.folder}.insteadOf", ADDRESS)
        checkout.git("remote", "set-url", "origin", ADDRESS)
        self._file = folder / "github.json"
        lists = {key: [] for key in ("pulls", "reviews", "comments", "check_runs", "statuses")}
        rest = {"remote": str(remote.folder), "fault": None, "refusal": None, "hangs": False, "log": ""}
        self._file.write_text(json.dumps(lists | rest))

    @property
    def pulls(self):
        return json.loads(self._file.read_text())["pulls"]

    @contextmanager
    def changing(self):
        yield (hub := json.loads(self._file.read_text()))
        self._file.with_suffix(".new").write_text(json.dumps(hub))
        self._file.with_suffix(".new").replace(self._file)

    def set(self, **values):
        with self.changing() as hub:
            hub.update(values)

    def say(self, kind, body, login="maintainer", association="MEMBER", **fields):
        with self.changing() as hub:
            who = {"user": {"login": login}, "author_association": association}
            hub[kind].append({"id": len(hub[kind]) + 1, "body": body} | who | fields)

    def review(self, body, state="CHANGES_REQUESTED", **fields):
        self.say("reviews", body, state=state, **fields)
