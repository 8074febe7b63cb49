"""A diff that fits in a prompt: every file named, and the room shared fairly among them."""

from dataclasses import dataclass
from typing import IO

from holdco.text import counted, one_line

LIMIT_CHARACTERS = 60_000
_SUMMARY_CHARACTERS = 20_000
_MOST_PATCHES = 100  # any more, and a fair share would show nothing of each
_NOTE_CHARACTERS = 100


@dataclass(frozen=True, slots=True)
class FileChange:
    path: str
    status: str  # added, deleted or changed
    added: int
    removed: int
    binary: bool
    visible: bool

    def summary(self) -> str:
        size = "binary" if self.binary else f"+{self.added} -{self.removed}"
        hidden = "" if self.visible else " (content hidden: outside your grant)"
        return f"{self.status} {one_line(self.path, 300)} {size}{hidden}"


def render(changes: list[FileChange], patch: IO[bytes]) -> str:
    """`patch` is git's patch of exactly these changes, in the same order."""
    visible = [number for number, change in enumerate(changes) if change.visible]
    patches = _split(patch, set(visible[:_MOST_PATCHES]))
    summary = _summary(changes)
    if unshown := len(visible[_MOST_PATCHES:]):
        summary += f"[The content of the last {counted(unshown, 'file')} is left out. Read them.]\n"
    room = LIMIT_CHARACTERS - len(summary) - 1
    shown = {}
    for done, number in enumerate(sorted(patches, key=lambda number: len(patches[number][0]))):
        shown[number] = _cut(*patches[number], share=room // (len(patches) - done))
        room -= len(shown[number])
    return summary + "\n" + "".join(shown[number] for number in sorted(shown))


def _summary(changes: list[FileChange]) -> str:
    added, removed = sum(c.added for c in changes), sum(c.removed for c in changes)
    text = f"{counted(len(changes), 'file')} changed, +{added} -{removed}\n"
    for number, change in enumerate(changes):
        if len(text) > _SUMMARY_CHARACTERS:
            return text + f"[... and {counted(len(changes) - number, 'more file')}]\n"
        text += change.summary() + "\n"
    return text


def _split(patch: IO[bytes], wanted: set[int]) -> dict[int, tuple[str, int]]:
    """For each wanted file, the start of its patch and the number of lines in all of it."""
    starts = {number: bytearray() for number in wanted}
    lines = dict.fromkeys(wanted, 0)
    number, header, at_line_start = -1, b"", True
    while piece := patch.readline(65_536):
        # A file that becomes a link has two patches under the same header.
        if at_line_start and piece.startswith(b"diff --git ") and piece != header:
            number, header = number + 1, piece
        at_line_start = piece.endswith(b"\n")
        if number in wanted:
            lines[number] += at_line_start
            if len(starts[number]) <= 4 * LIMIT_CHARACTERS:  # a character takes up to four bytes
                starts[number] += piece
    return {number: (starts[number].decode(errors="replace"), lines[number]) for number in wanted}


def _cut(text: str, lines: int, share: int) -> str:
    if len(text) <= share:
        return text
    kept = text[: share - _NOTE_CHARACTERS]
    left_out = counted(lines - kept.count("\n"), "more line")
    return f"{kept}\n[... cut: {left_out} in this file's diff. Read the file for the rest.]\n"
