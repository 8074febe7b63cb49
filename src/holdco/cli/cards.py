"""`holdco card ...`"""

from hashlib import sha256
from typing import Any

import click

from holdco.cli.context import open_desk
from holdco.cli.output import iso, json_option, print_json, print_table, say, section
from holdco.company.cards import Card
from holdco.names import card_label, card_number, task_label
from holdco.text import decode
from holdco.views.cards import all_cards, card_detail, open_cards

card_argument = click.argument("card_id", metavar="ID")
note_option = click.option("--note", default="", help="Your answer or reason. It goes to the roles.")


@click.group()
def card() -> None:
    """What only you can decide."""


@card.command("list")
@click.option("--all", "with_decided", is_flag=True, help="Decided and withdrawn cards too.")
@json_option
def list_cards(with_decided: bool, as_json: bool) -> None:
    """The open cards."""
    desk = open_desk()
    rows = [_as_data(each) for each in (desk.read(all_cards) if with_decided else desk.read(open_cards))]
    if as_json:
        print_json(rows)
        return
    columns = ("id", *(["state"] if with_decided else []), "kind", "class", "unit", "task", "title")
    print_table(columns, ([row[column] for column in columns] for row in rows), "Nothing needs you.")


@card.command()
@card_argument
@json_option
def show(card_id: str, as_json: bool) -> None:
    """All that a card would approve."""
    detail = open_desk().read(card_detail, card_number(card_id))
    row, body, blocks = detail.card, detail.body, [task_label(task) for task in detail.blocks]
    files: list[dict[str, Any]] = [
        {"name": name, "bytes": len(content), "sha256": sha256(content).hexdigest(), "text": decode(content)}
        for name, content in detail.files.items()
    ]
    if as_json:
        shown = ("facts", "question", "options", "recommendation", "if_approved", "if_rejected")
        print_json(
            _as_data(row) | {name: getattr(body, name) for name in shown} | {"blocks": blocks, "files": files}
        )
        return
    say(f"{row.label}  {row.title}", f"{row.kind}, {row.card_class}, {row.unit}: {row.state}")
    section("What is there", [body.facts])
    for file in files:
        heading = f"{file['name']} ({file['bytes']:,} bytes, sha256 {file['sha256'][:16]})"
        section("File", [heading, "(not text)" if file["text"] is None else file["text"]])
    section("What to accept", [body.question])
    section("Options", (f"{name}: {meaning}" if meaning else name for name, meaning in body.options.items()))
    section("Recommended", [body.recommendation or ""])
    section("If you approve", [body.if_approved])
    section("If you reject", [body.if_rejected])
    section("Default", [f"The recommendation, at {iso(row.default_at)}" if row.default_at else ""])
    section("Blocks", [", ".join(blocks)])
    section("Decided", filter(None, [row.decided_by and f"by {row.decided_by}", row.option, row.note]))


@card.command()
@card_argument
@note_option
@click.option("--option", help="One of the card's options.")
def approve(card_id: str, note: str, option: str | None) -> None:
    """Approve exactly what `card show` shows."""
    from holdco.company import decisions

    desk = open_desk()
    desk.learn_secrets()
    desk.act(decisions.approve, card_number(card_id), note, option)
    say(f"{card_label(card_number(card_id))} is approved.")


@card.command()
@card_argument
@note_option
@click.option("--option", help="What you would have instead. It is added to the note.")
def reject(card_id: str, note: str, option: str | None) -> None:
    """Reject a card. `card show` says what follows."""
    from holdco.company import decisions

    desk = open_desk()
    desk.learn_secrets()
    desk.act(decisions.reject, card_number(card_id), ". ".join(filter(None, (option, note))))
    say(f"{card_label(card_number(card_id))} is rejected.")


def _as_data(row: Card) -> dict[str, Any]:
    return {
        "id": row.label,
        "kind": row.kind,
        "class": row.card_class,
        "title": row.title,
        "task": task_label(row.task) if row.task else None,
        "unit": row.unit,
        "state": row.state,
        "created_at": iso(row.created_at),
        "default_at": iso(row.default_at),
    }


COMMANDS = [card]
