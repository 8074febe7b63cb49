"""An item of the weekly pack: a card with a change for each mark, and what approving it does."""

import json
from dataclasses import asdict

from holdco.company import cards, precedents, tasks
from holdco.company.cards import Body, Card, Kind
from holdco.company.versions import proposals
from holdco.company.weekly import changes, findings, groups, marking
from holdco.company.weekly.changes import Change
from holdco.company.weekly.groups import Group, Mark
from holdco.names import FOUNDER, RUNTIME, review_label, task_label
from holdco.store.transaction import Tx
from holdco.text import listed

_CODES_GROUNDS = {
    Mark.EXECUTOR: "nothing in the record points elsewhere",
    Mark.CRITERION: "the judge asked for a new plan, or doubted the criterion",
    Mark.HANDOFF: "the work was sent back a step, or its role lacked something that it had to be told",
    Mark.SOURCE: "the reasons doubt a source",
}


def topic(group: Group) -> str:
    return f"weekly:{group.id}"


def raise_item(tx: Tx, group: Group) -> None:
    suggested, found = Mark(group.mark), marking.evidence(tx, group)
    advice = json.loads(tx.artifact(group.direction, group.advice)) if group.advice else {}
    offered: dict[str, Change] = {}
    options = {}
    for mark in sorted(Mark, key=lambda each: each is not suggested):
        line = (mark is suggested and advice.get("rule")) or changes.WORDING[mark]
        change = Change(group.direction, changes.role_to_change(found, mark), line)
        named = mark.words + ", as suggested" * (mark is suggested)
        if why := changes.objection(tx, change):
            options[mark.value] = f"{named}. No change: {why}"
        else:
            offered[mark.value] = change
            whose = f"a copy of {change.role}" if changes.is_copy(tx, change) else change.role
            options[mark.value] = f"{named}. Adds a line to {whose}"
    quotes = (
        marking.quotes(found)
        if findings.is_quotable(tx, group.direction)
        else [f"The reasons are not quoted, since {group.direction} has personal data."]
    )
    among = f", in {listed([*map(task_label, group.tasks)])}" if group.tasks else ""
    grounds = advice.get("reason") or f"{_CODES_GROUNDS[suggested]}."
    proposed = offered.get(suggested)
    costs = {
        each.role: f" {changes.cost_of_copy(tx, each)}"
        for each in offered.values()
        if changes.is_copy(tx, each)
    }
    then = f", and give {proposed.role} this rule? “{proposed.line}”" if proposed else "?"
    if proposed:  # beside the question, which is seen without scrolling
        then += costs.pop(proposed.role, "")
    body = Body(
        facts="\n".join(
            [
                f"{review_label(group.review)}: {group.summary}{among}.",
                f"Marked by {_marker(tx, group)}: {grounds}",
                *quotes,
            ]
        ),
        question=f"Mark this as {suggested.words}{then}",
        if_approved="The mark is kept as a decision, and its diff becomes a version, which must first pass "
        f"any cases that {group.direction} has for the role. Another option takes that mark's diff instead."
        + "".join(costs.values()),
        if_rejected="Nothing changes.",
        options=options,
        files={f"{mark}.diff": tx.put_text(group.direction, each.diff) for mark, each in offered.items()},
        terms={
            "group": group.id,
            "marked_by": group.marked_by,
            "tasks": len(group.tasks),
            "changes": {mark: asdict(each) for mark, each in offered.items()},
        },
    )
    title = f"{suggested.words.capitalize()}: {group.summary}"
    card = cards.raise_card(tx, Kind.WEEKLY, "checkpoint", group.direction, topic(group), title, body)
    tx.update("weekly_groups", group.id, {"card": card.id})


def _marker(tx: Tx, group: Group) -> str:
    if not group.task:
        return "code"
    task = tasks.get(tx, group.task)
    if group.marked_by == RUNTIME:
        return f"code, as {task.label} gave no mark"
    return f"the role {group.marked_by}, in {task.label}"


def approve(tx: Tx, card: Card, body: Body) -> None:
    """Later runs are told of decisions, so this one leaves out the rule, which only its version may bring."""
    (group,) = groups.where(tx, "id = ?", body.terms["group"])
    mark = Mark(card.option or group.mark)
    marked_by = group.marked_by if mark == group.mark else FOUNDER
    finding = f"{review_label(group.review)} marks {group.summary} as {mark.words}."
    version, outcome = None, "No rule is changed."
    change = Change(**terms) if (terms := body.terms["changes"].get(mark)) else None
    if change and (why := changes.objection(tx, change)):  # another item may have added the same line
        outcome = f"No rule is changed, since {why}."
    elif change:
        wanted = {change.path: changes.changed_keys(tx, change)}
        with tx.acting_as(marked_by):
            proposed = proposals.propose(tx, group.direction, wanted, finding, card=card.id)
        version, outcome = proposed.id, f"{proposed.label} proposes a change to {change.role}."
    grounds = "\n".join(filter(None, [body.facts, card.note and f"Your note: {card.note}"]))
    decision = precedents.keep(tx, group.direction, f"{finding} {outcome}", grounds, FOUNDER, card.id)
    decided = {"mark": mark.value, "marked_by": marked_by, "decision": decision.id, "version": version}
    tx.update("weekly_groups", group.id, decided)
