"""Asking the founder's SearXNG server."""

from pydantic import BaseModel, ValidationError
from yarl import URL

from holdco.addresses import Place, web_url
from holdco.company.searches import Hit
from holdco.refusal import mistake
from holdco.tools.web.download import BadStatus, Bounds, download

LARGEST_ANSWER_BYTES = 5_000_000
MOST_REDIRECTS = 3


class _Result(BaseModel):
    url: str | None = None
    title: str | None = None
    content: str | None = None


class _Answer(BaseModel):
    results: list[_Result]
    unresponsive_engines: list[object] = []


async def search(server: str, query: str) -> list[Hit]:
    """The founder named the server, so it may be private. That opens it to no `fetch_page`."""
    base = web_url(server)
    url = base if base.name == "search" else (base / "search").with_query(base.query)

    async def stays(target: URL) -> None:
        if target.origin() != base.origin():  # as it does for a query with !! in it
            raise mistake(f"SearXNG redirects to {target.origin()}, which is not followed.")

    named = Place.parse(f"{base.host_subcomponent}:{base.port}")
    bounds = Bounds([named], LARGEST_ANSWER_BYTES, MOST_REDIRECTS)
    try:
        page = await download(url.update_query(q=query, format="json"), bounds, stays)
        answer = _Answer.model_validate_json(page.content)
    except BadStatus as error:
        hint = " Its settings.yml must list json under search.formats." if error.status == 403 else ""
        raise mistake(f"SearXNG answered with HTTP {error.status}.{hint}") from None
    except ValidationError:
        raise mistake("The server in web.searxng did not answer with SearXNG's JSON.") from None
    if answer.unresponsive_engines and not answer.results:
        raise mistake("SearXNG found nothing, but some of its engines did not answer. That is no evidence.")
    return [Hit(each.url, each.title or "", each.content or "") for each in answer.results if each.url]
