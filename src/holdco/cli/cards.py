"""`holdco card ...`"""

import re
import sqlite3
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import click

from holdco.amounts import dollars
from holdco.cli.context import open_desk
from holdco.cli.output import iso, json_option, print_json, print_table, say, seconds, section, usd
from holdco.company import attention, working_hours
from holdco.company.cards import Card
from holdco.decoding import decode
from holdco.names import card_label, card_number, task_label
from holdco.runtime.desk import Desk
from holdco.text import listed, printable
from holdco.views.attention import time_by_card
from holdco.views.card_costs import Cost
from holdco.views.card_tables import table_summary
from holdco.views.cards import (
    CardDetail,
    all_cards,
    behind_the_queue,
    card_detail,
    held_back,
    open_cards,
    places,
)
from holdco.views.portfolio import status

card_argument = click.argument("card_id", metavar="ID")
note_option = click.option("--note", default="", help="Your answer or reason. It goes to the roles.")
together_option = click.option(
    "--together/--only",
    default=None,
    help="Its table or pack up to this id, or this one alone. By default a table goes "
    "together, and a pack does not.",
)
except_option = click.option(
    "--except", "left_out", multiple=True, metavar="ID", help="A row to leave undecided."
)


@click.group()
def card() -> None:
    """What only you can decide."""


@card.command("list")
@click.option("--waiting", is_flag=True, help="Those that are behind a cap, snoozed or with a lead.")
@click.option(
    "--all", "with_decided", is_flag=True, help="Every card there has been, and each row by itself."
)
@json_option
def list_cards(waiting: bool, with_decided: bool, as_json: bool) -> None:
    """Your queue."""
    desk = open_desk()
    found = (
        desk.read(all_cards) if with_decided else desk.read(held_back) if waiting else desk.read(open_cards)
    )
    rows = [_as_data(each) for each in found]
    if as_json:
        if with_decided:
            times = desk.read(time_by_card)
            for row, each in zip(rows, found, strict=True):
                row["founder_seconds"] = seconds(times.get(each.id))
        print_json(rows)
        return
    columns = (
        "id",
        *["state"] * with_decided,
        *["place"] * waiting,
        "kind",
        "class",
        "unit",
        "task",
        "title",
    )
    empty = "No card waits." if waiting else "Nothing needs you."
    print_table(columns, ([row[column] for column in columns] for row in rows), empty)
    if not (waiting or with_decided) and (behind := behind_the_queue(desk.read(places))):
        say(f"{behind}: see `holdco card list --waiting`.")


@card.command()
@card_argument
@click.option(
    "--save",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Copy its files, such as pictures, to this folder.",
)
@json_option
def show(card_id: str, folder: Path | None, as_json: bool) -> None:
    """All that a card would approve."""
    desk = open_desk()
    detail = desk.read(card_detail, card_number(card_id))
    row, body = detail.card, detail.body
    if folder:
        _save_files(detail, folder)
    if as_json:
        print_json(_detail_as_data(detail))
        return
    place = f", {row.place.replace('_', ' ')}" if row.state == "open" and row.place != "shown" else ""
    say(f"{row.label}  {row.title}", f"{row.kind}, {row.card_class}, {row.unit}: {row.state}{place}")
    for each in detail.rows:
        mark = " !" * bool(each.body.terms.get("concerns"))
        section(f"Row {each.card.label}{mark}", [each.body.question, each.body.facts])
        _print_files(each)
    if detail.rows:
        section("What is there", table_summary(detail.rows))
    else:
        section("What is there", [body.facts])
        _print_files(detail)
    section("What to accept", [f"Each of these {len(detail.rows):,} calls" if detail.rows else body.question])
    section("Options", (f"{name}: {meaning}" if meaning else name for name, meaning in body.options.items()))
    section("Recommended", [detail.advice.sentence if detail.advice else body.recommendation or ""])
    section("Cost of approving", [detail.advice.cost.sentence] if detail.advice else [])
    section("If you approve", [("For each row, " if detail.rows else "") + body.if_approved])
    section("If you reject", [body.if_rejected])
    section("Default", [f"The recommendation, at {_local(desk, row.default_at)}" if row.default_at else ""])
    if detail.blocks:
        section(
            "Blocks",
            [f"{listed([*map(task_label, detail.blocks)])}, costing {dollars(detail.usd_spent)} so far"],
        )
    decided = [
        row.decided_by and f"by {row.decided_by}",
        row.option,
        row.note,
        row.condition and f"On condition: {row.condition}",
    ]
    section("Decided", filter(None, decided))
    if row.state == "open":
        with suppress(sqlite3.Error):  # a full disk must not keep a card from being read
            desk.act(attention.begin_reading, row.id)


@card.command()
@card_argument
@note_option
@click.option("--option", help="One of the card's options.")
@click.option("--condition", default="", help="It becomes a criterion of the work that follows.")
@together_option
@except_option
@click.option(
    "--set", "fields", multiple=True, metavar="[ROW.]FIELD=VALUE", help="Correct a field of an action."
)
def approve(
    card_id: str,
    note: str,
    option: str | None,
    condition: str,
    together: bool | None,
    left_out: tuple[str, ...],
    fields: tuple[str, ...],
) -> None:
    """Approve exactly what `card show` shows for this id."""
    from holdco.company import rulings

    number, desk = card_number(card_id), open_desk()
    corrected: dict[int, dict[str, str]] = {}
    for field in fields:
        place, equals, value = field.partition("=")
        if not equals:
            raise click.UsageError(f"Write {field!r} as FIELD=VALUE, or as Q-001.FIELD=VALUE for one row.")
        row, _, name = place.strip().rpartition(".")
        if not row and together is not False and desk.read(card_detail, number).rows:
            raise click.UsageError(f"This table has several rows. Name one, as in {card_id}.{field}.")
        corrected.setdefault(card_number(row) if row else number, {})[name] = value
    desk.learn_secrets()
    choices: dict[str, Any] = {
        "together": together,
        "leave_out": [*map(card_number, left_out)],
        "corrected": corrected,
    }
    _confirm(
        desk, desk.act(rulings.approve, number, note, option, condition=condition, **choices), "approved"
    )


@card.command()
@card_argument
@note_option
@click.option("--option", help="What you would have instead. It is added to the note.")
@together_option
@except_option
def reject(
    card_id: str, note: str, option: str | None, together: bool | None, left_out: tuple[str, ...]
) -> None:
    """Reject a card. `card show` says what follows."""
    from holdco.company import rulings

    desk = open_desk(takes_text=True)
    said, spared = ". ".join(filter(None, (option, note))), [*map(card_number, left_out)]
    _confirm(
        desk,
        desk.act(rulings.reject, card_number(card_id), said, together=together, leave_out=spared),
        "rejected",
    )


@card.command()
@card_argument
@click.argument("until", default="1d")
def snooze(card_id: str, until: str) -> None:
    """Put a card aside for a time such as 4h, or until a date. By default, for a day."""
    from holdco.company import rulings

    desk = open_desk()
    moment = desk.act(rulings.snooze, card_number(card_id), until)
    _stop_timing(desk, [card_number(card_id)])
    say(
        f"{card_label(card_number(card_id))} is snoozed until {_local(desk, moment)}. Its work keeps waiting."
    )


def _local(desk: Desk, moment: int) -> str:
    return working_hours.show(moment, desk.read(status).timezone)


def _stop_timing(desk: Desk, decided: list[int]) -> None:
    with suppress(sqlite3.Error):  # the decision stands, and stays unmeasured
        desk.act(attention.end_reading, decided)


def _confirm(desk: Desk, decided: list[int], verdict: str) -> None:
    _stop_timing(desk, decided)
    say(f"{listed([*map(card_label, decided)])} {'is' if len(decided) == 1 else 'are'} {verdict}.")


def _files(detail: CardDetail) -> list[dict[str, Any]]:
    return [
        {"name": name, "bytes": len(content), "sha256": sha256(content).hexdigest(), "text": decode(content)}
        for name, content in detail.files.items()
    ]


def _print_files(detail: CardDetail) -> None:
    for file in _files(detail):
        heading = f"{file['name']} ({file['bytes']:,} bytes, sha256 {file['sha256'][:16]})"
        other = f"(not text: `holdco card show {detail.card.label} --save FOLDER` makes a copy)"
        section("File", [heading, other if file["text"] is None else file["text"]])


def _save_files(detail: CardDetail, folder: Path) -> None:
    """A role chose their names, so each begins with its hash and can replace nothing else."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in (file for each in (detail, *detail.rows) for file in each.files.items()):
        plain_name = re.sub(r"[^\w.]+", "-", name)[-50:]
        (copy := folder / f"{sha256(content).hexdigest()[:12]}-{plain_name}").write_bytes(content)
        click.echo(printable(f"Wrote {copy}"), err=True)


def _detail_as_data(detail: CardDetail) -> dict[str, Any]:
    shown = ("facts", "question", "options", "recommendation", "if_approved", "if_rejected")
    advice = detail.advice
    return {
        **_as_data(detail.card),
        **{name: getattr(detail.body, name) for name in shown},
        "advice": advice and {"verdict": advice.verdict, "step": advice.step, "ground": advice.ground},
        "cost": advice and _cost_as_data(advice.cost),
        "summary": table_summary(detail.rows),
        "blocks": [*map(task_label, detail.blocks)],
        "usd_spent": usd(detail.usd_spent),
        "files": _files(detail),
        "rows": [*map(_detail_as_data, detail.rows)],
    }


def _cost_as_data(cost: Cost) -> dict[str, Any]:
    return {"basis": cost.basis, "usd": None if cost.usd is None else usd(cost.usd), "text": cost.sentence}


def _as_data(row: Card) -> dict[str, Any]:
    return {
        "id": row.label,
        "kind": row.kind,
        "class": row.card_class,
        "title": row.title,
        "task": task_label(row.task) if row.task else None,
        "unit": row.unit,
        "state": row.state,
        "lane": row.lane,
        "place": row.place if row.state == "open" else None,
        "condition": row.condition,
        "created_at": iso(row.created_at),
        "default_at": iso(row.default_at),
        "snoozed_until": iso(row.snoozed_until),
    }


COMMANDS = [card]
