import pytest

from holdco.workspace.conditions import Condition


@pytest.mark.parametrize(
    ("text", "value", "holds"),
    [
        ("x < 500", 499.99, True),
        ("x<500", 500, False),
        ("x >= -1.5", -1.5, True),
        ("x <= 1", 10**400, False),
        ("x == 1", True, False),
        ("x == true", True, True),
        ('x != "A"', None, False),
        ('x in ["A", "B"]', "B", True),
        ('x in ["AB"]', "A", False),
        ("x not in [1, 2.5]", 3, True),
        ("x not in [1]", "1", False),
        ("x != 1", float("nan"), False),
    ],
)
def test_a_condition_compares_values_of_its_own_kind(text, value, holds):
    assert Condition.parse(text).holds({"x": value}) is holds


@pytest.mark.parametrize(
    "text",
    [
        "",
        "x",
        "x < y",
        "x < 1 or x > 2",
        'x < "a"',
        'x in "AB"',
        "x in []",
        'x in [1, "a"]',
        "x < nan",
        "x == [1]",
    ],
)
def test_anything_else_is_refused(text):
    with pytest.raises(ValueError, match="is not a condition"):
        Condition.parse(text)
