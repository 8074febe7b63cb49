"""A backup is a .tar.gz of the workspace folder, with a consistent copy of the store."""

import os
import shutil
import stat
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from gzip import BadGzipFile
from itertools import chain
from pathlib import Path

from holdco.company import recovery
from holdco.company.privacy import backup_records
from holdco.company.privacy.secret_files import files_ever_bound
from holdco.disk import sync
from holdco.names import FOUNDER
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from holdco.runtime.lock import RETAINING, wait_for_lock
from holdco.store import journal
from holdco.store.database import Store
from holdco.tools.worktree import COMPLETE
from holdco.workspace.layout import HOLDING_FILE, Workspace
from holdco.workspace.secrets import file_of
from holdco.workspace.starters import require_empty

STORE = ".holdco/store.db"
CHUNK_BYTES = 1 << 20


def back_up(desk: Desk, file: Path) -> list[str]:
    """Returns what was left out, and why."""
    workspace, root = desk.workspace, desk.workspace.root
    if file.exists() and not _is_backup(file):
        raise Refusal("exists", f"{file} exists and is not a backup, so it was not replaced.")
    if not file.resolve().parent.is_dir():
        raise Refusal("no_folder", f"There is no folder {file.parent}.")
    secrets = {file_of(root, name).resolve() for name in desk.act(files_ever_bound)}
    left_out = [
        f"{path.relative_to(root)}: it holds a secret."
        for path in sorted(secrets)
        if path.is_relative_to(root) and path.exists()
    ]
    with (
        wait_for_lock(workspace, RETAINING),  # or files could move to an archive that it has already passed
        tempfile.TemporaryDirectory(dir=file.resolve().parent, prefix=".backup-") as scratch,
    ):
        draft, store = Path(scratch, "backup"), Path(scratch, "store.db")
        skipped = {workspace.state, file.resolve(), Path(scratch).resolve(), *secrets}
        # The store goes first, and git only ever gains objects, so every commit that it names is here.
        head = desk.store.copy_to(store)
        with tarfile.open(draft, "w:gz", compresslevel=3) as archive:
            archive.add(store, STORE)
            for path in chain(
                _walk(root, skipped),
                *(_walk_worktree(folder, skipped) for folder in sorted(workspace.worktrees.glob("*"))),
                _walk(workspace.repositories, skipped),
            ):
                _add(archive, path, str(path.relative_to(root)), Path(scratch))
        draft.chmod(0o600)
        sync(draft)
        draft.replace(file)
    desk.act(backup_records.note, file.resolve(), head.seq, file.stat().st_size)
    return left_out


def holding_purged_text(desk: Desk) -> list[Path]:
    """Those that are still where they were written. One of another size has been replaced since."""
    recorded = desk.act(backup_records.with_purged_text)
    return [file for file, size in recorded.items() if file.is_file() and file.stat().st_size == size]


def restore_into(folder: Path, file: Path) -> None:
    require_empty(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".restoring-") as scratch:
        draft = Workspace(Path(scratch).resolve())
        _unpack(file, draft.root)
        with closing(Store(draft.store, FOUNDER)) as store:
            if isinstance(broken := journal.verify(store.connection), journal.Break):
                raise Refusal("broken_chain", f"The journal in {file} is damaged. {broken.sentence}")
            store.write(recovery.after_restore)
        draft.make_state_folder()
        draft.state.chmod(0o700)
        # The paused store is in place before the file that makes this folder a workspace.
        for path in sorted(draft.root.iterdir(), key=lambda path: path.name == HOLDING_FILE):
            path.rename(folder / path.name)


def _unpack(file: Path, root: Path) -> None:
    """Links are made last, so that nothing can be written through one."""
    not_a_backup = Refusal("bad_backup", f"{file} is not a holdco backup.")
    if not _is_backup(file):
        raise not_a_backup
    try:
        with tarfile.open(file, "r:gz") as archive:
            for member in sorted(archive.getmembers(), key=tarfile.TarInfo.issym):
                target = root / member.name
                if not target.resolve().is_relative_to(root) or os.path.lexists(target):
                    if member.isdir() and target.is_dir():
                        continue
                    raise not_a_backup
                target.parent.mkdir(parents=True, exist_ok=True)
                if member.isdir():
                    target.mkdir()
                elif member.issym():
                    target.symlink_to(member.linkname)
                elif member.isfile() and (content := archive.extractfile(member)):
                    with target.open("xb") as copy:
                        shutil.copyfileobj(content, copy)
                    target.chmod(member.mode & 0o777)
            while archive.fileobj.read(CHUNK_BYTES):  # the checksum is at the very end
                pass
    except (tarfile.TarError, EOFError, zlib.error, BadGzipFile) as error:
        raise Refusal(
            "bad_backup", f"{file} is damaged or cut short ({error}). Nothing was restored."
        ) from None


def _is_backup(file: Path) -> bool:
    try:
        with tarfile.open(file, "r:gz") as archive:
            first = archive.next()
    except (tarfile.TarError, EOFError, zlib.error):
        return False
    return first is not None and first.name == STORE and first.isfile()


def _walk(folder: Path, skipped: set[Path]) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted((name for name in folders if Path(parent, name) not in skipped), reverse=True)
        yield from (path for name in (*folders, *files) if (path := Path(parent, name)) not in skipped)


def _walk_worktree(folder: Path, skipped: set[Path]) -> Iterator[Path]:
    """What marks it as whole comes last, and only if no reset or erasing began while the rest was copied."""
    with ExitStack() as stack:
        marker, marks = None, []
        with suppress(FileNotFoundError, NotADirectoryError):
            marker = stack.enter_context((folder / COMPLETE).open("rb"))  # held, to tell it from a new one
        for path in _walk(folder, skipped):
            if path.parent == folder and not path.is_dir():
                marks.append(path)
            else:
                yield path
        if marker and os.fstat(marker.fileno()).st_nlink:
            yield from marks


def _add(archive: tarfile.TarFile, path: Path, name: str, scratch: Path) -> None:
    """Work goes on meanwhile, so a file may change its size or vanish."""
    try:
        mode = path.lstat().st_mode
        if stat.S_ISDIR(mode) or stat.S_ISLNK(mode):
            archive.add(path, name, recursive=False)
        elif stat.S_ISREG(mode):
            with (
                path.open("rb") as source,
                tempfile.SpooledTemporaryFile(CHUNK_BYTES, dir=str(scratch)) as copy,
            ):
                shutil.copyfileobj(source, copy)
                member = tarfile.TarInfo(name)
                member.size, member.mode, member.mtime = copy.tell(), mode & 0o777, path.stat().st_mtime
                copy.seek(0)
                archive.addfile(member, copy)
    except FileNotFoundError:
        return
