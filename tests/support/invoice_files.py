"""Invoices from invented suppliers, as the kinds of file that they send."""

import io
from dataclasses import dataclass
from decimal import Decimal
from random import Random

import docx
import pypdfium2
from openpyxl import Workbook
from PIL import Image, ImageFilter

# Each with its currency, its rate of tax, and its marks for thousands and for decimals.
SUPPLIERS = (
    ("Northgate Paper Ltd", "GBP", 20, ",."),
    ("Tannberg Werkzeuge GmbH", "EUR", 19, ".,"),
    ("Atelier Boisvert SARL", "EUR", 20, " ,"),
    ("Harbor Freightways Inc", "USD", 8, ",."),
    ("Seeland Kabel AG", "CHF", 8, "'."),
)
ITEMS = ("Copy paper", "Toner", "Steel shelf", "Power cable", "Desk lamp", "Safety gloves", "Hand truck")
CENT = Decimal("0.01")


@dataclass(frozen=True)
class Invoice:
    supplier: str
    number: str
    date: str
    order: str
    currency: str
    marks: str
    lines: tuple  # item, quantity, price, amount
    net: Decimal
    tax: Decimal
    total: Decimal

    def heading(self):
        named = {"Invoice number": self.number, "Date": self.date, "Your order": self.order}
        return [
            self.supplier,
            *(f"{name}: {value}" for name, value in named.items()),
            f"Currency: {self.currency}",
        ]

    def table(self, as_text=True):
        sums = [(name, "", "", getattr(self, name.lower())) for name in ("Net", "Tax", "Total")]
        rows = [("Item", "Quantity", "Price", "Amount"), *self.lines, *sums]
        return [[self._written(cell) if as_text else cell for cell in row] for row in rows]

    def _written(self, cell):
        return (
            f"{cell:,}".translate(str.maketrans(",.", self.marks)) if isinstance(cell, Decimal) else str(cell)
        )


def invoice(index, seed=0):
    random = Random(f"{seed} {index}")
    supplier, currency, rate, marks = SUPPLIERS[index % len(SUPPLIERS)]
    priced = [
        (item, random.randint(2, 40), random.randint(150, 30_000) * CENT)
        for item in random.sample(ITEMS, random.randint(2, 5))
    ]
    lines = tuple((item, count, price, count * price) for item, count, price in priced)
    net = sum(line[-1] for line in lines)
    tax, date = (net * rate / 100).quantize(CENT), f"2026-03-{random.randint(1, 28):02}"
    number = f"RE-{2400 + index // len(SUPPLIERS)}"  # suppliers share numbers
    return Invoice(supplier, number, date, f"BA-{7300 + index}", currency, marks, lines, net, tax, net + tax)


def orders_for(invoices):
    rows = (f"{each.order},{each.supplier},{each.currency},{each.net}\n" for each in invoices)
    return "order,supplier,currency,net\n" + "".join(rows)


def as_pdf(invoice):
    rows = [*([line] for line in invoice.heading()), [], *invoice.table()]
    drawn = "\n".join(
        f"BT /F1 12 Tf {x} {780 - 22 * at} Td ({cell}) Tj ET"
        for at, row in enumerate(rows)
        for x, cell in zip((60, 220, 320, 430), row, strict=False)
    )
    objects = (
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    )
    body, places = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, start=1):
        places += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    ending = f"xref\n0 6\n0000000000 65535 f \n{places}"
    ending += f"trailer<</Size 6/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF"
    return (body + ending).encode("cp1252")


def as_scan(invoice, form="PDF"):
    """Only pixels: 200 to the inch, a little askew, blurred and grainy."""
    random = Random(invoice.order)
    page = pypdfium2.PdfDocument(as_pdf(invoice))[0].render(scale=200 / 72).to_pil().convert("L")
    page = page.rotate(random.uniform(-0.6, 0.6), Image.Resampling.BICUBIC, fillcolor=255)
    grain = Image.frombytes("L", page.size, random.randbytes(page.width * page.height))
    page = Image.blend(page.filter(ImageFilter.GaussianBlur(0.6)), grain, 0.06)
    return _saved(lambda file: page.save(file, form, dpi=(200, 200)))


def as_docx(invoice):
    document = docx.Document()
    for line in invoice.heading():
        document.add_paragraph(line)
    table = document.add_table(0, 4)
    for row in invoice.table():
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    return _saved(document.save)


def as_xlsx(invoice):
    book = Workbook()
    for row in (*([line] for line in invoice.heading()), *invoice.table(as_text=False)):
        book.active.append(row)
    return _saved(book.save)


def _saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


FORMS = {
    "pdf": as_pdf,
    "scan.pdf": as_scan,
    "scan.jpg": lambda invoice: as_scan(invoice, "JPEG"),
    "docx": as_docx,
    "xlsx": as_xlsx,
}
