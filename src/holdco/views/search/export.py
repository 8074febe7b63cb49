"""Any number of entries in flat memory, and each as JSON that can be verified without holdco."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from holdco.amounts import Dimension
from holdco.names import card_label, task_label
from holdco.store.journal import compact_json
from holdco.views.journal import Entry
from holdco.views.search import index
from holdco.views.search.matches import Page, page
from holdco.views.search.query import Query

AT_ONCE = 5000


def pages(
    store: Path,
    query: Query,
    last: int | None = None,
    with_routine: bool = True,
    before_indexing: Callable[[int], None] = lambda entries: None,
) -> Iterator[list[Entry]]:
    """Oldest first, up to the entry that was the newest at the start. It waits for the index if it must."""

    def read(limit: int, before: int | None, after: int | None) -> Page:
        while True:
            try:
                return page(store, query, limit, before=before, after=after, with_routine=with_routine)
            except index.IndexBehind as behind:
                before_indexing(behind.entries)
                while index.extend(store):
                    pass

    after, end = 0, None
    if last is not None:
        newest = read(min(last, AT_ONCE), None, None)
        if last <= AT_ONCE or len(newest.entries) < AT_ONCE:
            yield from filter(None, [newest.entries])
            return
        found, end, left = newest.entries, newest.head + 1, last - AT_ONCE
        while left and (earlier := read(min(left, AT_ONCE), found[0].seq, None).entries):
            found, left = earlier, left - len(earlier)
        after = found[0].seq - 1
    while (following := read(AT_ONCE, end, after)).entries:
        yield following.entries
        if len(following.entries) < AT_ONCE:
            return
        after, end = following.entries[-1].seq, end or following.head + 1


def as_json(store: Path, entries: list[Entry]) -> list[str]:
    """ASCII only, so no line holds a control character."""
    with closing(index.connect(store)) as journal:
        earlier = json.dumps([entry.seq - 1 for entry in entries])
        among = "SELECT seq, hash FROM journal WHERE seq IN (SELECT value FROM json_each(?))"
        hashes = dict(journal.execute(among, (earlier,)))
    return [_as_json(entry, hashes.get(entry.seq - 1, "")) for entry in entries]


def write_file(store: Path, query: Query, file: Path, abandoned: threading.Event) -> int:
    """As JSON Lines. A file that is not whole is deleted. Returns how many entries it holds."""
    count = 0
    try:
        with file.open("w", encoding="ascii") as output:
            for entries in pages(store, query):
                if abandoned.is_set():
                    raise InterruptedError
                output.write("\n".join(as_json(store, entries)) + "\n")
                count += len(entries)
    except BaseException:
        file.unlink(missing_ok=True)
        raise
    return count


def _as_json(entry: Entry, previous: str) -> str:
    return json.dumps(
        {
            "seq": entry.seq,
            "at": datetime.fromtimestamp(entry.at / 1000, UTC).isoformat(timespec="milliseconds"),
            "event": entry.event,
            "sentence": entry.sentence,
            "actor": entry.actor,
            "grant": entry.unit,
            "goal": entry.goal,
            "task": task_label(entry.task) if entry.task else None,
            "run": entry.run,
            "card": card_label(entry.card) if entry.card else None,
            "model": entry.model,
            "inputs": entry.inputs,
            "usd": None if entry.cost is None else Dimension.USD.figure(entry.cost),
            "checker": entry.checker,
            "figures": entry.figures,
            "text": entry.text,
            "previous": previous,
            "chained": compact_json(entry[: Entry._fields.index("hash")]),
            "hash": entry.hash,
        }
    )
