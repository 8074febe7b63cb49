"""`holdco task import`"""

from typing import IO, TYPE_CHECKING, Any

import click

from holdco.amounts import exact_dollars
from holdco.cli.context import open_desk
from holdco.cli.output import iso, json_option, print_json, print_table, say, usd, utc_minute
from holdco.cli.table_options import date_order_option, name_and_bytes, table_options
from holdco.text import counted

if TYPE_CHECKING:
    from holdco.runtime.imports.importing import Imported


@click.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--direction", help="For a brief, and for rows that name none.")
@date_order_option
@table_options
@click.option("--dry-run", is_flag=True, help="Say what would be added, and add nothing.")
@json_option
def import_file(file: IO[bytes], direction: str | None, dry_run: bool, as_json: bool, **hints: Any) -> None:
    """Add the tasks in a CSV, TSV, XLSX, Markdown or JSON table, a checklist or a brief: all, or none."""
    from holdco.runtime.imports.importing import import_tasks, read_drafts
    from holdco.tools.tables.cells import Hints

    drafts = read_drafts(*name_and_bytes(file), direction, Hints(**hints))
    desk = open_desk(takes_text=True)
    imported = desk.act(import_tasks, drafts, dry_run)
    if as_json:
        print_json([_as_data(each, dry_run) for each in imported])
        return
    rows = [_as_shown(each, dry_run) for each in imported]
    columns = [name for name in rows[0] if any(row[name] for row in rows)]
    print_table(columns, ([row[name] for name in columns] for row in rows), "")
    count = counted(len(rows), "task")
    say(f"{count} would be added. Nothing was changed." if dry_run else f"Added {count}.")


def _as_data(imported: "Imported", dry_run: bool) -> dict[str, Any]:
    task, contract = imported.task, imported.contract
    return {
        "id": None if dry_run else task.label,
        "row": imported.row,
        "direction": task.direction,
        "unit": task.unit,
        "kind": task.kind,
        "route": task.route,
        "usd_limit": usd(contract.usd_limit),
        "deadline": iso(task.due_at),
        "founder_accepts": contract.founder_accepts,
        "title": task.title,
    }


def _as_shown(imported: "Imported", dry_run: bool) -> dict[str, object]:
    """With each number and date, so that a dry run shows how it was read."""
    task, contract = imported.task, imported.contract
    return {
        "row" if dry_run else "id": imported.row if dry_run else task.label,
        "unit": task.unit,
        "kind": task.kind,
        "route": task.route,
        "limit": contract.usd_limit is not None and exact_dollars(contract.usd_limit),
        "deadline": task.due_at and utc_minute(task.due_at),
        "accept": contract.founder_accepts and "yes",
        "title": task.title,
    }
