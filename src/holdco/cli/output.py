"""Printing. Everything passes through here, so that outside text stays text."""

import json
import shutil
import sys
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

import click

from holdco.amounts import Dimension
from holdco.text import one_line, printable
from holdco.views.attention import Attention

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def say(*lines: str) -> None:
    if lines:
        click.echo(printable("\n".join(lines)))


def print_json(data: Any) -> None:
    click.echo(json.dumps(data))  # ASCII only, so it holds no control character


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], if_empty: str) -> None:
    """It fits a terminal. In a pipe each row stays one line, for `grep`."""
    from holdco.cli.table_layout import laid_out

    cells = [[one_line(str(cell or ""), 400) for cell in row] for row in rows]
    if not cells:
        say(if_empty)
        return
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    click.echo("\n".join(laid_out([name.upper() for name in header], cells, width)))


def section(heading: str, lines: Iterable[str]) -> None:
    """Indented, so that outside text cannot pass for a heading."""
    if body := [f"  {part}" for line in lines if line for part in printable(line).split("\n")]:
        say("", heading, *body)


def usd(micros: int | None) -> float | None:
    return None if micros is None else Dimension.USD.figure(micros)


def seconds(milliseconds: int | None) -> float | None:
    return None if milliseconds is None else milliseconds / 1000


def attention_as_data(attention: Attention) -> dict[str, Any]:
    return {
        "seconds_today": seconds(attention.milliseconds),
        "allowance_minutes": attention.allowance_minutes,
        "unmeasured_decisions": attention.unmeasured_decisions,
    }


def iso(moment: int | None) -> str | None:
    return (
        None
        if moment is None
        else datetime.fromtimestamp(moment / 1000, UTC).isoformat(timespec="milliseconds")
    )


def utc_minute(moment: int) -> str:
    return f"{datetime.fromtimestamp(moment / 1000, UTC):%Y-%m-%d %H:%M} UTC"
