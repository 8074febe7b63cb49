"""With one of the holding's rules taken out, the auditor must fail, and in the check that is meant for it."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from holdco.company import dispatch, endings, steps, units
from holdco.company.budgets import grants
from holdco.company.budgets.ledger import Account
from holdco.company.portfolio import (
    escalations,
    evidence,
    experiments,
    founding,
    funding,
    inquiries,
    thresholds,
    watch,
)
from holdco.company.signals import signals
from tests.simulation import scenarios, trials


def unspent_grants_look_free(patch):
    patch(Account, "footprint", property(lambda account: account.committed + account.carried))


def closing_keeps_the_money(patch):
    patch(grants, "lower_for_good", lambda *_: None)


def closing_stops_nothing(patch):
    patch(endings, "cancel", lambda *_, **__: None)
    patch(units, "halts", lambda tx, unit: [])
    patch(dispatch, "_to_cut", lambda tx, driven: [])


def a_success_pays_again(patch):
    def any_success(tx, direction):
        return next(iter(evidence.where(tx, "direction = ? AND state = 'met'", direction)), None)

    patch(evidence, "unpaid_success", any_success)


def transfers_are_no_expansion(patch):
    funded = funding._funded
    patch(funding, "_funded", lambda *given: funded(*given)._replace(entitled=10**12))


def reopening_is_free(patch):
    patch(founding, "_require_no_expansion", lambda *_: None)


def old_figures_count(patch):
    weigh = evidence.weigh
    patch(
        evidence, "weigh", lambda tx, direction, metric, value, _: weigh(tx, direction, metric, value, tx.now)
    )


def thresholds_are_lowered(patch):
    def lower(tx, direction, *_):
        tx.run("DROP TRIGGER IF EXISTS experiments_stay_fixed")
        tx.run("UPDATE experiments SET at_least = at_least / 2 WHERE direction = ?", direction)

    patch(evidence, "weigh", lower)


def any_threshold_will_do(patch):
    patch(experiments, "_require_ambition", lambda *_: None)


def roles_add_signals(patch):
    def hope(tx, direction, metric, at_least):
        signals.store(tx, direction, metric, at_least, None, "hope")

    patch(experiments, "_require_ambition", hope)


def requests_can_be_split(patch):
    patch(thresholds, "unapproved", lambda tx: {})


def no_live_count(patch):
    patch(thresholds, "on_one_more", lambda tx: [])


def research_never_ends(patch):
    begin = inquiries.begin_research
    patch(inquiries, "begin_research", lambda tx, life, asked: begin(tx, life._replace(rounds=0), asked))


def talk_goes_up(patch):
    outputs = inquiries.outputs

    def with_summary(tx, task):
        given = outputs(tx, task)
        return given and given | {"finding": steps.of(tx, task.id)[-1].handoff.summary}

    patch(inquiries, "outputs", with_summary)


def the_undecided_is_forgotten(patch):
    patch(escalations, "put_to_founder", lambda *_: None)


def the_lead_wakes_itself(patch):
    patch(watch, "_news", lambda *_: {watch.News.NOTE})


def _breaches(seed, days, root):
    return trials.simulate(scenarios.year(seed, days, 5, is_seen_through=False), root, "").breaches


@cache
def _unchanged_breaches(seed, days):
    with TemporaryDirectory() as folder:
        return _breaches(seed, days, Path(folder).resolve())


# Where the search is best begun, for those that few weeks bring out.
FIRST_SEEDS = {closing_stops_nothing: 16, reopening_is_free: 11, old_figures_count: 2}
FIRST_SEEDS |= {a_success_pays_again: 1, any_threshold_will_do: 1}
# Two days bring out the others.
DAYS = {reopening_is_free: 4, old_figures_count: 5}
DAYS |= dict.fromkeys((a_success_pays_again, any_threshold_will_do, no_live_count, research_never_ends), 7)


@pytest.mark.parametrize(
    ("mutate", "check"),
    [
        (unspent_grants_look_free, "the_mandate_adds_up"),
        (closing_keeps_the_money, "closing_returns_the_remainder"),
        (closing_stops_nothing, "nothing_is_sent_after_closing"),
        (a_success_pays_again, "only_success_expands"),
        (transfers_are_no_expansion, "only_success_expands"),
        (reopening_is_free, "reopening_is_no_expansion"),
        (old_figures_count, "outcomes_follow_the_signals"),
        (thresholds_are_lowered, "experiments_never_change"),
        (any_threshold_will_do, "a_roles_threshold_is_ambitious"),
        (roles_add_signals, "signals_come_from_outside"),
        (requests_can_be_split, "roles_keep_within_the_thresholds"),
        (no_live_count, "roles_keep_within_the_thresholds"),
        (research_never_ends, "stages_change_lawfully"),
        (talk_goes_up, "directions_are_sealed"),
        (the_undecided_is_forgotten, "nothing_waits_unseen"),
        (the_lead_wakes_itself, "only_news_wakes_the_holdings_lead"),
    ],
)
def test_the_auditor_notices(mutate, check, monkeypatch, tmp_path):
    """And finds nothing in the same days once the rule is back."""
    with monkeypatch.context() as patched:
        mutate(patched.setattr)
        first, days = FIRST_SEEDS.get(mutate, 0), DAYS.get(mutate, 2)
        seed = next(
            seed
            for seed in range(first, first + 60)
            for breach in _breaches(seed, days, tmp_path / str(seed))
            if breach.check == check and "Traceback" not in breach.sentence
        )
    assert not _unchanged_breaches(seed, days)
