"""Awkward text through every screen, from each sort of selection: python -m tests.trials.outside_text

The model is scripted. It fails on a control character, and prints the longest waits after a key.
"""

import asyncio
import os
import statistics
from pathlib import Path
from tempfile import TemporaryDirectory

from holdco.runtime.desk import Desk
from tests.cockpit.founder import cockpit
from tests.cockpit.tour import Tour
from tests.support.outside_text import awkward_holding

SIZES = [(60, 20), (250, 60)]
ROUTES = [("3", "g"), ("3", "G"), ("2", "G"), ("1", "G"), ("4", "G", "k")]


async def trial(desk, size):
    async with cockpit(desk, size) as founder:
        tour = Tour(founder)
        for route in ROUTES:
            await tour.start_from(*route)
        await tour.open_from_palette("2", "g")
    waits = sorted(tour.waits, reverse=True)
    print(f"{size}: {len(waits)} keys, median {statistics.median(each[0] for each in waits):.2f} s")
    print("  longest:", "; ".join(f"{seconds:.2f} s {screen} {key}" for seconds, screen, key in waits[:8]))
    print("  screens:", ", ".join(sorted({screen for _, screen, _ in waits})))
    print("  with awkward text in view:", ", ".join(sorted(tour.showed_awkward_text)))


def main():
    with TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = folder
        holding = awkward_holding(Path(folder, "acme").resolve())
        with Desk(holding.workspace) as desk:
            for size in SIZES:
                asyncio.run(trial(desk, size))


if __name__ == "__main__":
    main()
