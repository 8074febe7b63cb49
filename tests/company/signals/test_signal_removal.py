"""A wrong signal is taken back."""

TERMS = ("--metric", "readers", "--at-least", 1000, "--by", "14d", "--source", "By hand")


def with_typo(holding):
    holding.cli("experiment", "add", "site", *TERMS)
    holding.cli("signal", "add", "site", "readers", 140)
    assert "E-001 is met" in holding.cli("signal", "add", "site", "readers", 1400)
    return holding.json("signal", "list")[-1]["id"]


def test_a_typo_that_is_removed_earns_no_expansion(holding):
    said = holding.cli("signal", "remove", with_typo(holding))

    assert "E-001 is running: readers reached 140 of 1,000" in said
    assert "is running" in holding.cli("direction", "expand", "site", "usd=5", status=1)
    assert [each["value"] for each in holding.json("signal", "list")] == [140]
    assert "after all" in holding.cards()[0]["title"]


def test_a_success_that_has_paid_stays_on_record(holding):
    typo = with_typo(holding)
    holding.cli("direction", "expand", "site", "usd=5")
    holding.cli("signal", "remove", typo)

    assert holding.json("experiment", "list")[0]["state"] == "met"
    assert "no signal" in holding.cli("signal", "remove", typo, status=1)


def test_a_stop_criterion_shows_with_no_runtime(holding):
    holding.direction(stop_when=["refunds > 3"])
    holding.cli("signal", "add", "site", "refunds", 4)

    assert holding.json("direction", "list")[0]["state"] == "paused"
    assert [card["kind"] for card in holding.cards()] == ["review"]
