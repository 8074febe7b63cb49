"""The sample's two actions: copies a page into published/test/ or published/live/."""

import json
import os
import sys
from pathlib import Path

page = Path(json.load(sys.stdin)["page"])
target = Path("published", sys.argv[1], os.environ["HOLDCO_DIRECTION"], page.name)
target.parent.mkdir(parents=True, exist_ok=True)
target.write_bytes(page.read_bytes())
print(f"Published as {target}")
