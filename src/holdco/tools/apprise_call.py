"""One Apprise call, as a program: it can be cut, and its log, which may quote a URL, goes nowhere.

It reads a URL, a title and a body as JSON, and prints what went wrong, if anything, on its last line.
"""

import json
import re
import sys

FAILED = 3


def send(url: str, title: str, body: str) -> str | None:
    try:
        import apprise
    except ImportError:
        return "Apprise is not installed. Install it with: pip install apprise"
    services = apprise.Apprise()
    if not services.add(url):
        return "Apprise does not accept its URL."
    with apprise.LogCapture(level=apprise.logging.WARNING) as log:  # type: ignore[no-untyped-call]
        if services.notify(body, title, body_format=apprise.NotifyFormat.TEXT):
            return None
        status = re.search(r"error=(\d{3})\b", log.getvalue())
    return f"The service answered {status[1]}." if status else "The service was not reached, or refused it."


if __name__ == "__main__" and (problem := send(*json.load(sys.stdin))):
    print(f"\n{problem}")
    sys.exit(FAILED)
