"""python -m benchmarks: each figure beside its target. Exits 1 if one is missed."""

import compileall
import importlib
import os
import sys
import tempfile
from pathlib import Path

import click

import holdco
from benchmarks.figures import Bench

ROWS = ("throughput", "sdk", "git_step", "first_frame", "keys", "commands", "idle", "transcript", "tokens")
FOLDER = click.Path(file_okay=False, path_type=Path, resolve_path=True)


@click.command()
@click.option("--only", multiple=True, type=click.Choice([*ROWS, "hour"]), help="A row to run; repeatable.")
@click.option("--hour", is_flag=True, help="Also run the hour under load.")
@click.option("--stores", type=FOLDER, help="Where the large stores are kept for the next run.")
@click.option("--peers", type=FOLDER, default=sys.prefix, help="A venv with the peers, if not this one.")
@click.option("--scale", type=click.FloatRange(0, min_open=True), default=1.0, help="Multiplies every size.")
@click.option("--repeats", type=click.IntRange(1), default=3, help="A time is the median of this many.")
@click.option("--minutes", type=click.FloatRange(1), default=60.0, help="The length of the hour.")
def main(
    only: tuple[str, ...],
    hour: bool,
    stores: Path | None,
    peers: Path,
    scale: float,
    repeats: int,
    minutes: float,
) -> None:
    compileall.compile_dir(Path(holdco.__file__).parent, quiet=1)  # as `pip install` does
    missed = 0
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        _isolate(scratch)
        bench = Bench(scratch, stores or scratch, peers / "bin", scale, repeats, minutes)
        for name in [*(only or ROWS), *(["hour"] if hour else [])]:
            row = importlib.import_module(f"benchmarks.rows.{name}")
            click.echo(f"\n{name}: {str(row.__doc__).splitlines()[0]}")
            for figure in row.measure(bench):
                click.echo(figure)
                missed += figure.is_missed
    click.echo(f"\nTargets missed: {missed}. Every model was scripted or simulated.")
    if scale != 1:
        click.echo(f"The targets are meant for the full sizes, and these were {scale:g} of them.")
    sys.exit(1 if missed else 0)


def _isolate(scratch: Path) -> None:
    """Nothing that is measured sees your keys or your settings."""
    for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_", "LANGSMITH_"))]:
        del os.environ[name]
    os.environ.update({f"XDG_{kind}_HOME": str(scratch / kind) for kind in ("CONFIG", "DATA", "STATE")})


if __name__ == "__main__":
    main()
