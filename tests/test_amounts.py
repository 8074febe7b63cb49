import pytest

from holdco.amounts import Dimension
from holdco.refusal import Refusal


@pytest.mark.parametrize(
    ("typed", "micros"),
    [
        ("25", 25_000_000),
        ("$25", 25_000_000),
        ("12,50", 12_500_000),
        ("1,250.00", 1_250_000_000),
        ("0.000001", 1),
        (".5", 500_000),
        ("5.", 5_000_000),
        ("0,125", 125_000),
        ("1.250", 1_250_000),
        ("1,250,000", 1_250_000_000_000),
        ("1 250,5", 1_250_500_000),
    ],
)
def test_dollars_are_read_as_people_type_them(typed, micros):
    assert Dimension.USD.parse(typed) == micros


@pytest.mark.parametrize(
    "typed", ["", "-1", "nan", "inf", "1e9", "1,250", "5k", ".", "1.250,5", "1.2.3", "9" * 20]
)
def test_a_doubtful_amount_is_refused(typed):
    with pytest.raises(Refusal):
        Dimension.USD.parse(typed)


def test_an_ambiguous_amount_is_shown_in_both_ways():
    with pytest.raises(Refusal, match=r"Write 1250 or 1\.250\."):
        Dimension.USD.parse("$1,250")


def test_counts_are_whole():
    assert Dimension.TOKENS.parse("1,250") == 1250
    with pytest.raises(Refusal, match="whole numbers"):
        Dimension.CALLS.parse("1.5")
