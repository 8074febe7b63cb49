"""Reads a check and what it names from stdin, and prints `passed`, or `failed` and a sentence.

Asked for `@cited` with no pages, it prints `needs` and the citations to look up.
"""

import json
import pickle
import signal
import sys
from collections.abc import Mapping, Sequence

from holdco.checks import BuiltIn, CitedPage, Kind
from holdco.tools.judging.documents import Document, Failed


def _judge(
    check: BuiltIn, contents: dict[str, bytes], pages: Mapping[str, Sequence[CitedPage]] | None
) -> str:
    names = (check.subject, *check.sources)
    subject, *sources = (Document.of(name, contents[name]) for name in names if name in contents)
    # Each kind imports only its own libraries, since every check pays for a new process.
    if check.kind is Kind.SCHEMA:
        from holdco.tools.judging.schemas import fits

        fits(subject, sources[0])
    elif check.kind is Kind.SUMS:
        from holdco.tools.judging.sums import adds_up

        stated = sources or [Document("the check", total) for total in check.arguments[1:]]
        adds_up(subject, check.arguments[0], *stated)
    elif check.kind in (Kind.QUOTES, Kind.VERBATIM):
        from holdco.tools.judging.quotes import occur

        occur(subject, sources, may_have_none=check.kind is Kind.VERBATIM)
    elif check.kind is Kind.CITED:
        from holdco.tools.judging.citations import citations, hold

        if pages is None:
            return f"needs {json.dumps(citations(subject))}"
        hold(subject, pages)
    else:
        from holdco.tools.judging.patterns import lacks, matches

        {Kind.MATCHES: matches, Kind.LACKS: lacks}[check.kind](subject, check.arguments[0])
    return "passed"


def _main() -> None:
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    signal.setitimer(signal.ITIMER_REAL, float(sys.argv[1]))  # ends it even if holdco has been killed
    try:
        verdict = _judge(*pickle.load(sys.stdin.buffer))
    except Failed as failure:
        verdict = f"failed {failure}"
    sys.stdout.buffer.write(verdict.encode(errors="replace"))


if __name__ == "__main__":
    _main()
