"""A trial's throwaway workspace: its frozen conditions, less all that acts or reaches out by itself."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import tomlkit

from holdco.company import edits, intake, memory, settings
from holdco.company.evaluations.conditions import NOT_OF_THE_DIRECTION, NOT_OF_THE_HOLDING, Conditions
from holdco.company.precedents import Decision
from holdco.company.settings import Settings
from holdco.names import direction_of
from holdco.store.transaction import Tx
from holdco.tools.repository import Repository
from holdco.workspace.case_schema import CaseFile, is_inside
from holdco.workspace.layout import HOLDING_FILE, Workspace, direction_file
from holdco.workspace.schema import TaskOrder
from holdco.workspace.secrets import Vault, file_of

_NOT_OF_THE_RULES = ("working_hours", "working_days")


def lay_out(
    copy: Workspace, real: Workspace, vault: Vault, conditions: Conditions, files: Mapping[str, bytes]
) -> None:
    direction, case = direction_of(conditions.unit), CaseFile.model_validate(conditions.case)
    work = f"directions/{direction}/work"
    contents = {f"{work}/{path}": each for path, each in _committed(real, conditions, case.commit)}
    contents |= {**files, **{f"{work}/{path}": text.encode() for path, text in case.files.items()}}
    contents = {path: each for path, each in contents.items() if not vault.found_in(each)}
    for path, data in _harmless(real, conditions.settings, direction).items():
        if path.endswith(".toml"):
            contents[path] = tomlkit.dumps(data).encode()
    for path, content in contents.items():
        (copy.root / path).parent.mkdir(parents=True, exist_ok=True)
        (copy.root / path).write_bytes(content)
        if content.startswith(b"#!"):
            (copy.root / path).chmod(0o755)
    copy.make_state_folder()


def add_task(tx: Tx, copy: Workspace, conditions: Conditions, decisions: Sequence[Decision]) -> int:
    """The task ends at the founder's acceptance, where its result is held to the case."""
    tx.run_each(
        "INSERT INTO settings_files (path, in_force) VALUES (?, ?)",
        [
            (path, json.dumps(data))
            for path, data in conditions.settings.items()
            if path.startswith("servers/")
        ],
    )
    settings.reload(tx)
    edits.synchronise(tx, copy)
    case = CaseFile.model_validate(conditions.case)
    for each in decisions:
        tx.run("INSERT INTO decisions VALUES (?,?,?,?,?,?,?,?,?)", *each._replace(card=None, revoked_at=None))
    for text in case.memory:
        memory.add(tx, direction_of(conditions.unit), None, text)
    order = TaskOrder.model_validate(conditions.order | {"founder_accepts": True})
    return intake.add_task(tx, conditions.unit, order, attachments=case.attachments)


def settings_of(conditions: Conditions) -> Settings:
    return Settings({path: json.dumps(data) for path, data in conditions.settings.items()})


def _harmless(real: Workspace, frozen: dict[str, Any], direction: str) -> dict[str, Any]:
    holding = _without(frozen[HOLDING_FILE], NOT_OF_THE_HOLDING)
    if holding.get("unconfined") == "everything":
        holding["unconfined"] = "checks"
    whole = frozen[direction_file(direction)]
    # With nothing installed, the direction's own checks could only fail.
    own = _without(whole, NOT_OF_THE_DIRECTION + ("checks",) * bool(whole.get("setup")))
    own["sandbox"] = sandbox = _without(own.get("sandbox", {}), ("network", "ports"))
    sandbox["toolchains"] = [str(file_of(real.root, each)) for each in sandbox.get("toolchains", [])]
    for file in (holding, own):
        file["rules"] = _without(file.get("rules", {}), _NOT_OF_THE_RULES)
    return frozen | {HOLDING_FILE: holding, direction_file(direction): own}


def _without(table: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if key not in keys}


def _committed(real: Workspace, conditions: Conditions, commit: str | None) -> Iterator[tuple[str, bytes]]:
    """Personal data is left out: no reading of it in a trial would be on the real record."""
    if not commit:
        return
    direction = direction_of(conditions.unit)
    repository, authority = (
        Repository(real.repository(direction)),
        settings_of(conditions).authority(direction),
    )
    tree = repository.tree(commit)
    with repository.contents() as content_of:
        for path, entry in tree.items():
            if entry.startswith("100") and is_inside(path) and not authority.is_personal(path):
                yield path, content_of(entry)
