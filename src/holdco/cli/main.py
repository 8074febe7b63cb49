"""The `holdco` command: finds the workspace, and turns every refusal into a sentence and an exit status."""

import sqlite3
import sys
from pathlib import Path
from typing import Any

import click

from holdco import garbage
from holdco.cli import completion
from holdco.cli.catalogue import Catalogue
from holdco.cli.context import open_desk, show_cockpit
from holdco.refusal import Refusal
from holdco.store.database import is_disk_trouble
from holdco.text import printable


class Holdco(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except click.ClickException as error:
            # Click repeats arguments and file names as they are.
            error.message = printable(error.message)  # type: ignore[misc]
            raise
        except Refusal as refusal:
            problem = refusal.sentence
        except sqlite3.Error as error:
            remedy = (
                "Free some disk space, and try again."
                if is_disk_trouble(error)
                else "If it is damaged, `holdco restore` brings back a backup."
            )
            problem = f"The store could not be used: {error}. Nothing was changed. {remedy}"
        except BrokenPipeError:
            raise
        except OSError as error:
            problem = f"{error.filename}: {error.strerror}." if error.filename else str(error)
        raise click.ClickException(printable(problem))


@click.group(
    cls=Holdco,
    commands=Catalogue(),
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option(
    "-w",
    "--workspace",
    type=click.Path(file_okay=False, path_type=Path),
    help="The workspace. By default, the nearest at or above this folder.",
)
@click.version_option(package_name="holdco")
@click.pass_context
def holdco(context: click.Context, workspace: Path | None) -> None:
    """Run an AI holding from the terminal. With no command, opens the cockpit."""
    context.obj = workspace
    if context.invoked_subcommand is None:
        show_cockpit(open_desk, may_stay=True)


def main() -> None:
    garbage.collect_less_often()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        holdco(complete_var=completion.VARIABLE)
    except Exception as error:
        import traceback

        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(place.filename).name}, line {place.lineno}"
        sys.exit(printable(f"Error: This is a fault in holdco itself: {error!r} ({where})."))
