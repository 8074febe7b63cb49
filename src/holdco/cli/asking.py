"""`holdco ask`: a conversation with a lead."""

import re
import sys
from typing import TYPE_CHECKING, Any

import click

from holdco.amounts import dollars
from holdco.cli.context import open_desk, wait_until
from holdco.cli.output import iso, json_option, print_json, say, section, usd
from holdco.cli.running_here import run_here
from holdco.names import task_label
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from holdco.runtime.lock import try_lock
from holdco.text import one_line, printable

if TYPE_CHECKING:
    from holdco.views.conversations import Exchange

COMMANDS_HINT = "/accept N adds a proposed task, /history, /new starts afresh, /quit or Ctrl-D leaves."


@click.command()
@click.argument("direction")
@click.argument("text", required=False)
@click.option(
    "--new", "afresh", is_flag=True, help="Start afresh: the lead is told nothing that was said before."
)
@click.option(
    "--accept", "numbers", type=int, multiple=True, metavar="N", help="Add a task that was last proposed."
)
@click.option("--history", is_flag=True, help="Show the conversation so far.")
@json_option
def ask(
    direction: str, text: str | None, afresh: bool, numbers: tuple[int, ...], history: bool, as_json: bool
) -> None:
    """Talk with the lead of a direction, or of `holding`. Each answer is paid from that budget.

    With TEXT or a pipe it gives one answer; on a terminal it holds a conversation. No other work is started.
    """
    from holdco.company.leads import conversations

    if (text is not None or afresh) + bool(numbers) + history > 1:
        raise click.UsageError("Give a message, --accept or --history, but only one of them.")
    desk = open_desk()
    unit = desk.act(conversations.find, direction)
    if history:
        _show_history(desk, unit, as_json)
    elif numbers:
        _accept(desk, unit, list(numbers), as_json)
    elif text is None and sys.stdin.isatty() and not as_json:
        _converse(desk, unit, afresh)
    else:
        piped = text is None or text == "-"
        said = sys.stdin.buffer.read().decode(errors="replace") if piped else text
        exchange = _exchange(desk, unit, said or "", afresh)
        if as_json:
            print_json(_as_data(exchange))
        _require_answer(exchange)
        if not as_json:
            _show_answer(exchange, f"holdco ask {unit} --accept N")


def _converse(desk: Desk, unit: str, afresh: bool) -> None:
    import readline  # noqa: F401  (it gives input() its line editing)

    from holdco.views.conversations import conversation

    earlier = [] if afresh else desk.read(conversation, unit, 1)
    goes_on = f" It goes on from: {one_line(earlier[0].message, 40)}" if earlier else ""
    say(f"A conversation with the lead of {unit}.{goes_on}", COMMANDS_HINT)
    while True:
        try:
            line = input("\n> ").strip()
        except (EOFError, KeyboardInterrupt):
            say("")
            return
        try:
            match line.split():
                case []:
                    continue
                case ["/quit"]:
                    return
                case ["/new"]:
                    afresh = True
                    say("Your next message starts afresh.")
                case ["/history"]:
                    _show_history(desk, unit, as_json=False)
                case ["/accept", *given] if given and all(
                    re.fullmatch(r"[0-9]{1,3}", each) for each in given
                ):
                    _accept(desk, unit, [*map(int, given)], as_json=False)
                case [word, *_] if re.fullmatch(r"/[a-z]*", word):
                    say(COMMANDS_HINT)
                case _:
                    exchange, afresh = _exchange(desk, unit, line, afresh), False
                    _require_answer(exchange)
                    _show_answer(exchange, "/accept N")
        except Refusal as refusal:
            click.echo(printable(refusal.sentence), err=True)


def _exchange(desk: Desk, unit: str, text: str, afresh: bool) -> "Exchange":
    from holdco.company.leads import conversations
    from holdco.views.conversations import conversation

    desk.learn_secrets()
    for last in desk.read(conversation, unit, 1):
        if not last.is_over and text.strip():
            click.echo(f"The lead first answers {last.task.label}, which --history will show.", err=True)
            _wait_for(desk, last.task.id)
    return _wait_for(desk, desk.act(conversations.send, unit, text, afresh))


def _wait_for(desk: Desk, message: int) -> "Exchange":
    """A runtime that is running answers it. If there is none, or it ends first, this process does."""
    from holdco.company.leads import conversations
    from holdco.views.conversations import exchange

    last_told = None

    def is_over() -> bool:
        nonlocal last_told
        if (now := desk.read(exchange, message)).is_over:
            return True
        if lock := try_lock(desk.workspace):
            with lock:
                run_here(desk, answers_only=True)
            if not desk.read(exchange, message).is_over:  # it was asked to shut down
                raise Refusal("no_answer", f"The runtime was ended before it answered {now.task.label}.")
        elif now.task.started_at and now.why_not and now.why_not != last_told:
            click.echo(printable(last_told := now.why_not), err=True)
        return False

    try:
        wait_until(is_over, float("inf"))
    except KeyboardInterrupt:
        desk.act(conversations.withdraw, message)
    return desk.read(exchange, message)


def _accept(desk: Desk, unit: str, numbers: list[int], as_json: bool) -> None:
    from holdco.company.leads import conversations
    from holdco.views.conversations import conversation, last_proposing

    if not (last := last_proposing(desk.read(conversation, unit))) or not last.answer:
        raise Refusal("no_proposal", f"The lead of {unit} has proposed no task in this conversation.")
    added = [*map(task_label, desk.act(conversations.accept, last.task.id, numbers))]
    if as_json:
        print_json({"added": added})
        return
    titles = (last.answer.proposals[number - 1].order.title for number in sorted(set(numbers)))
    say(*(f"Added {label}: {one_line(title)}" for label, title in zip(added, titles, strict=True)))


def _require_answer(exchange: "Exchange") -> None:
    if not exchange.answer:
        cost = f" ({dollars(exchange.usd_spent)} spent)" if exchange.usd_spent else ""
        raise Refusal("no_answer", f"No answer{cost}. {(exchange.why_not or '').rstrip('.')}.")


def _show_answer(exchange: "Exchange", how_to_accept: str | None) -> None:
    from holdco.views.conversations import terms

    if not (answer := exchange.answer):
        section(
            f"No answer{'' if exchange.is_over else ' yet'} ({exchange.task.label})", [exchange.why_not or ""]
        )
        return
    section(f"{answer.lead} ({exchange.task.label}, {dollars(exchange.usd_spent)})", [answer.text])
    for each in answer.proposals:
        lines = [each.order.brief, *(f"{name}: {value}" for name, value in terms(each))]
        section(f"Proposal {each.number}: {one_line(each.order.title, 300)}", lines)
    if answer.proposals and how_to_accept:
        say("", f"Nothing is added until you accept it: {how_to_accept}")


def _show_history(desk: Desk, unit: str, as_json: bool) -> None:
    from holdco.views.conversations import conversation

    exchanges = desk.read(conversation, unit)
    if as_json:
        print_json([*map(_as_data, exchanges)])
        return
    for each in exchanges:
        section("You", [each.message])
        _show_answer(each, None)
    total = dollars(sum(each.usd_spent for each in exchanges))
    say(
        f"\nThis conversation has cost {total}."
        if exchanges
        else f"You have not asked the lead of {unit} yet."
    )


def _as_data(exchange: "Exchange") -> dict[str, Any]:
    answer = exchange.answer
    proposals = [
        {
            "number": each.number,
            "unit": each.unit,
            **each.order.model_dump(mode="json"),
            "after": each.after,
            "accepted_as": task_label(each.accepted_as) if each.accepted_as else None,
        }
        for each in (answer.proposals if answer else [])
    ]
    return {
        "id": exchange.task.label,
        "at": iso(exchange.task.created_at),
        "message": exchange.message,
        "lead": answer and answer.lead,
        "answer": answer and answer.text,
        "why_not": exchange.why_not,
        "usd": usd(exchange.usd_spent),
        "proposals": proposals,
    }


COMMANDS = [ask]
