"""A real action for the kill trial. It appends a line as it begins, and another as it takes effect."""

import json
import os
import sqlite3
import sys
import time
from hashlib import sha256
from pathlib import Path

LOG = "actions.jsonl"


def as_received(name, arguments, environment):
    page = arguments.pop("page", None)
    return {
        "name": name,
        "key": environment["HOLDCO_IDEMPOTENCY_KEY"],
        "direction": environment["HOLDCO_DIRECTION"],
        "arguments": arguments,
        "files": [sha256(Path(page).read_bytes()).hexdigest()] if page else [],
        "environment": {name: value for name, value in environment.items() if "planted" in value},
    }


def _append(line):
    with Path(LOG).open("a") as log:
        log.write(json.dumps(line) + "\n")


if __name__ == "__main__":
    store = sqlite3.connect("file:.holdco/store.db?mode=ro", uri=True, timeout=30)
    (seq,) = store.execute("SELECT head_seq FROM holding").fetchone()
    store.close()
    run = as_received(sys.argv[1], json.load(sys.stdin), os.environ)
    run |= {"seq": seq, "began": time.time_ns() // 10**6}
    _append(run)
    time.sleep(0.1)  # leaves a kill room on each side of the effect
    _append(run | {"took_effect": True})
    time.sleep(0.1)
    print(f"Used {os.environ.get('TOKEN')}.")
