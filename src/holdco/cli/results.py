"""`holdco export`"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from holdco.cli.context import find_unit, open_desk
from holdco.cli.output import json_option, say
from holdco.deadlines import read_past_moment
from holdco.disk import sync
from holdco.names import HOLDING, direction_of
from holdco.refusal import Refusal, nearest
from holdco.text import counted
from holdco.views.results import Results, results

FORMATS = ("csv", "xlsx", "json")


@click.command("export")
@click.argument("direction", required=False)
@click.option("--route", help="Only the tasks of this route or workflow.")
@click.option("--since", metavar="WHEN", help="Only those done since, such as 7d or 2030-01-31.")
@click.option("--rows", "rows_of", metavar="OUTPUT", help="One row for each item of this table or list.")
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="A .csv, .xlsx or .json file. By default, CSV is printed.",
)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@json_option
def export(
    direction: str | None,
    route: str | None,
    since: str | None,
    rows_of: str | None,
    output: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Accepted results as one table: a row for each task that is done, and a column for each output."""
    from holdco.company import routes, settings

    form = output.suffix[1:].lower() if output else "json" if as_json else "csv"
    if form not in FORMATS or (as_json and form != "json"):
        raise click.BadParameter(
            f"End it in {'.json' if as_json else '.csv, .xlsx or .json'}.", param_hint="-o"
        )
    if output and output.exists() and not force:
        raise Refusal("exists", f"{output} exists. Choose another name, or replace it with --force.")
    desk = open_desk()
    unit, now = find_unit(desk, direction).name if direction else None, desk.act(settings.current)
    start = read_past_moment(since, desk.store.clock(), now.holding.timezone) if since else 0
    table = desk.read(results, unit, route, start, rows_of)
    if route and not table.rows:
        places = [direction_of(unit)] if unit else [HOLDING, *now.directions]
        known = sorted({name for place in places for name in routes.names(now, place)})
        if route not in known:
            raise Refusal("unknown_route", f"There is no route or workflow {route!r}.{nearest(route, known)}")
    content = _encoded(table, form)
    if not output:
        click.echo(content, nl=False)
        return
    _save(output, b"\xef\xbb\xbf" * (form == "csv") + content)  # without that mark, Excel misreads UTF-8
    say(f"Wrote {counted(len(table.rows), 'row')} to {output}.")


def _encoded(table: Results, form: str) -> bytes:
    from holdco.tools.spreadsheets import as_csv, as_xlsx

    if form == "json":
        return f"{json.dumps([dict(zip(table.columns, row, strict=True)) for row in table.rows])}\n".encode()
    rows = [table.columns, *table.rows]
    return as_xlsx(rows) if form == "xlsx" else as_csv(rows).encode()


def _save(path: Path, content: bytes) -> None:
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".export-") as folder:
            (draft := Path(folder, path.name)).write_bytes(content)
            sync(draft)
            draft.replace(path)
    except OSError as error:
        raise Refusal("unwritable", f"{path} cannot be written: {error.strerror}.") from None


COMMANDS: list[click.Command] = [export]
