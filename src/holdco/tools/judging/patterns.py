"""`@matches` and `@lacks`."""

from itertools import islice

from holdco.checks import expression
from holdco.tools.judging.documents import MOST_LISTED, Document, Failed, listed


def matches(subject: Document, pattern: str) -> None:
    compiled = expression(pattern)
    # A pattern such as `(Sources)?` is found in any text, so it counts only where it covers something.
    needs_text = compiled.search("") is not None
    if not any(found[0] or not needs_text for found in compiled.finditer(subject.text)):
        raise Failed(f"Nothing in {subject.name} matches the regular expression `{pattern}`.")


def lacks(subject: Document, pattern: str) -> None:
    text, places = subject.text, []
    for found in islice(expression(pattern).finditer(text), MOST_LISTED):
        start = max(text.rfind("\n", 0, found.start()) + 1, found.start() - 60)
        line, shown = text.count("\n", 0, start) + 1, text[start : start + 200].partition("\n")[0]
        places.append(f"line {line}: {shown}")
    if places:
        first = " The first matches are at:" if len(places) == MOST_LISTED else " It does at:"
        raise Failed(f"{subject.name} must not match `{pattern}`.{first}{listed([*dict.fromkeys(places)])}")
