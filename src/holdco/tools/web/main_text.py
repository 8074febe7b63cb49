"""A page's main text. It is parsed in a process of its own, which a hostile page can only end."""

import json
import os
import pickle
import sys
from pathlib import Path

from holdco.refusal import mistake
from holdco.tools import documents
from holdco.tools.processes import Limits, run_process
from holdco.tools.web.download import Download

LONGEST_TEXT = 2_000_000
MEMORY_MB = 1024
_PASSED_ON = ("PYTHONPATH", "LD_LIBRARY_PATH")


async def main_text(page: Download, seconds: float, language: str | None) -> str:
    if documents.is_document(page.media_type.replace("/", "."), page.content):
        text = await documents.text_of("The document", page.content, language)
    else:
        finished = await run_process(
            [sys.executable, "-P", "-m", "holdco.tools.web.extraction"],
            cwd=Path("/"),
            env={name: os.environ[name] for name in _PASSED_ON if name in os.environ},
            stdin=pickle.dumps((page.url, page.media_type, page.charset, page.content, LONGEST_TEXT + 1)),
            timeout_seconds=seconds,
            limits=Limits(MEMORY_MB, processes=2),
        )
        if finished.exit_code != 0:
            raise mistake(f"It could not be read. {finished.limit or 'Its reader crashed.'}")
        if (text := json.loads(finished.whole_output or finished.output)) is None:
            raise mistake("It is neither text nor a document.")
    if not text.strip():
        raise mistake("It has no text. A page that is drawn by JavaScript cannot be read.")
    if len(text) > LONGEST_TEXT:
        return f"{text[:LONGEST_TEXT]}\n[Only the first {LONGEST_TEXT:,} characters are kept.]"
    return text
