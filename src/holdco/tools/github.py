"""Pull requests, through the founder's own `gh`. Text goes to it on standard input, never as an argument."""

import asyncio
import json
import os
import re
import signal
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal, TypeVar
from urllib.parse import urlencode

from pydantic import BaseModel, TypeAdapter, ValidationError

from holdco.refusal import Refusal
from holdco.text import one_line

SECONDS = 120
PAGE = 100
NO_ANSWER = "gh_no_answer"
_ADDRESS = re.compile(
    r"(?:\w+://)?(?:[^@/]+@)?(?:ssh\.)?(\w[\w-]*(?:\.[\w-]+)+)(?::\d+/|[:/])([\w-]+)/([\w.-]+?)(?:\.git)?/?"
)
_QUIET = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1", "CLICOLOR_FORCE": "0"}
Shape = TypeVar("Shape")


class Head(BaseModel):
    sha: str


class Pull(BaseModel):
    number: int
    html_url: str
    state: Literal["open", "closed"]
    merged_at: str | None = None
    head: Head


class User(BaseModel):
    login: str


class Comment(BaseModel):
    """A review, or one of its comments on a line."""

    id: int
    user: User | None = None
    author_association: str = "NONE"
    body: str | None = None
    state: str = ""
    pull_request_review_id: int | None = None
    path: str = ""
    line: int | None = None
    diff_hunk: str = ""


class Output(BaseModel):
    summary: str | None = None


class App(BaseModel):
    slug: str = ""


class CheckRun(BaseModel):
    id: int
    name: str
    conclusion: str | None = None  # None until it has ended
    output: Output = Output()
    app: App | None = None


class Status(BaseModel):
    context: str
    state: str
    description: str | None = None


@dataclass(frozen=True)
class GitHub:
    host: str
    owner: str
    name: str

    @staticmethod
    def at(address: str) -> "GitHub":
        if not (found := _ADDRESS.fullmatch(address)):
            raise Refusal(
                "not_github", f"{address} names no repository on a GitHub host. It can only be pushed to."
            )
        return GitHub(*found.groups())

    async def newest_pull(self, branch: str, state: str) -> Pull | None:
        query = urlencode({"head": f"{self.owner}:{branch}", "state": state})
        return next(iter(_read(list[Pull], await self._api(f"pulls?{query}"))), None)

    async def open_pull(self, branch: str, base: str, title: str, body: str) -> Pull:
        fields = {"head": branch, "base": base, "title": title, "body": body}
        return _read(Pull, await self._api("pulls", "--method=POST", "--input=-", fields=fields))

    async def pull(self, address: str) -> Pull:
        return _read(Pull, await self._api(f"pulls/{address.rpartition('/')[2]}"))

    async def reviews(self, pull: Pull) -> list[Comment]:
        return await self._pages(list[Comment], f"pulls/{pull.number}/reviews")

    async def comments(self, pull: Pull) -> list[Comment]:
        return await self._pages(list[Comment], f"pulls/{pull.number}/comments")

    async def check_runs(self, pull: Pull) -> list[CheckRun]:
        return await self._pages(list[CheckRun], f"commits/{pull.head.sha}/check-runs", "check_runs")

    async def statuses(self, pull: Pull) -> list[Status]:
        return await self._pages(list[Status], f"commits/{pull.head.sha}/status", "statuses")

    async def log(self, check: CheckRun) -> str:
        """Only GitHub's own runners have one, and it expires."""
        if not check.app or check.app.slug != "github-actions":
            return check.output.summary or ""
        where = f"--repo={self.host}/{self.owner}/{self.name}"
        try:
            return await _gh("run", "view", where, f"--job={check.id}", "--log-failed")
        except Refusal as refusal:
            return f"{check.output.summary or ''}\nIts log could not be read. {refusal.sentence}"

    async def _pages(self, shape: type[list[Shape]], path: str, key: str | None = None) -> list[Shape]:
        found: list[Shape] = []
        for page in count(1):
            data = await self._api(f"{path}?per_page={PAGE}&page={page}")
            found += _read(shape, _read(dict, data).get(key) if key else data)
            if len(found) < page * PAGE:
                break
        return found

    async def _api(self, path: str, *flags: str, fields: dict[str, str] | None = None) -> Any:
        words = ("api", f"--hostname={self.host}", *flags, f"repos/{self.owner}/{self.name}/{path}")
        said = await _gh(*words, feed=json.dumps(fields) if fields else "")
        try:
            return json.loads(said)
        except ValueError:
            raise Refusal(
                NO_ANSWER, f"gh answered with something other than JSON: {one_line(said)}"
            ) from None


def _read(shape: type[Shape], data: object) -> Shape:
    try:
        return TypeAdapter(shape).validate_python(data)
    except ValidationError as error:
        raise Refusal(NO_ANSWER, f"gh's answer was not understood: {one_line(str(error))}") from None


async def _gh(*arguments: str, feed: str = "") -> str:
    pipe = asyncio.subprocess.PIPE
    environment = {name: value for name, value in os.environ.items() if name != "GH_FORCE_TTY"} | _QUIET
    try:
        process = await asyncio.create_subprocess_exec(
            "gh", *arguments, env=environment, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
    except OSError as error:
        raise Refusal(
            "gh_failed", f"gh did not start ({error.strerror}). Install it, and run `gh auth login`."
        ) from None
    try:
        output, complaint = await asyncio.wait_for(process.communicate(feed.encode()), SECONDS)
    except TimeoutError:
        raise Refusal(NO_ANSWER, f"gh had no answer in {SECONDS} seconds.") from None
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
    if status := process.returncode:
        said = one_line((complaint + b" " + output).decode(errors="replace"), 500)
        raise Refusal("gh_failed" if status > 0 else NO_ANSWER, f"gh ended with status {status}: {said}")
    return output.decode(errors="replace")
