"""Checking, backing up and restoring a workspace, and the demo."""

import tempfile
from pathlib import Path

import click

from holdco.cli import portfolio
from holdco.cli.context import find_workspace, named_folder, open_desk, show_cockpit
from holdco.cli.output import json_option, print_json, say
from holdco.cli.running import print_status, run_headless, status_as_data
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from holdco.views.comparison import comparison
from holdco.views.portfolio import status, warnings
from holdco.workspace import starters
from holdco.workspace.layout import Workspace

STORY_SECONDS = 300  # the headless demo's clock starts this long ago, which leaves its story room

folder_argument = click.argument(
    "folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path)
)


@click.command()
@json_option
def check(as_json: bool) -> None:
    """Validate the workspace's files and its state, and say what would hold work up."""
    from holdco.runtime.checkups.checkup import Checkup, examine

    try:
        desk = open_desk(warn=False)
    except Refusal as refusal:
        if refusal.code != "invalid_settings":
            raise
        found = Checkup([refusal.sentence], [])
    else:
        found = examine(desk)
        found.problems[:0] = desk.read(warnings)
    if as_json:
        print_json({"ok": not found.problems, "problems": found.problems, "notes": found.notes})
    else:
        say(
            *(f"Note: {note}" for note in found.notes),
            *([] if found.problems else ["The workspace is valid."]),
        )
    if found.problems:
        raise Refusal("invalid_settings", "\n".join(found.problems))


@click.command()
@folder_argument
@click.option("--headless", is_flag=True, help="Play it without the waits, and print the outcome.")
@json_option
@click.pass_context
def demo(context: click.Context, folder: Path | None, headless: bool, as_json: bool) -> None:
    """Open the cockpit on a fresh copy of the sample. Its replies are scripted, so it costs nothing.

    Without DIR, the copy is deleted afterwards.
    """
    place = folder or Path(context.with_resource(tempfile.TemporaryDirectory(prefix="holdco-demo-")))
    if not headless:
        show_cockpit(lambda: open_desk(_sample_with_history(place, paced=True)))
        return
    workspace = _sample_with_history(place, paced=False)
    _play_without_waits(workspace)
    desk = open_desk(workspace)
    if as_json:
        compared = [*map(portfolio.as_data, desk.read(comparison))]
        print_json(status_as_data(desk.read(status)) | {"portfolio": compared})
        return
    print_status(desk, as_json=False)
    say("")
    context.find_root().obj = place  # as if it had been named with -w
    context.invoke(portfolio.portfolio, as_json=False)
    say(
        "The businesses are made up, and their signals come from a sample file, signals.csv.",
        "The four weeks of letters, and the founder's part in them, are scripted in history.toml.",
    )


def _sample_with_history(place: Path, paced: bool) -> Workspace:
    workspace = starters.copy_sample(place, paced)
    if paced:
        say("Playing the sample's last four weeks, with scripted replies…")
    from holdco.runtime.demo import sample_history

    sample_history.play(workspace, ends_seconds_ago=0 if paced else STORY_SECONDS)
    return workspace


def _play_without_waits(workspace: Workspace) -> None:
    from holdco.runtime.demo.fast_forward import SkippingClock, next_for_experiments

    clock = SkippingClock(STORY_SECONDS)
    with Desk(workspace, clock) as desk:
        while not run_headless(desk, until_idle=True):
            if not ((due := desk.act(next_for_experiments)) and clock.skip_to(due)):
                return


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write the whole workspace to FILE, a .tar.gz. Work can go on meanwhile."""
    from holdco.runtime.upkeep.backups import back_up

    left_out = back_up(open_desk(find_workspace()), file)
    say(f"Wrote {file} ({file.stat().st_size:,} bytes).", *(f"Left out {why}" for why in left_out))


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@folder_argument
def restore(file: Path, folder: Path | None) -> None:
    """Bring a backup back into an empty folder, paused."""
    from holdco.runtime.upkeep.backups import restore_into

    folder = folder or named_folder() or Path()
    restore_into(folder, file)
    say(f"Restored into {folder.resolve()}, paused. See `holdco card list`, then `holdco resume`.")


COMMANDS = [check, demo, backup, restore]
