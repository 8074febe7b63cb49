"""Reading a TOML file against a schema, with errors that name the file, the key and the likely fix."""

import re
import tomllib
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from holdco.decoding import decode
from holdco.refusal import Refusal, nearest
from holdco.text import one_line

LARGEST_FILE_BYTES = 2_000_000
MOST_DOTS_AND_BRACKETS = 100_000  # each can open a table
MOST_KEY_PARTS = 100  # tomllib's time and memory grow with the square of a dotted key's length
_LONG_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MOST_KEY_PARTS}}}"""
)
_SPELLED_NUMBER = re.compile(r"""[^"'#]*= *(?:[$€£]|[0-9.]+(?:[, ][0-9]| ?[$€£%]))""")
# What a copy from a web page or a chat brings along.
PASTED_SIGNS = {
    "“": ' TOML needs straight quotes (").',
    "\xa0": " It has no-break spaces, where TOML needs plain ones.",
    "```toml": " Take out the ``` lines around it.",
    "\r": " Save it with LF or CRLF line ends.",
}

Schema = TypeVar("Schema", bound=BaseModel)


def invalid(label: str, problem: str) -> Refusal:
    return Refusal("invalid_settings", f"{label}: {problem}")


def read_text(file: Path, label: str) -> str:
    try:
        with file.open("rb") as opened:
            raw = opened.read(LARGEST_FILE_BYTES + 1)
    except OSError as error:
        raise invalid(label, f"cannot be read: {error.strerror}.") from None
    if len(raw) > LARGEST_FILE_BYTES:
        raise invalid(label, f"is larger than the limit of {LARGEST_FILE_BYTES:,} bytes.")
    if (text := decode(raw)) is None:
        raise invalid(label, "is not a text file.")
    return text


def parse_toml(text: str, label: str) -> dict[str, Any]:
    if sum(map(text.count, ".[{")) > MOST_DOTS_AND_BRACKETS:
        raise invalid(
            label, f"is nested too deeply: it has over {MOST_DOTS_AND_BRACKETS:,} dots and brackets."
        )
    if _LONG_KEY.search(text):
        raise invalid(label, f"is nested too deeply: a key has more than {MOST_KEY_PARTS} parts.")
    try:
        return tomllib.loads(text)
    except ValueError as error:  # not only TOMLDecodeError: a number can be too long to read
        hint = "".join(advice for sign, advice in PASTED_SIGNS.items() if sign in text)
        line = re.search(r"at line (\d+)", str(error))
        if _SPELLED_NUMBER.match(text.split("\n")[int(line[1]) - 1 if line else -1]):
            hint += " Write a number with a decimal point, and no currency or separators: 1250.5."
        raise invalid(label, f"is not valid TOML: {error}.{hint}") from None
    except RecursionError:
        raise invalid(label, "is nested too deeply.") from None


def parse_settings(text: str, label: str) -> dict[str, Any]:
    """A deadline is the same with or without quotes, and the store keeps settings as JSON."""
    said = parse_toml(text, label)
    first_tasks = said.get("first_tasks")
    for table in (said, *(first_tasks if isinstance(first_tasks, list) else [])):
        if isinstance(table, dict) and isinstance(table.get("deadline"), date):
            table["deadline"] = table["deadline"].isoformat()
    return said


def validate(schema: type[Schema], data: Any, label: str) -> Schema:
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        problems = [f"{label}: {_explain(schema, detail)}" for detail in error.errors()[:10]]
        raise Refusal("invalid_settings", "\n".join(problems)) from None


def _explain(schema: type[BaseModel], detail: ErrorDetails) -> str:
    place = [part for part in detail["loc"] if part != "[key]"]
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")
    match detail["type"]:
        case "extra_forbidden":
            return f"unknown key {key}.{nearest(str(place[-1]), _keys_at(schema, place[:-1]))}"
        case "missing":
            return f"{key} is missing."
        case "literal_error":
            choices = detail["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            value = one_line(str(detail["input"]), 60)
            return f"{key} cannot be {value!r}.{nearest(value, choices)}"
        case "value_error":
            problem = str(detail["ctx"]["error"])
        case "model_type" | "dict_type":
            problem = "should be a table, such as { key = value }"
        case "string_pattern_mismatch":
            # The value is left out: it may be a key pasted where its variable's name belongs.
            problem = f"should match {detail['ctx']['pattern']}"
        case _:
            problem = detail["msg"].removeprefix("Input ")
    return f"{key}: {problem}." if key else f"{problem}."


def _keys_at(schema: type[BaseModel], place: list[int | str]) -> list[str]:
    fields = {field.alias or name: field for name, field in schema.model_fields.items()}
    if not place:
        return list(fields)
    annotation = fields[str(place[0])].annotation
    skipped, inner = 1, annotation
    while get_origin(inner) in (dict, list):
        skipped, inner = skipped + 1, get_args(inner)[-1]
    return _keys_at(next(tables_in(annotation)), place[skipped:])


def tables_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from tables_in(argument)
