import pytest

from holdco.refusal import Refusal
from holdco.views.why.handoffs import Artifact, Piece, Sort
from holdco.views.why.phrases import Phrase
from holdco.views.why.trails import follow


@pytest.mark.parametrize(
    ("phrase", "text", "quote", "is_exact"),
    [
        ("due date", "row.dueDate = now", "dueDate", True),
        ("Due date", "DUE_DATE: str", "DUE_DATE", True),
        ("fee is 5%", "We keep a fee\nof 5 %.", "fee\nof 5 %", True),
        ("within 30 days", "within 60 days, or within 30 days", "within 30 days", True),
        ("café", "Le cafe\u0301 noir", "cafe\u0301", True),
        ("срок возврата", "СРОК ВОЗВРАТА истёк", "СРОК ВОЗВРАТА", True),
        ("within 30 days", "Ask within 300 days.", "within 300 days", False),
        ("within 30 days", "Ask within 30 hours.", "within 30 hours", False),
        ("within 30 days", "Ask within 30 working days.", "within 30 working days", False),
        ("must store cards", "We must not store cards.", "must not store cards", False),
        ("age >= 18", "if age > 18:", "age > 18", False),
        ("offset 5", "offset -5", "offset -5", False),
        ("price 1.50", "price 150", "price 150", False),
        ("currency", "List the currencies.", "currencies", False),
        ("三十天内退款", "可以在六十天内退款。", "六十天内退款", False),
        ("restocking fee 5%", "RESTOCKING_FEE = 15\n\ndef refund():", "RESTOCKING_FEE = 15", False),
    ],
)
def test_a_phrase_is_found_however_it_is_written_and_a_near_match_is_told_apart(
    phrase, text, quote, is_exact
):
    match = Phrase(phrase).find(text)
    assert (text[match.start : match.end], not match.distance) == (quote, is_exact)


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("tile", "title"),
        ("30", "300 and 60"),
        ("due date", "a date"),
        ("within 30 days", "30 of 60"),
        ("x", ""),
    ],
)
def test_what_is_only_a_little_alike_is_no_match(phrase, text):
    assert Phrase(phrase).find(text) is None


@pytest.mark.parametrize("phrase", ["", " .* ", "the", "word " * 41])
def test_a_phrase_needs_a_few_words(phrase):
    with pytest.raises(Refusal, match="1 to 40"):
        Phrase(phrase)


def fates(*handoffs):
    artifacts = [
        Artifact(key, Sort.STEP, 1, "site", "", "", [Piece("output", text)], follows, is_undone=bool(undone))
        for key, (text, follows, *undone) in enumerate(handoffs)
    ]
    return [stop.fate for stop in follow("due date", artifacts, {}).stops]


def test_a_phrase_vanishes_only_where_no_work_that_stands_carries_it_on():
    has, lacks = "the due date", "other things"
    assert fates((has, []), (lacks, [0]), (has, [1])) == ["appeared", "absent", "kept"]
    assert fates((has, []), (lacks, [0]), (has, [0])) == ["appeared", "absent", "kept"]  # parts side by side
    assert fates((has, []), (lacks, []), (lacks, [0, 1])) == ["appeared", "absent", "vanished"]
    assert fates((has, []), (has, [0], "undone"), (lacks, [0])) == ["appeared", "kept", "vanished"]
