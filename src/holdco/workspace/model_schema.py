"""What holding.toml may say of a model."""

import json
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from holdco.workspace.fields import Figure, Positive, Seconds, Secret, Table, Variable
from holdco.workspace.secrets import HOSTED_KEY_VARIABLES

USUAL_OUTPUT_TOKENS = 8000

# A reservation covers one reply of a known length, from one model, at its plain price.
_LENGTH_FIELDS = {
    *("max_tokens", "max_completion_tokens", "max_output_tokens", "max_new_tokens", "maxOutputTokens"),
    *("n_predict", "num_predict", "n_cmpl", "best_of", "candidate_count", "candidateCount"),
}
_RESERVED_FIELDS = {
    *("model", "messages", "prompt", "system", "tools", "functions", "stream", "stream_options"),
    *("n", "use_beam_search", "prediction", "modalities", "audio", "service_tier", "speed", "cache_control"),
    *("models", "fallbacks", "web_search_options", "search_parameters", "plugins", "mcp_servers"),
    *("container", "context_management"),
}


def _keys_within(value: object) -> Iterator[str]:
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield key
        yield from _keys_within(inner)


def _within_the_reservation(fields: dict[str, Any]) -> dict[str, Any]:
    if lengths := sorted(_LENGTH_FIELDS.intersection(_keys_within(fields))):
        raise ValueError(f"{lengths[0]} could make a reply longer than is reserved. Set max_output_tokens")
    if reserved := sorted(_RESERVED_FIELDS & fields.keys()):
        raise ValueError(f"{reserved[0]} cannot be set: a call's reservation depends on it")
    try:
        json.dumps(fields, allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError("a request cannot hold a date, a time, inf or nan. Put it in quotes") from None
    return fields


class Price(Table):
    input: Figure = Field(description="Dollars per million tokens")
    output: Figure = Field(description="Dollars per million tokens")
    cache_read: Figure | None = Field(None, description="0.1 x input when left out")
    cache_write_5m: Figure | None = Field(None, description="1.25 x input when left out")
    cache_write_1h: Figure | None = Field(None, description="2 x input when left out")


class Model(Table):
    provider: Literal["anthropic", "openai", "script"] = Field(
        description="Who answers, or in whose protocol"
    )
    name: str = Field("", description="The provider's id for the model")
    api_key_env: Variable = Field(
        "", description="The variable that holds the key. With no `base_url`, the provider's usual one"
    )
    api_key: Secret | None = Field(None, description="In place of that: a file or a command that gives it")
    base_url: Annotated[str, Field(pattern=r"^https?://\S+$")] | None = Field(
        None, description="Another server that speaks the same protocol"
    )
    ca_file: str | None = Field(None, description="The certificates to trust, in place of the system's")
    proxy_env: Variable | None = Field(None, description="The variable that holds a proxy's address")
    context_tokens: Annotated[int, Field(ge=256, le=10**9)] | None = Field(
        None, description="Its context window. A run hands off before it would overflow"
    )
    max_output_tokens: Positive = Field(
        USUAL_OUTPUT_TOKENS, description="Longest reply; every call reserves this much"
    )
    output_limit_field: Literal["max_tokens", "max_completion_tokens"] | None = Field(
        None, description="How an openai server is told that. The first with a `base_url`, else the second"
    )
    extra_body: Annotated[dict[str, Any], AfterValidator(_within_the_reservation)] | None = Field(
        None, description="More fields for every request, such as `temperature`"
    )
    effort: Literal["low", "medium", "high", "max"] | None = Field(None, description="How hard it thinks")
    timeout_seconds: Seconds = Field(600, description="Time limit of one call")
    price: Price | None = Field(None, description="Needed unless the model is well known or a script")
    sees_pictures: bool | None = Field(None, description="By default, only the anthropic provider does")
    path: str = Field("", description="A script's file, from the workspace folder")
    pace_seconds: Annotated[float, Field(ge=0, le=3600)] = Field(0, description="A script's time per reply")

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        defaults: dict[str, Any] = {}
        # A provider's usual key goes only to that provider. Another server gets a named key, or none.
        is_hosted = not (given.get("base_url") or given.get("api_key"))
        if is_hosted and (variable := HOSTED_KEY_VARIABLES.get(str(given.get("provider")))):
            defaults["api_key_env"] = variable
        if type(window := given.get("context_tokens")) is int:
            defaults["max_output_tokens"] = max(1, min(USUAL_OUTPUT_TOKENS, window // 4))
        return defaults | given

    @model_validator(mode="after")
    def _complete(self) -> Self:
        needed = "path" if self.provider == "script" else "name"
        if not getattr(self, needed):
            raise ValueError(f"the {self.provider} provider needs a {needed}")
        if self.api_key and self.api_key_env:
            raise ValueError("give api_key or api_key_env, not both")
        variable = self.api_key.env if self.api_key else self.api_key_env
        others = [usual for provider, usual in HOSTED_KEY_VARIABLES.items() if provider != self.provider]
        if variable in others and self.provider != "script" and not self.base_url:
            raise ValueError(f"{variable} is another provider's key, and would be sent to {self.provider}")
        if self.context_tokens and self.max_output_tokens >= self.context_tokens:
            raise ValueError("max_output_tokens must be below context_tokens, which also holds the prompt")
        if self.ca_file and (self.base_url or "").startswith("http:"):
            raise ValueError("ca_file needs a base_url that begins with https")
        if self.output_limit_field and self.provider != "openai":
            raise ValueError("output_limit_field is only for the openai provider")
        return self

    @property
    def key_source(self) -> str:
        """Where its key comes from, as a message names it."""
        key = self.api_key
        return self.api_key_env if key is None else key.env or key.file or "the output of its api_key command"

    @property
    def label(self) -> str:
        return "script" if self.provider == "script" else self.name

    @property
    def is_free(self) -> bool:
        return self.provider == "script" if self.price is None else not any(self.price.model_dump().values())

    @property
    def takes_pictures(self) -> bool:
        return self.provider == "anthropic" if self.sees_pictures is None else self.sees_pictures
