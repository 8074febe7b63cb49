"""Fifty invoices through the document-intake template: [SEED=1] python -m tests.trials.invoices [FOLDER]

The model is scripted. The files, Tesseract, the inbox, the sums, the cards and the action are real.
"""

import json
import os
import re
import sys
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.holding import Holding
from tests.support.invoice_files import FORMS, invoice, orders_for
from tests.support.invoice_reader import reading
from tests.support.messages_server import MessagesServer
from tests.support.runtimes import model_on

MIX = ("pdf", "scan.pdf", "docx", "xlsx", "pdf", "scan.jpg", "pdf")


class Intake:
    def __init__(self, holding, server):
        self.holding, self.folder = holding, holding.root / "directions" / "books"
        server.respond = reading()
        holding.mandate(model=model_on(server, sees_pictures=False))
        self.told = holding.cli("direction", "open", "books", "--template", "document-intake", "usd=20")
        (self.folder / "inbox").mkdir(exist_ok=True)

    def order(self, invoices):
        (self.folder / "work" / "orders.csv").write_text(orders_for(invoices))

    def drop(self, name, invoice):
        (file := self.folder / "inbox" / name).write_bytes(FORMS[name.partition(".")[2]](invoice))
        os.utime(file, (0, time.time() - 60))  # or the inbox waits to see whether it is whole

    @property
    def entries(self):
        file = self.folder / "entries.jsonl"
        return [*map(json.loads, file.read_text().splitlines())] if file.exists() else []

    def exceptions(self):
        """Each open card as it is shown, by the name of its file."""
        titles = {task["id"]: task["title"] for task in self.holding.json("task", "list")}
        return {
            titles[card["task"]].removeprefix("Invoice: "): " ".join(
                self.holding.cli("card", "show", card["id"]).split()
            )
            for card in self.holding.json("card", "list", "--all")
            if card["state"] == "open"
        }


def trial(holding, server, count, seed=0):
    """The first invoice comes twice, in two kinds of file. The last two have wrong sums."""
    intake, invoices = Intake(holding, server), [invoice(index, seed) for index in range(count - 1)]
    *clean, bad_total, bad_line = invoices
    (item, quantity, price, amount), *others = bad_line.lines
    sent = [
        *clean,
        replace(bad_total, total=bad_total.total + 90),
        replace(bad_line, lines=((item, quantity + 1, price, amount), *others)),
    ]
    files = {f"{at:02}.{MIX[at % len(MIX)]}": each for at, each in enumerate(sent)}
    first, *_, with_bad_total, with_bad_line = files
    files["again.docx"] = replace(clean[0], number=clean[0].number.lower())
    intake.order(invoices)
    for name, each in files.items():
        intake.drop(name, each)
    began = time.monotonic()
    holding.run()
    seconds, cards, rows = time.monotonic() - began, intake.exceptions(), holding.json("export", "books")

    def entry(fields):
        amounts = (float(fields[name]) for name in ("net", "tax", "total"))
        return (fields["supplier"], fields["number"].upper(), fields["date"], fields["order"], *amounts)

    expected = sorted(entry(vars(each)) for each in clean)
    assert not (wrong := {*map(entry, intake.entries)} - {*expected}), f"Posted wrongly: {wrong}"
    unexpected = sorted(cards.keys() - {first, "again.docx", with_bad_total, with_bad_line})
    assert not unexpected, f"{len(intake.entries)} entries, none wrong, but cards for the clean {unexpected}"
    (repeat,) = cards.keys() & {first, "again.docx"}  # whichever came second
    assert cards.keys() == {repeat, with_bad_total, with_bad_line}, cards
    assert "(+90" in cards[with_bad_total] and f"Line 1 ({item})" in cards[with_bad_line], cards
    assert re.search(
        rf"same supplier and number as a call in T-\d+ \(Invoice: ({first}|again.docx)", cards[repeat]
    )
    assert sorted(map(entry, intake.entries)) == expected
    assert sorted(map(entry, rows)) == expected
    assert holding.budget("books")["spent"] == server.micros / 1_000_000 and not server.rejections
    return {
        "files": Counter(name.partition(".")[2] for name in files),
        "entries": len(intake.entries),
        "exceptions": sorted(cards),
        "seconds": round(seconds, 1),
        "scripted_model_calls": server.calls,
    }


if __name__ == "__main__":
    for variable in [name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_"))]:
        del os.environ[variable]
    with TemporaryDirectory() as scratch, MessagesServer() as loopback:
        os.environ |= loopback.environment | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        root = Path(sys.argv[1]) if sys.argv[1:] else Path(scratch, "acme")
        if root.exists():
            sys.exit(f"{root} exists. Name a new folder.")
        print(json.dumps(trial(Holding(root.resolve()), loopback, 50, os.environ.get("SEED", "0")), indent=1))
