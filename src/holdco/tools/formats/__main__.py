"""Reads an Order from stdin, and prints its Reading or its fault as JSON."""

import io
import json
import os
import pickle
import sys
from typing import Any
from zipfile import ZipFile

from holdco.tools.formats import MOST_CHARACTERS, Kind, Order, Reading, Unreadable, kind_of

_KINDS = "PDF, DOCX, XLSX, PNG, JPEG, TIFF, WebP, GIF and BMP"


def _read(order: Order) -> Reading:
    # Each kind imports only its own libraries, since every reading pays for a new process.
    match kind_of(order.name, order.raw):
        case Kind.PDF:
            from holdco.tools.formats import pages, pdf

            return pages.read(order, pdf.opened(order.raw))
        case Kind.PICTURE:
            from holdco.tools.formats import pages, pictures

            return pages.read(order, pictures.opened(order.raw))
        case Kind.OFFICE if (order.first_page or 1) > 1:
            raise Unreadable("has no pages. Leave out first_page.")
        case Kind.OFFICE:
            return Reading(_office_text(order))
        case Kind.OLD_OFFICE:
            raise Unreadable(
                "has a password, or is in an old Office format. Save it as DOCX or XLSX, with no password."
            )
        case None:
            raise Unreadable(f"is none of {_KINDS}.")


def _office_text(order: Order) -> str:
    from holdco.tools.tables.limits import LARGEST_UNPACKED_BYTES

    parts = ZipFile(io.BytesIO(order.raw)).infolist()
    if sum(part.file_size for part in parts) > LARGEST_UNPACKED_BYTES:
        raise Unreadable(f"unpacks to more than the limit of {LARGEST_UNPACKED_BYTES:,} bytes.")
    folders = {part.filename.partition("/")[0] for part in parts}
    if "word" in folders:
        from holdco.tools.formats import word

        return word.text_of(order.raw)
    if "xl" in folders:
        from holdco.tools.formats import sheets

        return sheets.text_of(order.raw)
    raise Unreadable(f"is an archive, and none of {_KINDS}.")


def _answer(order: Order) -> dict[str, Any]:
    try:
        reading = _read(order)
    except Unreadable as fault:
        return {"fault": str(fault)}
    except ImportError as error:
        return {"fault": f"cannot be read without the package {error.name}. Install holdco again."}
    except Exception:  # a damaged file raises whatever its zip, XML and picture readers do
        return {"fault": "is damaged or incomplete, and cannot be read."}
    if len(reading.text) > MOST_CHARACTERS:
        return {"fault": f"has more than the limit of {MOST_CHARACTERS:,} characters."}
    return reading._asdict()


def _main() -> None:
    with os.fdopen(os.dup(1), "wb") as out:
        for descriptor in (1, 2):  # libraries print their warnings to both
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        answer = _answer(pickle.load(sys.stdin.buffer))
        out.write(json.dumps(answer, ensure_ascii=False).encode(errors="replace"))


if __name__ == "__main__":
    _main()
