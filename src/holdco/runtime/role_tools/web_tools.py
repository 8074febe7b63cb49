"""The tools that reach the web. A docstring here is what the model is told."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from hashlib import sha256
from typing import TYPE_CHECKING, Annotated
from urllib.parse import unquote, unquote_plus

from pydantic import Field, StringConstraints

from holdco.addresses import LONGEST_URL, Place, web_url
from holdco.capabilities import FETCH, SEARCH, Authority
from holdco.company import gate, searches, settings, sources
from holdco.company.budgets import reservations
from holdco.company.budgets.reservations import Held, Reservation
from holdco.company.contracts import Duty
from holdco.company.moves import Assignment
from holdco.company.searches import Hit
from holdco.company.source_records import Source
from holdco.refusal import Refusal, mistake
from holdco.runtime.role_tools.paid_search import search_by_model
from holdco.runtime.role_tools.tool import Bench, Tool
from holdco.runtime.role_tools.tool_inputs import Input, Line
from holdco.runtime.services import Parked, Services, in_thread
from holdco.store.transaction import Tx
from holdco.text import as_data, counted, one_line
from holdco.transcript import ToolCall, ToolResult
from holdco.workspace.secrets import MASK

if TYPE_CHECKING:
    from yarl import URL

PART_CHARACTERS = 20_000
BEFORE_A_FIND = 1000
MOST_HITS = 10

Address = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_URL)]


class FetchPage(Input):
    """Get the main text of a web page or a PDF. It is stored as a source, which you can quote and cite."""

    url: Address


class ReadSource(Input):
    """Read a page that has been fetched, as it was then."""

    source: Address = Field(description="Its id, such as S-0001, or its address")
    start: int = Field(0, ge=0, description="The character to start at")
    find: Line | None = Field(None, description="Go on from there to these words")


class Search(Input):
    """Search the web. This may cost money. A result is only a lead: fetch its page before you quote it."""

    query: Line


async def _fetch(bench: Bench, call: ToolCall, given: FetchPage) -> ToolResult:
    from holdco.tools.web.download import Bounds, download
    from holdco.tools.web.main_text import main_text

    services, task, run = bench.services, bench.assignment.task, bench.assignment.run
    _refuse_secrets(services, given.url)
    try:
        url = web_url(given.url)
    except ValueError as error:
        raise mistake(str(error)) from None

    async def may_follow(target: "URL") -> None:
        _refuse_secrets(services, str(target))
        try:
            if await services.write(sources.permitted, task.id, FETCH, target.raw_host or "") is Held.PARKED:
                raise Parked
        except Refusal as refusal:
            raise Refusal(refusal.code, f"It redirects to {target.raw_host}. {refusal.sentence}") from None

    held = await services.admit(task.id, sources.begin_request, FETCH, url.raw_host or "")
    async with _timed(services, held, f"{one_line(str(url))} was not fetched."):
        now = await services.write(settings.current)
        web = now.holding.web
        bounds = Bounds(list(map(Place.parse, web.allow_private)), round(web.page_mb * 1e6), web.redirects)
        page = await download(url, bounds, may_follow)
        text = await main_text(page, held.hours / 1000, now.language(task.direction))
    text, digest = await in_thread(lambda: (services.vault(text), sha256(page.content).hexdigest()))

    def keep(tx: Tx) -> ToolResult:
        source = sources.keep(tx, task, run, str(url), page.url, digest, text)
        result = ToolResult(call.id, part_of(source, text, 0))
        return gate.finish_tool(tx, task, run.id, result, f"{call.name} {source.label}")

    return await services.write(keep)


async def _read(bench: Bench, call: ToolCall, given: ReadSource) -> ToolResult:
    source, text = await bench.services.admit(bench.assignment.task.id, sources.read, given.source)
    start = given.start
    if start >= len(text):
        raise mistake(f"{source.label} has only {len(text):,} characters.")
    if given.find:
        words = re.compile(r"[\s*_]+".join(map(re.escape, given.find.split())), re.IGNORECASE)
        if not (found := await in_thread(words.search, text, start)):
            raise mistake(f"Those words are not in {source.label} after character {start}. Try fewer.")
        start = max(start, found.start() - BEFORE_A_FIND)
    task, run = bench.assignment.task, bench.assignment.run
    result = ToolResult(call.id, part_of(source, text, start))
    return await bench.services.write(gate.finish_tool, task, run.id, result, f"{call.name} {source.label}")


async def _search(bench: Bench, call: ToolCall, given: Search) -> ToolResult:
    from holdco.tools.web import searxng

    services, task, run = bench.services, bench.assignment.task, bench.assignment.run
    _refuse_secrets(services, given.query)

    def keep(tx: Tx, hits: list[Hit], summary: str = "") -> ToolResult:
        told, outcome = "Nothing was found. Try other words.", "nothing"
        if lines := _listed(hits, bench.assignment.authority):
            listing = "\n".join(lines) + (f"\n\nA model's summary of them:\n{summary}" if summary else "")
            told, outcome = as_data("a web search", listing), counted(len(lines), "page")
        return gate.finish_tool(tx, task, run.id, ToolResult(call.id, told), f"{call.name} found {outcome}")

    engine = await services.admit(task.id, searches.engine, given.query)
    if not engine.web.searxng:
        return await search_by_model(bench, engine, given.query, keep)
    held = await services.admit(task.id, searches.begin_free, given.query)
    async with _timed(services, held, "The search failed."):
        hits = await searxng.search(engine.web.searxng, given.query)
    return await services.write(keep, hits)


@asynccontextmanager
async def _timed(services: Services, held: Reservation, failure: str) -> AsyncIterator[None]:
    """If the task is cut instead, its time is settled when it is released."""
    raised: Refusal | Parked | None = None
    try:
        async with asyncio.timeout(held.hours / 1000):
            yield
    except TimeoutError:
        raised = mistake(f"It took longer than the limit of {held.hours / 1000:g} s.")
    except (Refusal, Parked) as error:
        raised = error
    await services.write(reservations.settle_time, held, services.milliseconds_since_admitted(held.task))
    services.announce_change()
    if isinstance(raised, Refusal):
        raise Refusal(raised.code, f"{failure} {raised.sentence}")
    if raised:
        raise raised


def _refuse_secrets(services: Services, text: str) -> None:
    """A secret that the model wrote out plainly has already been masked in its reply."""
    for form in (text, unquote(text), unquote_plus(text), unquote(unquote(text))):
        if MASK in services.vault(form):
            raise Refusal("not_permitted", "That holds a secret, so it is not sent to the web.")


def part_of(source: Source, text: str, start: int) -> str:
    end = start + PART_CHARACTERS
    rest = f"It goes on: read_source with start={end}, of {len(text)}." if end < len(text) else "The end."
    page = as_data("the web", f"Address: {source.final_url}\n\n{text[start:end]}")
    return f"Right after each quotation from this, cite [{source.label}](its address).\n{page}\n[{rest}]"


def _listed(hits: list[Hit], authority: Authority) -> list[str]:
    """Each page once, less those on hosts that the mandate excludes."""
    lines: dict[str, str] = {}
    barred = [each for each in authority.exclusions if each.name == FETCH and each.pattern]
    for hit in hits:
        with suppress(ValueError):
            url = web_url(hit.url)
            if not any(each.excludes(url.raw_host or "") for each in barred):
                line = f"- {one_line(hit.title)}\n  {url}\n  {one_line(hit.excerpt, 500)}"
                lines.setdefault(str(url), line.rstrip())
        if len(lines) == MOST_HITS:
            break
    return list(lines.values())


def _has_engine(run: Assignment) -> bool:
    return not searches.obstacle(run.settings, run.task.direction)


def _unit_fetches(run: Assignment) -> bool:
    return run.settings.authority(run.task.unit).offers(FETCH)


TOOLS = (
    Tool("search", Search, (Duty.EXECUTE,), SEARCH, perform=_search, is_of_use=_has_engine),
    Tool("fetch_page", FetchPage, (Duty.EXECUTE,), FETCH, perform=_fetch),
    Tool(
        "read_source",
        ReadSource,
        (Duty.EXECUTE, Duty.VERIFY, Duty.REVIEW, Duty.LEAD),
        perform=_read,
        is_performed_in_trials=True,
        is_of_use=_unit_fetches,
    ),
)
