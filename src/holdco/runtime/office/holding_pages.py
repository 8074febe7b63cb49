"""The four pages about the whole holding. Lists are bounded, and nothing depends on the present time."""

from holdco.amounts import Dimension, dollars
from holdco.company.cards import Card
from holdco.company.precedents import Decision
from holdco.company.tasks import AT_WORK, State, Task
from holdco.names import HOLDING, card_label, task_label
from holdco.runtime.markdown import joined
from holdco.runtime.office.markup import Markup, bullets, section
from holdco.runtime.office.task_pages import moment
from holdco.text import counted, listed
from holdco.views.cards import CardDetail, behind_the_queue, card_detail, held_back, open_cards
from holdco.views.decisions import latest_decisions
from holdco.views.overview import last_shipped
from holdco.views.portfolio import Status, Unit, all_units, status
from holdco.views.reading import Reader
from holdco.views.tasks import in_state

MOST_TASKS = 100  # in each state
MOST_SHIPPED = 10
MOST_UNITS = 500
MOST_CARDS = 50
MOST_DECISIONS = 200
LONGEST_TEXT = 4000


async def holding_pages(reader: Reader, text: Markup) -> dict[str, str]:
    now = await status(reader)
    return {
        "STATUS.md": await _status(reader, now, text),
        "BACKLOG.md": await _backlog(reader, now, text),
        "FOUNDER_QUEUE.md": await _queue(reader, now, text),
        "DECISIONS.md": await _decisions(reader, text),
    }


async def _status(reader: Reader, now: Status, text: Markup) -> str:
    units = (await all_units(reader))[1:]
    shipped = await last_shipped(
        reader, [unit.name for unit in units if unit.parent == HOLDING], MOST_SHIPPED
    )
    limit = "" if now.usd_limit is None else f" of {dollars(now.usd_limit)}"
    counts = ", ".join(f"{now.task_counts[state]:,} {state}" for state in State if now.task_counts[state])
    facts = [
        f"State: {now.state}" + (f" ({text.line(now.reason)})" if now.reason else ""),
        f"Spent: {dollars(now.usd_spent)}{limit}" + (f" this {now.per}" if now.per else ""),
        f"Tasks: {counts or 'none yet'}. See the [backlog](BACKLOG.md)",
        f"Needs you: {counted(now.open_cards, 'card')}. See the [queue](FOUNDER_QUEUE.md)",
        "Replies are scripted, and their cost is simulated" if now.is_scripted else "",
        f"Not in force: {counted(len(now.warnings), 'edit')}. Run `holdco check`" if now.warnings else "",
    ]
    return joined(
        f"# Status of {text.line(now.name)}",
        "holdco writes this folder, and does not read edits to it.",
        bullets(facts),
        section(
            "Directions and teams", bullets((_unit(unit, text) for unit in units[:MOST_UNITS]), len(units))
        ),
        section("Last shipped", bullets(_task(task, text, "HANDOFF.md") for task in shipped)),
    )


def _unit(unit: Unit, text: Markup) -> str:
    limit, counts = unit.budget[Dimension.USD].limit, unit.task_counts
    done = counts[State.DONE]
    return (
        f"{text.line(unit.name)}: {unit.state}, {dollars(unit.usd_spent_with_teams)} spent"
        f"{'' if limit is None else f' of {dollars(limit)}'}, "
        f"{counts.total() - done - counts[State.CANCELLED]:,} unfinished, {done:,} done"
    )


def _task(task: Task, text: Markup, page: str = "TASK.md") -> str:
    link = f"[{task.label}](tasks/{task.label}/{page})"
    line = f"{link} {text.line(task.title)} ({text.line(task.unit)}, {task.kind})"
    return f"{line}: {text.line(task.waiting_on or '')}" if task.state == State.BLOCKED else line


async def _backlog(reader: Reader, now: Status, text: Markup) -> str:
    groups = {
        "At work": AT_WORK,
        "Blocked": [State.BLOCKED],
        "Queued": [State.QUEUED],
        "Later": [State.BACKLOG],
    }
    sections = []
    for heading, states in groups.items():
        lines = [line for state in states for line in await in_state(reader, state, MOST_TASKS)]
        total = sum(now.task_counts[state] for state in states)
        sections.append(section(heading, bullets((_task(line.task, text) for line in lines), total)))
    return joined("# Backlog", joined(*sections) or "No unfinished tasks.")


async def _queue(reader: Reader, now: Status, text: Markup) -> str:
    shown, behind = await open_cards(reader), await held_back(reader)
    cards = [_card(await card_detail(reader, card.id), text) for card in shown[:MOST_CARDS]]

    def named(some: list[Card]) -> str:
        lines = (f"{card.label} {text.line(card.title)}" for card in some[:MOST_CARDS])
        return bullets(lines, len(some))

    return joined(
        "# Founder queue",
        "Decide in the cockpit, or with `holdco card`, which shows each card whole."
        if shown
        else "Nothing needs you.",
        *cards,
        section("Also open", named(shown[MOST_CARDS:])),
        section("Behind the queue", behind_the_queue(now.card_places), named(behind)),
    )


def _card(detail: CardDetail, text: Markup) -> str:
    card, body, advice = detail.card, detail.body, detail.advice
    facts = bullets(
        [
            f"Kind: {card.kind}, {card.card_class}, in {text.line(card.unit)}",
            f"Recommended: {text.line(advice.sentence, 1000)}" if advice else "",
            f"Cost of approving: {text.line(advice.cost.steady_sentence)}" if advice else "",
            f"Blocks: {listed([*map(task_label, detail.blocks)])}" if detail.blocks else "",
            f"Takes its default at: {moment(card.default_at)}" if card.default_at else "",
        ]
    )
    if detail.rows:
        rows = (f"{row.card.label} {text.line(row.card.title)}" for row in detail.rows[:MOST_CARDS])
        parts = {"What to accept": bullets(rows, len(detail.rows))}
    else:
        outcomes = [
            *(f"Option {name}: {meaning}".removesuffix(": ") for name, meaning in body.options.items()),
            f"If approved: {body.if_approved}",
            f"If rejected: {body.if_rejected}",
        ]
        parts = {
            "What is there": joined(
                text.block(body.facts, LONGEST_TEXT), text.items(f"File {name}" for name in body.files)
            ),
            "What to accept": joined(text.block(body.question, LONGEST_TEXT), text.items(outcomes)),
        }
    shown = (f"### {heading}\n\n{part}" for heading, part in parts.items() if part)
    return section(f"{card.label}: {text.line(card.title)}", facts, *shown)


async def _decisions(reader: Reader, text: Markup) -> str:
    found = await latest_decisions(reader, MOST_DECISIONS + 1)
    cut = f"The latest {MOST_DECISIONS}. `holdco decision list` has them all."
    return joined(
        "# Decisions",
        cut if len(found) > MOST_DECISIONS else "" if found else "No decisions yet.",
        *(_decision(each, text) for each in found[:MOST_DECISIONS]),
    )


def _decision(decision: Decision, text: Markup) -> str:
    source = f", on {card_label(decision.card)}" if decision.card else ""
    facts = [
        f"Decided by: {text.line(decision.decided_by)}, at {moment(decision.decided_at)}{source}",
        f"Affects: {', '.join(map(text.line, [decision.unit, *decision.documents]))}",
        f"Grounds: {text.line(decision.grounds, 1000)}" if decision.grounds.strip() else "",
        f"Revoked at: {moment(decision.revoked_at)}" if decision.revoked_at else "",
    ]
    heading = decision.label + (", revoked" if decision.revoked_at else "")
    return section(heading, text.block(decision.statement, LONGEST_TEXT), bullets(facts))
