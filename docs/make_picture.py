"""Makes docs/cockpit.svg: the cockpit on the sample, midway: one direction closed, two on test, and a card.

Run it from a checkout: python docs/make_picture.py
"""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from holdco.cockpit.app import Cockpit
from holdco.runtime.desk import Desk
from holdco.runtime.host import Host
from holdco.workspace.starters import copy_sample

SIZE = (132, 32)
PATIENCE_SECONDS = 120


async def photograph(desk: Desk, host: Host) -> str:
    app = Cockpit(desk, host)
    async with app.run_test(size=SIZE) as pilot, asyncio.timeout(PATIENCE_SECONDS):
        while not ((seen := app.board.overview) and seen.cards and seen.status.task_counts["active"]):
            await pilot.pause(0.05)
        await pilot.press("3", "G")
        await pilot.pause()
        return app.export_screenshot(title="holdco demo", simplify=True)


def main() -> None:
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory() as folder, Desk(copy_sample(Path(folder), paced=True)) as desk:
        host = Host(desk.workspace)
        try:
            picture = asyncio.run(photograph(desk, host))
        finally:
            host.end(cut=True)
            host.join()
    # A picture in a README may not fetch fonts.
    picture = re.sub(r"\s*@font-face \{.*?\}", "", picture, flags=re.DOTALL)
    Path(__file__).with_name("cockpit.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    main()
