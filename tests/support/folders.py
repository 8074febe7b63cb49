"""Folders and commits written down as dictionaries: path -> bytes, Executable or Link."""

import os
from dataclasses import dataclass

from holdco.capabilities import Authority, parse_all
from holdco.tools.folder_scan import EXECUTABLE, FILE, LINK


@dataclass(frozen=True)
class Executable:
    content: bytes


@dataclass(frozen=True)
class Link:
    target: str


def fill(root, files):
    root.mkdir(parents=True, exist_ok=True)
    for name, value in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(value, Link):
            path.symlink_to(value.target)
        else:
            path.write_bytes(value.content if isinstance(value, Executable) else value)
            path.chmod(0o755 if isinstance(value, Executable) else 0o644)
    return root


def on_disk(root):
    """An empty folder or a special file is listed as None."""
    found = {}
    for path in root.iterdir():
        if path.is_symlink():
            found[path.name] = Link(str(path.readlink()))
        elif path.is_file():
            content = path.read_bytes()
            found[path.name] = Executable(content) if path.stat().st_mode & 0o100 else content
        elif path.is_dir() and (inner := on_disk(path)):
            found |= {f"{path.name}/{name}": value for name, value in inner.items()}
        else:
            found[path.name] = None
    return found


def commit_of(repository, files, parent=None, message="A step"):
    """A commit that holds exactly these files."""

    def written(name, value):
        if isinstance(value, Link):
            return name, LINK, value.target.encode()
        return (name, EXECUTABLE, value.content) if isinstance(value, Executable) else (name, FILE, value)

    gone = repository.tree(parent).keys() - files.keys()
    return repository.commit(parent, message, gone, [written(*item) for item in files.items()])


def in_commit(repository, commit):
    kinds = {FILE: bytes, EXECUTABLE: Executable, LINK: lambda target: Link(os.fsdecode(target))}
    with repository.contents() as content_of:
        return {path: kinds[entry[:6]](content_of(entry)) for path, entry in repository.tree(commit).items()}


def authority(*capabilities, exclusions=(), **task):
    return Authority((parse_all(capabilities),), parse_all(exclusions), **task)


def everything(_):
    return True
