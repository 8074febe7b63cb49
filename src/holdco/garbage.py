"""Keeping Python's collector from stopping every thread to walk what is never freed."""

import gc
from functools import cache


def collect_less_often() -> None:
    """At the usual threshold, a tenth of a command's start goes to walking what it has just imported."""
    gc.set_threshold(10_000)


@cache
def spare(loaded: str) -> None:
    """Call when a large body of code has been imported. Only the first call for each does anything."""
    gc.freeze()
