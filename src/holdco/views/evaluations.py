"""Evaluations and comparisons, with their pass rates, cost and time."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from holdco.company.evaluations import records, scores
from holdco.company.evaluations.records import UNFINISHED, Evaluation, Outcome, Trial, TrialState
from holdco.company.evaluations.scores import Estimate
from holdco.names import HOLDING, PURGED, evaluation_label
from holdco.refusal import Refusal
from holdco.views.reading import Reader

_TRIALS = """
SELECT coalesce(spent, 0), CAST(body AS TEXT), trials.* FROM trials
LEFT JOIN tallies ON account = 'trial:' || id
LEFT JOIN artifacts ON hash = reason AND artifacts.direction = trials.direction
WHERE evaluation = ? ORDER BY id"""


class Tried(NamedTuple):
    trial: Trial
    usd: int
    reason: str


@dataclass(frozen=True)
class Score:
    """Of some trials. One that was cut or broken counts as not passed; one yet to end does not count."""

    tried: Sequence[Tried]

    def count(self, *states: TrialState) -> int:
        return sum(each.trial.state in states for each in self.tried)

    @property
    def passed(self) -> int:
        return self.count(TrialState.PASSED)

    @property
    def ended(self) -> int:
        return len(self.tried) - self.count(TrialState.WAITING, TrialState.RUNNING)

    @property
    def unjudged(self) -> int:
        return self.count(TrialState.CUT, TrialState.BROKEN)

    @property
    def rate(self) -> Estimate | None:
        return scores.pass_rate(self.passed, self.ended)

    @property
    def usd(self) -> int:
        return sum(each.usd for each in self.tried)

    @property
    def milliseconds(self) -> int:
        return sum(each.trial.milliseconds for each in self.tried)

    @property
    def interventions(self) -> int:
        return sum(each.trial.interventions for each in self.tried)

    @property
    def outcome(self) -> Outcome:
        return records.outcome_of([each.trial for each in self.tried])

    @property
    def by_case(self) -> dict[str, "Score"]:
        grouped: dict[str, list[Tried]] = {}
        for each in self.tried:
            grouped.setdefault(each.trial.case, []).append(each)
        return {case: Score(own) for case, own in grouped.items()}


@dataclass(frozen=True)
class Report:
    evaluation: Evaluation
    setups: list[tuple[str, Score]]
    halted_by: str | None  # set while nothing that is left of it can go on

    @property
    def is_over(self) -> bool:
        return self.evaluation.finished_at is not None

    @property
    def is_comparison(self) -> bool:
        return len(self.setups) > 1

    @property
    def whole(self) -> Score:
        return Score([each for _, score in self.setups for each in score.tried])

    @property
    def difference(self) -> Estimate | None:
        """The first set-up's pass rate, less the second's."""
        one, other = self.setups[0][1].rate, self.setups[-1][1].rate
        return scores.difference(one, other) if self.is_comparison and one and other else None

    @property
    def is_too_small(self) -> bool:
        return any(score.ended < scores.LEAST_TRIALS for _, score in self.setups)

    @property
    def better(self) -> str | None:
        """None where the difference is within the noise, or trials without a verdict could account for it."""
        if not self.is_over or self.is_too_small or not (gap := self.difference):
            return None
        (name, ahead), (_, behind) = self.setups if gap.value > 0 else self.setups[::-1]
        at_best = scores.pass_rate(behind.passed + behind.count(TrialState.BROKEN), behind.ended)
        assert ahead.rate and at_best
        return name if scores.difference(ahead.rate, at_best).low > 0 else None


async def report(reader: Reader, evaluation_id: int) -> Report:
    if not (rows := await reader.rows("SELECT * FROM evaluations WHERE id = ?", evaluation_id)):
        raise Refusal("unknown_evaluation", f"There is no evaluation {evaluation_label(evaluation_id)}.")
    evaluation = Evaluation._make(rows[0])
    tried = [
        Tried(trial := Trial._make(row), usd, reason or (PURGED if trial.reason and reason is None else ""))
        for usd, reason, *row in await reader.rows(_TRIALS, evaluation.id)
    ]
    setups = [
        (label, Score([each for each in tried if each.trial.setup == place]))
        for place, label in enumerate(json.loads(evaluation.setups))
    ]
    return Report(
        evaluation, setups, None if evaluation.finished_at else await halted_by(reader, evaluation.id)
    )


async def latest(reader: Reader, limit: int, known: Sequence[Report] = ()) -> list[Report]:
    """Those among `known` that are over are not read again."""
    over = {each.evaluation.id: each for each in known if each.is_over}
    rows = await reader.rows("SELECT id FROM evaluations ORDER BY id DESC LIMIT ?", limit)
    return [over.get(each) or await report(reader, each) for (each,) in rows]


async def halted_by(reader: Reader, evaluation_id: int) -> str | None:
    left = await reader.rows(
        f"SELECT DISTINCT direction, state FROM trials WHERE {UNFINISHED} AND +evaluation = ?", evaluation_id
    )
    halted: dict[str, str] = dict(await reader.rows("SELECT name, state FROM units WHERE state != 'active'"))
    causes = [HOLDING if HOLDING in halted else direction for direction, _ in left]
    if causes and all(each in halted for each in causes) and all(state == "waiting" for _, state in left):
        return f"{'the holding' if causes[0] == HOLDING else causes[0]} is {halted[causes[0]]}"
    return None
