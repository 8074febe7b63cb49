"""Everything that pushing a commit would send, uncut."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from holdco.refusal import Refusal
from holdco.text import printable
from holdco.tools.git import records
from holdco.tools.repository import Repository

MOST_BYTES = 100_000_000
_WHOLE = ("--patch", "--no-renames", "--no-ext-diff", "--no-textconv")
_GIT_LOOKS_AT = 8000  # for a zero byte, to call a file binary


@dataclass(frozen=True)
class Outgoing:
    commits: dict[str, str]  # each with its author and subject, oldest first
    files: dict[str, bytes]  # to show, by name


def survey(
    ours: Repository, commit: str, held: Collection[str], holds_secret: Callable[[bytes], bool]
) -> Outgoing:
    """`held` are commits that the remote has. A file goes with its commit even if a later one removes it."""
    git, span = ours.git(), (commit, *(f"^{each}" for each in held), "--")
    binaries = _look_inside(ours, span, holds_secret)
    listed = records(git.run("log", "-z", "--reverse", "--topo-order", "--format=%H %s (%an)", *span))
    commits = {line[:40]: printable(line[41:]) for line in listed}
    if not commits:
        return Outgoing({}, {})
    start = fork_point(ours, commit, held)
    files = {"changes.diff": whole_diff(ours, start, commit)}
    if len(commits) > 1:
        each = ("--reverse", "--topo-order", "--format=fuller", "--diff-merges=first-parent")
        files["each-commit.diff"] = git.run("log", *each, *_WHOLE, *span)
    before, after = ours.tree(start) if held and start != ours.empty_tree() else {}, ours.tree(commit)
    counts = records(git.run("diff-tree", "-r", "-z", "--numstat", "--no-renames", start, commit, "--"))
    with ours.contents() as content_of:
        for path in (line[4:] for line in counts if line.startswith("-\t-\t")):
            for side, tree in (("before", before), ("after", after)):
                if path in tree and not holds_secret(content := content_of(tree[path])):
                    files[f"{side}/{printable(path)}"] = content
                    binaries.pop(tree[path].split()[2], None)
    files |= {f"earlier/{blob:.8}/{path}": content for blob, (path, content) in binaries.items()}
    return Outgoing(commits, files)


def fork_point(ours: Repository, commit: str, held: Collection[str]) -> str:
    """The newest of its ancestors that the remote has, or else the empty tree."""
    found = ours.git().run("merge-base", commit, *held, accept=(0, 1)) if held else b""
    return found.decode().strip() or ours.empty_tree()


def whole_diff(ours: Repository, old: str, new: str) -> bytes:
    return ours.git().run("diff-tree", "-r", *_WHOLE, old, new, "--")


def _look_inside(
    ours: Repository, span: tuple[str, ...], holds_secret: Callable[[bytes], bool]
) -> dict[str, tuple[str, bytes]]:
    """Reads every object, messages and file names included. Returns the binary files, by id."""
    git, binaries = ours.git(), {}
    lines = printable(git.run("rev-list", "--objects", *span).decode(errors="replace")).split("\n")[:-1]
    paths = {line[:40]: line[41:] for line in lines}
    asked = "".join(f"{each}\n" for each in paths).encode()
    objects = [
        line.split() for line in git.run("cat-file", "--batch-check", feed=asked).decode().splitlines()
    ]
    if (size := sum(int(each[2]) for each in objects)) > MOST_BYTES:
        raise Refusal("too_large", f"It would send {size:,} bytes, too many to show. Push it yourself.")
    with ours.contents() as content_of:
        for name, kind, _ in objects:
            if holds_secret(content := content_of(f"- {kind} {name}")):
                place = {"blob": f"A version of {paths[name]}", "tree": "A file's name"}.get(kind)
                raise Refusal(
                    "not_permitted",
                    f"{place or f'The message of {name:.8}'} holds a secret, so this branch is not sent. "
                    "A later commit that removes it is not enough, since the history goes too.",
                )
            if kind == "blob" and b"\0" in content[:_GIT_LOOKS_AT]:
                binaries[name] = paths[name], content
    return binaries
