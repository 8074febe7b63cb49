"""Putting findings together: by direction, role and stage, and then by the words that their reasons share."""

import re
from collections import defaultdict
from collections.abc import Sequence

from holdco.company.cards import Kind
from holdco.company.portfolio.likeness import words
from holdco.company.weekly.findings import Finding

ALIKE = 0.4  # the share of the shorter reason's words that the other must have
MOST_PER_STAGE = 20  # further reasons join the nearest group, which bounds the work


def group(findings: Sequence[Finding]) -> list[list[Finding]]:
    """Those that touch the most tasks come first."""
    by_place = defaultdict[tuple[str, str, str], list[tuple[frozenset[str], list[Finding]]]](list)
    last_rejected: dict[int | None, list[Finding]] = {}
    for finding in findings:
        if finding.stage == Kind.STUCK and finding.task in last_rejected:  # it is what those led to
            last_rejected[finding.task].append(finding)
            continue
        known = by_place[finding.direction, finding.role, finding.stage]
        said = words(re.sub(r"\bT-\d+|\d+", "", finding.reason))
        share, members = max(
            ((_shared(said, theirs), members) for theirs, members in known),
            key=lambda pair: pair[0],
            default=(0, []),
        )
        if share < ALIKE and len(known) < MOST_PER_STAGE:
            known.append((said, members := []))
        members.append(finding)
        if not finding.is_escalation:
            last_rejected[finding.task] = members
    groups = (members for known in by_place.values() for _, members in known)
    return sorted(groups, key=lambda each: (-len({one.task for one in each}), -len(each), each[0].seq))


def _shared(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / min(len(one), len(other)) if one and other else float(one == other)
