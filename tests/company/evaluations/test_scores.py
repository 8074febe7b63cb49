import pytest

from holdco.company.evaluations.records import Evaluation, Trial, outcome_of
from holdco.company.evaluations.scores import difference, pass_rate
from holdco.views.evaluations import Report, Score, Tried

STATES = {"+": "passed", "-": "failed", "c": "cut", "b": "broken"}


def trials(marks, needed=1.0):
    return [Trial(0, 1, 0, "site", "a", "", needed, 0, "", STATES[mark], None, 0, 0) for mark in marks]


@pytest.mark.parametrize(("passed", "count"), [(0, 3), (3, 3), (7, 10), (81, 263)])
def test_each_end_of_an_interval_is_where_the_score_test_just_rejects(passed, count):
    rate, low, high = pass_rate(passed, count)
    assert 0 <= low <= rate <= high <= 1
    assert low < high
    for end in (low, high):
        assert (rate - end) ** 2 == pytest.approx(1.96**2 * end * (1 - end) / count)


def test_a_difference_combines_the_two_intervals():
    assert difference(pass_rate(56, 70), pass_rate(48, 80)) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)
    assert pass_rate(0, 0) is None


@pytest.mark.parametrize(
    ("marks", "needed", "outcome"),
    [
        ("+++", 1, "passed"),
        ("++-", 1, "failed"),
        ("++c", 1, "inconclusive"),
        ("+-c", 1, "failed"),
        ("++-", 0.6, "passed"),
        ("+-b", 0.6, "inconclusive"),
    ],
)
def test_a_case_needs_its_rate_and_a_trial_with_no_verdict_is_no_pass(marks, needed, outcome):
    assert outcome_of(trials(marks, needed)) == outcome


@pytest.mark.parametrize(
    ("one", "other", "better"),
    [("+++", "++-", None), ("+++++", "-----", "one"), ("ccccc", "+++++", "other"), ("+++++", "bbbbb", None)],
)
def test_a_set_up_is_better_only_beyond_the_noise_and_not_by_an_outage(one, other, better):
    sides = [
        (name, Score([Tried(each, 0, "") for each in trials(marks)]))
        for name, marks in (("one", one), ("other", other))
    ]
    assert Report(Evaluation(1, "", 0, None, "", "", 0, 0, "", 0, 1), sides, None).better == better
