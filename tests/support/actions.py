"""An action whose effect on the outside world is a line in a file."""

import json
import sys

from tests.support.holding import FILES

PROGRAM = """
import json, os, sys, time
arguments = json.load(sys.stdin)
page = arguments.get("page")
seen = {"arguments": arguments, "environment": dict(os.environ), "content": page and open(page).read(),
        "mode": page and os.stat(page).st_mode & 0o777}
with open(sys.argv[1], "a") as world:
    world.write(json.dumps(seen) + "\\n")
print("sent with", os.environ.get("SITE_TOKEN"), flush=True)
while os.path.exists(sys.argv[1] + ".hang"):
    time.sleep(0.02)
sys.exit(3 if os.path.exists(sys.argv[1] + ".fail") else 0)
"""


class World:
    """It lies outside the workspace, so that a backup does not hold it."""

    def __init__(self, holding):
        self._holding = holding
        self._record = holding.root.parent / "world.jsonl"
        self._program = holding.root.parent / "publish.py"
        self._program.write_text(PROGRAM)
        self.hang = self._record.with_name("world.jsonl.hang")
        self.fail = self._record.with_name("world.jsonl.fail")

    def action(self, **keys):
        command = [sys.executable, "-I", "-S", str(self._program), str(self._record)]
        return {"params": {"page": "file"}, "command": command, "class": "publication"} | keys

    def install(self, **keys):
        self._holding.mandate(actions={"publish": self.action(**keys)})
        self._holding.direction(capabilities=[*FILES, "publish"])
        return self

    @property
    def effects(self):
        lines = self._record.read_text().split("\n")[:-1] if self._record.exists() else []
        return [json.loads(line) for line in lines]
