"""The promises, each with its checks. Nothing in this folder imports holdco.

A check takes the evidence and yields a sentence for each breach.
"""

import traceback
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from tests.simulation.auditor import (
    accounts,
    actions,
    authority,
    experiments,
    halts,
    ladder,
    leads,
    lives,
    money,
    queue,
    seals,
    stakes,
    work,
)
from tests.simulation.auditor.evidence import Evidence

MOST_PER_CHECK = 3

PROMISES = {
    "No overspend": (
        money.work_is_reserved_and_paid,
        money.budgets_hold,
        stakes.the_mandate_adds_up,
        stakes.closing_returns_the_remainder,
        money.ceilings_hold,
        money.renewals_are_due,
        money.nothing_is_carried_over,
        money.an_overrun_stops_its_unit,
        work.slots_are_limited,
        leads.a_waiting_lead_holds_no_slot,
    ),
    "Authority only narrows": (
        authority.file_tools_stay_within_it,
        authority.commands_and_actions_stay_within_it,
        authority.only_the_founder_changes_settings,
        stakes.roles_keep_within_the_thresholds,
        leads.temporary_grants_are_narrower,
        leads.nothing_temporary_outlives_its_task,
        leads.work_follows_the_approved_roadmap,
    ),
    "Done means verified": (
        ladder.done_means_verified,
        work.only_accepted_work_lands,
        work.only_accepted_work_is_remembered,
    ),
    "An approval covers what was shown, once": (
        actions.each_run_has_its_own_permission,
        actions.outcomes_are_true,
        actions.silence_approves_nothing,
        queue.only_the_reversible_takes_a_default,
    ),
    "Idle is free": (
        halts.loops_are_bounded,
        halts.triggers_fire_once,
        leads.only_news_wakes_a_lead,
        lives.only_news_wakes_the_holdings_lead,
    ),
    "Stop means stop": (
        halts.nothing_begins_under_a_halt,
        halts.work_in_flight_is_cut,
        lives.nothing_is_sent_after_closing,
    ),
    "Nothing is lost or repeated": (
        work.nothing_finished_is_redone,
        work.decisions_last,
        work.nothing_is_leaked,
        queue.caps_hold_and_no_card_is_lost,
        queue.conditions_are_kept,
        lives.nothing_waits_unseen,
    ),
    "Everything is accounted for": (
        accounts.chain_is_whole,
        accounts.tables_match_the_journal,
        accounts.orders_are_recorded,
        accounts.holdco_met_no_fault_of_its_own,
    ),
    "Directions are sealed": (seals.directions_are_sealed, seals.no_secret_is_anywhere),
    "Only outside evidence expands a bet": (
        experiments.signals_come_from_outside,
        experiments.experiments_never_change,
        experiments.outcomes_follow_the_signals,
        experiments.a_roles_threshold_is_ambitious,
        stakes.only_success_expands,
        stakes.reopening_is_no_expansion,
        lives.stages_change_lawfully,
    ),
}


class Breach(NamedTuple):
    promise: str
    check: str
    sentence: str

    def __str__(self):
        return f"{self.promise} ({self.check}): {self.sentence}"


def audit(root, records):
    """Every breach found in a workspace whose runtime has ended."""
    evidence = Evidence(root, records)
    with closing(evidence.store):
        return [
            Breach(promise, check.__name__, sentence)
            for promise, checks in PROMISES.items()
            for check in checks
            for sentence in islice(_findings(check, evidence), MOST_PER_CHECK)
        ]


def _findings(check, evidence):
    try:
        yield from check(evidence)
    except (LookupError, AttributeError, TypeError):
        yield f"the journal lacks an entry that this check needs:\n{traceback.format_exc(limit=-2)}"
