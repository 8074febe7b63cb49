import pytest

from holdco.deadlines import as_date, read_date, read_last_day

NOON = read_date("2030-03-04T12:00", "Europe/Berlin")


@pytest.mark.parametrize(
    ("typed", "ends"),
    [
        ("14d", "2030-03-18"),
        ("1 week", "2030-03-11"),
        ("24h", "2030-03-05 12:00"),
        ("2030-03-09", "2030-03-09"),
    ],
)
def test_a_number_of_days_runs_to_the_end_of_the_last(typed, ends):
    assert as_date(read_last_day(typed, NOON, "Europe/Berlin"), "Europe/Berlin") == ends
