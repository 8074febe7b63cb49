"""The share of a 20-turn run's input that a server with a prefix cache reads from it."""

from collections.abc import Iterator

from benchmarks import long_run
from benchmarks.figures import Bench, Figure

TURNS = 20
INPUT = ("cache_read_input_tokens", "cache_creation_input_tokens", "input_tokens")


def measure(bench: Bench) -> Iterator[Figure]:
    for words in (100, 3000):
        _, run = long_run.perform(bench.folder(), TURNS, words)
        read, written, uncached = (sum(usage[kind] for _, usage in run) for kind in INPUT)
        whole = read + written + uncached
        label = f"each turn reads {words:,} words: of {whole:,} input tokens"
        yield Figure(label, 100 * read / whole, "%", (">=", 80))
