"""The digest in words, for the cockpit and the command alike. It holds outside text."""

from collections.abc import Callable
from typing import NamedTuple

from holdco.amounts import dollars
from holdco.company.periods import local_time
from holdco.names import card_label, task_label
from holdco.text import one_line
from holdco.views.cards import behind_the_queue
from holdco.views.digest import Digest, Happening, Happenings

MOST_DIRECTIONS = 5


class Section(NamedTuple):
    heading: str
    lines: list[tuple[str, str]]  # an id or nothing, then the words


def title(digest: Digest) -> str:
    if digest.since.at is None:
        return "Since the beginning"
    return f"Since {local_time(digest.since.at, digest.status.timezone):%a %Y-%m-%d %H:%M}"


def summary(digest: Digest) -> list[str]:
    status, spending = digest.status, digest.usd_by_direction
    counts = [
        (status.open_cards, "for you"),
        (digest.blocked_count + len(digest.halts), "stuck"),
        (digest.shipped.total, "shipped"),
        (digest.by_default.total + digest.by_lead.total + digest.autonomous.total, "decided without you"),
    ]
    shares = [f"{name} {dollars(usd)}" for name, usd in list(spending.items())[:MOST_DIRECTIONS]]
    shares += [f"{len(spending) - len(shares):,} more"] * (len(spending) > len(shares))
    simulated = " (simulated)" * status.is_scripted
    return [
        " · ".join(f"{count:,} {words}" for count, words in counts),
        f"Spent {dollars(sum(spending.values()))}{simulated}{': ' * bool(shares)}{', '.join(shares)}",
        status.attention.sentence,
        *status.connection_problems,
    ]


def sections(digest: Digest) -> list[Section]:
    """Only those with something to say."""
    status = digest.status
    cards = [(card.label, f"{card.unit}: {card.title}") for card in digest.cards]
    cards += _rest(status.open_cards - len({card.sheet for card in digest.cards}))
    cards += [("", behind)] if (behind := behind_the_queue(status.card_places)) else []
    halts = [
        ("", f"{each.unit} is {each.state}{f': {each.reason}' if each.reason else ''}")
        for each in digest.halts
    ]
    blocked = [
        (line.task.label, f"{one_line(line.task.title, 40)}: {one_line(line.waiting_on or '')}")
        for line in digest.blocked
    ]
    every = [
        Section("Needs you", cards),
        Section("Stuck", halts + blocked + _rest(digest.blocked_count - len(blocked))),
        _section("Shipped", digest.shipped, lambda each: f"{each.unit}: {each.title}"),
        _section("Decided by default", digest.by_default, lambda each: f"{each.title} → {each.text}"),
        _section("Decided by leads", digest.by_lead, _ruling),
        _section("Done on a role's own authority", digest.autonomous, _deed),
    ]
    return [section for section in every if section.lines]


def _ruling(each: Happening) -> str:
    return f"{each.title} → {each.verdict} by {each.actor}{f': {each.text}' if each.text else ''}"


def _deed(each: Happening) -> str:
    return f"{each.actor} in {each.unit}: {each.text or each.title}"


def _section(heading: str, happenings: Happenings, words: Callable[[Happening], str]) -> Section:
    lines = [
        (card_label(each.card) if each.card else task_label(each.task or 0), one_line(words(each), 300))
        for each in happenings.latest
    ]
    return Section(heading, lines + _rest(happenings.total - len(lines)))


def _rest(count: int) -> list[tuple[str, str]]:
    return [("", f"and {count:,} more")] if count > 0 else []
