"""Every card says what holdco recommends and what approving would cost. Replies and costs are scripted."""

import pytest

from holdco.company import corrector, halting, intake, rulings, settings, slots, tasks
from holdco.company.budgets import ceilings
from holdco.company.cards import Kind
from holdco.runtime.office.holding_pages import holding_pages
from holdco.runtime.office.markup import Markup
from holdco.views.card_tables import corrected
from holdco.views.cards import card_outline, open_cards, table_advice
from holdco.workspace.schema import TaskOrder
from tests.cockpit import scenes
from tests.cockpit.stage import Stage
from tests.support.cards import add
from tests.support.holding import result, run
from tests.support.runtimes import PRICED

EXPECTED = {
    "weekly": ("look_first", "unknown"),
    "action": ("approve", "unknown"),
    "question": ("approve", "at_most"),
    "stuck": ("approve", "at_most"),
    "budget": ("look_first", "at_most"),
    "model": ("look_first", "at_most"),
    "unknown_outcome": ("look_first", "unknown"),
    "sandbox": ("look_first", "at_most"),
    "authority": ("look_first", "at_most"),
    "overrun": ("look_first", "at_most"),
    "roadmap": ("look_first", "at_most"),
    "acceptance": ("approve", "nothing"),
    "overdue": ("approve", "at_most"),
    "manual": ("look_first", "at_most"),
    "canon": ("look_first", "nothing"),
    "checkpoint": ("reject", "at_most"),
    "promotion": ("approve", "nothing"),
    "opening": ("look_first", "at_most"),
    "funding": ("look_first", "nothing"),
    "closing": ("look_first", "nothing"),
    "version": ("look_first", "nothing"),
    "gate": ("look_first", "nothing"),
    "base": ("look_first", "at_most"),
    "review": ("approve", "at_most"),
}


@pytest.fixture
def stage(tmp_path):
    stage = Stage(tmp_path / "acme")
    with stage.desk:
        yield stage


def newest(stage):
    return stage.desk.read(card_outline, stage.desk.read(open_cards)[-1].id)


def queue_page(stage):
    return stage.desk.read(holding_pages, Markup(str))["FOUNDER_QUEUE.md"]


def payments(stage, rows):
    params = {"supplier": "string", "total": "number", "invoice": "file"}
    stage.declare("pay", {"params": params, "command": ["./bin/pay"], "amount": "total"})
    for _ in range(rows):
        scenes.pay(stage, "Tile Depot", 0.1)


@pytest.mark.parametrize("kind", [kind.value for kind in Kind])
def test_every_kind_has_advice_and_a_cost_and_only_a_question_has_a_default(stage, kind):
    scenes.BY_KIND[kind](stage)
    detail = newest(stage)
    assert (detail.advice.verdict, detail.advice.cost.basis) == EXPECTED[kind]
    assert bool(detail.body.recommendation or detail.card.default_at) == (kind == "question")
    assert "- Recommended: " in (page := queue_page(stage)) and "- Cost of approving: " in page


def test_the_command_shows_both_until_the_card_is_decided(stage):
    scenes.stuck(stage)
    advice, data = newest(stage).advice, stage.holding.json("card", "show", "Q-001")
    printed = stage.holding.cli("card", "show", "Q-001")
    assert advice.sentence in printed and advice.cost.sentence in printed
    assert (data["advice"]["verdict"], data["cost"]["usd"]) == ("approve", advice.cost.usd / 1e6)
    stage.act(rulings.approve, 1)
    assert stage.holding.json("card", "show", "Q-001")["advice"] is None


def test_a_task_that_is_stuck_again_should_be_cancelled(stage):
    scenes.stuck(stage)
    stage.act(rulings.approve, 1)
    stage.run(slots.fill, ())
    stage.run(lambda tx: corrector.get_stuck(tx, tasks.get(tx, 1), "failed again", "No source."))
    assert newest(stage).advice.sentence == "Reject: it is stuck again, after 1 fresh start."


def test_going_ahead_without_a_cancelled_task_is_advised_against_and_is_no_fresh_start(stage):
    stage.add("First")
    stage.act(intake.add_task, "site", TaskOrder(title="Second"), [1])
    stage.act(halting.cancel, 1, "not wanted")
    assert newest(stage).advice.sentence == "Reject: it was planned to build on T-0001."
    stage.act(rulings.approve, 1)
    stage.run(lambda tx: corrector.get_stuck(tx, tasks.get(tx, 2), "failed", "No source."))
    assert newest(stage).advice.verdict == "approve"


def test_a_ceiling_is_worth_raising_once(holding):
    holding.mandate(model=PRICED, rules={"usd_per_task": 0.0001})
    holding.script(run("execute", result()))
    add(holding, "Big")
    holding.run()
    first = holding.json("card", "show", "Q-001")
    assert first["advice"]["verdict"] == "approve" and f"${first['cost']['usd']:.2f}" in first["title"]
    holding.cli("card", "approve", "Q-001")
    holding.mandate(model=PRICED | {"price": {"input": 20, "output": 100}}, rules={"usd_per_task": 0.0001})
    holding.run()
    assert holding.json("card", "show", "Q-002")["advice"]["verdict"] == "reject"


@pytest.mark.parametrize("order", [{}, {"usd": 0.5}, {"usd": 20}])
def test_the_bound_is_what_the_gate_would_let_the_task_spend(stage, order):
    task = scenes.working(stage, **order)
    stage.run(lambda tx: ceilings.count(tx, [f"task:{task}"], extra=250_000))
    stage.run(lambda tx: corrector.get_stuck(tx, tasks.get(tx, task), "failed", "No source."))
    left = stage.run(lambda tx: ceilings.left_to(tx, settings.current(tx), tasks.get(tx, task)))
    assert newest(stage).advice.cost.usd == left


def test_a_bound_follows_spending_while_the_office_file_stays_as_it_is(stage):
    scenes.roadmap(stage)
    page = queue_page(stage)
    assert newest(stage).advice.cost.sentence == "At most $30.00: the rest of site's $30.00 budget."
    scenes.working(stage)
    assert (newest(stage).advice.cost.usd, queue_page(stage)) == (29_990_000, page)


def test_an_unverified_file_is_advised_against_and_a_table_names_its_row(stage):
    payments(stage, 5)
    table = newest(stage)
    assert table.rows[3].advice.sentence == "Reject: invoices/004.txt is not verified."
    assert table.advice.sentence == "Leave out Q-004: invoices/004.txt is not verified."
    assert (table.advice.cost.basis, table.advice.cost.usd) == ("exact", 500_000)


def test_a_tables_advice_follows_the_rows_that_are_left_out_and_corrected(stage):
    payments(stage, 4)
    first, second, *_ = newest(stage).rows
    advice = table_advice([first, corrected(second, {"total": -7})])
    assert (advice.verdict, advice.cost.usd) == ("approve", 7_100_000)
