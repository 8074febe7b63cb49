"""A Claude Code subagent file, read as a role. What cannot be said exactly is narrowed, or listed."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from holdco.capabilities import BUILT_IN, FETCH, READ, RUN, SEARCH, WRITE, Capability
from holdco.text import one_line
from holdco.workspace import front_matter

TOOLS = {
    **{"read": READ, "notebookread": READ, "bash": RUN, "webfetch": FETCH, "websearch": SEARCH},
    **dict.fromkeys(("write", "edit", "multiedit", "notebookedit"), WRITE),
}
LOOKING = ("grep", "glob", "ls")  # they come with read_file, and cannot be had without it
WITHOUT_EFFECT = (READ, FETCH, SEARCH)
INSTEAD = {
    **dict.fromkeys(("task", "agent"), "only a lead gives out work"),
    "askuserquestion": "executors and planners always have ask_founder",
    "skill": "a role loads the skills that its file names",
    "hooks": "they are not run, so whatever they blocked is no longer blocked",
    "mcpservers": "declare servers in holding.toml",
    "maxturns": "set rules.turns_per_run",
    "effort": "set it on the model, in holding.toml",
    "permissionmode": "capabilities and cards decide what it may do",
    "memory": "a role's memory is in the store: see `holdco memory`",
    "isolation": "every task works on its own copy",
}
SPELLINGS = {"allowedtools": "tools"}  # a skill's key, often used here by mistake
MAPPED = ("name", "description", "tools", "disallowedtools", "model", "skills")
NARROWING = ("tools", "disallowedtools", "permissionmode")  # to lose one is to gain authority

_TOOL = re.compile(r"([^\s,;()\[\]\"']+)(?:[ \t]*\(((?:[^()]|\([^()]*\))*)\))?")


@dataclass(frozen=True)
class Surroundings:
    """What the workspace has for a subagent's names to be mapped to."""

    models: Mapping[str, str]  # each one's id at its provider
    server_tools: Mapping[tuple[str, str], str]  # the capability of each server's tool
    has_skill: Callable[[str], bool]


@dataclass
class Subagent:
    name: str
    instructions: str
    model: str = "default"
    capabilities: list[str] = field(default_factory=list)
    skills: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # mapped, but not exactly
    unmapped: list[str] = field(default_factory=list)


def read_subagent(text: str, file_stem: str, around: Surroundings) -> Subagent:
    """Raises ValueError, with a sentence."""
    opening, body = front_matter.split(text)
    said, written = _fields(opening)
    if not isinstance(description := said.get("description", ""), str) or not (body or description):
        raise ValueError("it needs instructions after its front matter, and a `description` that is text.")
    name = "-".join(re.findall(r"\w+", str(said.get("name") or file_stem).lower()))
    # Leads choose by the first words. The examples that follow teach another program when to delegate.
    purpose = " ".join(re.split(r"\\n|<example>|\bExamples?:", description)[0].split())
    found = Subagent(name, f"{purpose}\n\n{body}".strip() + "\n")
    _map_tools(found, said, around)
    _map_model(found, str(said.get("model") or "inherit"), around.models)
    for skill, _ in _names(said.get("skills", "")):
        if around.has_skill(skill):
            found.skills.append(skill)
        else:
            found.unmapped.append(f"The skill {skill}: copy its folder to skills/, and import again.")
    for key in said:
        if key not in MAPPED and (key, said[key]) != ("permissionmode", "plan"):
            found.unmapped.append(f"The key {written[key]}: {INSTEAD.get(key, 'a role has none like it')}.")
    return found


def _fields(opening: str) -> tuple[dict[str, Any], dict[str, str]]:
    """The values by plain key, and how each key was written."""
    said: dict[str, Any] = {}
    written = {}
    for spelled, value in front_matter.entries(opening):
        key = _plain(str(spelled))
        if key in said and key in (*MAPPED, *NARROWING):
            raise ValueError(f"it gives `{spelled}` twice.")
        said[key], written[key] = value, one_line(str(spelled), 40)
    for spelled in re.findall(r"(?m)^[ \t]+([\w-]+)[ \t]*:", opening):
        if _plain(spelled) in NARROWING and _plain(spelled) not in said:
            raise ValueError(
                f"its `{spelled}:` is indented, and would be lost. Move it to the start of its line."
            )
    if not said.keys() & {"name", "description"}:
        raise ValueError("its front matter has no `name` and no `description`, so it is not a subagent.")
    return said, written


def _plain(spelled: str) -> str:
    key = re.sub(r"[-_]", "", spelled.lower())
    return SPELLINGS.get(key, key)


def _names(value: Any) -> list[tuple[str, str | None]]:
    """From `A, B(x)`, `A B` or a YAML list: each name with its pattern."""
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        value = ", ".join(value)
    if not isinstance(value, str) or re.search(r"[()]", _TOOL.sub("", value)):
        raise ValueError(f"{one_line(str(value), 60)} is not a list such as Read, Grep, Bash(git diff *).")
    return [(each[1], each[2]) for each in _TOOL.finditer(value) if each[1] != "-"]


def _map_tools(found: Subagent, said: dict[str, Any], around: Surroundings) -> None:
    listed = _names(said.get("tools", "*"))
    held: list[Capability] = []
    if listed in ([("*", None)], [("all", None)], [("All", None), ("tools", None)]):
        held, listed = [*map(Capability, BUILT_IN)], []
        found.notes.append("It names no tools, so it gets the built-in ones, and no action or server's tool.")
    for tool, pattern in listed:
        try:
            held += _capabilities(tool, pattern, around) if tool.lower() not in LOOKING else []
        except ValueError as error:
            found.unmapped.append(f"The tool {_spelled(tool, pattern)}: {error}.")
    named = {tool.lower() for tool, _ in listed}
    if not any(each.name == READ for each in held):
        looking = (tool for tool, _ in listed if tool.lower() in LOOKING)
        found.unmapped += (
            f"The tool {tool}: it comes only with read_file, which is more." for tool in looking
        )
    for tool, pattern in _names(said.get("disallowedtools", "")):
        held = _without(found, held, tool, pattern, around)
    if said.get("permissionmode") == "plan":
        held = [each for each in held if each.name in WITHOUT_EFFECT]
        found.notes.append("Its permissionMode is plan, so it only reads.")
    if named and any(each.name == WRITE for each in held):
        found.notes.append("write_file lets it create, edit and delete files in its task's copy.")
    found.capabilities = [*dict.fromkeys(map(str, held))]


def _without(
    found: Subagent, held: list[Capability], tool: str, pattern: str | None, around: Surroundings
) -> list[Capability]:
    """A role cannot hold all but a part of a capability, so it loses the whole."""
    barred: Collection[str] = _server_tools(tool, around) or [TOOLS.get(tool.lower(), "")]
    if tool.lower() in LOOKING:
        barred = [READ]
    elif tool.lower() in ("*", "all"):
        barred = [each.name for each in held]
    if lost := dict.fromkeys(each.name for each in held if each.name in barred):
        found.notes.append(f"{_spelled(tool, pattern)} is disallowed, so it gets no {' or '.join(lost)}.")
    return [each for each in held if each.name not in lost]


def _capabilities(tool: str, pattern: str | None, around: Surroundings) -> list[Capability]:
    if tool.startswith("mcp__"):
        if pattern is not None or not (names := _server_tools(tool, around)):
            raise ValueError("no server in holding.toml has it. Declare and class it, and import again")
        return [*map(Capability, names)]
    if not (name := TOOLS.get(tool.lower())):
        raise ValueError(INSTEAD.get(tool.lower(), "holdco has none like it"))
    if pattern is None:
        return [Capability(name)]
    patterns = [pattern := pattern.strip()]
    if name == RUN:
        plain = re.sub(r"[?\[]", r"[\g<0>]", pattern)  # only * is a wildcard there
        patterns = [plain[:-2], f"{plain[:-2]} *"] if plain.endswith((":*", " *")) else [plain]
    elif name == FETCH and pattern.startswith("domain:"):
        patterns = [pattern.removeprefix("domain:")]
    elif name in (FETCH, SEARCH):
        raise ValueError("its pattern cannot be read")
    return [Capability.parse(f"{name}({each})") for each in patterns]


def _server_tools(tool: str, around: Surroundings) -> list[str]:
    return [
        capability
        for (server, name), capability in around.server_tools.items()
        if tool in ("mcp__*", f"mcp__{server}", f"mcp__{server}__*", f"mcp__{server}__{name}")
    ]


def _spelled(tool: str, pattern: str | None) -> str:
    return one_line(tool if pattern is None else f"{tool}({pattern})", 80)


def _map_model(found: Subagent, wanted: str, models: Mapping[str, str]) -> None:
    if (wanted := wanted.strip().lower().removesuffix("[1m]")) == "inherit":
        return
    exact = [name for name, model in models.items() if wanted in (name.lower(), model.lower())]
    family = [name for name, model in models.items() if wanted in re.split(r"\W", model.lower())]
    if matches := exact or sorted(family, key=lambda name: name != found.model):
        found.model = matches[0]
    else:
        found.unmapped.append(f"The model {one_line(wanted, 60)}: holding.toml has none, so it uses default.")
