"""Capabilities such as `write_file(docs/**)`: what they match, and what they contain.

Wherever a pattern could be read in two ways, a grant gets the narrow reading and an exclusion
the wide one.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache

from holdco.addresses import host_pattern
from holdco.text import folded

READ, WRITE, RUN = "read_file", "write_file", "run_command"
FETCH, SEARCH = "fetch_page", "search"
BUILT_IN = (READ, WRITE, RUN, FETCH, SEARCH)

_SYNTAX = re.compile(r"\s*([A-Za-z][\w-]*)\s*(?:\((.+)\))?\s*", re.ASCII)
_SHELL_OPERATORS = re.compile(r"[;&|<>`$(){}\n\r]")
_WILDCARDS = re.compile(r"[*?\[\\]")


@dataclass(frozen=True, slots=True)
class Capability:
    name: str
    pattern: str | None = None  # None covers every argument

    @staticmethod
    @lru_cache(maxsize=4096)
    def parse(text: str) -> "Capability":
        found = _SYNTAX.fullmatch(text)
        if not found or (found[2] or "").isspace():
            raise ValueError(f"{text!r} is not a capability. Write a name, or name(pattern)")
        name, pattern = found[1], found[2] and found[2].strip()
        if pattern is not None and name in (READ, WRITE):
            pattern = path_glob(pattern)
        elif pattern is not None and name == FETCH:
            pattern = host_pattern(pattern)
        return Capability(name, None if pattern == _everything(name) else pattern)

    def __str__(self) -> str:
        if self.pattern is None and self.name not in (READ, WRITE, RUN, FETCH):
            return self.name
        return f"{self.name}({self.pattern or _everything(self.name)})"

    def grants(self, argument: str) -> bool:
        if self.pattern is None:
            return True
        if self.name in (READ, WRITE):
            return glob_covers(self.pattern, argument)
        # `pytest *` must not stretch to `pytest; anything`.
        if self.name == RUN and _SHELL_OPERATORS.search(argument):
            return argument == self.pattern
        return fnmatchcase(argument, self.pattern)

    def excludes(self, argument: str) -> bool:
        if self.pattern is None:
            return True
        if self.name in (READ, WRITE):
            return glob_touches(self.pattern, argument)
        if self.name == FETCH:  # an excluded host takes its subdomains with it
            return any(fnmatchcase(argument, each) for each in (self.pattern, f"*.{self.pattern}"))
        parts = [argument, *_SHELL_OPERATORS.split(argument)] if self.name == RUN else [argument]
        return any(fnmatchcase(folded(" ".join(part.split())), folded(self.pattern)) for part in parts)

    def contains(self, other: "Capability") -> bool:
        """True only where that is certain."""
        if self.name != other.name:
            return False
        if self.pattern is None or self.pattern == other.pattern:
            return True
        if other.pattern is None:
            return False
        if self.name in (READ, WRITE):
            folder = self.pattern.removesuffix("**").removesuffix("/")
            if not _WILDCARDS.search(folder) and other.pattern.startswith(folder + "/"):
                return True
            if _is_one_level(self.pattern):
                return False  # a plain name may be a folder, and then it covers all that is inside
        elif self.pattern.endswith("*") and not _WILDCARDS.search(self.pattern[:-1]):
            plain = self.name != RUN or not _SHELL_OPERATORS.search(other.pattern)
            return plain and other.pattern.startswith(self.pattern[:-1])
        return not _WILDCARDS.search(other.pattern) and self.grants(other.pattern)


@dataclass(frozen=True)
class Authority:
    """What a role may do: only what every level above it allows, less the exclusions."""

    levels: tuple[tuple[Capability, ...], ...]
    exclusions: tuple[Capability, ...] = ()
    write_scope: tuple[str, ...] = ()  # the task's; empty is the whole work folder
    protected: tuple[str, ...] = ()
    personal: tuple[str, ...] = ()  # the direction's personal data

    def within(self, write_scope: Iterable[str], protected: Iterable[str]) -> "Authority":
        scope, kept = tuple(write_scope), tuple(protected)
        is_same = (scope, kept) == (self.write_scope, self.protected)
        return self if is_same else replace(self, write_scope=scope, protected=kept)

    def offers(self, name: str) -> bool:
        return name in self._offered

    @cached_property
    def _offered(self) -> set[str]:
        everywhere = set.intersection(*({held.name for held in level} for level in self.levels))
        barred = {WRITE} if "**" in self.protected else set()
        return {name for name in everywhere - barred if Capability(name) not in self.exclusions}

    def objection(self, name: str, argument: str) -> str | None:
        """Why this use is refused, or None."""
        wanted = f"{name}({argument})" if argument else name
        if self._excluded(name, argument):
            return f"The mandate excludes {wanted}, so it cannot be granted."
        if not all(any(c.name == name and c.grants(argument) for c in level) for level in self.levels):
            return f"{wanted} is outside your grant."
        if name == READ and self.is_personal(argument):
            return f"{argument} is personal data. Only read_personal_data shows it, for a stated purpose."
        if name == WRITE:
            if any(glob_touches(glob, argument) for glob in self.protected):
                return f"{argument} is protected in this task."
            if self.write_scope and not any(glob_covers(glob, argument) for glob in self.write_scope):
                return f"{argument} is outside this task's write scope ({', '.join(self.write_scope)})."
        return None

    def may_read(self, path: str) -> bool:
        return self.objection(READ, path) is None

    def may_write(self, path: str) -> bool:
        return self.objection(WRITE, path) is None

    def may_see(self, path: str) -> bool:
        """Whether a command or a diff may show this file: a role sees what it can read or has written."""
        if self.is_personal(path):
            return False
        return self.may_read(path) or (self.may_write(path) and not self._excluded(READ, path))

    def is_personal(self, path: str) -> bool:
        return any(glob_touches(glob, path) for glob in self.personal)

    def with_purpose(self) -> "Authority":
        """For a reading of personal data that has been journalled."""
        return replace(self, personal=())

    def listed(self) -> list[Capability]:
        """The levels cut down to one list, keeping only what is certainly inside all of them."""
        return list(self._listed)

    @cached_property
    def _listed(self) -> list[Capability]:
        kept = list(self.levels[0])
        for level in self.levels[1:]:
            kept = [
                inner if outer.contains(inner) else outer
                for inner in kept
                for outer in level
                if outer.contains(inner) or inner.contains(outer)
            ]
        return [held for held in dict.fromkeys(kept) if not held_within(self.exclusions, held)]

    def _excluded(self, name: str, argument: str) -> bool:
        return any(barred.name == name and barred.excludes(argument) for barred in self.exclusions)


def parse_all(texts: Iterable[str]) -> tuple[Capability, ...]:
    return tuple(map(Capability.parse, texts))


def held_within(held: Iterable[Capability], wanted: Capability) -> bool:
    return any(capability.contains(wanted) for capability in held)


def path_glob(text: str) -> str:
    """The normal form of a glob over a work folder."""
    glob = re.sub(r"^(\s|\./)+", "", text.strip())
    if not glob or glob.startswith(("/", "~", "!")) or ".." in glob.split("/") or "\\" in glob:
        raise ValueError(f"{text!r} must be a path inside the work folder, written with /, such as docs/**")
    if glob.count("*") > 8:
        raise ValueError(f"{text!r} has more than 8 stars")
    if "[" in glob:
        try:
            _regex("/" + glob), _regex(folded(glob))
        except re.error as error:
            raise ValueError(f"{text!r} has a set in [ ] that cannot be read: {error.msg}") from None
    return "**" if glob == "." else glob + "**" if glob.endswith("/") else glob


def glob_covers(glob: str, path: str) -> bool:
    """The narrow reading: from the top of the work folder, and a lone `*` stays within one folder."""
    if _is_one_level(glob) and glob.count("/") != path.count("/"):
        return False
    return bool(_regex("/" + glob).search(path))


def glob_touches(glob: str, path: str) -> bool:
    """The wide reading: as in .gitignore, in any letter case, and the named folder itself too."""
    expression, plain = _regex(folded(glob)), folded(path)
    return bool(expression.search(plain)) or plain == folded(glob).removesuffix("/**")


def _is_one_level(glob: str) -> bool:
    return "**" not in glob and bool(_WILDCARDS.search(glob.rpartition("/")[2]))


@lru_cache(maxsize=4096)
def _regex(glob: str) -> re.Pattern[str]:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    expression, _ = GitIgnoreSpecPattern.pattern_to_regex("\\" + glob if glob.startswith("#") else glob)
    expression = expression or "^" + re.escape(glob.lstrip("/")) + "$"
    return re.compile(re.sub(r"(?<!\\)\$", r"\\Z", expression), re.DOTALL)  # `$` would let a newline follow


def _everything(name: str) -> str:
    return "**" if name in (READ, WRITE) else "*"
