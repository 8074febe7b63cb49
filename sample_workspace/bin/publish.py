"""The sample's `publish` action: copies the approved page into published/."""

import json
import os
import sys
from pathlib import Path

page = Path(json.load(sys.stdin)["page"])
target = Path("published", os.environ["HOLDCO_DIRECTION"], page.name)
target.parent.mkdir(parents=True, exist_ok=True)
target.write_bytes(page.read_bytes())
print(f"Published as {target}")
