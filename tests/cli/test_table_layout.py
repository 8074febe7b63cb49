import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest
from rich.cells import cell_len

from holdco.cli.table_layout import laid_out

NAMES = ["ID", "DIRECTION", "STATE", "TITLE"]
ROWS = [["T-0001", "guides", "done", "Price the grout for a small bathroom"], ["T-0002", "值", "", "Go"]]


def test_a_cell_that_does_not_fit_wraps_in_its_column():
    assert [*laid_out(NAMES, ROWS, 50)] == [
        "ID      DIRECTION  STATE  TITLE",
        "T-0001  guides     done   Price the grout for a",
        "                          small bathroom",
        "T-0002  值                Go",
    ]


def test_rows_are_listed_where_the_columns_do_not_fit():
    assert [*laid_out(NAMES, ROWS, 40)] == [
        "ID         T-0001",
        "DIRECTION  guides",
        "STATE      done",
        "TITLE      Price the grout for a small",
        "           bathroom",
        "",
        "ID         T-0002",
        "DIRECTION  值",
        "TITLE      Go",
    ]


@pytest.mark.parametrize("room", [27, 41, 42, 80])
@pytest.mark.parametrize("letter", ["x", "ж", "值"])
def test_no_line_is_too_wide_and_no_letter_is_lost(room, letter):
    lines = [*laid_out(NAMES, [["T-0001", "shop", "done", letter * 300]], room)]
    assert max(map(cell_len, lines)) <= room
    assert "".join(lines).count(letter) == 300


def test_a_table_fits_a_terminal_and_keeps_its_rows_whole_in_a_pipe(holding):
    title = "Write to every reader " * 4 + "today"
    holding.add(title)
    assert title in holding.cli("task", "list")

    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "holdco", "task", "list"]
    narrow = os.environ | {"COLUMNS": "80"}
    subprocess.run(command, cwd=holding.root, env=narrow, stdout=theirs, timeout=60, check=True)
    os.close(theirs)
    drawn = b""
    with suppress(OSError):  # how Linux says that the other end has closed
        while chunk := os.read(ours, 4096):
            drawn += chunk
    os.close(ours)
    assert max(map(len, drawn.splitlines())) <= 80
    assert drawn.count(b"reader") == 4
