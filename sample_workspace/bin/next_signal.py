"""The sample's collector: prints a direction's next made-up figure from signals.csv.

It prints nothing before the direction has a test page, or after its last row.
"""

import csv
import os
from pathlib import Path

direction, metric = os.environ["HOLDCO_DIRECTION"], os.environ["HOLDCO_METRIC"]
site = Path("published", "test", direction)
counter = site / ".readings"

with Path("signals.csv").open(encoding="utf-8", newline="") as file:
    values = [row[metric] for row in csv.DictReader(file) if row["direction"] == direction]
given = len(counter.read_bytes()) if counter.exists() else 0
if site.exists() and given < len(values):
    with counter.open("ab") as marks:  # a byte for each reading, so that none is ever half recorded
        marks.write(b".")
    print(values[given])
