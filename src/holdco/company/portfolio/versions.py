"""The holding changes an organisation only as a whole new version, which the founder sees as a diff."""

from difflib import unified_diff

from holdco.company import cards, organisation, units
from holdco.company.cards import Body, Card, Kind
from holdco.company.events import Event
from holdco.company.portfolio import designs, lives, thresholds
from holdco.names import task_label
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import listed
from holdco.workspace.layout import direction_file
from holdco.workspace.revisions import Data, patched, replace_file
from holdco.workspace.validation import read_text


def topic(direction: str) -> str:
    return f"version:{direction}"


def propose(tx: Tx, typed: str, design_task: int, reason: str) -> str:
    direction = units.find_direction(tx, typed)
    changes = _changes(tx, direction, design_task)
    if not changes:
        raise Refusal("no_change", f"{task_label(design_task)} would change nothing in {direction}.")
    body = Body(
        facts=f"Designed in {task_label(design_task)}. It changes {listed([*changes])}.",
        question=f"Adopt this version of the organisation of {direction}?",
        if_approved="Its files are changed exactly as shown. Its budget and its capabilities stay.",
        if_rejected="Nothing changes.",
        files={"changes.diff": tx.put_text(direction, _diff(changes))},
        terms={"design": design_task},
    )
    concerns = ["A new version of an organisation is yours to approve."]
    return thresholds.ask(tx, Kind.VERSION, direction, topic(direction), body, reason, concerns)


def adopt(tx: Tx, card: Card) -> None:
    """The files are written last, and are then put in force as any edit is."""
    body, direction = cards.body_of(tx, card), card.unit
    changes = _changes(tx, direction, body.terms["design"])
    shown = tx.artifact(direction, body.files["changes.diff"]).decode()
    # After a crash, some of them may already have been written.
    if any(tx.clean(_diff({path: change})) not in shown for path, change in changes.items()):
        raise Refusal(
            "stale", f"The files of {direction} have changed since {card.label} was raised. Reject it."
        )
    lives.note(tx, direction, Event.VERSION_ADOPTED, body.terms["reason"], design=body.terms["design"])
    texts = {}
    for path, (_, after) in changes.items():
        if tx.value("SELECT problem FROM settings_files WHERE path = ?", path):
            raise Refusal("invalid_settings", f"{path} has an edit that is not in force. Mend that first.")
        text = read_text(tx.root / path, path) if (tx.root / path).exists() else ""
        revision = tx.value("SELECT revision FROM settings_files WHERE path = ?", path)
        texts[tx.root / path] = patched(text, after | ({"revision": revision} if revision else {}))
    for file, text in texts.items():
        file.parent.mkdir(exist_ok=True)
        replace_file(file, text)


def _changes(tx: Tx, direction: str, design_task: int) -> dict[str, tuple[Data, Data]]:
    """Each file before and after."""
    design, author = designs.accepted(tx, design_task)
    files = designs.files_of(tx, direction, design, author)
    if lead := design.get("lead"):
        files[direction_file(direction)] = organisation.in_force(tx, direction_file(direction)) | {
            "lead": lead
        }
    return {
        path: (before, after)
        for path, after in files.items()
        if (before := organisation.in_force(tx, path)) != after
    }


def _diff(changes: dict[str, tuple[Data, Data]]) -> str:
    def lines(path: str, data: Data) -> list[str]:
        # Of the direction's own file only the lead can change, and the rest may move meanwhile.
        shown = (
            {key: data[key] for key in data if key == "lead"} if path.endswith("/direction.toml") else data
        )
        return patched("", shown).replace("\\n", "\n").splitlines(keepends=True)

    return "".join(
        line
        for path, (before, after) in changes.items()
        for line in unified_diff(lines(path, before), lines(path, after), f"a/{path}", f"b/{path}")
    )
