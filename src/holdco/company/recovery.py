"""Putting right what a cut, a crash or a restore leaves behind."""

import re

from holdco.amounts import Dimension
from holdco.company import cards, corrector, gate, halting, tasks, units
from holdco.company.actions import actions
from holdco.company.budgets import reservations
from holdco.company.budgets.ledger import Book
from holdco.company.cards import Body, Kind
from holdco.company.evaluations import trials
from holdco.company.events import Event, record
from holdco.company.founder_queue import Lane
from holdco.company.periods import local_time
from holdco.names import HOLDING
from holdco.refusal import Refusal
from holdco.store.transaction import Tx


def release(tx: Tx, task_id: int, reason: str, milliseconds: int | None = None) -> None:
    """Nobody is driving this task any more: settle what it holds, and queue it if it was at work."""
    if held := reservations.open_for(tx, task_id):
        time = held.hours if milliseconds is None else min(milliseconds, held.hours)
        if held.model:
            reservations.settle(tx, held, held.amounts | {Dimension.HOURS: time}, Event.CALL_FAILED, gate.CUT)
        else:
            reservations.settle_time(tx, held, time)
    for action in actions.where(tx, "task = ? AND state = 'running'", task_id):
        actions.mark_unknown(tx, action, f"It was running when {reason}.")
    task = tasks.get(tx, task_id)
    if task.state in tasks.AT_WORK:
        if task.run:
            tx.run("UPDATE runs SET interrupted = length > 0 WHERE id = ?", task.run)
        tasks.yield_slot(tx, task, reason)
    tx.stirred = True


def give_up(tx: Tx, task_id: int, problem: str, milliseconds: int | None) -> None:
    """A fault that the rules did not foresee stops one task behind a card, not the holding."""
    was_at_work = tasks.get(tx, task_id).state in tasks.AT_WORK
    release(tx, task_id, "it met a fault", milliseconds)
    if was_at_work:
        corrector.get_stuck(tx, tasks.get(tx, task_id), "met a fault", problem)


def pause_for_disk(tx: Tx, task_id: int, milliseconds: int | None) -> None:
    units.pause(tx, HOLDING, "the disk is full. Free some space, then resume")
    release(tx, task_id, "the disk filled up", milliseconds)


def recover(tx: Tx) -> None:
    """Only for the holder of the runtime's lock."""
    if tx.value("SELECT runtime_pid FROM holding") is not None:
        record(tx, Event.RECOVERED, HOLDING)
        _release_everything(tx, "the runtime ended abruptly")


def take_charge(tx: Tx, pid: int, has_screen: bool) -> None:
    recover(tx)
    tx.run(
        "UPDATE holding SET runtime_pid = ?, runtime_has_screen = ?, shutdown_asked = 0, idle_at_seq = NULL",
        *(pid, has_screen),
    )


def lose_screen(tx: Tx, why: str) -> None:
    tx.run("UPDATE holding SET runtime_has_screen = 0")
    record(tx, Event.LEFT_RUNNING, HOLDING, text=why)


def sign_off(tx: Tx) -> None:
    _release_everything(tx, "the runtime ended")


def ask_for_shutdown(tx: Tx) -> None:
    if pid := tx.value("SELECT runtime_pid * runtime_has_screen FROM holding"):
        raise Refusal(
            "has_screen",
            "The runtime is inside a cockpit. Quit that cockpit, or run `holdco pause`. "
            f"If you cannot reach it, `kill {pid}` ends it cleanly.",
        )
    tx.run("UPDATE holding SET shutdown_asked = 1")


def after_restore(tx: Tx) -> None:
    """The world went on after the backup was made, and the store knows nothing of that."""
    made = local_time(tx.value("SELECT max(at) FROM journal WHERE seq = ?", tx.head.seq), None)
    record(tx, Event.RESTORED, HOLDING)
    units.pause(tx, HOLDING, "it was restored from a backup")
    _release_everything(tx, "the backup was made")
    for action in actions.where(tx, "state IN ('asked', 'approved')"):
        if not action.run or tasks.get(tx, action.task).state not in tasks.FINISHED:
            why = "It was pending in the backup, and may have run since."
            actions.mark_unknown(tx, action, why, in_table=True)
    for card in cards.all_open(tx):
        for task in tasks.where(tx, "wait = ?", card.topic) if card.kind == Kind.UNKNOWN_OUTCOME else []:
            cards.wait_for(tx, task, card)
    body = Body(
        facts=f"The backup's last entry is from {made:%Y-%m-%d %H:%M}. Whatever was spent or done after that "
        "is not in these budgets, and unfinished tasks may already have run their actions.",
        question="What was spent since? Answer in dollars, such as `12.50` or `blog=3 shop=1.20`.",
        if_approved="The amounts in your note are booked; no note means nothing. Then run `holdco resume`.",
        if_rejected="Nothing is booked.",
    )
    cards.raise_card(
        tx,
        Kind.QUESTION,
        "budget",
        HOLDING,
        cards.RESTORE_TOPIC,
        "What was spent since the backup?",
        body,
        lane=Lane.URGENT,
    )


def book_spending_since_backup(tx: Tx, answer: str) -> None:
    book = Book(tx)
    for part in re.sub(r"\s*=\s*", "=", answer).split():
        name, _, figure = part.rstrip(",;").rpartition("=")
        try:
            unit, amount = units.find(tx, name or HOLDING), Dimension.USD.parse(figure)
        except Refusal as refusal:
            hint = "Answer like `12.50`, `blog=3 shop=1.20` or `0`."
            raise Refusal(refusal.code, f"{refusal.sentence} {hint}") from None
        book.change(unit, Dimension.USD, spent=amount)
        record(tx, Event.BUDGET_BOOKED, unit, cost=amount, figures={"amount": amount})
    book.save(already_billed=True)


def _release_everything(tx: Tx, reason: str) -> None:
    holding_something = (
        "SELECT id FROM tasks WHERE state IN ('active', 'review')"
        " UNION SELECT task FROM reservations WHERE task IS NOT NULL"
    )
    for task_id in tx.column(holding_something):
        release(tx, task_id, reason)
    trials.release_all(tx)
    halting.finish_closing(tx)
    tx.run("UPDATE holding SET runtime_pid = NULL")
