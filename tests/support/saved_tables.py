"""One table in each of the forms in which people save it."""

import csv
import io
import json
from datetime import date

from openpyxl import Workbook


def written(rows, separator=",", number=str, day=str, text=str, line_end="\n"):
    spell = {float: number, date: day, str: text}
    file = io.StringIO()
    cells = ([spell.get(type(cell), str)(cell) for cell in row] for row in rows)
    csv.writer(file, delimiter=separator, lineterminator=line_end).writerows(cells)
    return file.getvalue()


def workbook(rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def grouped(gap, mark):
    return lambda number: f"{number:,.2f}".translate({ord(","): gap, ord("."): mark})


def headed(rows, spell):
    return [[spell(heading) for heading in rows[0]], *rows[1:]]


def markdown(rows):
    lines = [rows[0], ["-"] * len(rows[0]), *rows[1:]]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


# Each takes rows, the header first, in which a float is an amount of dollars.
FORMS = {
    "clean.csv": written,
    "byte-order-mark.csv": lambda rows: written(rows).encode("utf-8-sig"),
    "utf-16.txt": lambda rows: written(rows, "\t").encode("utf-16"),
    "utf-16-unmarked.csv": lambda rows: written(rows).encode("utf-16-le"),
    "windows-1251.csv": lambda rows: written(rows, ";").encode("cp1251"),
    "crlf.csv": lambda rows: written(rows, line_end="\r\n"),
    "semicolons.csv": lambda rows: "sep=;\n" + written(rows, ";"),
    "tabs.tsv": lambda rows: written(rows, "\t"),
    "decimal-commas.csv": lambda rows: written(rows, ";", grouped("", ",")),
    "thousands-commas.csv": lambda rows: written(rows, ",", grouped(",", ".")),
    "thousands-points.csv": lambda rows: written(rows, ";", grouped(".", ",")),
    "thousands-spaces.csv": lambda rows: written(rows, ";", grouped("\xa0", ",")),
    "currency-signs.csv": lambda rows: written(rows, number="${:,.2f}".format),
    "currency-codes.csv": lambda rows: written(rows, number="{} USD".format),
    "dotted-dates.csv": lambda rows: written(rows, day="{:%d.%m.%Y}".format),
    "month-first.csv": lambda rows: written(rows, day="{:%m/%d/%y}".format),
    "day-first.csv": lambda rows: written(rows, day="{:%d/%m/%Y}".format),
    "month-names.csv": lambda rows: written(rows, day="{:%b %d, %Y}".format),
    "title.csv": lambda rows: '"Q1" report, by Acme\n\n' + written(rows),
    "empty-rows.csv": lambda rows: written([rows[0], [], rows[1], ["", " "], *rows[2:], ["", "", ""]]),
    "repeated-header.csv": lambda rows: written([*rows[:2], rows[0], *rows[2:]]),
    "total.csv": lambda rows: written([*rows, ["Total", "", 9]]),
    "capitals.csv": lambda rows: written(headed(rows, lambda heading: heading.upper().replace("_", " "))),
    "spaces.csv": lambda rows: written(rows, text=" {}\xa0".format),
    "fenced.txt": lambda rows: f"```csv\n{written(rows)}```\n",
    "book.xlsx": workbook,
    "titled.xlsx": lambda rows: workbook([["Report"], [], *([None, *row] for row in rows)]),
    "table.md": markdown,
    "list.json": lambda rows: json.dumps(
        [dict(zip(rows[0], row, strict=True)) for row in rows[1:]], default=str
    ),
}


def saved(name, rows):
    content = FORMS[name](rows)
    return content if isinstance(content, bytes) else content.encode()
