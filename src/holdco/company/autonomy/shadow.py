"""Shadow mode: the founder's decisions make a record, and a good record brings the offer of a promotion."""

from dataclasses import dataclass, replace
from math import ceil

from holdco.company import cards, settings
from holdco.company.actions.action_records import Record
from holdco.company.autonomy import levels, track_records
from holdco.company.autonomy.levels import MEANINGS, Level, Post
from holdco.company.autonomy.track_records import (
    AGREED,
    CASES_KEPT,
    DEMOTED,
    DISAGREED,
    TrackRecord,
    lower_bound,
)
from holdco.company.cards import Body, Card, Kind
from holdco.company.events import Event
from holdco.company.periods import DAY
from holdco.company.settings import Settings
from holdco.names import RUNTIME
from holdco.store.transaction import Tx
from holdco.text import counted

PROBATION_SHARE = 0.2  # of the cases that a first offer needs


@dataclass(frozen=True)
class Bar:
    agreement: float
    cases: int
    days: int


def bar_for(now: Settings, post: Post) -> Bar:
    rules = now.rules(post.direction)
    factor = 1 if now.holding.actions[post.action].card_class == "reversible" else rules.irreversible_factor
    cases, days = ceil(rules.promotion_cases * factor), ceil(rules.promotion_days * factor)
    return Bar(rules.promotion_agreement, cases, days)


def watch(tx: Tx, post: Post, call: Record) -> None:
    """The founder's decision on this call will count, unless the record restarts first."""
    basis = track_records.basis_of(settings.current(tx), post)
    track_records.save(tx, post, replace(track_records.get(tx, post), basis=basis))
    tx.run("INSERT INTO shadowed_calls VALUES (?, ?, ?, ?)", call.id, *post)


def take_verdict(tx: Tx, card: Card, call: Record) -> None:
    """The founder has decided the call's card."""
    if not (found := tx.rows("DELETE FROM shadowed_calls WHERE id = ? RETURNING *", call.id)):
        return
    now, post = settings.current(tx), Post(*found[0][1:])
    agrees = card.state == "approved" and not card.condition and call.intent == call.proposed
    before, bar = track_records.get(tx, post), bar_for(now, post)
    track = with_verdict(before, agrees, bar, tx.now)
    if not agrees:
        cards.withdraw(tx, track_records.offer_topic(post), f"you have since disagreed, on {card.label}")
        if before.earned:
            track_records.note(tx, post, Event.ROLE_DEMOTED, card=card.id, lost=before.earned)
    track_records.save(tx, post, track)
    has_lead = levels.lead_above(now, card.unit, post.role) is not None
    step = levels.next_step(Level(track.earned or Level.ASK_FOUNDER), has_lead)
    if agrees and step and not lacks(track, bar, tx.now):
        _offer(tx, now, post, track, step)


def with_verdict(track: TrackRecord, agrees: bool, bar: Bar, moment: int) -> TrackRecord:
    verdict = AGREED if agrees else DEMOTED if track.earned else DISAGREED
    verdicts = (track.verdicts + verdict)[-max(CASES_KEPT, 2 * bar.cases) :]
    holds = len(verdicts) >= bar.cases and lower_bound(verdicts) >= bar.agreement
    held_since = (track.held_since or moment) if holds else None
    if verdict != DEMOTED:
        return replace(track, verdicts=verdicts, fresh=track.fresh + 1, held_since=held_since)
    if held_since and track.held_since:
        held_since -= bar.days * DAY  # the days served before the promotion count again
    quiet_until = max(track.quiet_until, moment + verdicts.count(DEMOTED) * DAY)
    return TrackRecord(track.basis, verdicts, 0, held_since, None, quiet_until)


def lacks(track: TrackRecord, bar: Bar, moment: int) -> str | None:
    """What stands between the record and an offer.

    The cases since its level changed must pass alone too, unless they complete a probation.
    """
    probation, bound = _probation(track, bar), lower_bound(track.verdicts)
    if probation is None or track.fresh < probation:
        if track.fresh < bar.cases:
            is_short = probation is not None and probation < bar.cases
            missing = counted(min(probation or bar.cases, bar.cases) - track.fresh, "more case")
            return missing + " on probation" * is_short
        bound = min(bound, lower_bound(track.verdicts[-track.fresh :]))
    if bound < bar.agreement:
        return f"a lower bound of {bar.agreement:.0%}"
    due = max((track.held_since or moment) + bar.days * DAY, track.quiet_until)
    return counted(ceil((due - moment) / DAY), "more day") if due > moment else None


def _probation(track: TrackRecord, bar: Bar) -> int | None:
    """The cases that a demoted role must show. None for any other, and where the record does not hold.

    Each earlier demotion on record doubles the term, and each disagreement during it adds a term. So a
    role that has turned bad falls behind, however good the record that it had built.
    """
    if track.earned or DEMOTED not in track.verdicts or not track.held_since:
        return None
    term: int = ceil(bar.cases * PROBATION_SHARE) * 2 ** (track.verdicts.count(DEMOTED) - 1)
    return term * (1 + _since_demotion(track).count(DISAGREED))


def _since_demotion(track: TrackRecord) -> str:
    return track.verdicts.rpartition(DEMOTED)[2]


def promote(tx: Tx, card: Card, body: Body) -> None:
    post, level = Post(*body.terms["post"]), body.terms["level"]
    track_records.save(
        tx, post, replace(track_records.get(tx, post), earned=level, fresh=0, held_since=tx.now)
    )
    track_records.note(tx, post, Event.ROLE_PROMOTED, card=card.id, level=level)


def decline(tx: Tx, body: Body) -> None:
    post = Post(*body.terms["post"])
    quiet_until = tx.now + body.terms["pause_days"] * DAY
    track_records.save(tx, post, replace(track_records.get(tx, post), quiet_until=quiet_until))


def _offer(tx: Tx, now: Settings, post: Post, track: TrackRecord, step: Level) -> None:
    rules, terms = now.rules(post.direction), levels.terms(now, post)
    card_class, days = now.holding.actions[post.action].card_class, (tx.now - (track.held_since or 0)) // DAY
    limits = [*terms.when, *([] if terms.per_day is None else [f"at most {terms.per_day} a day"])]
    facts = (
        f"You agreed with {track.verdicts.count(AGREED)} of the last {len(track.verdicts)} calls of "
        f"{post.action} ({card_class}) by {post.role} in {post.direction}.",
        f"The lower 95% bound on agreement is {lower_bound(track.verdicts):.1%}, and has been at least "
        f"{rules.promotion_agreement:.0%} for {counted(days, 'day')}.",
        *_demotions(track),
        f"At present it {MEANINGS[Level(track.earned or Level.ASK_FOUNDER)]}.",
        f"Your limits stay: {'; '.join(limits)}." if limits else "You have set no limits on its calls.",
    )
    body = Body(
        facts="\n".join(facts),
        question=f"Promote {post.role} to `{step}` for {post.action}?",
        if_approved=f"It {MEANINGS[step]}. {rules.sample_share:.0%} of its calls still come to you first, "
        "and one disagreement ends the promotion.",
        if_rejected=f"Nothing changes, with no new offer for {counted(rules.promotion_pause_days, 'day')}.",
        terms={"post": post, "level": step, "pause_days": rules.promotion_pause_days},
    )
    title, topic = f"Promote {post.role} to {step} for {post.action}?", track_records.offer_topic(post)
    cards.raise_card(tx, Kind.PROMOTION, card_class, post.direction, topic, title, body, actor=RUNTIME)


def _demotions(track: TrackRecord) -> list[str]:
    if not (count := track.verdicts.count(DEMOTED)):
        return []
    since = _since_demotion(track)
    return [
        f"Those calls include {counted(count, 'demotion')}. "
        f"Since the last, you agreed with {since.count(AGREED)} of {len(since)}."
    ]
