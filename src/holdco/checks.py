"""How a check is written. One that starts with `@` is built in; any other is a shell command."""

import re
import shlex
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from holdco.numerals import PLAIN_NUMBER
from holdco.refusal import nearest
from holdco.text import one_line

FORMS = """\
@exists PATH: it is there and not empty
@schema SUBJECT SCHEMA: it is JSON that fits the JSON Schema in SCHEMA
@matches SUBJECT REGEX, @lacks SUBJECT REGEX: a Python regex is found in it, or is not
@sums SUBJECT COLUMN [TOTAL]: a table's column adds up to its Total row, or to a number or output:NAME
@quotes SUBJECT SOURCE...: it has quotations, and each occurs in a source
@verbatim SUBJECT SOURCE...: the same, but it need have none
@cited SUBJECT: it has quotations, and each occurs in the fetched page that it cites
Name a path in the work folder, FOLDER/** for all its files, attachment:NAME, attachment:* or output:NAME. \
Put 'quotes' around a word with spaces."""
USAGE = f"A check is a shell command, or one of these, which need no sandbox:\n{FORMS}"

OUTPUT, ATTACHMENT, ALL_INSIDE = "output:", "attachment:", "/**"
SOURCE_ID = r"S-([0-9]{1,12})"

_LONGEST = 10_000
_BARE_BACKSLASH = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\[\s'"\\]|(\\)""")


class Kind(StrEnum):
    EXISTS = "@exists"
    SCHEMA = "@schema"
    MATCHES = "@matches"
    LACKS = "@lacks"
    SUMS = "@sums"
    QUOTES = "@quotes"
    VERBATIM = "@verbatim"
    CITED = "@cited"


_FORMS = {  # with the fewest and the most words
    Kind.EXISTS: ("PATH", 1, 1),
    Kind.SCHEMA: ("SUBJECT SCHEMA", 2, 2),
    Kind.MATCHES: ("SUBJECT REGEX", 2, 2),
    Kind.LACKS: ("SUBJECT REGEX", 2, 2),
    Kind.SUMS: ("SUBJECT COLUMN [TOTAL]", 2, 3),
    Kind.QUOTES: ("SUBJECT SOURCE...", 2, _LONGEST),
    Kind.VERBATIM: ("SUBJECT SOURCE...", 2, _LONGEST),
    Kind.CITED: ("SUBJECT", 1, 1),
}


class CitedPage(NamedTuple):
    label: str
    url: str
    content: bytes


@dataclass(frozen=True)
class BuiltIn:
    kind: Kind
    subject: str
    arguments: tuple[str, ...]

    @property
    def sources(self) -> tuple[str, ...]:
        """The names of what the subject is checked against."""
        if self.kind is Kind.SUMS:
            return tuple(total for total in self.arguments[1:] if total.startswith(OUTPUT))
        return self.arguments if self.kind in (Kind.SCHEMA, Kind.QUOTES, Kind.VERBATIM) else ()


def is_built_in(check: str) -> bool:
    return check.lstrip().startswith("@")


def needs_attachment(check: str) -> bool:
    if not is_built_in(check):
        return False
    parsed = parse(check)
    needed = (parsed.subject, *(() if parsed.kind is Kind.VERBATIM else parsed.sources))
    return any(name.startswith(ATTACHMENT) for name in needed)


def validate(check: str) -> None:
    """Raises ValueError, with a sentence that says how to write it."""
    if not check.strip():
        raise ValueError("A check cannot be empty. Give a command, or a built-in check such as @exists PATH.")
    if "\0" in check:
        raise ValueError("A check cannot hold a NUL character.")
    if is_built_in(check):
        parse(check)


def require_outputs(check: str, handed_off: Collection[str]) -> None:
    """Raises ValueError for a check that could never pass, since nothing hands off what it reads."""
    if not is_built_in(check):
        return
    parsed = parse(check)
    for name in (parsed.subject, *parsed.sources):
        if name.startswith(OUTPUT) and (output := name.removeprefix(OUTPUT)) not in handed_off:
            hint = nearest(output, list(handed_off)) or " Check a file instead."
            raise ValueError(f"`{one_line(check)}` reads an output that is not handed off by then.{hint}")


def parse(check: str) -> BuiltIn:
    name, *words = _split(check) or [""]
    if name not in _FORMS:
        raise ValueError(f"There is no built-in check {one_line(name, 40)}.{nearest(name, list(Kind))}")
    kind = Kind(name)
    form, fewest, most = _FORMS[kind]
    if not (fewest <= len(words) <= most and all(words)):
        hint = " Put quotes around a word that has spaces." if len(words) > most else ""
        raise ValueError(f"Write `{kind} {form}`, not `{one_line(check)}`.{hint}")
    parsed = BuiltIn(kind, words[0], tuple(words[1:]))
    names = [_normal_name(each) for each in (parsed.subject, *parsed.sources)]
    if names[0] in names[1:]:
        raise ValueError(f"{kind} cannot check {one_line(parsed.subject)} against itself.")
    if kind in (Kind.MATCHES, Kind.LACKS):
        expression(words[1])
    if kind is Kind.SUMS and words[2:] and not (parsed.sources or PLAIN_NUMBER.fullmatch(words[2])):
        raise ValueError(
            f"The TOTAL of @sums is a plain number, such as 1250.50, or output:NAME, not "
            f"{one_line(words[2])!r}. Put quotes around a column name that has spaces."
        )
    return parsed


def expression(pattern: str) -> re.Pattern[str]:
    try:
        with warnings.catch_warnings(action="error"):  # [[:digit:]] only warns, and means something else
            return re.compile(pattern, re.MULTILINE)
    except (re.error, OverflowError, RecursionError, ValueError, Warning) as error:
        raise ValueError(
            f"`{one_line(pattern)}` is not a valid Python regular expression: {error}. "
            "Put \\ before a literal ( [ { . * + or ?"
        ) from None


def _split(check: str) -> list[str]:
    if len(check) > _LONGEST:
        raise ValueError(f"A built-in check has at most {_LONGEST:,} characters.")
    # A shell would turn a bare \d into d, and `@lacks` would then pass for the wrong reason.
    kept = _BARE_BACKSLASH.sub(lambda found: found[0] * (2 if found[1] else 1), check.strip())
    try:
        return shlex.split(kept)
    except ValueError:
        raise ValueError(f"A quotation mark in `{one_line(check)}` is never closed.") from None


def _normal_name(name: str) -> str:
    if name in (OUTPUT, ATTACHMENT):
        raise ValueError(f"Put a name right after `{name}`, with no space.")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if name.startswith(("/", "~/")) or ".." in parts or not parts:
        raise ValueError(
            f"{one_line(name)} is not a file inside the work folder. "
            "Write it from the top of that folder, with no leading / and no .., such as docs/plan.md."
        )
    return "/".join(parts)
