"""Makes the README's pictures from the real cockpit, while it runs the demo. The replies are scripted.

Run it from a checkout: python docs/make_picture.py
"""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from textual.pilot import Pilot

from holdco.cockpit.app import Cockpit
from holdco.company.cards import Kind
from holdco.runtime.demo import sample_history
from holdco.runtime.desk import Desk
from holdco.runtime.host import Host
from holdco.views.overview import Overview
from holdco.workspace.starters import copy_sample

SIZE = (132, 36)
PATIENCE_SECONDS = 240


def is_midway(seen: Overview | None) -> bool:
    """One direction is closed, two are on test, and a page waits to be published."""
    return bool(
        seen and seen.status.task_counts["active"] and any(card.kind == Kind.ACTION for card in seen.cards)
    )


async def photograph(desk: Desk, host: Host) -> None:
    app = Cockpit(desk, host)
    async with app.run_test(size=SIZE) as pilot, asyncio.timeout(PATIENCE_SECONDS):
        while not is_midway(app.board.overview):
            await pilot.pause(0.05)
        await pilot.press("3", "g")
        while not ((card := app.board.queue.card) and card.kind == Kind.ACTION):
            await pilot.press("j")
        await save(pilot, "cockpit")
        await pilot.press("w", "z")
        await save(pilot, "why")
        await pilot.press("escape", "v")
        await save(pilot, "portfolio")


async def save(pilot: Pilot[None], name: str) -> None:
    await pilot.pause()
    picture = pilot.app.export_screenshot(title="holdco demo", simplify=True)
    # A picture in a README may not fetch fonts.
    picture = re.sub(r"\s*@font-face \{.*?\}", "", picture, flags=re.DOTALL)
    Path(__file__).with_name(f"{name}.svg").write_text(picture, encoding="utf-8")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        # Neither this terminal nor its owner's theme and keys belong in the pictures.
        os.environ.pop("NO_COLOR", None)
        os.environ.update(TERM="xterm-256color", COLORTERM="truecolor", XDG_CONFIG_HOME=folder)
        workspace = copy_sample(Path(folder, "demo"), paced=True)
        sample_history.play(workspace, ends_seconds_ago=0)
        with Desk(workspace) as desk:
            host = Host(desk.workspace)
            try:
                asyncio.run(photograph(desk, host))
            finally:
                host.end(cut=True)
                host.join()


if __name__ == "__main__":
    main()
