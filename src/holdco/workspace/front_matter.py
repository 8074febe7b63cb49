"""Markdown that opens with YAML between two lines of ---, read as leniently as people write it."""

import re
from typing import Any

from holdco.text import one_line

LONGEST_CHARACTERS = 50_000

_FENCED = re.compile(r"[\s\ufeff]*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_ENTRY = re.compile(r"^(?=[A-Za-z][\w-]*[ \t]*:)", re.MULTILINE)


def split(text: str) -> tuple[str, str]:
    """The front matter and the body."""
    if not (found := _FENCED.match(re.sub(r"\r\n?", "\n", text))):
        raise ValueError("it must begin with `name:` and `description:` between two lines of ---.")
    if len(found[1]) > LONGEST_CHARACTERS:
        raise ValueError(f"its front matter has more than the limit of {LONGEST_CHARACTERS:,} characters.")
    return found[1], found.string[found.end() :].strip()


def entries(front_matter: str) -> list[tuple[str, Any]]:
    """In order, with repeats. A value that is not valid YAML, as when it holds a colon, is plain text."""
    if (whole := _pairs(front_matter)) is not None:
        return whole
    found: list[tuple[str, Any]] = []
    for entry in _ENTRY.split(front_matter):
        if (pairs := _pairs(entry)) is not None:
            found += pairs
        elif _ENTRY.match(entry):
            key, _, value = entry.partition(":")
            found.append((key.strip(), value.strip()))
        else:
            raise ValueError(f"its front matter has a line that is not `key: value`: {one_line(entry, 60)}")
    return found


def _pairs(text: str) -> list[tuple[str, Any]] | None:
    import yaml

    try:
        loader = yaml.BaseLoader(text)  # every value stays text, and no tag is acted on
        node = loader.get_single_node()
        # Lists that repeat each other can stand for billions of items in a few lines.
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text, yaml.BaseLoader)):
            raise ValueError("its front matter has a YAML alias (*name). Write the value out.")
        return loader.construct_pairs(node, deep=True) if node else []
    except (yaml.YAMLError, RecursionError):
        return None
