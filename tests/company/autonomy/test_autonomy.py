import pytest

from holdco.company import moves, settings, slots
from holdco.company.actions import actions
from holdco.company.autonomy import levels
from holdco.company.autonomy.levels import Level, Post
from holdco.runtime.desk import Desk
from tests.support.holding import call, run
from tests.support.purchasing import Shop, ruling

POST = ("site", "executor", "order")


@pytest.fixture
def shop(holding, monkeypatch):
    return Shop(holding, monkeypatch)


def briefs(holding, label):
    return str(holding.json("task", "show", label, "--runs")["runs"])


def test_a_call_within_its_conditions_runs_and_one_outside_them_says_which_failed(shop):
    shop.direction({"level": "act", "when": ["total < 500", 'supplier in ["A", "B"]']})
    shop.order(499, 500)
    shop.order(1, supplier="C")
    assert shop.orders == [499]
    large, stranger = shop.open()
    assert "`total < 500`: total is 500" in shop.shown(large)
    shop.decide(large)
    assert 'supplier is "C"' in shop.shown(stranger)
    shop.work()
    assert shop.orders == [499, 500]


def test_the_daily_limit_holds_among_parallel_tasks_and_renews(shop):
    shop.direction({"level": "act", "per_day": 2})
    shop.order(1, 2, 3, 4, 5)
    assert (len(shop.orders), len(shop.open())) == (2, 3)
    shop.pass_days(1)
    shop.order(6)
    assert shop.orders[2:] == [6]


def test_splitting_an_amount_does_not_get_under_the_mandates_threshold(shop):
    shop.mandate({"amount": "total"})  # a quarter of $100
    shop.direction({"level": "act"})
    for total in (26, 10, -10, 6, 5):
        shop.order(total)
    assert shop.orders == [10, -10, 5]
    assert "on top of $20.00" in shop.shown(shop.open()[1])
    shop.pass_days(31)
    shop.order(25)
    assert shop.orders[-1] == 25


@pytest.mark.parametrize("card_class", ["canon", "budget"])
def test_canon_and_budget_reach_the_founder_whatever_was_set(shop, holding, card_class):
    shop.direction({"level": "act"})
    assert shop.standing()["level"] == "act"
    shop.mandate({"class": card_class})
    shop.order(1)
    assert (shop.orders, len(shop.open())) == ([], 1)
    assert "always asks the founder" in holding.cli("autonomy", "set", *POST, "notify", status=1)


def test_a_temporary_role_is_no_way_round_a_restriction(shop, holding):
    shop.mandate({"class": "reversible"})
    with Desk(holding.workspace) as desk:

        def level():
            return levels.given(desk.act(settings.current), Post("site", "buyer+1", "order"))

        assert level() is Level.ACT
        shop.direction({"level": "act", "when": ["total < 5"]})
        assert level() is Level.ASK_FOUNDER


def test_notify_with_no_lead_runs_and_leaves_an_entry(shop, holding):
    shop.direction({"level": "notify"})
    shop.order(7)
    [entry] = holding.events("action_notified")
    assert (shop.orders, entry["actor"], holding.cards()) == ([7], "executor", [])


def test_notify_wakes_the_directions_lead_and_tells_it_once(shop, holding):
    shop.direction({"level": "notify"}, lead="lead", goal="Stock the shop")
    shop.replies = [run("steer", call("submit_decisions", summary="Nothing to do."))]
    shop.order(7)
    holding.cli("note", "site", "Carry on.")
    shop.work()
    steering = [task["id"] for task in holding.json("task", "list") if task["title"] == "Steer site"]
    [told] = [text for label in steering if "took on their own" in (text := briefs(holding, label))]
    assert "total=7" in told
    assert "given you notice" in told


def test_a_lead_approves_and_the_journal_says_who(shop, holding):
    shop.under_a_lead({"level": "ask_lead"}, ruling("approve"))
    shop.order(7)
    [entry] = holding.events("card_approved")
    assert (shop.orders, entry["actor"], entry["checker"]) == ([7], "lead", "lead")
    assert holding.states() == ["done", "done"]
    assert "total=7" in briefs(holding, "T-0002")
    assert "lead" in [entry["actor"] for entry in holding.events("call_settled")]


def test_a_lead_rejects_and_the_role_reads_why(shop, holding):
    shop.under_a_lead({"level": "ask_lead"}, ruling("reject", "Too dear."))
    shop.order(7)
    assert shop.orders == []
    assert ("The lead above you, lead, rejected it. Too dear.", True) in holding.tool_results()


@pytest.mark.parametrize(
    ("replies", "why"), [([ruling("pass_up", "Not mine to say.")], "Not mine to say."), ([], "no decision")]
)
def test_what_a_lead_passes_up_or_fails_at_is_the_founders_only_card(shop, holding, replies, why):
    shop.under_a_lead({"level": "ask_lead"}, *replies)
    shop.order(7)
    [card] = holding.cards()
    assert why in shop.shown(card["id"])
    assert shop.orders == []
    shop.decide(card["id"])
    shop.work()
    assert shop.orders == [7]


def test_with_no_lead_the_founder_is_asked(shop, holding):
    shop.direction({"level": "ask_lead"})
    shop.order(7)
    assert "no lead above executor" in shop.shown(holding.cards()[0]["id"])


def test_a_lead_who_needs_the_founder_to_go_on_hands_the_call_over(shop, holding):
    shop.under_a_lead({"level": "ask_lead"}, ruling("approve"))
    shop.direction(
        {"level": "ask_lead"},
        teams={"buying": {"lead": "lead", "capabilities": ["order"], "budget": {"tasks": 1}}},
    )
    shop.order(7)
    assert [card["kind"] for card in holding.cards()] == ["action"]
    assert holding.states() == ["blocked", "cancelled"]


@pytest.fixture
def with_lead(shop, holding):
    """The call is with the lead, whose run has yet to start."""
    shop.under_a_lead({"level": "ask_lead"}, ruling("approve"))
    work, shop.work = shop.work, lambda: None
    shop.order(7)
    shop.work = work

    def until_referred(tx):
        [task] = slots.fill(tx, [])
        moves.next_move(tx, task)
        actions.proceed(tx, task, "1", actions.Proposal("order", {"supplier": "A", "total": 7}, {}, "key"))

    with Desk(holding.workspace) as desk:
        desk.act(until_referred)
    assert (holding.cards(), shop.open()) == ([], ["Q-001"])


def test_the_founder_can_decide_before_the_lead(shop, holding, with_lead):
    holding.cli("card", "reject", "Q-001")
    shop.work()
    assert (shop.orders, holding.task("T-0002")["state"]) == ([], "cancelled")


def test_a_lead_who_takes_too_long_loses_the_call(shop, holding, with_lead):
    shop.pass_days(1)
    assert "did not decide in time" in shop.shown(holding.cards()[0]["id"])


def test_cancelling_the_leads_task_hands_the_call_over(shop, holding, with_lead):
    holding.cli("task", "cancel", "T-0002")
    shop.work()
    assert (shop.orders, len(holding.cards())) == ([], 1)


def test_a_narrowing_beats_a_leads_approval(shop, holding, with_lead):
    holding.cli("autonomy", "revoke", *POST)
    shop.work()
    assert (shop.orders, len(holding.cards()), len(holding.events("action_held"))) == ([], 1, 1)


def test_set_and_revoke_are_written_back_with_comments_kept(shop, holding):
    file = holding.put("directions/site/direction.toml", '# Mine\ncapabilities = ["order"]  # just this\n')
    holding.cli("autonomy", "set", *POST, "act", "--when", "total < 500", "--per-day", 20)
    assert "[autonomy.executor.order]" in file.read_text()
    assert "total < 500; 20 a day" in holding.cli("autonomy", "show")
    holding.put("roles/buyer.toml", {"duty": "execute", "instructions": "Buy."})
    holding.cli("autonomy", "set", "site", "buyer", "order", "notify")
    holding.cli("autonomy", "revoke", *POST)
    assert (shop.standing()["level"], shop.standing()["per_day"]) == ("ask_founder", 20)
    holding.cli("autonomy", "set", *POST, "--no-limits")
    text = file.read_text()
    assert all(kept in text for kept in ("# Mine", "# just this", '"ask_founder"', '"notify"'))
    assert "500" not in text
    holding.cli("check")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ((*POST, "act", "--when", "totl < 5"), "no parameter totl"),
        ((*POST, "act", "--when", "supplier == 5"), "supplier is a string"),
        ((*POST, "act", "--when", "total < 5 or True"), "is not a condition"),
        (("site", "executor", "ordr", "act"), "no action ordr"),
        (("site", "reviewer", "order", "act"), "no role reviewer"),
        (("holding", "executor", "order", "act"), "is not one"),
    ],
)
def test_a_bad_setting_is_refused_and_changes_nothing(shop, holding, words, said):
    assert said in holding.cli("autonomy", "set", *words, status=1)
    assert shop.standing()["level"] == "ask_founder"


def test_a_level_for_an_action_that_the_role_does_not_hold_says_so(shop, holding):
    assert "cannot call it" not in holding.cli("autonomy", "set", *POST, "act")
    holding.direction(capabilities=["read_file(**)"])
    assert "executor cannot call it yet" in holding.cli("autonomy", "set", *POST, "act")


def test_a_misspelt_key_is_named(shop, holding):
    shop.direction({"levl": "act"})
    assert "unknown key autonomy.executor.order.levl" in holding.cli("check", status=1)
