"""The options of every command that reads a table. Their values make a `tools.tables.cells.Hints`."""

from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import click

from holdco.decoding import LARGEST_TABLE_BYTES, encoding_of

decimal_option = click.option(
    "--decimal",
    "decimal_mark",
    type=click.Choice(["point", "comma"]),
    callback=lambda _context, _option, word: {"point": ".", "comma": ","}.get(word),
    help="The decimal mark, where 1,234 or 1.234 could mean two things.",
)
date_order_option = click.option(
    "--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="Where 03/04/2030 could mean two things."
)
_encoding_option = click.option(
    "--encoding", help="Such as windows-1251, where the file has too few letters to show it."
)
_sheet_option = click.option("--sheet", help="Which sheet of a workbook, if several would do.")


def table_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Gives it `decimal_mark`, `encoding` and `sheet`."""
    return decimal_option(_encoding_option(_sheet_option(command)))


def name_and_bytes(file: IO[bytes]) -> tuple[str, bytes]:
    """One byte more than the limit, so that the reader refuses a larger file without holding it."""
    name, raw = Path(getattr(file, "name", "<stdin>")).name, file.read(LARGEST_TABLE_BYTES + 1)
    is_guessed = b"\0" not in raw and not click.get_current_context().params.get("encoding")
    if is_guessed and len(raw) <= LARGEST_TABLE_BYTES and (encoding := encoding_of(raw)) != "utf-8":
        click.echo(f"Read as {encoding}. If its letters look wrong, give --encoding.", err=True)
    return name, raw
