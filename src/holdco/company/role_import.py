"""Role files made from Claude Code subagent files."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from holdco.capabilities import Capability, held_within
from holdco.company.settings import Settings, built_in_roles
from holdco.names import FOUNDER, HOLDING, RUNTIME
from holdco.refusal import Refusal
from holdco.text import counted, one_line
from holdco.workspace.layout import valid_name
from holdco.workspace.schema import RoleFile
from holdco.workspace.server_schema import ServerTool
from holdco.workspace.skills import find_skill
from holdco.workspace.subagents import Subagent, Surroundings, read_subagent
from holdco.workspace.validation import invalid, read_text, validate


@dataclass(frozen=True)
class Imported:
    subagent: Subagent
    path: str  # in the workspace
    text: str


def convert_all(
    now: Settings,
    root: Path,
    sources: Sequence[Path],
    unit: str,
    duty: str,
    may_replace: bool,
    mask: Callable[[str], str],
) -> list[tuple[Path, Imported]]:
    """Each with its source, or else one refusal that names every file at fault. Writes nothing."""
    done: dict[str, tuple[Path, Imported]] = {}
    refused = []
    for source in dict.fromkeys(sources):
        try:
            each = convert(now, root, source, unit, duty)
            if (name := each.subagent.name) in done:
                raise Refusal("exists", f"{source}: {done[name][0]} has the name {name} too.")
            if not may_replace and (name in now.roles(unit) or (root / each.path).exists()):
                raise Refusal("exists", f"{source}: there is already a role {name}. Use --replace.")
            if mask(each.text) != each.text:
                raise Refusal("holds_secret", f"{source}: it holds the value of a secret. Take that out.")
        except Refusal as refusal:
            refused.append(refusal.sentence)
            continue
        done[name] = source, each
    if refused:
        count = f"{counted(len(refused), 'file')} cannot be imported."
        raise Refusal("not_imported", "\n".join([count, *refused, "Nothing was imported."]))
    return list(done.values())


def convert(now: Settings, root: Path, source: Path, unit: str, duty: str) -> Imported:
    """Writes nothing. `unit` is a direction, or the holding for a shared role."""
    import tomlkit

    def has_skill(name: str) -> bool:
        try:
            return bool(find_skill(root, unit, name))
        except Refusal:
            return False

    models = {name: each.label for name, each in now.holding.models.items() if now.allows_model(unit, name)}
    text = read_text(source, str(source))
    try:
        found = read_subagent(text, source.stem, Surroundings(models, _server_tools(now), has_skill))
        if found.name in (*built_in_roles(), HOLDING, FOUNDER, RUNTIME):
            found.notes.append(f"holdco has its own {found.name}, which stays as it is.")
            found.name += "-imported"
        valid_name(found.name)
    except ValueError as error:
        raise invalid(str(source), f"{str(error).rstrip('.')}.") from None
    held = now.authority(unit).listed()
    if cut := [each for each in found.capabilities if not held_within(held, Capability.parse(each))]:
        above = "the mandate" if unit == HOLDING else unit
        found.notes.append(f"It gets no more of {', '.join(cut)} than {above} holds, which is less.")
    # Always a list of capabilities, since none would mean all; and on request, so that it replaces nobody.
    data = {"duty": duty, "on_request": True, "model": found.model, "capabilities": found.capabilities}
    data |= {"grants": found.capabilities} if duty == "lead" else {}  # likewise
    data |= {"skills": found.skills} if found.skills else {}
    validate(RoleFile, data | {"instructions": found.instructions}, str(source))
    remarks = [f"Imported from {source.name}.", *(f"Not mapped. {each}" for each in found.unmapped)]
    comments = "".join(f"# {one_line(each)}\n" for each in remarks)
    folder = "roles" if unit == HOLDING else f"directions/{unit}/roles"
    whole = f"{comments}{tomlkit.dumps(data)}instructions = {_multiline(found.instructions)}\n"
    return Imported(found, f"{folder}/{found.name}.toml", whole)


def _server_tools(now: Settings) -> dict[tuple[str, str], str]:
    tools = ((name, each) for name, each in now.holding.actions.items() if isinstance(each, ServerTool))
    return {(each.server_name, each.listed.name): name for name, each in tools}


def _multiline(text: str) -> str:
    """JSON's escapes are TOML's, but for DEL."""
    lines = (
        json.dumps(line, ensure_ascii=False)[1:-1].replace("\x7f", "\\u007f") for line in text.split("\n")
    )
    return '"""\n' + "\n".join(lines) + '"""'
