import pytest

from holdco.company.autonomy.shadow import Bar, lacks, with_verdict
from holdco.company.autonomy.track_records import TrackRecord, lower_bound
from tests.support.holding import SCRIPTED
from tests.support.purchasing import DAY, Shop, ruling

# Two cases and a day for a reversible action, and twice that for any other. Four of four give 51%.
RULES = {"promotion_agreement": 0.5, "promotion_cases": 2, "promotion_days": 1, "sample_share": 0.01}
BUYER = {"duty": "execute", "instructions": "Buy."}


@pytest.fixture
def shop(holding, monkeypatch):
    shop = Shop(holding, monkeypatch)
    shop.mandate(rules=RULES)
    holding.put("roles/executor.toml", BUYER)
    return shop


def agree(shop, count=1):
    shop.order(*[1] * count)
    for card in shop.open():
        shop.decide(card)


def offer(shop):
    agree(shop, 4)
    shop.pass_days(2)
    agree(shop)
    [card] = shop.open("promotion")
    return card


def promote(shop):
    shop.decide(offer(shop))
    shop.work()
    shop.orders.clear()


@pytest.mark.parametrize(("agreed", "cases", "bound"), [(0, 10, 0), (10, 10, 0.7225), (81, 263, 0.2553)])
def test_the_bound_is_wilsons(agreed, cases, bound):
    assert lower_bound("+" * agreed + "-" * (cases - agreed)) == pytest.approx(bound, abs=1e-4)


def test_a_promotion_is_offered_with_its_figures_and_never_taken_by_itself(shop):
    card = offer(shop)
    assert "5 of the last 5 calls" in shop.shown(card)
    assert "56.6%" in shop.shown(card)
    shop.pass_days(100)
    shop.order(2)
    assert 2 not in shop.orders
    shop.decide(card)
    shop.order(3)
    assert (shop.orders[-1], shop.standing()["level"], shop.standing()["source"]) == (3, "notify", "earned")


@pytest.mark.parametrize(
    ("card_class", "offers"), [("reversible", 1), ("publication", 0), ("irreversible", 0)]
)
def test_what_cannot_be_undone_needs_a_longer_record(shop, card_class, offers):
    shop.mandate({"class": card_class}, rules=RULES)
    shop.direction({"level": "ask_founder"})
    agree(shop, 5)
    assert not shop.open("promotion")
    shop.pass_days(1)
    agree(shop)
    assert len(shop.open("promotion")) == offers


def test_a_correction_or_a_condition_is_no_agreement(shop, holding):
    shop.order(1, 2, 3, 4)
    first, second, third, fourth = shop.open()
    holding.cli("card", "approve", first, "--only", "--set", "total=9")
    holding.cli("card", "approve", second, "--only", "--condition", "Keep the receipt")
    holding.cli("card", "reject", third, "--only")
    holding.cli("card", "approve", fourth, "--note", "Thanks")
    assert [shop.standing()["record"][key] for key in ("agreed", "cases")] == [1, 4]


def test_a_call_outside_the_conditions_is_no_evidence(shop):
    shop.direction({"when": ["total > 5"]})
    agree(shop)
    assert shop.standing()["record"]["cases"] == 0


def test_a_rejected_offer_is_not_made_again_soon(shop):
    shop.decide(offer(shop), agrees=False)
    shop.pass_days(29)
    agree(shop)
    assert not shop.open("promotion")
    shop.pass_days(1)
    agree(shop)
    assert shop.open("promotion")


def test_a_disagreement_withdraws_the_offer(shop):
    offer(shop)
    shop.order(2)
    shop.decide(shop.open()[0], agrees=False)
    assert not shop.open("promotion")


def test_a_sample_waits_for_the_founder_and_disagreement_demotes(shop, holding):
    promote(shop)
    shop.mandate(rules=RULES | {"sample_share": 0.5})
    shop.order(*[2] * 10)
    samples = shop.open()
    assert 0 < len(samples) == 10 - len(shop.orders) < 10
    assert "This is a sample" in shop.shown(samples[0])
    shop.decide(samples[0])
    assert shop.standing()["level"] == "notify"
    shop.decide(samples[1], agrees=False)
    shop.order(3, 3, 3)
    assert 3 not in shop.orders
    assert (shop.standing()["level"], len(holding.events("role_demoted"))) == ("ask_founder", 1)


def test_after_a_probation_the_offer_comes_again_and_tells_of_the_demotion(shop):
    agree(shop, 6)
    promote(shop)
    shop.mandate(rules=RULES | {"sample_share": 1})
    shop.order(2)
    shop.decide(shop.open()[0], agrees=False)
    agree(shop)
    assert (shop.open("promotion"), shop.standing()["record"]["lacks"]) == ([], "1 more day")
    shop.pass_days(1)
    agree(shop)
    [card] = shop.open("promotion")
    assert "1 demotion. Since the last, you agreed with 2 of 2." in shop.shown(card)
    assert shop.standing()["level"] == "ask_founder"


@pytest.mark.parametrize(
    ("record", "then", "days", "lacking"),
    [
        ("+" * 150, "-", 1, "14 more cases on probation"),
        ("+" * 150, "-" + "+" * 14, 0, "1 more day"),
        ("+" * 150, "-" + "+" * 14, 1, None),
        ("+" * 150, "--" + "+" * 13, 1, "14 more cases on probation"),
        ("+" * 150, "------", 1, "65 more cases"),
        ("+" * 100 + "!" + "+" * 50, "-", 1, "28 more cases on probation"),
        ("+" * 100 + "!" + "+" * 50, "-" + "+" * 28, 1, "1 more day"),
        ("+" * 100 + "!!!!", "-" + "+" * 70, 9, None),
        ("+" * 68 + "--", "-", 9, "70 more cases"),
        ("+" * 68 + "--", "-" + "+" * 14, 1, "5 more days"),
        ("+" * 100 + "!" + "+" * 50, "+" * 28, 9, "42 more cases"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_probation_is_short_only_while_the_record_holds_and_grows_with_disagreement(
    record, then, days, lacking
):
    bar, promoted_at = Bar(0.9, 70, 6), 100 * DAY
    track = TrackRecord(verdicts=record, held_since=promoted_at, earned="notify")
    for verdict in then:
        track = with_verdict(track, verdict == "+", bar, promoted_at)
    assert lacks(track, bar, promoted_at + days * DAY) == lacking


def test_under_a_lead_the_first_step_is_to_ask_it_and_its_answers_are_no_evidence(shop):
    shop.under_a_lead(None, ruling("approve"))
    promote(shop)
    shop.order(2)
    standing = shop.standing()
    assert (shop.orders, standing["level"], standing["record"]["cases"]) == ([2], "ask_lead", 5)


CHANGES = {
    "instructions": lambda shop: shop.holding.put(
        "roles/executor.toml", BUYER | {"instructions": "Splurge."}
    ),
    "model": lambda shop: shop.mandate(rules=RULES, model=SCRIPTED | {"name": "another"}),
    "command": lambda shop: shop.mandate({"command": ["false"]}, rules=RULES),
    "role removed": lambda shop: (shop.holding.root / "roles/executor.toml").unlink(),
    "revoked": lambda shop: shop.holding.cli("autonomy", "revoke", "site", "executor", "order"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_restarts_the_record_and_ends_what_was_earned(shop, change):
    promote(shop)
    CHANGES[change](shop)
    shop.order(2)
    standing = shop.standing()
    assert (shop.orders, standing["level"], standing["record"]["cases"]) == ([], "ask_founder", 0)


def test_a_change_withdraws_the_offer_and_earlier_calls_do_not_count(shop):
    offer(shop)
    shop.order(2)
    CHANGES["instructions"](shop)
    shop.decide(shop.open()[0])
    assert (shop.open("promotion"), shop.standing()["record"]["cases"]) == ([], 0)


def test_a_fallback_model_has_earned_nothing(shop):
    promote(shop)
    priced = SCRIPTED | {"price": {"input": 2, "output": 10}}
    shop.mandate(rules=RULES, model=priced, models={"cheap": SCRIPTED})
    shop.direction(budget={"usd": 0.01}, when_exhausted="fallback", fallback_model="cheap")
    shop.order(2)
    assert (shop.orders, shop.standing()["level"]) == ([], "notify")
    assert "other than the role's own" in shop.shown(shop.open()[0])


def test_a_condition_on_a_promotion_is_one_that_code_checks(shop, holding):
    card = offer(shop)
    assert "Code checks" in holding.cli("card", "approve", card, "--condition", "be careful", status=1)
    holding.cli("card", "approve", card, "--condition", "total < 5")
    shop.order(4, 5)
    assert (4 in shop.orders, 5 in shop.orders) == (True, False)
