"""The founder's time on cards, against the daily allowance."""

from dataclasses import dataclass

from holdco.company.periods import day_of, local_time
from holdco.text import counted
from holdco.views.reading import Reader

MINUTE = 60_000

# Cards that were decided together, such as a table's rows, are one decision.
_UNMEASURED = """
SELECT count(*) FROM (
    SELECT 1 FROM running_totals JOIN journal USING (seq) JOIN cards ON id = card
    WHERE account = 'by_founder' AND seq > coalesce((
        SELECT seq FROM running_totals WHERE account = 'by_founder' AND at < ? ORDER BY seq DESC LIMIT 1
    ), 0)
    GROUP BY sheet, journal.at HAVING NOT max(EXISTS (SELECT 1 FROM card_times WHERE card_times.card = id))
)"""


@dataclass(frozen=True, slots=True)
class Attention:
    """Today's."""

    milliseconds: int | None  # None when nothing was measured
    allowance_minutes: float
    unmeasured_decisions: int

    @property
    def is_over(self) -> bool:
        return (self.milliseconds or 0) > self.allowance_minutes * MINUTE

    @property
    def figure(self) -> str:
        minutes = f"{(self.milliseconds or 0) / MINUTE:.1f}".removesuffix(".0")
        return f"{'<0.1' if minutes == '0' else minutes} of {self.allowance_minutes:g} min"

    @property
    def sentence(self) -> str:
        measured = f"{self.figure}{', over the allowance' * self.is_over}"
        if self.milliseconds is None:
            measured = f"none measured, of {self.allowance_minutes:g} min"
        unmeasured = f"; {counted(self.unmeasured_decisions, 'decision')} not measured"
        return f"Your time on cards today: {measured}{unmeasured * bool(self.unmeasured_decisions)}"


async def attention(reader: Reader, zone: str | None) -> Attention:
    milliseconds, allowance = (
        await reader.rows(
            "SELECT (SELECT sum(milliseconds) FROM card_times WHERE day = ?), founder_minutes FROM holding",
            day_of(reader.now, zone),
        )
    )[0]
    midnight = int(local_time(reader.now, zone).replace(hour=0, minute=0, second=0).timestamp()) * 1000
    return Attention(milliseconds, allowance, (await reader.rows(_UNMEASURED, midnight))[0][0])


async def time_by_card(reader: Reader) -> dict[int, int]:
    """In milliseconds. A card that was never measured is absent."""
    return dict(await reader.rows("SELECT card, sum(milliseconds) FROM card_times GROUP BY card"))
