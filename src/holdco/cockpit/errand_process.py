"""Runs a `holdco` command in a process of its own, so that a long one holds up neither screen nor work."""

import asyncio
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

HOLDCO = (sys.executable, "-P", "-m", "holdco")  # -P: no code from the workspace
POLL_SECONDS = 0.02
MOST_BYTES = 300_000
_USAGE = re.compile(r"\AUsage: .*?\n\nError: ", re.DOTALL)  # advice for a shell


@dataclass(frozen=True)
class Outcome:
    has_succeeded: bool
    printed: str
    complaints: str


async def run(workspace: Path, words: Sequence[str]) -> Outcome:
    """It has no terminal, and finishes even if the cockpit does not wait for it."""
    try:
        with TemporaryFile() as printed, TemporaryFile() as complaints:
            process = subprocess.Popen(  # asyncio's own would be killed as its loop closes
                [*HOLDCO, "-w", workspace, *words],
                cwd=workspace,
                env=os.environ | {"PYTHONIOENCODING": "utf-8"},
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=complaints,
                start_new_session=True,
            )
            while process.poll() is None:
                await asyncio.sleep(POLL_SECONDS)
            return Outcome(process.returncode == 0, _text(printed), _USAGE.sub("", _text(complaints)))
    except (OSError, ValueError) as error:
        return Outcome(False, "", f"It could not be started: {error}.")


def _text(file: IO[bytes]) -> str:
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    text = file.read(MOST_BYTES).decode(errors="replace").rstrip()
    left_out = f"\n… {size - MOST_BYTES:,} more bytes. Run the command in a shell to see them."
    return text + left_out * (size > MOST_BYTES)
