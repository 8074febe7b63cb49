"""The search itself, run as a process of its own: only that can stop a regular expression.

It reads one JSON request, and prints `path:line: text` for each match until it has printed enough.
"""

import json
import re
import signal
import sys
from collections.abc import Iterator
from pathlib import Path

_PIECE_CHARACTERS = 1_000_000  # a longer line is searched in pieces
_SHOWN_CHARACTERS = 300


def _matches(expression: re.Pattern[str], path: str) -> Iterator[str]:
    with Path(path).open(encoding="utf-8-sig", errors="replace", newline="\n") as file:
        number = 1
        while (piece := file.readline(_PIECE_CHARACTERS)) and "\0" not in piece:
            line = piece.rstrip("\r\n")
            if found := expression.search(line):
                start = max(0, found.start() - 100) if len(line) > _SHOWN_CHARACTERS else 0
                end = start + _SHOWN_CHARACTERS
                yield f"{path}:{number}: {'…' * (start > 0)}{line[start:end]}{'…' * (end < len(line))}"
            number += piece.endswith("\n")


def _main() -> None:
    request = json.load(sys.stdin)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, request["seconds"])  # ends it even if holdco has been killed
    try:
        expression = re.compile(request["pattern"], re.IGNORECASE if request["ignore_case"] else 0)
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        sys.exit(f"It is not a valid regular expression: {error}. Put \\ before a literal ( [ {{ . * + or ?")
    room = request["characters"]
    for path in request["paths"]:
        try:
            for line in _matches(expression, path):
                print(line, flush=True)
                if (room := room - len(line) - 1) < 0:
                    return
        except OSError as error:
            print(f"{path}: not searched ({error.strerror})", flush=True)


if __name__ == "__main__":
    _main()
