"""Running the holding without a screen, halting it, and saying how it stands."""

import signal

import click

from holdco.amounts import dollars
from holdco.cli.context import open_desk, print_warnings, wait_until
from holdco.cli.output import attention_as_data, json_option, print_json, say, section, usd
from holdco.company import units
from holdco.company.tasks import State
from holdco.names import HOLDING
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from holdco.runtime.lock import ATTACHED, is_held, try_lock
from holdco.text import counted, one_line
from holdco.views.cards import behind_the_queue, open_cards
from holdco.views.portfolio import Status, all_units
from holdco.views.portfolio import status as read_status
from holdco.views.tasks import in_slots, in_state

SHOWN = 10
SHUTDOWN_SECONDS = 45


@click.command()
@click.option("--until-idle", is_flag=True, help="End when nothing can move without you.")
@json_option
def run(until_idle: bool, as_json: bool) -> None:
    """Run the work without a screen. Ctrl-C lets calls in flight finish; a second one cuts them."""
    desk = open_desk(warn=until_idle)
    if not until_idle:
        print_warnings(desk)
    run_headless(desk, until_idle)
    print_status(desk, as_json)


@click.command()
@json_option
def status(as_json: bool) -> None:
    """What needs you, what is moving, what is stuck, and what it has cost."""
    print_status(open_desk(), as_json)


@click.command()
def pause() -> None:
    """Begin nothing new. Calls in flight finish."""
    desk = open_desk()
    desk.act(units.pause)
    say(f"The holding is {desk.read(read_status).state}. `holdco resume` undoes it.")


@click.command()
def stop() -> None:
    """Pause, and cut the calls, commands and actions in flight."""
    open_desk().act(units.stop)
    say("The holding is stopped. `holdco resume` undoes it.")


@click.command()
def resume() -> None:
    """Undo a pause or a stop, and try paused models again."""
    from holdco.company import cards, halting

    desk = open_desk()
    desk.act(halting.resume, HOLDING)
    unbooked = desk.act(cards.open_on, cards.RESTORE_TOPIC)
    absent = (
        "" if desk.read(read_status).runtime_pid else " Work moves once the cockpit or `holdco run` is open."
    )
    halted = (unit for unit in desk.read(all_units) if unit.state in ("paused", "stopped"))
    say(
        f"The holding is active.{absent}",
        *(f"{unit.name} is still {unit.state}: see `holdco direction resume`." for unit in halted),
        *(
            [f"The budgets lack what was spent since the backup: answer {unbooked.label}."]
            if unbooked
            else []
        ),
    )


@click.command()
def shutdown() -> None:
    """End a runtime that has no screen. The work continues at the next start."""
    from holdco.company.recovery import ask_for_shutdown

    desk = open_desk()
    if not (pid := desk.read(read_status).runtime_pid):
        say("No runtime is running.")
        return
    has_heir = is_held(desk.workspace, ATTACHED)
    desk.act(ask_for_shutdown)

    def has_ended() -> bool:
        desk.tidy()
        return desk.read(read_status).runtime_pid != pid

    if not wait_until(has_ended, SHUTDOWN_SECONDS):
        raise Refusal("still_running", f"The runtime (process {pid}) has been asked to end, but has not yet.")
    heir = " An open cockpit takes the work over. Quit it too, or run `holdco pause`."
    say("The runtime has ended." + heir * has_heir)


def run_headless(desk: Desk, until_idle: bool) -> bool:
    """Returns whether a signal, such as Ctrl-C, ended it."""
    import asyncio

    from holdco.company.triggers.arrivals import ask_for_look
    from holdco.runtime.dispatcher import Runtime
    from holdco.runtime.services import Ports
    from holdco.tools.git import require_git

    require_git()
    lock = None
    if until_idle:
        desk.act(ask_for_look)

    def has_lock_or_is_idle() -> bool:
        nonlocal lock
        lock = try_lock(desk.workspace)
        now = desk.read(read_status)
        return bool(lock or (until_idle and now.runtime_pid and now.is_idle))

    if not wait_until(has_lock_or_is_idle, 0.5):
        waits = "for it to be idle" if until_idle else "to take over from it"
        click.echo(f"Another runtime is at work here. Waiting {waits}.", err=True)
        wait_until(has_lock_or_is_idle, float("inf"))
    if not lock:
        desk.write_office()  # the other runtime may still be gathering changes
        return False
    runtime = Runtime(desk.workspace, Ports(clock=desk.store.clock))
    signals_seen = 0

    def end() -> None:
        nonlocal signals_seen
        signals_seen += 1
        runtime.end(cut=signals_seen > 1)

    async def serve() -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
                asyncio.get_running_loop().add_signal_handler(number, end)
        if not until_idle:
            click.echo("Running. End it with Ctrl-C or `holdco shutdown`.", err=True)
        await runtime.run(until_idle)

    with lock:
        asyncio.run(serve())
    return signals_seen > 0


def print_status(desk: Desk, as_json: bool) -> None:
    now = desk.read(read_status)
    if as_json:
        print_json(status_as_data(now))
        return
    runtime = f"runtime in process {now.runtime_pid}" if now.runtime_pid else "no runtime"
    runtime += ", inside a cockpit" * bool(now.runtime_pid and now.runtime_has_screen)
    limit = "" if now.usd_limit is None else f" of {dollars(now.usd_limit)}"
    counts = ", ".join(f"{now.task_counts[state]:,} {state}" for state in State if now.task_counts[state])
    say(
        f"{one_line(now.name)}: {now.state}{f' ({now.reason})' if now.reason else ''}, {runtime}",
        f"Spent {dollars(now.usd_spent)}{limit}{f' this {now.per}' if now.per else ''}, "
        f"{dollars(now.usd_today)} today, {dollars(now.usd_reserved)} reserved",
        f"Tasks: {counts or 'none yet'}",
        now.attention.sentence,
        *now.connection_problems,
    )
    if now.is_scripted:
        say("Replies are scripted, and their cost is simulated.")
    cards = [f"{card.label} {card.kind}: {card.title}" for card in desk.read(open_cards, SHOWN)]
    cards.append(behind_the_queue(now.card_places))
    section(f"Needs you ({counted(now.open_cards, 'card')})", cards)
    section(
        "At work", (f"{line.task.label} {line.task.stage}: {line.task.title}" for line in desk.read(in_slots))
    )
    for state in (State.BLOCKED, State.QUEUED):
        lines = desk.read(in_state, state, SHOWN)
        more = now.task_counts[state] - len(lines)
        shown = [f"{line.task.label} {one_line(line.task.title, 40)}: {line.waiting_on}" for line in lines]
        section(state.capitalize(), [*shown, f"and {more:,} more" if more > 0 else ""])


def status_as_data(now: Status) -> dict[str, object]:
    return {
        "name": now.name,
        "state": now.state,
        "reason": now.reason,
        "runtime_pid": now.runtime_pid,
        "runtime_has_screen": bool(now.runtime_pid and now.runtime_has_screen),
        "scripted": now.is_scripted,
        "usd": {name: usd(getattr(now, f"usd_{name}")) for name in ("limit", "spent", "reserved", "today")},
        "open_cards": now.open_cards,
        "waiting_cards": now.card_places["waiting"],
        "snoozed_cards": now.card_places["snoozed"],
        "tasks": {state: now.task_counts[state] for state in State},
        "warnings": now.warnings,
        "founder_time": attention_as_data(now.attention),
        "connection_problems": now.connection_problems,
    }


COMMANDS = [run, status, pause, stop, resume, shutdown]
