"""A task's attachments. Each is kept as text, and a document as its own bytes too."""

from collections.abc import Mapping
from typing import NamedTuple

from holdco.company.contracts import Contract
from holdco.store.transaction import Tx


class Document(NamedTuple):
    text: str
    raw: bytes


Attachments = Mapping[str, str | Document]


def keep_texts(tx: Tx, unit: str, given: Attachments) -> dict[str, str]:
    return {
        name: tx.put_text(unit, each if isinstance(each, str) else each.text) for name, each in given.items()
    }


def keep_originals(tx: Tx, unit: str, given: Attachments) -> dict[str, str]:
    return {name: tx.put_bytes(unit, each.raw) for name, each in given.items() if isinstance(each, Document)}


def content(tx: Tx, unit: str, artifact: str) -> bytes:
    return tx.artifact(unit, artifact)


def files(tx: Tx, unit: str, contract: Contract) -> dict[str, bytes]:
    return {
        name: tx.artifact(unit, held) for name, held in (contract.attachments | contract.originals).items()
    }
