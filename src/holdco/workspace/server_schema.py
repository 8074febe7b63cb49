"""What holding.toml may say of an MCP server, and how each tool that it lists becomes an action."""

import json
import shlex
from functools import cached_property
from hashlib import sha256
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from holdco.text import cut_middle, quoted
from holdco.workspace.action_schema import Action
from holdco.workspace.collector_schema import OWN_MACHINE, PLACEHOLDER, HeaderName, valid_address
from holdco.workspace.fields import CardClass, Command, Secret, Table, ToolName, Variable

SEPARATOR = "__"
_KINDS = {"string": "string", "number": "number", "integer": "number", "boolean": "boolean"}


def _server_name(name: str) -> str:
    if SEPARATOR in name or name.endswith("_") or len(name) > 24:
        raise ValueError("a server's name has up to 24 characters, no __ and no _ at its end")
    return name


ServerName = Annotated[ToolName, AfterValidator(_server_name)]
ToolClass = Literal["read", CardClass]
Wait = Annotated[float, Field(gt=0, le=3600)]


def server_of(capability: str) -> str | None:
    """`git` for `git__git_status`."""
    server, _, tool = capability.partition(SEPARATOR)
    return server if tool else None


def digest(data: Any) -> str:
    return sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:32]


class Classing(Table):
    card_class: ToolClass = Field(
        alias="class", description="As for an action; or `read`, if it changes nothing"
    )
    pin: str = Field(description="The hash of the definition that you classed")


class Server(Table):
    command: Command | None = Field(None, description="Starts it, in the workspace folder, for stdio")
    env: dict[Variable, str] = Field({}, description="Variables for the command that are not secret")
    url: Annotated[str, AfterValidator(valid_address)] | None = Field(
        None, description="Or its address, for streamable HTTP"
    )
    headers: dict[HeaderName, str] = Field({}, description="Sent to the address. `{NAME}` is that secret")
    secrets: dict[Variable, Secret] = Field({}, description="Values that it alone receives")
    start_seconds: Wait = Field(30, description="How long it may take to start and list its tools")
    timeout_seconds: Wait = Field(120, description="How long one call may take")
    tools: dict[ToolName, Classing] = Field({}, description="Written by `holdco server class`")

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if (self.command is None) == (self.url is None):
            raise ValueError("give exactly one of command and url")
        if self.command and self.headers:
            raise ValueError("headers are only for a server with a url")
        if self.url and self.env:
            raise ValueError("env is only for a server with a command")
        if PLACEHOLDER.search(self.url or ""):
            raise ValueError("a url takes no {NAME}. Put a secret in a header")
        used = PLACEHOLDER.findall(" ".join(self.headers.values()))
        if unknown := [name for name in used if name not in self.secrets]:
            raise ValueError(f"{{{unknown[0]}}} is not one of its secrets")
        if self.url and (unused := [name for name in self.secrets if name not in used]):
            raise ValueError(f'no header sends {unused[0]}. Add one such as "Bearer {{{unused[0]}}}"')
        if self.url and self.secrets and urlsplit(self.url).scheme == "http" and not self.is_on_this_machine:
            raise ValueError("its secrets would travel unencrypted. Use an https:// address")
        return self

    @property
    def is_on_this_machine(self) -> bool:
        return not self.url or urlsplit(self.url).hostname in OWN_MACHINE

    @property
    def target(self) -> str:
        return self.url or shlex.join(self.command or [])

    @property
    def source(self) -> str:
        """A hash of all that decides who answers."""
        return digest(self.model_dump(include={"command", "env", "url", "headers", "secrets"}))


class Listed(Table):
    """One tool, in its server's words."""

    name: str
    pin: str
    description: str = ""
    input_schema: dict[str, Any] = Field({})
    claims: dict[str, Any] = Field({})  # its annotations and the like: shown, pinned and never believed
    problem: str | None = None  # why no role can be offered it

    @cached_property
    def stored(self) -> str:
        return self.model_dump_json()

    @property
    def params(self) -> dict[str, str]:
        """The arguments that a pattern, a condition or a correction can apply to, required ones first."""
        properties, required = self.input_schema.get("properties", {}), self.input_schema.get("required", [])
        names = sorted(properties, key=lambda name: name not in required)
        return {name: kind for name in names if (kind := _kind_of(properties[name]))}


class Listing(Table):
    """Kept in the store alone: what a server last listed, by capability."""

    source: str = ""
    tools: dict[str, Listed] = Field({})
    problem: str | None = None  # why it last failed, until it next answers


class ServerTool(Action):
    """An action that is carried out by calling a server."""

    server_name: str
    server: Server
    listed: Listed
    classed_as: ToolClass | None

    @classmethod
    def of(cls, server_name: str, server: Server, capability: str, listed: Listed) -> "ServerTool":
        classing = server.tools.get(capability)
        classed_as = classing.card_class if classing and classing.pin == listed.pin else None
        why = "Its definition has changed since you classed it" if classing else "You have not classed it"
        lines = [
            "" if classed_as else f"{why}, so every call asks you. See: holdco server show {capability}",
            listed.description and f"The server says of it: {quoted(cut_middle(listed.description, 600))}",
        ]
        fields: dict[str, Any] = {
            "description": "\n".join(filter(None, lines)),
            "params": listed.params,
            "command": server.command or [server.url],
            "card_class": "reversible" if classed_as == "read" else classed_as or "irreversible",
            # A server that has gone quiet is given up, started anew, and then called.
            "timeout_seconds": 2 * server.start_seconds + server.timeout_seconds,
        }
        return cls.model_construct(
            **fields, server_name=server_name, server=server, listed=listed, classed_as=classed_as
        )

    @property
    def is_classed(self) -> bool:
        return self.classed_as is not None

    @property
    def only_reads(self) -> bool:
        return self.classed_as == "read"

    @property
    def definition(self) -> str:
        return digest([self.server.source, self.listed.pin, self.card_class])

    @property
    def effect(self) -> str:
        return f"The server {self.server_name} (`{self.server.target}`) gets exactly this call, once."


def _kind_of(schema: Any) -> str | None:
    """Of a scalar, also where it may be null."""
    if not isinstance(schema, dict):
        return None
    types = [each.get("type") for each in schema.get("anyOf", [schema]) if isinstance(each, dict)]
    named = {str(name) for each in types for name in (each if isinstance(each, list) else [each])} - {"null"}
    return _KINDS.get(named.pop()) if len(named) == 1 else None
