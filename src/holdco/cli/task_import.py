"""`holdco task import`"""

from typing import IO, Any

import click

from holdco.cli.context import open_desk
from holdco.cli.output import json_option, print_json, print_table, say
from holdco.cli.table_options import date_order_option, name_and_bytes, table_options
from holdco.text import counted


@click.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--direction", help="For a brief, and for rows that name none.")
@date_order_option
@table_options
@click.option("--dry-run", is_flag=True, help="Say what would be added, and add nothing.")
@json_option
def import_file(file: IO[bytes], direction: str | None, dry_run: bool, as_json: bool, **hints: Any) -> None:
    """Add the tasks in a CSV, TSV, XLSX, Markdown or JSON table, or a TASK.md brief: all of them, or none."""
    from holdco.runtime.imports.importing import import_tasks, read_drafts
    from holdco.tools.tables.cells import Hints

    drafts = read_drafts(*name_and_bytes(file), direction, Hints(**hints))
    desk = open_desk(takes_text=True)
    rows = [
        {
            "id": None if dry_run else each.task.label,
            "row": each.row,
            "direction": each.task.direction,
            "unit": each.task.unit,
            "kind": each.task.kind,
            "route": each.task.route,
            "title": each.task.title,
        }
        for each in desk.act(import_tasks, drafts, dry_run)
    ]
    if as_json:
        print_json(rows)
        return
    columns = ("row" if dry_run else "id", "unit", "kind", "route", "title")
    print_table(columns, ([row[name] for name in columns] for row in rows), "")
    count = counted(len(rows), "task")
    say(f"{count} would be added. Nothing was changed." if dry_run else f"Added {count}.")
