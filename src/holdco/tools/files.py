"""The roles' file tools. A path is checked as it was written, and again where its links lead."""

import codecs
import errno
import io
import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from holdco.capabilities import READ, WRITE, Authority
from holdco.decoding import decode
from holdco.disk import sync
from holdco.refusal import Refusal, mistake
from holdco.text import counted, one_line
from holdco.tools.confined_paths import normal, resolve
from holdco.tools.file_inputs import (
    DeleteFile,
    EditFile,
    ListFiles,
    ReadFile,
    SearchFiles,
    WriteFile,
)
from holdco.tools.file_listing import OUTPUT_CHARACTERS, glob_matches, listing, scan_below, search
from holdco.tools.folder_scan import remove_empty_parents
from holdco.tools.formats import LARGEST_BYTES, SIGNATURE_BYTES, kind_of
from holdco.workspace.secrets import MASK

_EDITABLE_BYTES = 10_000_000
_SNIFFED_BYTES = 1_000_000
_NOT_THE_ROLES_FAULT = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.EROFS, errno.EMFILE, errno.ENFILE)


def read_file(root: Path, authority: Authority, input: ReadFile) -> str:
    with _explained(input.path):
        path, real = _permitted(root, input.path, lambda path: authority.objection(READ, path))
        _require_file(root / real, path)
        with _open_text(root / real, path) as file:
            text, onward = _excerpt(file, path, input)
    return f"{text}\n[The file goes on. Read again with {onward}.]" if onward else text


def document_at(root: Path, authority: Authority, written: str) -> bytes | None:
    """Its content, if the file is a document and not text."""
    with _explained(written):
        path, real = _permitted(root, written, lambda path: authority.objection(READ, path))
        _require_file(root / real, path)
        with (root / real).open("rb") as file:
            start = file.read(SIGNATURE_BYTES)
            return start + file.read(LARGEST_BYTES) if kind_of(path, start) else None


def lines_of(text: str, name: str, input: ReadFile) -> tuple[str, str | None]:
    """The lines that were asked for, and the input that gets the next, if there are more."""
    return _excerpt(io.StringIO(text), name, input)


def write_file(root: Path, authority: Authority, input: WriteFile) -> str:
    with _explained(input.path):
        path, real = _permitted(root, input.path, lambda path: authority.objection(WRITE, path))
        if input.path.endswith("/"):
            raise mistake(f"{path}/ names a folder. Write a file in it, and the folder is made.")
        if existed := os.path.lexists(root / real):
            _require_file(root / real, path)
        content = input.content.encode()
        # What a role may not read is not looked at, since the outcome would tell of it.
        if (
            existed
            and not authority.objection(READ, real)
            and (root / real).stat().st_size <= _EDITABLE_BYTES
        ):
            content = _in_place_of((root / real).read_bytes(), content, path)
        _replace(root / real, content)
    return f"{'Replaced' if existed else 'Created'} {path} ({counted(len(content), 'byte')})."


def edit_file(root: Path, authority: Authority, input: EditFile) -> str:
    with _explained(input.path):
        _, real = _permitted(root, input.path, lambda path: authority.objection(WRITE, path))
        path, content = read_bytes(root, authority, input.path, _EDITABLE_BYTES)
        edited, count = _edited(content, path, input)
        _replace(root / real, edited)
    return f"Replaced {counted(count, 'occurrence')} in {path}."


def delete_file(root: Path, authority: Authority, input: DeleteFile) -> str:
    with _explained(input.path):
        path, real = _permitted(root, input.path, lambda path: authority.objection(WRITE, path), follow=False)
        if not (root / real).is_symlink():
            _require_file(root / real, path)
        (root / real).unlink()
        remove_empty_parents(root, real)
    return f"Deleted {path}."


def list_files(root: Path, authority: Authority, input: ListFiles) -> str:
    with _explained(input.path):
        found = _readable(root, authority, input.path, input.glob)
    return listing(list(found)) if found else "No file that you may read matches."


def search_files(root: Path, authority: Authority, input: SearchFiles) -> str:
    with _explained(input.path):
        found = _readable(root, authority, input.path, input.glob)
    regular = [path for path, status in found.items() if stat.S_ISREG(status.st_mode)]
    return search(root, regular, input.pattern, input.ignore_case)


def read_bytes(root: Path, authority: Authority, path: str, limit_bytes: int) -> tuple[str, bytes]:
    """The normal form of the path, and the file's exact content."""
    with _explained(path):
        path, real = _permitted(
            root, path, lambda path: None if authority.may_see(path) else authority.objection(READ, path)
        )
        if (size := _require_file(root / real, path)) > limit_bytes:
            raise mistake(f"{path} has {size:,} bytes, and this tool takes at most {limit_bytes:,}.")
        return path, (root / real).read_bytes()


def _permitted(
    root: Path, written: str, objection: Callable[[str], str | None], follow: bool = True
) -> tuple[str, str]:
    """The normal path and the real one. With `follow` off, a link at the very end is itself the file."""
    if not (path := normal(written)):
        raise mistake("The path must name a file, such as docs/plan.md. list_files shows what there is.")
    if sentence := objection(path):
        raise Refusal("not_permitted", sentence)
    folder, _, name = path.rpartition("/")
    real = resolve(root, path) if follow else f"{resolve(root, folder)}/{name}".removeprefix("/")
    if real != path and (sentence := objection(real)):
        raise Refusal(
            "not_permitted", f"{path} leads through a link to {one_line(real)}. {one_line(sentence)}"
        )
    return path, real


def _readable(root: Path, authority: Authority, written: str, glob: str | None) -> dict[str, os.stat_result]:
    path = normal(written)
    real = resolve(root, path)
    if not (root / real).is_dir():
        _permitted(root, path, lambda path: authority.objection(READ, path))
        return {real: (root / real).lstat()}
    return {
        found: status
        for found, status in scan_below(root, real)[0].files.items()
        if not glob or glob_matches(glob, found) or glob_matches(glob, found.removeprefix(real + "/"))
        if authority.may_read(found)
    }


def _require_file(place: Path, path: str) -> int:
    """Its size. Opening anything but a regular file could block for ever."""
    status = place.lstat()
    if stat.S_ISDIR(status.st_mode):
        raise mistake(f"{path} is a folder. Name a file in it; list_files shows them.")
    if not stat.S_ISREG(status.st_mode):
        raise mistake(f"{path} is not a regular file.")
    return status.st_size


def _open_text(place: Path, path: str) -> io.TextIOBase:
    with place.open("rb") as file:
        start = file.read(_SNIFFED_BYTES)
    if b"\0" in start and not start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise mistake(f"{path} is not text ({counted(place.stat().st_size, 'byte')}), so it cannot be shown.")
    if len(start) < _SNIFFED_BYTES and not _is_utf8(start) and (text := decode(start)) is not None:
        return io.StringIO(text)
    encoding = "utf-16" if b"\0" in start else "utf-8-sig"
    return place.open(encoding=encoding, errors="replace", newline="\n")


def _excerpt(file: io.TextIOBase, path: str, input: ReadFile) -> tuple[str, str | None]:
    number, column = 1, 1
    while (number, column) < (input.first_line, input.first_column):
        wanted = input.first_column - column if number == input.first_line else _SNIFFED_BYTES
        if not (piece := file.readline(min(wanted, _SNIFFED_BYTES))) or "\0" in piece:
            break
        number, column = (number + 1, 1) if piece.endswith("\n") else (number, column + len(piece))
    text, first = "", number
    while line := file.readline(OUTPUT_CHARACTERS):
        if text and (number - first >= input.lines or len(text) + len(line) > OUTPUT_CHARACTERS):
            onward = f"first_line={number}" + (f" and first_column={column}" if column > 1 else "")
            return text.replace("\r\n", "\n").removesuffix("\n"), onward
        text += line
        number, column = (number + 1, 1) if line.endswith("\n") else (number, column + len(line))
    if not text and (length := number - (column == 1)):
        raise mistake(f"{path} ends before that: it has {counted(length, 'line')}.")
    return text.replace("\r\n", "\n") or f"[{path} is empty.]", None


def _in_place_of(old: bytes, new: bytes, path: str) -> bytes:
    """A role that writes back what it has read saw neither the line endings nor any secret."""
    if MASK.encode() in new and MASK.encode() not in old:
        raise mistake(f"{MASK} may stand for a value in {path} that would be lost. Use edit_file instead.")
    return new.replace(b"\n", b"\r\n") if b"\r" not in new and _has_crlf(old) else new


def _has_crlf(content: bytes) -> bool:
    return 2 * content.count(b"\r\n") > content.count(b"\n")


def _edited(content: bytes, path: str, input: EditFile) -> tuple[bytes, int]:
    if not input.old:
        raise mistake("old is empty. Give the text to replace, or use write_file for a whole file.")
    if input.old == input.new:
        raise mistake("old and new are the same, so nothing would change.")
    if b"\0" in content or not ((input.old + input.new).isascii() or _is_utf8(content)):
        raise mistake(f"{path} is not UTF-8 text, so this edit would damage it. Use write_file instead.")
    old, new = input.old.encode(), input.new.encode()
    # read_file shows every line ending as \n, so that is what a role writes for either kind.
    ending = rb"\n" if b"\r" in old else rb"(?:\r\n|(?<!\r)\n)"
    expression = re.compile(ending.join(map(re.escape, old.split(b"\n"))))
    if not (first := expression.search(content)):
        close = b" ".join(old.split()) in b" ".join(content.split())
        hint = "It differs in spaces or indentation. " if close else ""
        raise mistake(f"old was not found in {path}. {hint}Read the file, and copy the text exactly.")
    overlap_from = first.start() + 1
    if not input.all and (second := expression.search(content, overlap_from)):
        one, two = (content.count(b"\n", 0, found.start()) + 1 for found in (first, second))
        raise mistake(
            f"old occurs more than once in {path}, first on lines {one} and {two}. "
            "Include more of the text around it, or set all to true."
        )
    if b"\r" not in old + new and _has_crlf(content):
        new = new.replace(b"\n", b"\r\n")
    if input.all and sum(len(new) - len(old) for _ in expression.finditer(content)) > _EDITABLE_BYTES:
        raise mistake(f"That would add more than {_EDITABLE_BYTES:,} bytes to {path}.")
    return expression.subn(lambda _: new, content)


def _is_utf8(content: bytes) -> bool:
    return content.decode(errors="ignore").encode() == content


def _replace(place: Path, content: bytes) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    draft = place.with_name(".Git")  # no role can use this name, so one left by a crash is never committed
    draft.unlink(missing_ok=True)
    try:
        draft.write_bytes(content)
        sync(draft)
        if place.exists():
            draft.chmod(place.stat().st_mode & 0o777)
        draft.replace(place)
    finally:
        draft.unlink(missing_ok=True)
    sync(place.parent)


@contextmanager
def _explained(path: str) -> Iterator[None]:
    """Turn what the system refuses into a sentence for the role, without the machine's own paths."""
    shown = one_line(path)
    try:
        yield
    except FileNotFoundError:
        raise mistake(f"{shown} does not exist. list_files shows what there is.") from None
    except (NotADirectoryError, FileExistsError):
        raise mistake(f"{shown} cannot be reached: one of its folders is a file.") from None
    except UnicodeEncodeError:
        raise mistake("The text holds half of a surrogate pair. Send whole characters.") from None
    except OSError as error:
        if error.errno in _NOT_THE_ROLES_FAULT:
            raise
        raise mistake(f"{shown} cannot be used: {error.strerror}.") from None
