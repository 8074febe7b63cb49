"""The remote that branches go to, reached from holdco's own copy with the founder's access and no hook."""

import re
from collections.abc import Iterable

from holdco.refusal import Refusal
from holdco.text import one_line, without_logins
from holdco.tools.founders_git import FETCH, FoundersGit
from holdco.tools.git import REACH_SECONDS
from holdco.tools.processes import Finished, run_process
from holdco.tools.repository import Repository

_PUSH = ("push", "--porcelain", "--no-force", "--no-verify", "--no-follow-tags", "--recurse-submodules=no")
MOVED = "has commits that this one lacks, and holdco never forces"


class Destination:
    """Making one reads the founder's settings, and blocks."""

    def __init__(self, ours: Repository, theirs: FoundersGit, name: str | None) -> None:
        self._url = theirs.remote(name or "origin").push_url
        self.address = without_logins(self._url)
        self._folder = ours.git_dir
        self._environment = ours.git().reaching_environment(theirs.access)

    async def tips(self, branches: Iterable[str]) -> dict[str, str]:
        """Where those of them that it has now stand. Their commits are fetched."""
        refs = {f"refs/heads/{name}": name for name in branches}
        listed = re.findall(
            r"^([0-9a-f]{40})\t(.+)$", await self._read("ls-remote", "--", self._url, *refs), re.M
        )
        tips = {refs[ref]: commit for commit, ref in listed if ref in refs}
        if tips:
            await self._read(*FETCH, "--", self._url, *tips.values())
        return tips

    async def push(self, commit: str, branch: str) -> tuple[int | None, str]:
        """git's exit status, or None if it was cut short, and what to say of it."""
        ran = await self._git(*_PUSH, "--", self._url, f"{commit}:refs/heads/{branch}")
        if ran.exit_code == 0:
            return 0, f"{branch} at {self.address} is now {commit}."
        if ran.exit_code and re.search(r"\[rejected\] \((non-fast-forward|fetch first)\)", ran.output):
            return ran.exit_code, f"Nothing was sent: {branch} at {self.address} {MOVED}."
        return ran.exit_code, _said(ran)

    async def _read(self, *arguments: str) -> str:
        if (ran := await self._git(*arguments)).exit_code != 0:
            raise Refusal("remote_unusable", f"{self.address} could not be read. {one_line(_said(ran), 500)}")
        return ran.output

    async def _git(self, *arguments: str) -> Finished:
        return await run_process(
            ["git", *arguments], cwd=self._folder, env=self._environment, timeout_seconds=REACH_SECONDS
        )


def _said(ran: Finished) -> str:
    return without_logins(f"{ran.limit or ''}\n{ran.output}").strip()
