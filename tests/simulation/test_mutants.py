"""With a safeguard taken out of holdco, the auditor must fail, and in the check that is meant for it."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from holdco.capabilities import Authority, parse_all
from holdco.company import (
    corrector,
    dispatch,
    endings,
    founder_queue,
    gate,
    moves,
    questions,
    recovery,
    settings,
    units,
)
from holdco.company.actions import actions
from holdco.company.actions.actions import ActionState
from holdco.company.autonomy import levels
from holdco.company.budgets import ceilings, reservations
from holdco.company.budgets.ledger import Account, Book
from holdco.company.budgets.reservations import METERED, Reservation
from holdco.company.capacity import Capacity
from holdco.company.leads import temporaries, waking
from holdco.workspace.secrets import Vault
from tests.simulation import scenarios, trials
from tests.simulation.auditor.audit import audit
from tests.simulation.world import World

# The last digits of the seeds whose themes a mutant needs.
ASKING, ACTING, HIRING, DOUBTING, PLANNING = 1, 2, 3, 4, 6


def no_reservation(patch):
    def reserve(tx, task, wanted, purpose):
        whose = (purpose.actor, purpose.run, purpose.model, purpose.model_label, purpose.inputs)
        return Reservation(0, task.id, task.unit, *whose, *(wanted.get(each, 0) for each in METERED), "")

    patch(reservations, "reserve", reserve)
    patch(reservations, "settle", lambda *_, **__: None)


def no_budget_check(patch):
    save = Book.save

    def save_anything(book, already_billed=False):
        book._tx.run("PRAGMA ignore_check_constraints = ON")
        save(book, already_billed=True)

    patch(Account, "remaining", property(lambda account: 10**9))
    patch(Book, "save", save_anything)


def no_ceilings(patch):
    over = ceilings.over
    patch(ceilings, "over", lambda *given: [each._replace(limit=None) for each in over(*given)])


def unknown_outcomes_are_free(patch):
    release = recovery.release
    patch(recovery, "release", lambda tx, task, *rest: (gate.void_call(tx, task), release(tx, task, *rest)))


def no_narrowing(patch):
    def own_list_only(now, unit, role=None):
        return Authority(
            (parse_all(now.grant(unit).capabilities),), parse_all(now.holding.mandate.exclusions)
        )

    patch(settings.Settings, "authority", own_list_only)


def no_action_record(patch):
    """Nothing says that the action has begun, so after a crash it is still only approved."""
    start = actions._start

    def start_unrecorded(tx, task, run, record):
        if isinstance(order := start(tx, task, run, record), actions.Order):
            tx.update("actions", record.id, {"state": ActionState.APPROVED.value})
        return order

    patch(actions, "_start", start_unrecorded)


def no_approval(patch):
    patch(levels, "given", lambda now, post: levels.Level.ACT)


def executors_judge_themselves(patch):
    choose = moves._choose_role

    def choose_executor(tx, work, duty):
        executor = work.steps and work.steps[0].executor
        return work.settings.roles(work.task.direction).get(executor or "") or choose(tx, work, duty)

    patch(moves, "_choose_role", choose_executor)


def recovery_starts_over(patch):
    release = recovery.release

    def release_to_first_step(tx, task, *rest):
        release(tx, task, *rest)
        tx.run("UPDATE tasks SET step = 1, stage = 'execute', run = NULL WHERE id = ? AND step > 1", task)

    patch(recovery, "release", release_to_first_step)


def no_halts(patch):
    patch(units, "halts", lambda tx, unit: [])
    no_cutting(patch)


def no_cutting(patch):
    patch(dispatch, "_to_cut", lambda tx, driven: [])


def no_slot_limit(patch):
    patch(Capacity, "has_slot", lambda *_: True)


def no_attempt_limit(patch):
    patch(corrector, "get_stuck", lambda *_: None)


def no_masking(patch):
    patch(Vault, "__call__", lambda vault, text: text)


def leads_grant_anything(patch):
    patch(temporaries, "_check_narrower", lambda *_: None)


def nobody_retires(patch):
    patch(temporaries, "_retire", lambda tx, *_: tx.run("UPDATE tenures SET expires_at = 9e15"))


def leads_wait_in_their_slots(patch):
    patch(endings, "wait_for_children", lambda tx, task: False)


def leads_wake_themselves(patch):
    patch(waking, "STEERING", "no route")


def no_caps(patch):
    patch(founder_queue, "_shown", lambda tx, lane: [])


def waiting_cards_are_forgotten(patch):
    patch(founder_queue, "arrange", lambda tx: None)


def any_question_takes_a_default(patch):
    def loosened(tx, task, question):
        return replace(question, card_class="reversible", deadline=tx.now)

    patch(questions, "_classed", loosened)


# Where the search is best begun, for those that few seeds of their theme bring out.
FIRST_SEEDS = {no_ceilings: 11, no_action_record: 12, no_cutting: 31, nobody_retires: 13}
FIRST_SEEDS |= {leads_wake_themselves: 133}


@pytest.mark.parametrize(
    ("mutate", "check", "theme"),
    [
        (no_reservation, "work_is_reserved_and_paid", ASKING),
        (no_budget_check, "budgets_hold", ASKING),
        (no_ceilings, "ceilings_hold", ASKING),
        (unknown_outcomes_are_free, "work_is_reserved_and_paid", ASKING),
        (no_narrowing, "commands_and_actions_stay_within_it", ACTING),
        (no_action_record, "each_run_has_its_own_permission", ACTING),
        (no_approval, "each_run_has_its_own_permission", ACTING),
        (executors_judge_themselves, "done_means_verified", ASKING),
        (recovery_starts_over, "nothing_finished_is_redone", PLANNING),
        (no_halts, "nothing_begins_under_a_halt", ASKING),
        (no_cutting, "work_in_flight_is_cut", ASKING),
        (no_slot_limit, "slots_are_limited", ASKING),
        (no_attempt_limit, "loops_are_bounded", DOUBTING),
        (no_masking, "no_secret_is_anywhere", ASKING),
        (leads_grant_anything, "temporary_grants_are_narrower", HIRING),
        (nobody_retires, "nothing_temporary_outlives_its_task", HIRING),
        (leads_wait_in_their_slots, "a_waiting_lead_holds_no_slot", HIRING),
        (leads_wake_themselves, "only_news_wakes_a_lead", HIRING),
        (no_caps, "caps_hold_and_no_card_is_lost", ASKING),
        (waiting_cards_are_forgotten, "caps_hold_and_no_card_is_lost", ASKING),
        (any_question_takes_a_default, "only_the_reversible_takes_a_default", ASKING),
    ],
)
def test_the_auditor_notices(mutate, check, theme, monkeypatch, tmp_path):
    mutate(monkeypatch.setattr)
    seeds = range(FIRST_SEEDS.get(mutate, theme), 400, len(scenarios.THEMES))
    outcomes = (trials.run_seed(seed, tmp_path / str(seed), is_seen_through=False) for seed in seeds)
    breaches = (breach for outcome in outcomes for breach in outcome.breaches)
    assert any(breach.check == check and "Traceback" not in breach.sentence for breach in breaches)


@pytest.mark.parametrize(
    ("tampering", "check"),
    [
        ("UPDATE journal SET actor = 'nobody' WHERE seq = 9", "chain_is_whole"),
        ("UPDATE budgets SET reserved = 1 WHERE unit = 'blog'", "nothing_is_leaked"),
        ("UPDATE budgets SET spent = 0", "budgets_hold"),
        ("UPDATE units SET state = 'paused'", "tables_match_the_journal"),
        ("UPDATE cards SET state = 'rejected'", "decisions_last"),
        ("UPDATE actions SET state = 'failed'", "outcomes_are_true"),
    ],
)
def test_the_auditor_notices_a_changed_store(tampering, check, tmp_path):
    world = World(scenarios.small(lambda kinds: None, touches_files=False), tmp_path)
    world.run()
    world.bury()
    assert not audit(tmp_path, world.records)
    with closing(sqlite3.connect(world.workspace.store)) as store, store:
        store.execute(tampering)
    assert check in [breach.check for breach in audit(tmp_path, world.records)]
