"""What a longer run adds to the store, beside what it adds to its transcript."""

import json
from collections.abc import Iterator

from benchmarks import long_run, workloads
from benchmarks.figures import Bench, Figure

TURNS = (4, 40)
WORDS_PER_FILE = 3000


def measure(bench: Bench) -> Iterator[Figure]:
    stores, transcripts, sent = [], [], []
    for turns in TURNS:
        workspace, run = long_run.perform(bench.folder(), turns, WORDS_PER_FILE)
        sizes = [len(json.dumps(body["messages"])) for body, _ in run]
        stores.append(workloads.store_bytes(workspace))
        transcripts.append(sizes[-1])
        sent.append(sum(sizes))
    store, transcript, resent = (longer - shorter for shorter, longer in (stores, transcripts, sent))
    yield Figure(f"from {TURNS[0]} turns to {TURNS[1]}, the transcript grows by", transcript / 1000, "kB")
    yield Figure("the store's growth over that", store / transcript, "x", ("<", 1.5))
    yield Figure("what it would be if each request were stored", resent / transcript, "x")
