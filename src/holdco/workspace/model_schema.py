"""What holding.toml may say of a model."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from holdco.workspace.fields import Figure, Positive, Seconds, Secret, Table, Variable


class Price(Table):
    input: Figure = Field(description="Dollars per million tokens")
    output: Figure = Field(description="Dollars per million tokens")
    cache_read: Figure | None = Field(None, description="0.1 x input when left out")
    cache_write_5m: Figure | None = Field(None, description="1.25 x input when left out")
    cache_write_1h: Figure | None = Field(None, description="2 x input when left out")


class Model(Table):
    provider: Literal["anthropic", "script"] = Field(description="Who answers")
    name: str = Field("", description="The provider's id for the model")
    api_key_env: Variable = Field("ANTHROPIC_API_KEY", description="The variable that holds the key")
    api_key: Secret | None = Field(None, description="In place of that: a file or a command that gives it")
    base_url: Annotated[str, Field(pattern=r"^https?://\S+$")] | None = Field(
        None, description="Another server that speaks the same protocol"
    )
    max_output_tokens: Positive = Field(8000, description="Longest reply; every call reserves this much")
    effort: Literal["low", "medium", "high", "max"] | None = Field(None, description="How hard it thinks")
    timeout_seconds: Seconds = Field(600, description="Time limit of one call")
    price: Price | None = Field(None, description="Needed unless the model is well known or a script")
    sees_pictures: bool | None = Field(None, description="By default, only the anthropic provider does")
    path: str = Field("", description="A script's file, from the workspace folder")
    pace_seconds: Annotated[float, Field(ge=0, le=3600)] = Field(0, description="A script's time per reply")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        needed = "path" if self.provider == "script" else "name"
        if not getattr(self, needed):
            raise ValueError(f"the {self.provider} provider needs a {needed}")
        return self

    @property
    def label(self) -> str:
        return "script" if self.provider == "script" else self.name

    @property
    def is_free(self) -> bool:
        return self.provider == "script" if self.price is None else not any(self.price.model_dump().values())

    @property
    def takes_pictures(self) -> bool:
        return self.provider == "anthropic" if self.sees_pictures is None else self.sees_pictures
