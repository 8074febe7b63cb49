"""One look at a branch's pull request and its remote, for the runtime or for a command."""

from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from holdco.company import tasks
from holdco.company.software import branches, feedback
from holdco.company.software.branches import Branch
from holdco.company.software.feedback import Remark
from holdco.company.tasks import State
from holdco.disk import turn
from holdco.refusal import Refusal
from holdco.runtime.services import in_thread
from holdco.runtime.shipping.shipments import destination, local_tip
from holdco.text import listed
from holdco.tools.founders_git import FoundersGit
from holdco.tools.git import GitError
from holdco.tools.github import Comment, GitHub, Pull
from holdco.tools.remotes import Destination
from holdco.tools.repository import Repository

LOG_CHARACTERS = 6000
Write = Callable[..., Awaitable[Any]]


@dataclass(frozen=True)
class Look:
    state: str | None  # of its pull request, if it has one
    remarks: int  # that reopened the task
    took_commits: bool


async def look(
    write: Write, ours: Repository, task: int, mask: Callable[[str], str], by_hand: bool = False
) -> Look:
    """Others' commits are taken in before any rework, and whenever the founder asks."""
    branch: Branch = await write(branches.get, task)
    try:
        remote = await destination(ours, branch)
        if not branch.pull_state:
            took = await _take_in(write, ours, remote, branch)
            await write(feedback.clear_failure, task)
            return Look(None, 0, took)
        github, address = GitHub.at(remote.address), branch.pull_request
        pull = await (github.pull(address) if address else github.newest_pull(branch.name, "all"))
        if not pull:
            raise Refusal("no_pull_request", f"{remote.address} has no pull request for {branch.name}.")
        state, remarks, took = "merged" if pull.merged_at else pull.state, [], False
        if state == "open":
            checks = await _failed_checks(github, pull, await write(feedback.heard, task), mask)
            remarks = await write(feedback.that_count, task, [*await _reviews(github, pull), *checks])
            took = bool(remarks or by_hand) and await _take_in(write, ours, remote, branch)
        elif (
            pull.merged_at and branch.pull_state == "open" and await in_thread(_is_ahead, ours, branch, pull)
        ):
            await write(feedback.note_left_behind, task)
        return Look(state, await write(feedback.take, task, pull.html_url, state, remarks), took)
    except (Refusal, GitError, OSError) as error:
        await write(feedback.note_failure, task, str(error))
        raise Refusal("feedback_failed", mask(str(error))) from None


def _is_ahead(ours: Repository, branch: Branch, pull: Pull) -> bool:
    return branch.landed != pull.head.sha and ours.descends(branch.landed or "", pull.head.sha)


async def _reviews(github: GitHub, pull: Pull) -> list[Remark]:
    """An approval asks for nothing, though its comments on lines may."""
    reviews, comments = await github.reviews(pull), await github.comments(pull)
    void = {each.id for each in reviews if each.state in ("PENDING", "DISMISSED")}
    said = [
        _remark("review", each, "asks for changes:" if each.state == "CHANGES_REQUESTED" else "comments:")
        for each in reviews
        if each.body and each.state in ("CHANGES_REQUESTED", "COMMENTED")
    ]
    for each in comments:
        if each.body and each.pull_request_review_id not in void:
            lines = "\n".join(each.diff_hunk.splitlines()[-4:])
            place = f"{each.path}:{each.line}" if each.line else each.path
            said.append(_remark("comment", each, f"comments on {place}, at:\n{lines}\n"))
    return said


def _remark(kind: str, comment: Comment, does: str) -> Remark:
    login = comment.user.login if comment.user else "ghost"
    return Remark(
        f"{kind}:{comment.id}", f"{login} {does}", comment.body or "", login, comment.author_association
    )


async def _failed_checks(
    github: GitHub, pull: Pull, heard: Collection[str], mask: Callable[[str], str]
) -> list[Remark]:
    """Once they have all ended, so that one run is one round. To fail again on a commit is no news."""

    def remark(name: str, text: str = "") -> Remark:
        key = "check:" + sha256(f"{pull.head.sha} {name}".encode(errors="replace")).hexdigest()
        heading = f"The check {name} failed on {pull.head.sha:.8}. The end of what it said:"
        return Remark(key, heading, mask(text)[-LOG_CHARACTERS:])

    runs, statuses = await github.check_runs(pull), await github.statuses(pull)
    if not all(run.conclusion for run in runs):
        return []
    failed = [run for run in runs if run.conclusion in ("failure", "timed_out")]
    return [
        *[remark(run.name, await github.log(run)) for run in failed if remark(run.name).key not in heard],
        *(
            remark(each.context, each.description or "")
            for each in statuses
            if each.state in ("failure", "error")
        ),
    ]


async def _take_in(write: Write, ours: Repository, remote: Destination, branch: Branch) -> bool:
    """Into its branch in the founder's repository, which is where reopened work goes on from."""
    there = (await remote.tips([branch.name])).get(branch.name)
    if not there or (await write(tasks.get, branch.task)).state != State.DONE:
        return False
    if joined := await in_thread(_join_in_turn, ours, branch, there):
        await write(feedback.note_taken_in, branch.task, *joined)
    return bool(joined)


def _join_in_turn(ours: Repository, branch: Branch, there: str) -> tuple[str, str] | None:
    """A command and the runtime may both be looking, and only the first must move the branch."""
    with turn(ours.git().git_dir / "joining.turn"):
        return _join(ours, branch, there)


def _join(ours: Repository, branch: Branch, there: str) -> tuple[str, str] | None:
    theirs, here = FoundersGit(ours, Path(branch.repo)), local_tip(ours, branch)
    if ours.descends(here, there):
        return None
    if not ours.descends(there, here):
        ours.identity = theirs.identity
        merge = ours.merge(here, there, f"Merge the remote's {branch.name}")
        if merge.conflicts:
            raise Refusal(
                "branches_conflict",
                f"Your {branch.landed_as} and the remote's change the same places in "
                f"{listed(merge.conflicts)}. Merge the remote's into yours.",
            )
        there = merge.commit
    return there, theirs.deliver(branch.name, there)
