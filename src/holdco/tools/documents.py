"""Reading a PDF, a DOCX, an XLSX or a picture. Each is parsed in a process of its own, within limits."""

import asyncio
import json
import os
import pickle
import sys
from pathlib import Path
from weakref import WeakKeyDictionary

from holdco.checks import ATTACHMENT
from holdco.company.attached import Document
from holdco.decoding import LARGEST_ATTACHMENT_BYTES, decode
from holdco.refusal import Refusal
from holdco.text import one_line
from holdco.tools.formats import LARGEST_BYTES, Order, Reading, kind_of
from holdco.tools.processes import Limits, run_process
from holdco.transcript import Picture

READING_SECONDS = 120.0
MEMORY_MB = 1024
_PASSED_ON = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "TESSDATA_PREFIX")

_turns: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore] = WeakKeyDictionary()


def is_document(name: str, raw: bytes) -> bool:
    """By its first bytes, since names are often wrong. A CSV file is text, and needs no reader."""
    return kind_of(name, raw) is not None


async def text_of(name: str, raw: bytes, language: str | None = None) -> str:
    """All of its text. A scan that Tesseract cannot be given is named in its place. Raises Refusal."""
    return (await _read(Order(name, raw, language))).text


async def as_attachment(name: str, raw: bytes, language: str | None) -> str | Document:
    """A founder's file, as a task keeps it. Raises Refusal."""
    if is_document(name, raw):
        return Document(await text_of(name, raw, language), raw)
    return await plain_text(name, raw)


def for_check(name: str, raw: bytes) -> bytes:
    """A document as its text, and anything else as it is. It blocks, so call it off the event loop."""
    if name.startswith(ATTACHMENT) or not is_document(name, raw):  # an attachment is its text already
        return raw
    return asyncio.run(text_of(name, raw)).encode()


async def plain_text(name: str, raw: bytes) -> str:
    """Of a file that is no document. Raises Refusal."""
    if len(raw) > LARGEST_ATTACHMENT_BYTES:
        limit = f"{LARGEST_ATTACHMENT_BYTES:,} bytes"
        raise Refusal("too_large", f"{one_line(name)} is larger than the limit of {limit} for text.")
    if (text := await asyncio.to_thread(decode, raw)) is None:
        raise Refusal(
            "not_text", f"{one_line(name)} is not a text file, a PDF, a DOCX, an XLSX or a picture."
        )
    return text


async def part_of(
    name: str,
    raw: bytes,
    first_page: int,
    language: str | None,
    takes_pictures: bool,
    needs_text: bool = False,
) -> Reading:
    """As many pages as suit one tool result. A document without pages comes whole. Raises Refusal."""
    return await _read(Order(name, raw, language, first_page, takes_pictures, needs_text))


async def _read(order: Order) -> Reading:
    if len(order.raw) > LARGEST_BYTES:
        raise _unreadable(order, f"is larger than the limit of {LARGEST_BYTES:,} bytes.")
    async with _turns.setdefault(asyncio.get_running_loop(), asyncio.Semaphore(min(4, os.cpu_count() or 1))):
        finished = await run_process(
            [sys.executable, "-P", "-m", "holdco.tools.formats"],
            cwd=Path("/"),
            env={name: os.environ[name] for name in _PASSED_ON if name in os.environ},
            stdin=pickle.dumps(order),
            timeout_seconds=READING_SECONDS,
            limits=Limits(MEMORY_MB, processes=16),
        )
    if finished.exit_code != 0:
        raise _unreadable(order, f"could not be read. {finished.limit or 'Its reader crashed.'}")
    # Not a pickle: this process has handled outside bytes.
    answer = json.loads(finished.whole_output or finished.output)
    if "fault" in answer:
        raise _unreadable(order, answer["fault"])
    return Reading(answer["text"], tuple(map(Picture._make, answer["pictures"])), answer["next_page"])


def _unreadable(order: Order, fault: str) -> Refusal:
    return Refusal("unreadable_document", f"{one_line(order.name)} {fault}")
