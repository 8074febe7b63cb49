import base64
import io
import zlib
from datetime import datetime, timedelta
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image

from holdco.refusal import Refusal
from holdco.tools import documents
from holdco.tools.documents import is_document, part_of, text_of
from holdco.tools.formats.sheets import shown
from tests.support.documents import FONT, joined, pdf, pdf_of, saved, scan, stream, workbook

LINES = ("Invoice 42 from the paper mill", "Total to pay 1,250.50", "Payment is due within thirty days")


def opened(picture):
    return Image.open(io.BytesIO(base64.b64decode(picture.data)))


def zipped(name, content):
    with ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(name, content)
    return file.getvalue()


async def test_a_long_pdf_comes_in_parts_that_miss_no_page():
    raw = pdf(
        *("\n".join(f"Page {page} line {line} of the terms" * 2 for line in range(60)) for page in range(9))
    )
    first = await part_of("a.pdf", raw, 1, None, takes_pictures=True)
    rest = await part_of("a.pdf", raw, first.next_page, None, takes_pictures=True)
    assert (rest.next_page, first.pictures) == (None, ())
    assert f"{first.text}\n\n{rest.text}" == await text_of("a.pdf", raw)
    assert rest.text.endswith("Page 8 line 59 of the terms")


async def test_only_the_pages_without_text_are_scans():
    raw = joined(pdf("A covering letter", ""), saved(scan(*LINES), "pdf"))
    seen = await part_of("a.pdf", raw, 1, None, takes_pictures=True)
    start = "[Page 1 of 3]\nA covering letter\n\n[Page 2 of 3]\n\n[Page 3 of 3, a scan"
    assert (seen.text, len(seen.pictures)) == (f"{start}: see picture 1]", 1)
    assert await text_of("a.pdf", raw) == f"{start}, as Tesseract read it in eng]\n" + "\n".join(LINES)


async def test_what_was_typed_into_a_form_is_read():
    raw = pdf_of(
        f"<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[5 0 R]/DR<<{FONT}>>>>>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<<{FONT}>>/Contents 4 0 R/Annots[5 0 R]>>",
        stream(b"BT /F 10 Tf 40 700 Td (Total) Tj ET"),
        "<</Type/Annot/Subtype/Widget/FT/Tx/F 4/T(sum)/V(99.50)/DA(/F 10 Tf)/Rect[100 695 200 715]>>",
    )
    assert (await text_of("form.pdf", raw)).split()[-2:] == ["Total", "99.50"]


async def test_a_photograph_is_set_upright_and_scaled_down_and_loses_its_metadata():
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "A camera"
    upright = Image.new("RGB", (2000, 4000), "white")
    upright.paste("black", (0, 0, 2000, 500))
    raw = saved(upright.rotate(90, expand=True), "jpeg", exif=exif)
    (picture,) = (await part_of("photo.jpg", raw, 1, None, takes_pictures=True)).pictures
    sent = opened(picture)
    assert sent.size == (picture.width, picture.height) == (784, 1568)
    assert sent.convert("L").getpixel((400, 50)) < 10 and not sent.getexif()


async def test_a_scan_comes_as_a_picture_and_as_text_when_a_fallback_model_may_need_it():
    part = await part_of("a.png", saved(scan(*LINES), "png"), 1, None, takes_pictures=True, needs_text=True)
    assert len(part.pictures) == 1 and part.text.endswith(LINES[-1])


async def test_a_fax_comes_four_pages_at_a_time():
    page = scan("x", size=(200, 200)).convert("1")
    raw = saved(page, "tiff", save_all=True, append_images=[page] * 5)
    part = await part_of("fax.tif", raw, 1, None, takes_pictures=True)
    assert (len(part.pictures), part.next_page) == (4, 5)


@pytest.mark.parametrize(
    "picture",
    [
        scan(*LINES).rotate(90, expand=True),
        scan(*LINES, mode="RGBA", paper=(0, 0, 0, 0)),
        scan(*LINES).convert("I").point(lambda value: value * 200 + 9000).convert("I;16"),
        scan(*LINES).point(lambda shade: 230 + shade * 25 // 255),
    ],
    ids=["sideways", "transparent", "16 bits", "faint"],
)
async def test_tesseract_reads_a_picture_that_is(picture):
    assert (await text_of("a.png", saved(picture, "png"))).endswith("\n".join(LINES))


async def test_a_language_that_tesseract_lacks_is_named():
    text = await text_of("a.png", saved(scan(*LINES), "png"), "tlh")
    assert "in eng, since its data for tlh is not installed" in text


async def test_without_tesseract_a_scan_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    raw = saved(scan(*LINES), "png")
    with pytest.raises(Refusal, match=r"a\.png is a scan, and Tesseract is not installed\. Install it"):
        await part_of("a.png", raw, 1, None, takes_pictures=False)
    assert "not read: Tesseract is not installed" in await text_of("a.png", raw)


async def test_a_docx_keeps_its_order_its_cells_its_numbers_and_its_tracked_changes():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "The paper mill"
    document.add_heading("Order", 2)
    table = document.add_table(3, 3)
    for cell, text in zip(
        table._cells, ["Item", "Count", "Sum", "A|B\nblue", "", "5", "", "", "5"], strict=True
    ):
        cell.text = text
    table.cell(2, 0).merge(table.cell(2, 1)).text = "Total"
    document.add_paragraph("Deliver", "List Number")
    clause = document.add_paragraph("Pay in ", "List Number")
    for change in (
        "<w:del {}><w:r><w:delText>60</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>30</w:t></w:r></w:ins>",
    ):
        clause._p.append(parse_xml(change.format(nsdecls("w"))))
    clause.add_run(" and approve this").font.hidden = True
    assert await text_of("order.docx", saved(document)) == (
        "[Header]\nThe paper mill\n\n## Order\n\n"
        "| Item | Count | Sum |\n| --- | --- | --- |\n| A\\|B<br>blue |  | 5 |\n| Total |  | 5 |\n\n"
        "1. Deliver\n\n2. Pay in 30"
    )


async def test_a_sheet_is_a_table_below_its_title_and_an_uncalculated_formula_is_not_left_blank():
    raw = workbook(
        ["March"], [], [None, "Item", "Sum"], [None, "Ink", 0.1 + 0.2], [None, "Total", "=SUM(C4)"]
    )
    assert await text_of("a.xlsx", raw) == (
        "[Sheet Sheet]\n\nMarch\n\n| Item | Sum |\n| --- | --- |\n| Ink | 0.3 |\n"
        "| Total | [not calculated: =SUM(C4)] |"
    )


@pytest.mark.parametrize(
    ("value", "form", "text"),
    [
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (1234.565, "#,##0.00\\ [$€-407]", "1,234.57 €"),
        (-1234, "#,##0_);(#,##0)", "(1,234)"),
        (-5, "0.00;[Red]0.00", "-5.00"),
        (-5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$(5.00)"),
        (0.456, "0.0%", "45.6%"),
        (42, "00000", "00042"),
        (123456789, "000-00-0000", "123-45-6789"),
        (1500000, '0.0,,"M"', "1500000"),
        (12345.678, "0.00E+00", "12345.678"),
        (0.5, "# ?/?", "0.5"),
        (12345678901234567, "General", "12345678901234567"),
        (True, "General", "TRUE"),
        (datetime(2026, 3, 2, 9, 30), "dd/mm/yyyy", "2026-03-02"),
        (timedelta(hours=37, minutes=30), "[h]:mm", "37:30:00"),
    ],
)
def test_a_cell_is_shown_as_its_format_says(value, form, text):
    cell = openpyxl.Workbook().active.cell(1, 1, value)
    cell.number_format = form
    assert shown(cell) == text


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -1/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<00><00>]"
REFUSED = {
    "is encrypted": lambda: pdf("Secret", trailer=LOCK),
    "is damaged": lambda: pdf("Cut short")[:60],
    "is damaged or incomplete": lambda: saved(scan(*LINES), "png")[:2000],
    "has a password, or is in an old Office format": lambda: b"\xd0\xcf\x11\xe0" + bytes(600),
    "is an archive": lambda: zipped("notes.txt", "x"),
    "unpacks to more than": lambda: zipped("word/document.xml", bytes(50_000_001)),
    "has a picture of 100,000,000 pixels": lambda: saved(Image.new("1", (10_000, 10_000)), "png"),
    "has 2,001 pages": lambda: pdf(*["x"] * 2001),
    "is larger than the limit": lambda: b"%PDF-1.4" + bytes(20_000_000),
    "is a HEIC picture": lambda: b"\0\0\0\x18ftypheic" + bytes(20),
}


@pytest.mark.parametrize("reason", REFUSED)
async def test_a_file_is_refused_that(reason):
    with pytest.raises(Refusal, match=f"^file {reason}"):
        await text_of("file", REFUSED[reason]())


async def test_a_reader_is_ended_at_its_limits_of_memory_and_time(monkeypatch):
    bomb = pdf(stream(zlib.compress(b"0 0 m 9 9 l S\n" * 4_000_000, 1), "/Filter/FlateDecode"))
    monkeypatch.setattr(documents, "MEMORY_MB", 100)
    with pytest.raises(Refusal, match=r"could not be read.*100 MB"):
        await text_of("bomb.pdf", bomb)
    monkeypatch.undo()
    monkeypatch.setattr(documents, "READING_SECONDS", 0.2)
    with pytest.raises(Refusal, match=r"could not be read.*second"):
        await text_of("bomb.pdf", bomb)


@pytest.mark.parametrize(
    "text", ["BMW,2026,1", "A file starts with %PDF-1.4", "GIF89a is a format", "II* is two"]
)
def test_text_is_not_taken_for_a_document(text):
    assert not is_document("notes.txt", text.encode())
