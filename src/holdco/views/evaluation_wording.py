"""An evaluation in words, the same for the command and the cockpit."""

from collections import Counter

from holdco.amounts import dollars
from holdco.company.evaluations.records import Outcome, TrialState
from holdco.company.evaluations.scores import LEAST_TRIALS
from holdco.text import counted, one_line
from holdco.views.evaluations import Report, Score

NO_DATA = "no data"
COLUMNS = ("passed", "rate (95%)", "cost", "per pass", "secs", "cards")


def title(report: Report) -> str:
    evaluation, names = report.evaluation, " against ".join(name for name, _ in report.setups)
    return f"{evaluation.label}: {names}{' (scripted)' * evaluation.is_scripted}"


def state(report: Report) -> str:
    if not report.is_over:
        return "halted" if report.halted_by else f"{report.whole.ended} of {len(report.whole.tried)}"
    if report.is_comparison:
        return f"{report.better} is better" if report.better else "within the noise"
    return report.whole.outcome.value


def rate(score: Score) -> str:
    found = score.rate
    return f"{found.value:.0%} ({found.low * 100:.0f}-{found.high:.0%})" if found else NO_DATA


def cells(score: Score) -> tuple[str, ...]:
    return (
        f"{score.passed}/{score.ended}",
        rate(score),
        dollars(score.usd),
        dollars(score.usd // score.passed) if score.passed else "no pass",
        f"{score.milliseconds / score.ended / 1000:.1f}" if score.ended else NO_DATA,
        str(score.interventions),
    )


def rows(report: Report) -> list[tuple[str, Score]]:
    """Each case under each set-up, then the totals."""
    marks = [f" ({name})" * report.is_comparison for name, _ in report.setups]
    cases = [score.by_case for _, score in report.setups]
    found = [(case + mark, own[case]) for case in cases[0] for mark, own in zip(marks, cases, strict=True)]
    totals = [(f"all{mark}", score) for mark, (_, score) in zip(marks, report.setups, strict=True)]
    return found + totals * (len(cases[0]) > 1)


def conclusion(report: Report) -> list[str]:
    whole, limit = report.whole, dollars(report.evaluation.usd_limit)
    lines = [_verdict(report)]
    if cut := whole.count(TrialState.CUT):
        lines.append(f"{counted(cut, 'trial')} cut short, and so not passed.")
    if broken := whole.count(TrialState.BROKEN):
        lines.append(
            f"{counted(broken, 'trial')} broken by something other than the work, and so not passed."
        )
    each = " for each set-up" * report.is_comparison
    lines.append(f"It has cost {dollars(whole.usd)}, with a limit of {limit}{each}.")
    if report.evaluation.is_scripted:
        lines.append("This workspace has a scripted model, whose replies say nothing of a real one.")
    return lines


def failures(report: Report) -> list[str]:
    counts = Counter(
        (each.trial.case + f" ({name})" * report.is_comparison, each.trial.state, one_line(each.reason, 400))
        for name, score in report.setups
        for each in score.tried
        if each.trial.state in (TrialState.FAILED, TrialState.CUT, TrialState.BROKEN)
    )
    return [f"{case}, {count} {ending}: {reason}" for (case, ending, reason), count in counts.items()]


def _verdict(report: Report) -> str:
    whole = report.whole
    if not report.is_over:
        waits = f" The rest wait, since {report.halted_by}." if report.halted_by else ""
        return f"{whole.ended} of {counted(len(whole.tried), 'trial')} have ended.{waits}"
    if gap := report.difference:
        first, second = (name for name, _ in report.setups)
        points = f"{gap.value * 100:+.0f} points, 95% interval {gap.low * 100:+.0f} to {gap.high * 100:+.0f}"
        figures = f"{first} less {second} is {points}."
        if report.better:
            return f"On these cases {report.better} passes more often: {figures}"
        if report.is_too_small:
            return f"With under {LEAST_TRIALS} trials a side, any difference in quality is within the noise."
        if gap.low > 0 or gap.high < 0:
            return f"The broken trials could account for the difference in quality: {figures}"
        return f"The difference in quality is within the noise: {figures} More trials would narrow that."
    if not whole.tried:
        return "Its trials have been purged."
    short = [case for case, score in whole.by_case.items() if score.outcome is whole.outcome]
    return {
        Outcome.PASSED: f"Passed: {counted(len(short), 'case')}.",
        Outcome.FAILED: f"Failed: {one_line(', '.join(short), 300)}.",
        Outcome.INCONCLUSIVE: f"Inconclusive, for lack of verdicts: {one_line(', '.join(short), 300)}.",
    }[whole.outcome]
