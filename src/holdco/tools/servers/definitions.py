"""A server's definitions of its tools: reading them, and holding a call's arguments to one."""

import json
import re
from collections import Counter
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.exceptions import best_match
from jsonschema.validators import extend, validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable

from holdco.text import cut_middle, one_line
from holdco.workspace.server_schema import SEPARATOR, Listed, digest

LONGEST_NAME = 64  # of a tool, for every provider
LARGEST_DEFINITION_CHARACTERS = 30_000
LARGEST_ARGUMENTS_CHARACTERS = 100_000
_CLAIMS = ("title", "annotations", "outputSchema")


def read_tools(server: str, definitions: list[dict[str, Any]]) -> dict[str, Listed]:
    """By capability. A faulty definition costs only its own tool."""
    names = Counter(each["name"] for each in definitions)
    return {_capability(server, each["name"]): _read(each, names[each["name"]]) for each in definitions}


def misfit(schema: dict[str, Any], arguments: dict[str, Any]) -> str | None:
    """Why nobody should be asked to approve these arguments, or None."""
    # A card shows names bare, so a made-up one must not be able to pass for other arguments.
    for name in arguments.keys() - schema.get("properties", {}).keys():
        if not re.fullmatch(r"[\w$.-]+", name):
            return f"it has no argument {one_line(name, 80)!r}"
    try:
        if len(json.dumps(arguments, allow_nan=False, ensure_ascii=False)) > LARGEST_ARGUMENTS_CHARACTERS:
            return f"it is longer than {LARGEST_ARGUMENTS_CHARACTERS:,} characters"
    except ValueError:
        return "it holds a number that is not finite"
    # Patterns are left to the server: they are in another dialect, and a slow one would stall the runtime.
    skipped = ["pattern"]
    if "patternProperties" in json.dumps(schema):
        skipped += ["patternProperties", "additionalProperties", "unevaluatedProperties"]
    draft = extend(_draft(schema), dict.fromkeys(skipped, lambda *_: None))  # type: ignore[no-untyped-call]
    plain = {key: value for key, value in schema.items() if key != "$schema"}  # which would undo that
    try:
        error = best_match(draft(plain, registry=Registry()).iter_errors(arguments))  # fetches nothing
    except (Unresolvable, RecursionError):
        return None
    return f"{error.json_path}: {cut_middle(error.message, 300)}" if error else None


def _capability(server: str, tool: str) -> str:
    name = f"{server}{SEPARATOR}{tool}"
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    if tool and plain == name and len(name) <= LONGEST_NAME:
        return name
    return f"{plain[: LONGEST_NAME - 9]}_{digest(tool)[:8]}"  # so that a.b and a/b stay apart


def _read(definition: dict[str, Any], namesakes: int) -> Listed:
    name, schema = definition["name"], definition.get("inputSchema", {})
    if problem := _problem(definition, schema, namesakes):
        return Listed(name=one_line(name), pin=digest(definition), problem=problem)
    claims = {key: value for key, value in definition.items() if key in _CLAIMS}
    tool = Listed(
        name=name, pin="", description=definition.get("description", ""), input_schema=schema, claims=claims
    )
    # With the parameter that a capability's pattern applies to, which their order decides.
    return tool.model_copy(update={"pin": digest([tool.model_dump(), list(tool.params)[:1]])})


def _problem(definition: dict[str, Any], schema: dict[str, Any], namesakes: int) -> str | None:
    if namesakes > 1:
        return "the server lists it more than once"
    if len(json.dumps(definition, ensure_ascii=False)) > LARGEST_DEFINITION_CHARACTERS:
        return f"its definition is longer than {LARGEST_DEFINITION_CHARACTERS:,} characters"
    if schema.get("type") != "object" or not isinstance(schema.get("$schema", ""), str):
        return "its input schema does not describe an object"
    try:
        _draft(schema).check_schema(schema, format_checker=None)
    except SchemaError as error:
        return f"its input schema is not valid at {one_line(error.json_path)}"
    except RecursionError:
        return "its input schema is too deep"
    return None


def _draft(schema: dict[str, Any]) -> Any:
    return validator_for(schema, default=Draft202012Validator)
