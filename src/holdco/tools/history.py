"""The roles' view of a repository's past. It only reads, and shows no file that the role may not."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from holdco.capabilities import READ, Authority
from holdco.refusal import Refusal, mistake
from holdco.text import cut_middle, one_line
from holdco.tools.confined_paths import normal
from holdco.tools.file_listing import OUTPUT_CHARACTERS
from holdco.tools.git import GitError
from holdco.tools.repository import Repository


class HistoryInput(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class GitDiff(HistoryInput):
    """Show what this task has changed so far, or what an earlier commit changed."""

    commit: Annotated[str, Field(pattern=r"^[0-9a-f]{4,40}$")] | None = Field(
        None, description="From git_log"
    )
    path: str = Field(".", description="Only this file or folder")


class GitLog(HistoryInput):
    """List the commits that have led to these files, the newest first."""

    path: str = Field(".", description="Only those that changed this file or folder")
    grep: str = Field(
        "", max_length=200, pattern=r"^[^\x00]*$", description="Only those whose message has this"
    )
    count: int = Field(20, ge=1, le=200)


class GitBlame(HistoryInput):
    """Show which commit last changed each line of a file, as of the last finished step."""

    path: str
    first_line: int = Field(1, ge=1)
    lines: int = Field(100, ge=1, le=1000)


def show(repository: Repository, authority: Authority, base: str, tip: str, given: HistoryInput) -> str:
    """`tip` is the task's work: for a diff, with its unfinished changes."""
    assert isinstance(given, GitDiff | GitLog | GitBlame)
    path = normal(given.path)
    try:
        if isinstance(given, GitDiff):
            return _diff(repository, authority, base, tip, path, given.commit)
        if path and (objection := authority.objection(READ, path)):
            raise Refusal("not_permitted", objection)
        if isinstance(given, GitLog):
            options = (f"-{given.count}", "--format=%h %as %an: %s", "-F", "-i", f"--grep={given.grep}")
            said = repository.git().run("log", *options, tip, "--", *filter(None, [path]))
        else:
            lines = f"-L{given.first_line},+{given.lines}"
            said = repository.git().run("blame", "--date=short", "--no-textconv", lines, tip, "--", path)
    except GitError as error:
        raise mistake(one_line(str(error).partition(": ")[2], 300)) from None
    return cut_middle(said.decode(errors="replace"), OUTPUT_CHARACTERS) or "No commit matches."


def _diff(
    repository: Repository, authority: Authority, base: str, tip: str, path: str, commit: str | None
) -> str:
    heading = ""
    if commit:
        if not repository.descends(tip, commit):
            raise mistake(f"{commit} is not among the commits that have led to these files.")
        said = (
            repository.git().run("log", "-1", "--format=%P%n%H %as %an%n%B", commit).decode(errors="replace")
        )
        parents, _, heading = said.partition("\n")
        base, tip = parents.partition(" ")[0] or repository.empty_tree(), commit
    return cut_middle(heading, 4000) + repository.diff(base, tip, authority.may_see, path).text
