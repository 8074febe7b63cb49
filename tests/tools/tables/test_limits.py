import io
import struct
import tracemalloc
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from holdco.refusal import Refusal
from holdco.tools.tables.rows import Column, read_rows
from holdco.workspace import front_matter
from holdco.workspace.validation import parse_toml
from tests.support.saved_tables import workbook


def sheet(xml):
    with ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        sound, name = ZipFile(io.BytesIO(workbook([["name"]]))), "xl/worksheets/sheet1.xml"
        for part in {*sound.namelist()} - {name}:
            archive.writestr(part, sound.read(part))
        archive.writestr(name, b"<worksheet><sheetData>%b</sheetData></worksheet>" % xml)
    return file.getvalue()


def understated(raw):
    size = raw.rindex(b"PK\x01\x02") + 24
    return raw[:size] + struct.pack("<I", 1000) + raw[size + 4 :]


TOO_LARGE = {
    "unpacked.xlsx": (lambda: sheet(b" " * 50_000_000), "unpacks to more than"),
    "understated.xlsx": (lambda: understated(sheet(b" " * 50_000_000)), "cannot be read as an XLSX"),
    "columns.xlsx": (lambda: sheet(b"<row>" + b"<c><v>1</v></c>" * 200_000), "16,384 columns"),
    "nested.xlsx": (lambda: sheet(b"<a>" * 1_000_000), "XML tags in a row"),
    "rows.xlsx": (lambda: sheet(b"<row><c><v>1</v></c></row>" * 101_000), "100,000 rows"),
    "columns.csv": (lambda: b"ab," * 1_000_000, "16,384 columns"),
    "nested.json": (lambda: b"[" * 100_000, "nested too deeply"),
    "items.json": (lambda: b"[" + b"{}," * 1_000_001 + b"{}]", "2,000,000 cells"),
    "rows.md": (lambda: b"|name|\n|-|\n" + b"|a|\n" * 50_000, "marks of Markdown"),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_a_table_over_a_limit_is_refused_before_it_fills_the_memory(name):
    make, said = TOO_LARGE[name]
    raw = make()
    tracemalloc.start()
    try:
        with pytest.raises(Refusal, match=said):
            read_rows(name, raw, [Column("name")])
        assert tracemalloc.get_traced_memory()[1] < 40_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "text",
    ["a" + ".a" * 101 + "=1", "[a" + ' . "b"' * 101 + "]", "a=" + "[" * 5000, "a=[" + "{}," * 100_000 + "]"],
    ids=range(4),
)
def test_deep_toml_is_refused(text):
    with pytest.raises(Refusal, match="nested too deeply"):
        parse_toml(text, "a.toml")


def test_front_matter_cannot_multiply_itself_or_be_huge():
    with pytest.raises(ValueError, match="alias"):
        front_matter.entries("a: &a [x, x]\nname: [*a, *a]\n")
    with pytest.raises(ValueError, match="50,000 characters"):
        front_matter.split(f"---\nname: {'[' * 50_000}\n---\n")
    assert front_matter.entries("description: *Bold* words\n") == [("description", "*Bold* words")]
