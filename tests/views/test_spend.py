from datetime import date

from holdco.views.comparison import comparison
from holdco.views.spend import by_day, spenders
from tests.cockpit.stage import Stage


def test_days_begin_at_the_holdings_midnight_and_runway_is_the_portfolios(tmp_path):
    stage = Stage(tmp_path / "acme")
    stage.holding.put(
        "holding.toml", stage.holding.root.joinpath("holding.toml").read_text().replace("UTC", "Asia/Tokyo")
    )
    with stage.desk as desk:
        stage.ship("Long ago", usd=2)
        stage.wait(9 * 24 * 60 + 5 * 60 + 58)  # 23:58 in Tokyo
        stage.ship("Late", usd=1)
        stage.wait(2)
        stage.ship("Early", "tools", usd=0.5)
        assert desk.read(by_day, "holding", 3) == {
            date(2031, 3, 12): 0,
            date(2031, 3, 13): 1_120_000,
            date(2031, 3, 14): 620_000,
        }
        assert [*desk.read(by_day, "site", 11).values()] == [2_120_000, *[0] * 8, 1_120_000, 0]
        whole, *directions = desk.read(spenders)
        assert (whole.usd_spent, whole.usd_recent, whole.usd_today) == (3_860_000, 1_740_000, 620_000)
        assert whole.runway_days == (100_000_000 - 3_860_000) / 1_740_000 * 7
        assert [each.runway_days for each in directions] == [
            each.figures.runway_days for each in desk.read(comparison)
        ]
