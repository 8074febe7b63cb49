"""The built-in actions `push` and `open_pr`: working out what one would send, and sending it."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any

from holdco.capabilities import glob_touches
from holdco.company import settings
from holdco.company.actions.action_records import Proposal, Shipment
from holdco.company.actions.actions import Order
from holdco.company.software import branches, shipping
from holdco.company.software.branches import Branch
from holdco.company.software.shipping import Sent, Source
from holdco.refusal import Refusal
from holdco.runtime.services import Services, in_thread
from holdco.runtime.task_files import TaskFiles
from holdco.text import counted, listed
from holdco.tools import outgoing
from holdco.tools.founders_git import FoundersGit
from holdco.tools.git import GitError
from holdco.tools.github import NO_ANSWER, GitHub
from holdco.tools.remotes import MOVED, Destination
from holdco.tools.repository import Repository
from holdco.workspace.action_schema import OPEN_PR

NOTHING_NEW = "nothing_new"
LONGEST_TITLE, LONGEST_BODY = 256, 65_536  # GitHub's own limits


async def for_role(
    services: Services, files: TaskFiles, task: int, name: str, words: dict[str, Any]
) -> Proposal:
    source = await services.write(shipping.of_role, task)
    await services.learn_secrets(await services.write(settings.current))
    return await propose(
        files.repository, source, name, words, services.vault.found_in, services.ports.new_key()
    )


async def propose(
    ours: Repository,
    source: Source,
    name: str,
    words: dict[str, Any],
    holds_secret: Callable[[bytes], bool],
    key: str,
) -> Proposal:
    branch = source.branch
    if any(branch.name == each.target for each in source.stack):
        raise Refusal("not_permitted", f"{branch.name} is the base, which holdco never pushes to.")
    try:
        remote = await destination(ours, branch)
        if name == OPEN_PR:
            GitHub.at(remote.address)
            if not 0 < len(words["title"].strip()) <= LONGEST_TITLE or len(words["body"]) > LONGEST_BODY:
                limits = f"a title of 1 to {LONGEST_TITLE} characters, and a body of up to {LONGEST_BODY:,}"
                raise Refusal("bad_tool_call", f"A pull request has {limits}.")
        commit = source.step or await in_thread(local_tip, ours, branch)
        tips = await remote.tips([branch.name, *(each.target for each in source.stack)])
        base = await in_thread(_base, ours, source, tips) if name == OPEN_PR else None
        shipment = await in_thread(_shipment, ours, source, commit, base, tips, holds_secret)
    except GitError as error:
        raise Refusal("repo_unusable", f"{branch.name} could not be read. {error}") from None
    bound = {"branch": branch.name, "commit": commit, "remote": remote.address}
    return Proposal(name, bound | ({"base": base} if base else {}) | words, {}, key, shipment)


async def send(services: Services, ours: Repository, order: Order) -> None:
    assert order.branch_of
    clock, branch = asyncio.get_running_loop().time, await services.write(branches.get, order.branch_of)
    began = clock()
    try:
        sent = await _send(ours, branch, order.arguments)
    except (Refusal, GitError, OSError) as error:
        sent = Sent(1, f"Nothing was sent. {error}")
    await services.write(shipping.finish, order, sent, round((clock() - began) * 1000))
    services.announce_change()


async def destination(ours: Repository, branch: Branch) -> Destination:
    return await in_thread(Destination, ours, FoundersGit(ours, Path(branch.repo)), branch.remote)


def local_tip(ours: Repository, branch: Branch) -> str:
    """What has landed, with whatever the founder has since made of that branch."""
    assert branch.landed
    return FoundersGit(ours, Path(branch.repo)).take_branch(branch.landed_as or branch.name) or branch.landed


async def _send(ours: Repository, branch: Branch, call: dict[str, Any]) -> Sent:
    remote, name, base = await destination(ours, branch), call["branch"], call.get("base")
    if remote.address != call["remote"]:
        raise Refusal("remote_unusable", f"It was approved for {call['remote']}, not for {remote.address}.")
    if not base:
        return Sent(*await remote.push(call["commit"], name))
    # What can be known to fail is found before anything goes out.
    github = GitHub.at(remote.address)
    pull = await github.newest_pull(name, "open")
    if not pull and not await remote.tips([base]):
        raise Refusal("remote_unusable", f"{remote.address} has no branch {base}. Push that first.")
    status, said = await remote.push(call["commit"], name)
    if status != 0:
        return Sent(status, said)
    try:
        pull = pull or await github.open_pull(name, base, call["title"], call["body"])
    except Refusal as refusal:
        return Sent(None if refusal.code == NO_ANSWER else 1, f"{said} But then: {refusal.sentence}", True)
    return Sent(0, f"{said} Its pull request is {pull.html_url}", True, pull.html_url)


def _base(ours: Repository, source: Source, tips: dict[str, str]) -> str:
    """Its target, but past the branches beneath it that have since been merged."""
    for branch, below in zip(source.stack, source.stack[1:], strict=False):
        merged_into = (
            tips[each.target] for each in source.stack[source.stack.index(below) :] if each.target in tips
        )
        if not any(ours.contains_work(tip, below.landed or "") for tip in merged_into):
            return branch.target
    return source.stack[-1].target


def _shipment(
    ours: Repository,
    source: Source,
    commit: str,
    base: str | None,
    tips: dict[str, str],
    holds_secret: Callable[[bytes], bool],
) -> Shipment:
    branch, label = source.branch, source.task.label
    there = tips.get(branch.name)
    if there == commit and (not base or branch.pull_state == "open"):
        raise Refusal(NOTHING_NEW, f"The remote's {branch.name} is already at {commit:.8}.")
    if there and not ours.descends(commit, there):
        raise Refusal(
            "remote_moved",
            f"The remote's {branch.name} {MOVED}. `holdco task feedback {label}` takes them in.",
        )
    _require_approved_canon(ours, source, commit, there)
    sent = outgoing.survey(ours, commit, list(tips.values()), holds_secret)
    facts, concerns, files = [], [], dict(sent.files)
    if commit == branch.landed:
        facts.append(f"Commit {commit:.8} of {label} has passed its checks and its review.")
    else:
        why = "its task is still at work" if source.step else "the branch has changed since it landed"
        concerns.append(f"Commit {commit:.8} has NOT passed the checks and the review of {label}: {why}.")
    if beneath := [each for each in sent.commits if ours.descends(source.task.base or branch.origin, each)]:
        concerns.append(
            f"It also sends {counted(len(beneath), 'commit')} from beneath {label}, not yet pushed."
        )
    if base and base not in tips:
        concerns.append(f"The remote has no branch {base} yet. Push that first.")
    elif base and there:
        start = outgoing.fork_point(ours, commit, [tips[base]])
        files["pull-request.diff"] = outgoing.whole_diff(ours, start, commit)
    facts.append(f"It sends {counted(len(sent.commits), 'commit')}{':' if sent.commits else '.'}")
    facts += [f"  {each:.8} {subject}" for each, subject in sent.commits.items()]
    return Shipment(branch.task, facts, concerns, files)


def _require_approved_canon(ours: Repository, source: Source, commit: str, there: str | None) -> None:
    """Each file of canon is as the task found it, as it was approved to land, or as the remote has it."""

    def is_canon(path: str) -> bool:
        return any(glob_touches(glob, path) for glob in source.canon)

    known = filter(None, (source.task.base or source.branch.origin, source.branch.landed, there))
    if source.canon and (
        changed := set.intersection(*(set(ours.changes(each, commit, is_canon)) for each in known))
    ):
        raise Refusal(
            "not_permitted",
            f"Commit {commit:.8} changes the canon ({listed(sorted(changed))}). It can be sent once that "
            f"change has been approved, as {source.task.label} lands.",
        )
