import pytest

from holdco.tools.formats.tesseract import joined


@pytest.mark.parametrize(
    ("line", "word", "gap", "expected"),
    [
        ("Netto 2.961", ",28", 0.3, "Netto 2.961,28"),
        ("12", ".50", 1, "12 .50"),
        ("12", ".50", 3, "12  .50"),
        ("Rate", ".50", 0.3, "Rate .50"),
        ("1,", "2", 0.3, "1, 2"),
    ],
)
def test_a_number_that_is_split_before_its_decimal_mark_is_joined(line, word, gap, expected):
    assert joined(line, word, gap) == expected
