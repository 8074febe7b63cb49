"""A .git for the setup alone. Build tools take a version from it, and hook installers insist on one."""

from pathlib import Path

from holdco.tools.founders_git import FETCH
from holdco.tools.git import Git
from holdco.tools.repository import Repository


def lend_git(repository: Repository, root: Path, commit: str, tag: str | None) -> None:
    """The one commit, under its nearest tag. Once a command has had it, it may only be erased."""
    git = Git(root / ".git", root)
    git.run("init", "--quiet", "--template=", "--initial-branch=main", "--object-format=sha1")
    git.run("config", "--unset", "core.worktree", accept=(0, 5))  # a sandbox shows it at another path
    git.run(*FETCH, "--keep", "--depth=1", "--", str(repository.git_dir), commit)
    for ref in ("HEAD", *([f"refs/tags/{tag}"] if tag else [])):
        git.run("update-ref", ref, commit)
    git.run("read-tree", commit)
    git.run("update-index", "-q", "--refresh", accept=(0, 1))
