"""A scripted stand-in for a model. All that it knows of an invoice is the text that `read_file` returns."""

import re

from tests.support.messages_responses import blocks_of, offered, tool

_AMOUNT = r"\d{1,3}(?:[ .,'\u2019]?\d{3})*(?:[.,]\d{1,2})?"
_LINE = re.compile(rf"([A-Za-z][A-Za-z ]+) (\d+) (\d+(?:[.,]\d\d?)?) ({_AMOUNT})")
_LABELS = {"number": "Invoice number:", "date": "Date:", "order": "Your order:", "currency": "Currency:"}


def fields_in(text):
    rows = [" ".join(row.replace("|", " ").split()) for row in text.splitlines()]

    def after(label):
        return next((row.removeprefix(label).strip() for row in rows if row.startswith(label)), "none")

    columns = ("item", "quantity", "price", "amount")
    return {
        "supplier": next(
            (found[0] for row in rows if (found := re.search(r"[A-Z].* (Ltd|GmbH|SARL|Inc|AG)$", row))),
            "none",
        ),
        **{name: after(label) for name, label in _LABELS.items()},
        "lines": [
            dict(zip(columns, found.groups(), strict=True)) for found in map(_LINE.fullmatch, rows) if found
        ],
        "net": after("Net "),
        "taxes": [after("Tax ")],
        "total": after("Total "),
    }


def reading(tamper=lambda fields: fields):
    """Its verifier and its reviewer accept everything, so every exception is found by code."""

    def respond(body):
        if "submit_verdict" in offered(body):
            return tool("submit_verdict", accepted=True, reason="Scripted.")
        blocks = [block for message in body["messages"] for block in blocks_of(message["content"])]
        if not (results := [block for block in blocks if block["type"] == "tool_result"]):
            return tool("read_file", path="attachment:*")
        text = "\n".join(block.get("text", "") for block in blocks_of(results[0]["content"]))
        return tool("submit_result", summary="Read.", outputs=tamper(fields_in(text)))

    return respond
