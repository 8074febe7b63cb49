"""Writes reference.md from the commands, keys, settings and tools: python docs/make_reference.py"""

import inspect
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click
from pydantic import BaseModel

from holdco.cli.main import holdco
from holdco.cockpit import keys
from holdco.cockpit.keymap import Action, actions_of, name_of_screen
from holdco.cockpit.remapping import every_screen
from holdco.models import script
from holdco.runtime.role_tools.offers import TOOLS
from holdco.workspace import case_schema, schema, workflow_schema

Schema = dict[str, Any]

TARGET = Path(__file__).with_name("reference.md")
# Any other class whose name ends in File is listed too, under its own name.
FILE_NAMES = {
    "HoldingFile": "holding.toml",
    "DirectionFile": "directions/NAME/direction.toml",
    "RoleFile": "roles/NAME.toml",
    "WorkflowFile": "workflows/NAME.toml",
    "CaseFile": "directions/NAME/cases/NAME.toml",
    "ScriptFile": "rehearsal.toml",
}
STORE_ONLY = (schema.TemporaryFile,)
TYPE_WORDS = {"string": "text", "integer": "whole number", "boolean": "true or false"}
OPENING = """\
# Reference

Generated from the code by `python docs/make_reference.py`. Change the code, not this page.

[Commands](#commands) · [Keys](#keys) · [Settings](#settings) · [Tools](#tools)"""
COMMANDS_OPENING = """\
## Commands

Every command works with or without a running runtime, and first applies valid edits to the settings files.
The exit status is 0 when done, 1 when refused or failed, and 2 for wrong usage. Errors go to stderr."""
KEYS_OPENING = """\
## Keys

Each can be [remapped](keys.md#your-own-keys) by the name of its action: on every screen that has it, or on
one as `SCREEN.ACTION`. The first screen is `board`."""
TOOLS_OPENING = """\
## Tools

A run is offered the tools of its duty for which it holds the capability. Paths are relative to the task's
copy of the work folder. An executor also gets one tool for each action that it holds."""


def render() -> str:
    parts = [OPENING, COMMANDS_OPENING, *command_sections(holdco, None), KEYS_OPENING, *key_sections()]
    parts += ["## Settings", *settings_sections(), TOOLS_OPENING, *tool_sections()]
    return "\n\n".join(filter(None, parts)) + "\n"


def command_sections(command: click.Command, parent: click.Context | None) -> Iterator[str]:
    context = click.Context(command, parent, command.name)
    if not isinstance(command, click.Group) or command.invoke_without_command:
        pieces = [piece for each in command.params for piece in each.get_usage_pieces(context)]
        yield f"### `{' '.join([context.command_path, *pieces])}`"
        yield inspect.cleandoc(command.help or "")
        records = filter(None, (option_row(each, context) for each in command.params))
        yield table(("Option", "Meaning"), records)
    if isinstance(command, click.Group):
        for inner in command.commands.values():
            if not inner.hidden:
                yield from command_sections(inner, context)


def option_row(parameter: click.Parameter, context: click.Context) -> tuple[str, str] | None:
    if not isinstance(parameter, click.Option) or not (record := parameter.get_help_record(context)):
        return None
    default = f" By default, `{parameter.default}`." * (isinstance(parameter.default, str) and not record[1])
    return f"`{record[0]}`", (record[1] + default + " Repeatable." * parameter.multiple).strip()


def key_sections() -> Iterator[str]:
    """What every screen has is listed once."""
    screens = {name_of_screen(each): actions_of(each) for each in every_screen()}
    rows = {name: [*map(key_row, actions)] for name, actions in screens.items()}
    shared = [
        row for row in rows["board"] if all(row[:2] in [it[:2] for it in each] for each in rows.values())
    ]
    own = {
        f"`{name}`": [row for row in each if row[:2] not in [it[:2] for it in shared]]
        for name, each in rows.items()
    }
    for name, each in {"every screen": shared, **own}.items():
        yield f"### Keys of {name}"
        yield table(("Action", "Keys", "Does"), each)


def key_row(action: Action) -> tuple[str, str, str]:
    return f"`{action.name}`", " ".join(f"`{keys.written(each)}`" for each in action.keys), action.meaning


def settings_sections() -> Iterator[str]:
    files: dict[str, type[BaseModel]] = {
        name: found
        for module in (schema, workflow_schema, case_schema, script)
        for name, found in vars(module).items()
        if name.endswith("File") and inspect.isclass(found) and issubclass(found, BaseModel)
        if found not in STORE_ONLY
    }
    headings: dict[str, str] = {}
    for name, model in files.items():
        whole = model.model_json_schema()
        yield f"### {FILE_NAMES.get(name, name)}"
        yield from tables_of(whole, whole.get("$defs", {}), FILE_NAMES.get(name, name), headings)


def tables_of(top: Schema, definitions: Schema, file: str, headings: dict[str, str]) -> Iterator[str]:
    """Each table once, under the first key that holds it. `headings` has those already shown."""
    waiting = [("", top)]
    for path, definition in waiting:
        rows = []
        for key, field in definition["properties"].items():
            kind = type_of(field)
            if name := table_in(field):
                inner = f"{path}.{key}{'.NAME' * kind.count('by name')}".lstrip(".")
                if name not in headings:
                    headings[name] = f"`{inner}` in {file}"
                    waiting.append((inner, definitions[name]))
                kind = f"[{kind}](#{anchor(headings[name])})"
            rows.append((f"`{key}`", kind, default_of(key, definition), field.get("description", "")))
        yield f"#### `{path}` in {file}" if path else ""
        yield table(("Key", "Type", "Default", "Meaning"), rows)


def tool_sections() -> Iterator[str]:
    for tool in TOOLS:
        whole = tool.definition["input_schema"]
        needs = f"`{tool.capability}`" if tool.capability else "none"
        yield f"### `{tool.name}`"
        yield f"> {tool.definition['description']}"
        yield f"Duties: {', '.join(tool.duties)}. Capability: {needs}."
        yield table(("Input", "Type", "Default", "Meaning"), input_rows(whole, whole.get("$defs", {}), ""))


def input_rows(definition: Schema, definitions: Schema, path: str) -> Iterator[tuple[str, ...]]:
    for key, field in definition.get("properties", {}).items():
        yield f"`{path}{key}`", type_of(field), default_of(key, definition), field.get("description", "")
        if name := table_in(field):
            yield from input_rows(definitions[name], definitions, f"{path}{key}.")


def type_of(field: Schema) -> str:
    if "anyOf" in field:
        return " or ".join(type_of(each) for each in field["anyOf"] if each.get("type") != "null")
    if field.get("$ref", "").endswith("JsonValue"):
        return "anything"
    if "enum" in field or "const" in field:
        return ", ".join(f"`{each}`" for each in field.get("enum") or [field["const"]])
    if field.get("type") == "array":
        return f"list of {type_of(field['items'])}".replace("of table", "of tables")
    for values in (field.get("additionalProperties"), *field.get("patternProperties", {}).values()):
        if isinstance(values, dict):
            return f"by name: {type_of(values)}"
    kind = field.get("type", "object")
    return "table" if kind == "object" else TYPE_WORDS.get(kind, kind)


def table_in(field: Schema) -> str | None:
    found = re.search(r'"#/\$defs/(?!JsonValue)(\w+)"', json.dumps(field))
    return found[1] if found else None


def default_of(key: str, definition: Schema) -> str:
    if key in definition.get("required", ()):
        return "required"
    default = definition["properties"][key].get("default")
    return "" if default in (None, "", []) or isinstance(default, dict) else f"`{json.dumps(default)}`"


def anchor(heading: str) -> str:
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def escaped(cell: str) -> str:
    """Outside code, the stars of a glob would be read as emphasis."""
    return re.sub(r"(`[^`]*`)|\*", lambda found: found[1] or r"\*", cell).replace("|", r"\|")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(map(escaped, row))} |" for row in rows]
    return "\n".join([f"| {' | '.join(header)} |", "|---" * len(header) + "|", *lines]) if lines else ""


if __name__ == "__main__":
    TARGET.write_text(render(), "utf-8")
