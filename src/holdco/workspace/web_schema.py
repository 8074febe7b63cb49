"""What holding.toml may say of the web."""

from typing import Annotated

from pydantic import AfterValidator, Field

from holdco.addresses import Place, web_url
from holdco.workspace.fields import Figure, Positive, Seconds, Table, accepted_by


def _url(text: str) -> str:
    try:
        web_url(text)
    except ValueError as error:
        raise ValueError(str(error).rstrip(".")) from None
    return text


class Web(Table):
    allow_private: list[Annotated[str, accepted_by(Place.parse)]] = Field(
        [], description="Private hosts, addresses or networks that may be fetched, such as `wiki.lan:8080`"
    )
    page_mb: Annotated[float, Field(gt=0, le=50)] = Field(10, description="Largest page, once decompressed")
    timeout_seconds: Seconds = Field(60, description="Time to fetch and read one page, or to ask SearXNG")
    redirects: Annotated[int, Field(ge=0, le=20)] = Field(5, description="Redirects followed for one page")
    searxng: Annotated[str, AfterValidator(_url)] | None = Field(
        None, description="The address of a SearXNG server. With it, `search` calls no model"
    )
    search_model: str | None = Field(
        None, description="Or the anthropic model that searches. `default`, if that has no `base_url`"
    )
    search_usd: Figure = Field(0.01, description="The provider's fee for one search")
    search_tokens: Positive | None = Field(
        None, description="Reserved for one search's results. The model's window up to $1, or else 200,000"
    )
