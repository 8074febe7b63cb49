"""Secret values: fetched from where the founder keeps them, and masked everywhere else."""

import json
import os
import subprocess
import threading
from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from holdco.decoding import decode
from holdco.refusal import Refusal

if TYPE_CHECKING:
    from holdco.workspace.fields import Secret

MASK = "[secret]"
SHORTEST, LONGEST = 6, 8000  # a shorter one would mask ordinary words
SHORTEST_PIECE = 4
SHORTEST_KEY = 16  # local servers take a placeholder, such as their own name
COMMAND_SECONDS = 30
HOSTED_KEY_VARIABLES = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}


class Vault:
    """Every value that has been revealed once stays masked for the life of the process."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._spellings: tuple[str, ...] = ()
        self._adding = threading.Lock()
        self._commands_tried: set[tuple[str, ...]] = set()

    def learn(self, secrets: Iterable[tuple[str, "Secret"]], key_variables: Iterable[str]) -> None:
        for variable in {*key_variables, *HOSTED_KEY_VARIABLES.values()}:
            if len(key := os.environ.get(variable, "").strip()) >= SHORTEST_KEY:
                self._hide(key)
        for name, secret in secrets:
            if secret.command:
                if tuple(secret.command) in self._commands_tried:
                    continue
                self._commands_tried.add(tuple(secret.command))
            with suppress(Refusal):  # the action that needs it says what is wrong
                self.reveal(name, secret)

    def reveal(self, name: str, secret: "Secret") -> str:
        value = self._fetch(name, secret).strip()
        if not SHORTEST <= len(value) <= LONGEST or "\0" in value:
            raise _unusable(
                name, f"must be text of {SHORTEST} to {LONGEST:,} characters, so it can be masked"
            )
        self._hide(value)
        return value

    def __call__(self, text: str) -> str:
        """The text, masked."""
        for spelling in self._spellings:
            text = text.replace(spelling, MASK)
        return text

    def mask_excerpt(self, text: str) -> str:
        """For text that may begin or end in the middle of a secret, as a reply in flight does."""
        text = self(text)
        for spelling in self._spellings:
            sizes = range(min(len(spelling), len(text)), SHORTEST_PIECE - 1, -1)
            if size := next((size for size in sizes if text.endswith(spelling[:size])), 0):
                text = text[:-size] + MASK
            if size := next((size for size in sizes if text.startswith(spelling[-size:])), 0):
                text = MASK + text[size:]
        return text

    @property
    def longest(self) -> int:
        return len(self._spellings[0]) if self._spellings else 0

    def found_in(self, content: bytes) -> bool:
        return any(spelling.encode(errors="surrogateescape") in content for spelling in self._spellings)

    def _hide(self, value: str) -> None:
        raw = value.encode(errors="surrogateescape")
        spellings = {value, quote(raw, safe=""), b64encode(raw).decode().rstrip("="), raw.hex()}
        spellings |= {json.dumps(value, ensure_ascii=ascii_only)[1:-1] for ascii_only in (True, False)}
        spellings |= {line for line in map(str.strip, value.splitlines()) if len(line) >= 20}
        with self._adding:
            self._spellings = tuple(sorted(spellings.union(self._spellings), key=len, reverse=True))

    def _fetch(self, name: str, secret: "Secret") -> str:
        if secret.env:
            if not os.environ.get(secret.env):
                raise _unusable(name, f"comes from {secret.env}. Set that variable and start holdco again")
            return os.environ[secret.env]
        try:
            if secret.file:
                return decode(file_of(self._root, secret.file).read_bytes()) or ""
            return subprocess.run(
                secret.command or [],
                cwd=self._root,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=COMMAND_SECONDS,
                check=True,
            ).stdout.decode(errors="surrogateescape")
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            raise _unusable(name, f"could not be read: {str(error).rstrip('.')}") from None


def file_of(root: Path, written: str) -> Path:
    return root / os.path.expanduser(written)  # noqa: PTH111 - pathlib raises for an unknown ~user


def _unusable(name: str, problem: str) -> Refusal:
    return Refusal("unusable_secret", f"The secret {name} {problem}.")
