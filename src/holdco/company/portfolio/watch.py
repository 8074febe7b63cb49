"""Code moves each direction through its life, and wakes the holding's roles only when there is news."""

import json
from enum import StrEnum
from hashlib import sha256

from holdco.company import cards, endings, settings, tasks, units
from holdco.company.cards import OWN_PROPOSAL
from holdco.company.contracts import Stage
from holdco.company.leads import waking
from holdco.company.portfolio import agenda, escalations, inquiries, lives, reviews, verdicts
from holdco.company.portfolio.lives import Life
from holdco.company.settings import Settings
from holdco.names import FOUNDER, HOLDING, RUNTIME, direction_of
from holdco.store.transaction import Tx
from holdco.workspace.schedules import next_firing

WEEKLY = "0 7 * * mon"
LONGEST_SCAN = 5000
UNDECIDED = "The holding's lead has left this to you."


class News(StrEnum):
    MANDATE = "The mandate's goals are new, or you are"
    IDEAS = "There are new ideas"
    STAGE = "A direction has reached the gate, or its review"
    ROADMAP = "A direction has sent up its roadmap"
    DESIGN = "The design of an organisation has ended"
    ANSWER = "The founder has answered a request of yours"
    NOTE = "The founder has sent the holding a note or a decision"
    MONEY = "The holding has more money free"


def look(tx: Tx, may_start: bool) -> None:
    basis, scouting_at, scanned, is_watched = tx.rows(
        "SELECT basis, scouting_at, scanned_seq, EXISTS (SELECT 1 FROM lives WHERE has_stop_criteria)"
        " OR EXISTS (SELECT 1 FROM lives WHERE stage IN ('research', 'report', 'gate', 'review'))"
        " FROM portfolio"
    )[0]
    now = settings.current(tx)
    if basis != (present := _basis(now)):
        scouting_at = _note_mandate(tx, now, present)
    if not (present or is_watched):
        return
    if may_start and scouting_at is not None and scouting_at <= tx.now and not units.halts(tx, HOLDING):
        _scout(tx, now)
    if scanned < tx.head.seq:
        _follow(tx, now, scanned)
    _decide_what_is_due(tx, now)


def call_review(tx: Tx, typed: str, why: str) -> Life:
    """The founder's call, whose card should be there with or without a runtime."""
    life = reviews.call(tx, typed, why)
    with tx.acting_as(RUNTIME):
        look(tx, may_start=False)
    return life


def next_scouting(tx: Tx) -> int | None:
    due: int | None = tx.value("SELECT scouting_at FROM portfolio WHERE scouting_at > ?", tx.now)
    return due


def _schedule(now: Settings) -> str | None:
    schedule = now.holding.portfolio.scouting or (WEEKLY if now.holding.lead else None)
    return None if schedule == "never" else schedule


def _basis(now: Settings) -> str:
    holding = now.holding
    if not (holding.lead or _schedule(now)):
        return ""
    return sha256(json.dumps([holding.lead, holding.mandate.goals, _schedule(now)]).encode()).hexdigest()


def _note_mandate(tx: Tx, now: Settings, basis: str) -> int | None:
    """New goals are scouted for at once. Returns when scouting is next due."""
    scouting_at = tx.now if _schedule(now) else None
    tx.run(
        "UPDATE portfolio SET basis = ?, scouting_at = ?, scanned_seq = ?", basis, scouting_at, tx.head.seq
    )
    _tell(tx, {News.MANDATE})
    if not now.holding.lead:
        if leading := tasks.where(tx, "id = (SELECT task FROM portfolio) AND finished_at IS NULL"):
            endings.cancel(tx, leading, "the holding no longer has a lead")
        for card in agenda.roadmaps(tx):
            cards.hand_to_founder(tx, card)
    return scouting_at


def _scout(tx: Tx, now: Settings) -> None:
    if len(agenda.undecided_ideas(tx)) < now.holding.portfolio.waiting_ideas:
        inquiries.scout(tx)
    tx.run(
        "UPDATE portfolio SET scouting_at = ?",
        next_firing(_schedule(now) or WEEKLY, now.holding.timezone, tx.now),
    )


def _follow(tx: Tx, now: Settings, scanned: int) -> None:
    if watched := lives.where(tx, "has_stop_criteria"):
        recent = "SELECT DISTINCT unit FROM journal WHERE seq > ?"
        is_far_behind = tx.head.seq - scanned > LONGEST_SCAN
        changed = set() if is_far_behind else {*map(direction_of, tx.column(recent, scanned))}
        for life in watched:
            if is_far_behind or life.direction in changed:
                reviews.check_stop_criteria(tx, life)
    reviews.follow_inquiries(tx)
    if now.holding.lead:
        _tell(tx, _news(tx, now.holding.lead, scanned))
    tx.run("UPDATE portfolio SET scanned_seq = ?", tx.head.seq)


def _news(tx: Tx, lead: str, scanned: int) -> set[News]:
    found = set()
    for seq, event, unit, actor, kind, topic in tx.rows(
        "SELECT seq, event, unit, actor,"
        f" (SELECT kind FROM cards WHERE id = card AND topic NOT GLOB '{OWN_PROPOSAL}*'),"
        " (SELECT topic FROM inquiries WHERE inquiries.task = journal.task) FROM journal WHERE seq > ?"
        " AND actor != ? AND event IN ('idea_added', 'gate_reached', 'report_sent', 'card_raised',"
        " 'card_approved', 'card_rejected', 'task_done', 'task_cancelled', 'decision_kept', 'budget_set',"
        " 'budget_renewed') AND (event != 'budget_set' OR json_extract(figures, '$.before') IS NOT NULL)",
        *(scanned, lead),
    ):
        tests = {
            News.IDEAS: event == "idea_added",
            News.STAGE: event in ("gate_reached", "report_sent"),
            News.ROADMAP: event == "card_raised" and kind == "roadmap",
            News.ANSWER: actor == FOUNDER and event.startswith("card_") and kind in agenda.REQUESTS,
            News.DESIGN: event.startswith("task_") and topic == inquiries.DESIGN,
            News.NOTE: event == "decision_kept" and unit == HOLDING and not kind,
            News.MONEY: (event == "budget_set" and actor == FOUNDER)
            or (event == "budget_renewed" and unit == HOLDING and _frees_money(tx, seq, lead)),
        }
        found |= {news for news, holds in tests.items() if holds}
    return found


def _frees_money(tx: Tx, renewal: int, lead: str) -> bool:
    """Not if it renews only what the lead's own runs cost, or each waking would bring the next."""
    of_dollars = "event = 'budget_renewed' AND unit = ?2 AND json_extract(figures, '$.dimension') = 'usd'"
    return bool(
        tx.value(
            f"SELECT (SELECT event != 'budget_renewed' FROM journal WHERE seq < ?1 AND ({of_dollars}"
            " OR event IN ('call_settled', 'call_failed') AND cost > 0 AND actor != ?3)"
            f" ORDER BY seq DESC LIMIT 1) FROM journal WHERE seq = ?1 AND {of_dollars}",
            *(renewal, HOLDING, lead),
        )
    )


def _tell(tx: Tx, news: set[News]) -> None:
    if news:
        known = json.loads(tx.value("SELECT news FROM portfolio"))
        tx.run("UPDATE portfolio SET news = ?", json.dumps(sorted({*known, *(each.name for each in news)})))


def _decide_what_is_due(tx: Tx, now: Settings) -> None:
    """What the lead was woken for and has left goes to the founder, so nothing waits unseen."""
    news, task, told_seq, day, wakes = tx.rows("SELECT news, task, told_seq, day, wakes FROM portfolio")[0]
    lead, is_at_work = now.holding.lead, bool(task and tasks.unfinished_among(tx, [task]))
    reasons = [News[name] for name in json.loads(news)]
    may_hear_more = is_at_work or News.ANSWER in reasons
    waiting = []
    for life in agenda.due(tx):
        if not lead or verdicts.is_founders_to_decide(tx, life):
            escalations.put_to_founder(tx, life)
        elif not may_hear_more and (life.entered_seq <= told_seq or _actor(tx, life.entered_seq) == lead):
            escalations.put_to_founder(tx, life, UNDECIDED)
        else:
            waiting.append(life)
    if not lead or is_at_work:
        return
    for card in agenda.roadmaps(tx):
        if card.id <= agenda.last_card_told(tx):
            cards.add_fact(tx, card, UNDECIDED)
            cards.hand_to_founder(tx, card)
    if not (reasons or waiting or agenda.roadmaps(tx)) or units.halts(tx, HOLDING):
        return
    has_to_choose = agenda.undecided_ideas(tx) and {News.MANDATE, News.IDEAS, News.MONEY, News.ANSWER} & {
        *reasons
    }
    if waiting or agenda.roadmaps(tx) or has_to_choose or {News.NOTE, News.DESIGN} & {*reasons}:
        woken = waking.wake(
            tx, HOLDING, "Lead the holding", reasons or [News.STAGE], Stage.GOVERN, day, wakes
        )
        tx.run(
            "UPDATE portfolio SET task = ?, day = ?, wakes = ?, told_seq = ?,"
            " told_card = (SELECT coalesce(max(id), 0) FROM cards)",
            *(*woken, tx.head.seq),
        )
    tx.run("UPDATE portfolio SET news = '[]'")


def _actor(tx: Tx, seq: int) -> str:
    return str(tx.value("SELECT actor FROM journal WHERE seq = ?", seq))
