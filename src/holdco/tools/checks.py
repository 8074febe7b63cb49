"""Running a built-in check: read what it names, and have it judged within a time limit."""

import json
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence

from holdco.checks import BuiltIn, CitedPage, Kind, parse
from holdco.refusal import Refusal
from holdco.text import cut_middle, one_line, printable
from holdco.tools.documents import for_check

Read = Callable[[str], bytes | None]
Pages = Mapping[str, Sequence[CitedPage]]
LookUp = Callable[[list[str]], Pages]

DOCUMENTS = (".pdf", ".docx", ".xlsx")
CHECK_SECONDS = 20.0
LARGEST_BYTES = 20_000_000
LONGEST_SENTENCE = 4000


def run_check(
    check: str, read: Read, read_source: Read, look_up: LookUp = lambda citations: {}
) -> str | None:
    """None if it passed, or else what is wrong. It blocks, so call it off the event loop."""
    try:
        problem = _problem(parse(check), read, read_source, look_up)
    except (ValueError, Refusal) as error:
        problem = str(error)
    except OSError as error:
        problem = f"The check could not be run: {error.strerror or error}."
    return None if problem is None else printable(cut_middle(problem, LONGEST_SENTENCE))


def _problem(check: BuiltIn, read: Read, read_source: Read, look_up: LookUp) -> str | None:
    subject = _present(check.subject, read(check.subject))
    if check.kind is Kind.EXISTS:
        return None
    contents = {check.subject: subject}
    for name in check.sources:
        content = read_source(name)
        if content is None and check.kind is Kind.SUMS:
            content = read(name)  # a result may state its own total
        if check.kind is Kind.VERBATIM and not (content and content.strip()):
            continue  # with fewer sources it is only stricter
        contents[name] = _present(name, content)
    for name, content in contents.items():
        if len(content) > LARGEST_BYTES:
            return f"{name} has {len(content):,} bytes, and {check.kind} reads at most {LARGEST_BYTES:,}."
    # A picture may be a source. As the subject it would pass `@lacks` with whatever OCR had missed.
    readable = [name for name in contents if name != check.subject or name.lower().endswith(DOCUMENTS)]
    contents |= {name: for_check(name, contents[name]) for name in readable}
    verdict = _judged(check, contents, None)
    if verdict.startswith("needs "):
        verdict = _judged(check, contents, look_up(json.loads(verdict.removeprefix("needs "))))
    return None if verdict == "passed" else verdict.removeprefix("failed ")


def _present(name: str, content: bytes | None) -> bytes:
    if content is None:
        raise ValueError(f"{name} does not exist.")
    if not content.removeprefix(b"\xef\xbb\xbf").strip():
        raise ValueError(f"{name} is empty.")
    return content


def _judged(check: BuiltIn, contents: dict[str, bytes], pages: Pages | None) -> str:
    """Only a process of its own can stop a regular expression, and a schema can hold one too."""
    ran = subprocess.run(
        [sys.executable, "-P", "-m", "holdco.tools.judging", str(CHECK_SECONDS)],
        input=pickle.dumps((check, contents, pages)),
        capture_output=True,
        start_new_session=True,
    )
    if ran.returncode == -signal.SIGALRM:
        return (
            f"{check.kind} was stopped after {CHECK_SECONDS:g} seconds on {check.subject}. "
            "A pattern with nested repeats, such as (a+)+, or a very large text can cause that."
        )
    verdict = ran.stdout.decode(errors="replace")
    if ran.returncode or not verdict:
        cause = ran.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"status {ran.returncode}"
        return f"{check.kind} could not judge {check.subject}: {one_line(cause)}."
    return verdict
