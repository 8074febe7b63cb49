"""The cases that a version must pass, and telling it how they came out."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from holdco.company import settings, units
from holdco.company.evaluations import cases, records
from holdco.company.evaluations.cases import Case
from holdco.company.evaluations.conditions import NOT_OF_THE_DIRECTION, NOT_OF_THE_HOLDING
from holdco.company.evaluations.records import Evaluation, Outcome, Trial, TrialState
from holdco.company.settings import Settings
from holdco.company.versions import proofs, versions
from holdco.company.versions.proofs import Result
from holdco.company.versions.versions import Change, Version
from holdco.names import HOLDING
from holdco.store.transaction import Tx
from holdco.text import listed, one_line
from holdco.workspace.layout import HOLDING_FILE, folder_of

RESULTS = {
    Outcome.PASSED: Result.PASSED,
    Outcome.FAILED: Result.FAILED,
    Outcome.INCONCLUSIVE: Result.UNPROVEN,
}


class Proof(NamedTuple):
    cases: list[Case]
    gaps: list[str]  # why passing them all would not be enough


def open_directions(tx: Tx, now: Settings) -> list[str]:
    return [each for each in now.directions if not units.is_closed(tx, each)]


def needed_by(tx: Tx, version: Version, then: Settings) -> Proof:
    """A changed role needs a case of its own, a chain's, and one for each workflow that names it."""
    directions = open_directions(tx, then) if version.direction == HOLDING else [version.direction]
    found, unreadable = cases.read(tx.root, directions)
    now, changes = settings.current(tx), versions.changes_of(tx, version.id)
    broken = [case for case in found if cases.misfit(now, case) and cases.misfit(then, case)]
    faulty = {label.partition("/")[0] for label in unreadable} | {case.direction for case in broken}
    gaps = [f"A case of {direction} is not valid: see `holdco check`." for direction in sorted(faulty)]
    paths = _paths(changes)
    chosen = [
        case
        for case in found
        if case not in broken and paths & (cases.paths_used(then, case) | cases.paths_used(now, case))
    ]
    chains = [case for case in chosen if not case.file.role]
    subjects = versions.subjects(tx, version.id)
    for role in subjects.roles:
        if not any(case.file.role == role for case in chosen):
            gaps.append(f"The role {role} has no case of its own.")
        if not any(
            path in cases.paths_used(then, case) for case in chains for path in paths if _is(path, role)
        ):
            gaps.append(f"No chain that {role} is part of has a case.")
    routes = {(case.direction, case.file.task.route) for case in chains}
    for direction in directions:
        for name, workflow in then.workflows(direction).items():
            path = then.workflow_path(direction, name)
            is_touched = path in paths or (path and workflow.named_roles.intersection(subjects.roles))
            if is_touched and (direction, name) not in routes:
                gaps.append(f"The workflow {name} of {direction} has no case.")
    gaps += _beyond_trials(changes)
    return Proof(chosen, gaps + ["No chain has a case."] * (subjects.is_general and not chains))


def covered_by(tx: Tx, chosen: Sequence[Case]) -> dict[int, list[str]]:
    """The versions in force that have not passed, and all of whose cases are among these."""
    now = settings.current(tx)
    every, _ = cases.read(tx.root, open_directions(tx, now))
    used = {case.label: cases.paths_used(now, case) for case in every}
    labels, covered = {case.label for case in chosen}, {}
    for version in versions.where(tx, "state = 'applied' AND proof != 'passed'"):
        paths = _paths(versions.changes_of(tx, version.id))
        own = [label for label, its in used.items() if its & paths]
        if own and labels.issuperset(own) and not proofs.is_superseded(tx, version, tx.head.seq + 1):
            covered[version.id] = own
    return covered


def report(tx: Tx, evaluation: Evaluation, ended: Sequence[Trial]) -> None:
    for version, labels in json.loads(evaluation.covers).items():
        _tell(tx, int(version), evaluation, [each for each in ended if each.case in labels])
    if evaluation.version:
        _tell(tx, evaluation.version, evaluation, ended)


def is_overtaken(tx: Tx, evaluation: Evaluation, ended: Sequence[Trial]) -> bool:
    """Two proposals may each pass alone and fail together."""
    if not evaluation.version or records.outcome_of(ended) is not Outcome.PASSED:
        return False
    version = versions.get(tx, evaluation.version)
    others = "origin = 'proposal' AND applied_seq > ?1 AND ('holding' IN (direction, ?2) OR direction = ?2)"
    return bool(versions.where(tx, others, evaluation.since_seq, version.direction))


def _tell(tx: Tx, version: int, evaluation: Evaluation, ended: Sequence[Trial]) -> None:
    """The holding's record names no direction's case."""
    result, is_shared = RESULTS[records.outcome_of(ended)], versions.get(tx, version).direction == HOLDING
    passes = defaultdict[str, list[bool]](list)
    for each in ended:
        passes[each.direction if is_shared else each.name].append(each.state == TrialState.PASSED)
    worst_first = sorted(passes.items(), key=lambda each: all(each[1]))
    scores = [f"{name} {sum(own)}/{len(own)}" for name, own in worst_first]
    source = evaluation.label + " (scripted)" * evaluation.is_scripted
    told = [f"Trials passed in {source}: {one_line(', '.join(scores), 400)}."]
    if lacks_verdicts := result is Result.UNPROVEN:
        told.append("Some were cut short or broken.")
    gaps = evaluation.gaps or " ".join(_beyond_trials(versions.changes_of(tx, version)))
    if gaps and result is not Result.FAILED:
        result, told = Result.UNPROVEN, [*told, gaps]
    proofs.receive(tx, version, proofs.Outcome(result, " ".join(told), evaluation.id, lacks_verdicts))


def _beyond_trials(changes: Sequence[Change]) -> Iterator[str]:
    for change in (each for each in changes if each.old and not folder_of(each.path)):
        left_out = NOT_OF_THE_HOLDING if change.path == HOLDING_FILE else NOT_OF_THE_DIRECTION
        if untried := [key for key in left_out if change.before.get(key) != change.after.get(key)]:
            yield f"No trial can show the effect of {listed(untried)}."


def _is(path: str, role: str) -> bool:
    return folder_of(path) == "roles" and path.endswith(f"/{role}.toml")


def _paths(changes: Sequence[Change]) -> set[str]:
    """A skill counts as a whole."""
    return {re.sub(r"^((?:directions/[^/]+/)?skills/[^/]+)/.*", r"\1", each.path) for each in changes}
