"""What becomes of a version when its evaluation ends, or when the founder decides its card."""

from dataclasses import dataclass
from enum import StrEnum

from holdco.company import cards, organisation, settings, units
from holdco.company.cards import Body, Card, Kind
from holdco.company.events import Event
from holdco.company.portfolio import lives
from holdco.company.versions import loosening, versioning, versions
from holdco.company.versions.versions import Change, Proof, State, Version
from holdco.names import HOLDING
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import listed, quoted
from holdco.workspace.layout import folder_of
from holdco.workspace.masking import masked


class Result(StrEnum):
    PASSED = "passed"  # the cases of the changed roles, and those of the whole chain
    FAILED = "failed"
    UNPROVEN = "unproven"  # some of them are missing, or could not be run


@dataclass(frozen=True)
class Outcome:
    result: Result
    summary: str
    evaluation: int | None = None
    lacks_verdicts: bool = False  # trials were cut short or broken


def receive(tx: Tx, version_id: int, outcome: Outcome) -> Version:
    """A proposal is applied, refused or put on a card. Any other version only gets its mark."""
    version = versions.get(tx, version_id)
    if outcome.result is not Result.UNPROVEN or version.proof == Proof.UNEVALUATED:
        proof = Proof.UNEVALUATED if outcome.result is Result.UNPROVEN else Proof(outcome.result)
        found = {
            "evidence": tx.clean(outcome.summary),
            "evaluation": outcome.evaluation or version.evaluation,
        }
        version = versions.update(tx, version, proof=proof.value, **found)
    versions.note(tx, version, Event.VERSION_EVALUATED, f"{outcome.result}. {outcome.summary}")
    if version.state != State.EVALUATING:
        return version
    if outcome.result is Result.FAILED:
        return _drop(tx, version, State.REFUSED, "its cases did not pass")
    try:
        with tx.savepoint():
            _require_unchanged(tx, version)
            version = _with_present_concerns(tx, version)
            # An approval that was given beforehand was for a version that passes the cases there are.
            needs_founder = version.remarks or outcome.result is Result.UNPROVEN
            if outcome.lacks_verdicts or (needs_founder and not version.card):
                return ask(tx, version, version.evidence)
            return apply(tx, version)
    except Refusal as refusal:
        version = versions.update(tx, version, remarks=tx.clean(refusal.sentence))
        return _drop(tx, version, State.STALE, refusal.sentence)


def ask(tx: Tx, version: Version, evidence: str) -> Version:
    changes, direction = versions.changes_of(tx, version.id), version.direction
    said = version.reason and f"{version.author} says: {quoted(version.reason)}"
    body = Body(
        facts="\n".join(filter(None, [f"The change: {version.summary}.", version.remarks, evidence, said])),
        question=f"Adopt {version.label}, a new version of {direction}?",
        if_approved="Its files are changed exactly as shown. Its budget and its capabilities stay.",
        if_rejected="Nothing changes.",
        files={"changes.diff": tx.put_text(direction, versions.diff_of(changes))},
        terms={
            **{"version": version.id, "is_proven": version.proof == Proof.PASSED, "usd": 0},
            **{"asker": version.author, "reason": version.reason},
        },
    )
    is_design = tx.value("SELECT unit FROM tasks WHERE id = ?", version.task) == HOLDING
    topic = f"version:{version.id}" if is_design else f"{cards.OWN_PROPOSAL}{version.id}"
    title = f"Adopt {version.label} of {direction}: {version.summary}"
    card = cards.raise_card(tx, Kind.VERSION, "canon", direction, topic, title, body, actor=version.author)
    return versions.update(tx, version, state=State.ASKING.value, card=card.id)


def approve(tx: Tx, card: Card) -> None:
    if not (found := _on(tx, card)):
        raise Refusal("stale", f"The version on {card.label} is no longer waiting. Reject it.")
    try:
        _require_unchanged(tx, found[0])
    except Refusal as refusal:
        raise Refusal(refusal.code, f"{refusal.sentence} Reject {card.label}.") from None
    apply(tx, found[0])


def reject(tx: Tx, card: Card) -> None:
    for version in _on(tx, card):
        _drop(tx, version, State.REJECTED, card.note or f"{card.label} was rejected")


def _on(tx: Tx, card: Card) -> list[Version]:
    return versions.where(tx, f"{versions.IS_OPEN} AND card = ?", card.id)


def apply(tx: Tx, version: Version) -> Version:
    files = versions.files_under(tx, version.id)
    version = versions.mark_applied(tx, version)
    organisation.rewrite(tx, files, version.id)
    if version.direction != HOLDING:
        lives.note(tx, version.direction, Event.VERSION_ADOPTED, version.summary, version=version.id)
    return version


def _drop(tx: Tx, version: Version, state: State, why: str) -> Version:
    versions.note(tx, version, Event.VERSION_DROPPED, why)
    return versions.update(tx, version, state=state.value)


def _require_unchanged(tx: Tx, version: Version) -> None:
    """Of a direction's own file only the keys that it sets count, since its budget moves all the time."""
    units.find_open(tx, version.direction)
    now, moved = settings.current(tx), []
    mask = versioning.mask_of(tx, now)
    for change in versions.changes_of(tx, version.id):
        present = masked(now.data(change.path) or now.inherited(change.path) or {}, mask)
        before, after = change.before, change.after
        keys = [
            k for k in present | before | after if folder_of(change.path) or before.get(k) != after.get(k)
        ]
        if any(present.get(key) != before.get(key) for key in keys):
            moved.append(change.path)
    if moved:
        raise Refusal("stale", f"Its files have changed since {version.label} was proposed: {listed(moved)}.")


def _with_present_concerns(tx: Tx, version: Version) -> Version:
    """What was a tightening may have become a loosening, if the holding's own rules have moved."""
    now, remarks = settings.current(tx), version.remarks.splitlines()
    for path, data in versions.files_under(tx, version.id).items():
        remarks += loosening.concerns(now, Change(path, now.data(path), data, now.inherited(path)))
    return versions.update(tx, version, remarks=tx.clean("\n".join(dict.fromkeys(remarks))))


def is_superseded(tx: Tx, version: Version, since_seq: int) -> bool:
    """A later version has changed one of its files, so what ran was not what it made."""
    return bool(
        tx.value(
            "SELECT 1 FROM version_files AS own JOIN version_files AS later USING (path)"
            " JOIN versions ON id = later.version"
            " WHERE own.version = ? AND applied_seq > ? AND applied_seq < ?",
            *(version.id, version.applied_seq, since_seq),
        )
    )
