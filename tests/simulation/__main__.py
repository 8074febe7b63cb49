"""The long trials: `python -m tests.simulation --seeds 1000`, `--year`, `--boundaries` or `--kills 100`."""

import sys
import tempfile
import time
from collections import Counter
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import click

from tests.simulation import trials
from tests.simulation.crashes import AFTER, BEFORE


@click.command(no_args_is_help=True)
@click.option("--seeds", default=0, help="Simulate this many seeds.")
@click.option("--seed", type=int, help="The first seed. Alone, it is the only one.")
@click.option("--year", is_flag=True, help="Each seed is a year of a holding with a lead.")
@click.option("--days", default=365, type=click.IntRange(1), help="The length of that year.")
@click.option("--directions", default=20, type=click.IntRange(1), help="How many it keeps alive.")
@click.option("--boundaries", is_flag=True, help="Crash a small scenario at each of its commits in turn.")
@click.option("--boundary", type=(int, click.Choice([BEFORE, AFTER])), help="At this commit only.")
@click.option("--files", is_flag=True, help="The small scenario also uses files, commands and git.")
@click.option("--kills", default=0, help="Kill this many real runtimes.")
@click.option("--keep", type=click.Path(path_type=Path), help="Leave the workspaces in this new folder.")
def main(seeds, seed, year, days, directions, boundaries, boundary, files, kills, keep):
    """Try to break holdco's promises. Exits 1 if one breaks."""
    if keep and keep.exists():
        raise click.UsageError(f"{keep} exists. Name a new folder.")
    began, first = time.monotonic(), seed or 0
    if kills:
        from tests.simulation.kills import batches, run_kills

        plan = [partial(run_kills, first + number, size) for number, size in enumerate(batches(kills))]
    elif boundaries or boundary:
        with tempfile.TemporaryDirectory() as folder:
            places = [boundary] if boundary else trials.every_boundary(files, Path(folder).resolve())
        plan = [partial(trials.run_boundary, *place, files) for place in places]
    elif year:
        plan = [
            partial(trials.run_year, each, days, directions) for each in range(first, first + (seeds or 1))
        ]
    else:
        plan = [partial(trials.run_seed, each) for each in range(first, first + (seeds or 1))]
    counts, commit_kinds, crash_kinds = Counter(trials=len(plan), failed=0), set(), set()
    for number, trial in enumerate(plan):
        with nullcontext(keep / str(number)) if keep else tempfile.TemporaryDirectory() as folder:
            outcome = trial(Path(folder).resolve())
        counts.update(outcome.counts)
        commit_kinds |= outcome.commit_kinds
        crash_kinds |= outcome.crash_kinds
        if outcome.breaches:
            counts["failed"] += 1
            print(outcome, flush=True)
    print(
        ", ".join(
            f"{count:,} {name}" for name, count in counts.items() if count or not year or name == "failed"
        ),
        end="",
    )
    print(f", {time.monotonic() - began:.0f} s")
    if len(plan) > 1 and commit_kinds:
        spared = [kind for kind in commit_kinds if not {(kind, BEFORE), (kind, AFTER)} <= crash_kinds]
        print(f"{len(commit_kinds)} kinds of commit. Not crashed on both sides: {sorted(spared) or 'none'}")
    sys.exit(bool(counts["failed"]))


main()
