"""Small documents, made when a test needs them."""

import io

import docx
import openpyxl
import pypdfium2
from PIL import Image, ImageDraw


def saved(thing, *how, **options):
    thing.save(file := io.BytesIO(), *how, **options)
    return file.getvalue()


def scan(*lines, size=(1400, 500), mode="RGB", paper="white"):
    picture = Image.new(mode, size, paper)
    ImageDraw.Draw(picture).text((60, 60), "\n".join(lines), "black", font_size=44, spacing=24)
    return picture


def pdf_of(*objects, trailer=""):
    """The first object is the catalog."""
    body, places = b"%PDF-1.4\n", []
    for number, each in enumerate(objects, 1):
        places.append(len(body))
        body += b"%d 0 obj\n%s\nendobj\n" % (number, each if isinstance(each, bytes) else each.encode())
    table = "".join(f"{place:010} 00000 n \n" for place in places)
    size = len(objects) + 1
    end = f"trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF"
    return body + f"xref\n0 {size}\n0000000000 65535 f \n{table}{end}".encode()


def stream(content, keys=""):
    return f"<</Length {len(content)}{keys}>>\nstream\n".encode() + content + b"\nendstream"


FONT = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"


def pdf(*pages, trailer=""):
    """Each page is its text, or a content stream."""
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for at, page in enumerate(pages):
        if isinstance(page, str):
            lines = " ".join(f"({line})'" for line in page.split("\n"))
            page = stream(f"BT /F 10 Tf 12 TL 40 800 Td {lines} ET".encode())
        sheet = f"/MediaBox[0 0 595 842]/Resources<<{FONT}>>/Contents {4 + 2 * at} 0 R"
        objects += [f"<</Type/Page/Parent 2 0 R{sheet}>>", page]
    return pdf_of(*objects, trailer=trailer)


def joined(*pdfs):
    whole = pypdfium2.PdfDocument.new()
    for each in pdfs:
        whole.import_pages(pypdfium2.PdfDocument(each))
    return saved(whole)


def word(*paragraphs):
    document = docx.Document()
    for each in paragraphs:
        document.add_paragraph(each)
    return saved(document)


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return saved(book)
