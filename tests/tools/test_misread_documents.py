"""Documents that look one way to a person, and would give other words if read naively."""

import io
import zlib
from zipfile import ZipFile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from holdco.tools.documents import part_of, text_of
from tests.support.documents import FONT, pdf_of, saved, scan, stream, workbook

GREY = "/Subtype/Image/Width 1/Height 1/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/FlateDecode"
PICTURE = stream(zlib.compress(b"\x80"), GREY)
LARGE = b"q 560 0 0 400 20 400 cm /X Do Q "


def page(content, *objects, keys="", resources=f"{FONT}/XObject<</X 5 0 R>>"):
    """`objects` are numbered from 5."""
    sheet = f"/MediaBox[0 0 595 842]/Resources<<{resources}>>/Contents 4 0 R{keys}"
    top = ("<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Count 1/Kids[3 0 R]>>")
    return pdf_of(*top, f"<</Type/Page/Parent 2 0 R{sheet}>>", stream(content), *objects)


def notice(height):
    return b"BT /F 6 Tf 8 TL 40 %d Td %s ET" % (height, b"(This is meant for its addressee alone.)' " * 6)


FORM = stream(b"/I Do", "/Subtype/Form/BBox[0 0 1 1]/Resources<</XObject<</I 6 0 R>>>>")
SHAPES = (
    "/Font<</G<</Type/Font/Subtype/Type0/BaseFont/X/Encoding/Identity-H/DescendantFonts[<</Type/Font"
    "/Subtype/CIDFontType2/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>>>]>>>>"
)
SCANS = {
    "has a long footer": page(LARGE + notice(80), PICTURE),
    "has its picture inside a form": page(LARGE + b"BT /F 6 Tf 40 60 Td (Received) Tj ET", FORM, PICTURE),
    "has a font with no letters": page(
        b"BT /G 10 Tf 40 700 Td <0037005200570044004f> Tj ET", resources=SHAPES
    ),
}


@pytest.mark.parametrize("kind", SCANS)
async def test_a_page_is_a_scan_though_it(kind):
    part = await part_of("a.pdf", SCANS[kind], 1, None, takes_pictures=True)
    assert len(part.pictures) == 1 and "7RWDO" not in part.text


async def test_a_page_of_text_says_that_its_large_picture_is_left_out():
    text = await text_of("a.pdf", page(LARGE + notice(300), PICTURE))
    assert text.startswith("[Page 1 of 1, without what its pictures show]\nThis is meant")


async def test_what_was_typed_onto_a_page_in_a_viewer_is_read():
    box = "<</Type/Annot/Subtype/FreeText/F 4/Rect[100 695 200 715]/AP<</N 6 0 R>>>>"
    typed = stream(b"BT /F 10 Tf 0 5 Td (99.50) Tj ET", f"/Subtype/Form/BBox[0 0 100 20]/Resources<<{FONT}>>")
    raw = page(b"BT /F 10 Tf 40 700 Td (Total) Tj ET", box, typed, keys="/Annots[5 0 R]", resources=FONT)
    assert (await text_of("a.pdf", raw)).split()[-2:] == ["Total", "99.50"]


async def test_figures_that_are_upside_down_are_turned():
    raw = saved(scan("1099 600.00", "6891 908.00", "8806 166.90").rotate(180), "png")
    assert (await text_of("a.png", raw)).endswith("1099 600.00\n6891 908.00\n8806 166.90")


@pytest.mark.parametrize(
    ("values", "cells"),
    [
        ([b"0", b"0"], "[not calculated: =B1-5] | [not calculated: =B1*2]"),
        ([b"0", b"10"], "0 | 10"),
        ([b"", b"10"], "[not calculated: =B1-5] | 10"),
    ],
)
async def test_zeros_that_only_stand_in_for_results_are_not_taken_for_totals(values, cells):
    written = ZipFile(io.BytesIO(workbook(["Ink", 5], ["=B1-5", "=B1*2"])))
    with ZipFile(file := io.BytesIO(), "w") as archive:
        for name in written.namelist():
            content = written.read(name).replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
            if name.startswith("xl/worksheets/"):
                content = content.replace(b"<v></v>", b"<v>%s</v>") % tuple(values)
            archive.writestr(name, content)
    assert (await text_of("a.xlsx", file.getvalue())).endswith(f"| {cells} |")


def xml(text):
    return parse_xml(text.format(nsdecls("w")))


async def test_a_docx_keeps_what_is_struck_out_raised_ticked_chosen_or_embedded_apart():
    document = docx.Document()
    line = document.add_paragraph()
    line.add_run("1,000").font.strike = True
    line.add_run(" 900")
    line.add_run("1").font.superscript = True
    field = "<w:r {{}}><w:t> </w:t><w:fldChar><w:ffData>{}</w:ffData></w:fldChar></w:r>"
    for inside in (
        '<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>',
        '<w:checkBox><w:default w:val="0"/></w:checkBox>',
        '<w:ddList><w:result w:val="1"/><w:listEntry w:val="USD"/><w:listEntry w:val="EUR"/></w:ddList>',
    ):
        line._p.append(xml(field.format(inside)))
    document.add_paragraph()._p.append(xml("<w:r {}><w:object/></w:r>"))
    told = "~~1,000~~ 900^1 ☒ ☐ EUR\n\n[an embedded document, not read]"
    assert await text_of("a.docx", saved(document)) == told


async def test_clauses_are_numbered_on_and_anew_as_word_numbers_them():
    document = docx.Document()
    numbering = document.part.numbering_part.element
    first = document.styles["List Number"].element.pPr.numPr.numId.val
    going_on, anew = (numbering.add_num(numbering.num_having_numId(first).abstractNumId.val) for _ in "ab")
    anew.add_lvlOverride(0).add_startOverride(7)
    for list_id in (first, going_on.numId, anew.numId, anew.numId):
        properties = document.add_paragraph("Pay")._p.get_or_add_pPr()
        properties.get_or_add_numPr().get_or_add_numId().val = list_id
    assert (await text_of("a.docx", saved(document))).split()[::2] == ["1.", "2.", "7.", "8."]
