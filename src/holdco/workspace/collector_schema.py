"""What a collector's table may say."""

import re
from fnmatch import fnmatchcase
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, JsonValue, model_validator

from holdco.deadlines import duration_seconds
from holdco.names import valid_metric
from holdco.workspace.fields import Command, Seconds, Secret, Table, Variable, accepted_by
from holdco.workspace.schedules import next_firing, valid_schedule

PLACEHOLDER = re.compile(r"\{([A-Za-z_][A-Za-z0-9_]*)\}")
OWN_MACHINE = ("localhost", "127.0.0.1", "::1")
_ONLY_WITH_URL = ("method", "headers", "body", "value", "date")


def _milliseconds(text: str) -> int:
    if not 1 <= (seconds := duration_seconds(text)) <= 366 * 86_400:
        raise ValueError(f"{text!r} is not a duration from a second to a year. Write one such as 30m or 6h")
    return round(seconds * 1000)


def valid_address(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("it must be an address that begins with https:// or http://")
    if parts.username is not None:
        raise ValueError("it cannot hold a user or a password. Put those in a header, from secrets")
    return text


HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")]
JsonPath = Annotated[str, Field(min_length=1)]


class Collector(Table):
    metric: Annotated[str, AfterValidator(valid_metric)] = Field(description="The signal that it gives")
    directions: Annotated[list[str], Field(min_length=1)] = Field(
        description="Those that it measures, by name or glob"
    )
    command: Command | None = Field(None, description="A command that prints the value, or nothing")
    url: Annotated[str, AfterValidator(valid_address)] | None = Field(
        None, description="Or an address that answers in JSON"
    )
    method: Literal["GET", "POST"] | None = Field(None, description="By default, POST if there is a body")
    headers: dict[HeaderName, str] = Field({}, description="Sent to the address. `{NAME}` is that secret")
    body: dict[str, JsonValue] | None = Field(None, description="Sent to the address as JSON")
    value: JsonPath | None = Field(None, description="Where the answer has it, such as `results.0.count`")
    date: JsonPath | None = Field(None, description="Where the answer has the day measured, if not today")
    secrets: dict[Variable, Secret] = Field({}, description="Values that it alone receives")
    schedule: Annotated[str, AfterValidator(valid_schedule)] | None = Field(
        None, description="When it runs, as cron in the holding's time zone"
    )
    every: Annotated[str, accepted_by(_milliseconds)] | None = Field(
        None, description="Or the time between its runs. With neither, `1h`"
    )
    timeout_seconds: Seconds = Field(30, description="How long one run may take")

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if (self.command is None) == (self.url is None):
            raise ValueError("give exactly one of command and url")
        if self.schedule and self.every:
            raise ValueError("give schedule or every, not both")
        if self.url:
            self._check_request(self.url)
        elif stray := [key for key in _ONLY_WITH_URL if getattr(self, key)]:
            raise ValueError(f"{stray[0]} is only for a collector with a url")
        return self

    def _check_request(self, url: str) -> None:
        if not self.value:
            raise ValueError("value is missing. Give the path to it in the answer, such as results.0.count")
        if self.method == "GET" and self.body is not None:
            raise ValueError("a body needs the method POST")
        for name in PLACEHOLDER.findall(" ".join([url, *self.headers.values()])):
            if name not in ("direction", "metric", *self.secrets):
                raise ValueError(f"{{{name}}} is not {{direction}}, {{metric}} or one of its secrets")
        parts = urlsplit(url)
        if self.secrets and parts.scheme == "http" and parts.hostname not in OWN_MACHINE:
            raise ValueError("its secrets would travel unencrypted. Use an https:// address")
        if self.secrets and PLACEHOLDER.search(parts.netloc):  # roles name directions
            raise ValueError("a url that is sent secrets must name its host in full")

    def serves(self, direction: str) -> bool:
        return any(fnmatchcase(direction, glob) for glob in self.directions)

    @property
    def interval(self) -> str:
        return self.every or "1h"

    def next_run(self, zone: str | None, after: int) -> int:
        if self.schedule:
            return next_firing(self.schedule, zone, after)
        return after + _milliseconds(self.interval)
