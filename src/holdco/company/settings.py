"""The settings in force, as the store holds them."""

import json
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import holdco.workspace
from holdco.capabilities import Authority, parse_all
from holdco.names import HOLDING, direction_of, is_temporary, lineage
from holdco.refusal import Refusal, nearest
from holdco.store.transaction import Tx
from holdco.workspace.fields import Secret, Table
from holdco.workspace.layout import HOLDING_FILE, direction_file
from holdco.workspace.schema import (
    DirectionFile,
    Grant,
    HoldingFile,
    Mandate,
    RoleFile,
    Rules,
    Staffed,
    Team,
    TemporaryFile,
)
from holdco.workspace.server_schema import Listing, ServerTool
from holdco.workspace.validation import Schema
from holdco.workspace.workflow_schema import WorkflowFile

IN_FORCE_QUERY = "SELECT path, in_force FROM settings_files WHERE in_force IS NOT NULL ORDER BY path"


@dataclass(frozen=True)
class Role:
    name: str
    path: str | None  # None for a built-in role
    file: RoleFile


class Settings:
    def __init__(self, files: dict[str, str]) -> None:
        """`files` maps each path to its JSON."""
        self.files = files
        self.kept_skills: dict[str, str | None] = {}  # see keeping.py
        self._rules: dict[str, Rules] = {}
        self._roles: dict[str, dict[str, Role]] = {}
        self._authority: dict[tuple[str, str | None], Authority] = {}

    def with_files(self, files: Mapping[str, Any]) -> "Settings":
        """As they would be, were these in force too. None takes a file away."""
        stored = self.files | {path: json.dumps(data) for path, data in files.items()}
        return Settings({path: each for path, each in sorted(stored.items()) if each != "null"})

    def data(self, path: str) -> dict[str, Any] | None:
        return json.loads(self.files[path]) if path in self.files else None

    def inherited(self, path: str) -> dict[str, Any] | None:
        """The shared or built-in role or workflow that this file replaces, or would."""
        if (schema := schema_of(path)) not in (RoleFile, WorkflowFile):
            return None
        folder, name = path.split("/")[-2:]
        if (shared := f"{folder}/{name}") != path and shared in self.files:
            return self.data(shared)
        built_in = _built_in(folder, schema).get(Path(name).stem)
        return built_in and built_in.model_dump(exclude_unset=True)

    def stored(self, path: str) -> str:
        return self.files.get(path, "{}")

    @cached_property
    def holding(self) -> HoldingFile:
        """Its actions include the tools that its servers have listed."""
        file: HoldingFile = _parsed(HOLDING_FILE, self.files[HOLDING_FILE])
        tools = {
            capability: ServerTool.of(name, server, capability, listed)
            for name, server in file.servers.items()
            for capability, listed in self.listing(name).tools.items()
            if not listed.problem
        }
        return file.model_copy(update={"actions": tools | file.actions}) if tools else file

    def listing(self, server: str) -> Listing:
        path = listing_file(server)
        file: Listing = _parsed(path, self.stored(path))
        return file

    @cached_property
    def directions(self) -> list[str]:
        return [path.split("/")[1] for path in self.files if schema_of(path) is DirectionFile]

    def direction(self, name: str) -> DirectionFile:
        path = direction_file(name)
        file: DirectionFile = _parsed(path, self.files[path])
        return file

    def declared(self, direction: str) -> Iterator[tuple[str, Staffed]]:
        """A direction and its teams, parents first."""
        waiting: list[tuple[str, DirectionFile | Team]] = [(direction, self.direction(direction))]
        for name, unit in waiting:
            yield name, unit
            waiting += [(f"{name}/{team}", inner) for team, inner in unit.teams.items()]
        yield from sorted(self._temporary(direction).teams.items())

    def grant(self, unit: str) -> Grant:
        """A team that is no longer declared holds nothing."""
        if unit == HOLDING:
            return self.holding.mandate
        direction, *teams = unit.split("/")
        if is_temporary(unit):
            return self._temporary(direction).teams.get(unit) or Grant()
        found: DirectionFile | Team | None = self.direction(direction)
        for team in teams:
            found = found and found.teams.get(team)
        return found or Grant()

    def lead_of(self, unit: str) -> str | None:
        grant = self.grant(unit)
        return grant.lead if isinstance(grant, Staffed) else None

    def canon(self, direction: str) -> list[str]:
        return [] if direction == HOLDING else self.direction(direction).canon

    def has_stop_criteria(self, direction: str) -> bool:
        return direction != HOLDING and bool(self.direction(direction).stop_when)

    def allows_model(self, direction: str, model: str) -> bool:
        named = None if direction == HOLDING else self.direction(direction).models
        return named is None or model in named

    def language(self, direction: str) -> str | None:
        return (direction != HOLDING and self.direction(direction).language) or self.holding.language

    def qa_of(self, unit: str) -> str | None:
        grant = self.grant(unit)
        return grant.qa if isinstance(grant, Staffed) else None

    def constraints(self, unit: str) -> list[str]:
        grants = map(self.grant, reversed(lineage(unit)))
        return [each for grant in grants if isinstance(grant, Staffed) for each in grant.constraints]

    def goal(self, unit: str) -> str:
        grant = self.grant(unit)
        return "; ".join(grant.goals) if isinstance(grant, Mandate) else getattr(grant, "goal", "")

    def rules(self, direction: str) -> Rules:
        if direction == HOLDING:
            return self.holding.rules
        if direction not in self._rules:
            own = self.direction(direction).rules.model_dump(exclude_unset=True)
            self._rules[direction] = self.holding.rules.model_copy(update=own)
        return self._rules[direction]

    def roles(self, direction: str) -> dict[str, Role]:
        """Nearest first: the direction's own, the shared ones, then the built-in ones."""
        if direction not in self._roles:
            roles: dict[str, Role] = {}
            for folder in (f"directions/{direction}/roles/", "roles/"):
                for role in self.role_files(folder):
                    roles.setdefault(role.name, role)
            for role in built_in_roles().values():
                roles.setdefault(role.name, role)
            roles |= {name: Role(name, None, file) for name, file in self._temporary(direction).roles.items()}
            named = None if direction == HOLDING else self.direction(direction).models
            if named and "default" not in named:
                roles |= {
                    name: replace(role, file=role.file.model_copy(update={"model": named[0]}))
                    for name, role in roles.items()
                    if "model" not in role.file.model_fields_set
                }
            self._roles[direction] = roles
        return self._roles[direction]

    def usual_roles(self, direction: str, duty: str) -> Iterator[Role]:
        """Those that get this duty's work where no role is named, nearest first."""
        roles = self.roles(direction).values()
        return (each for each in roles if each.file.duty == duty and not each.file.on_request)

    def role_for(self, direction: str, name: str, *duties: str) -> Role:
        """The role of that name, which must have one of the duties if any are given."""
        able = {
            each.name: each
            for each in self.roles(direction).values()
            if each.file.duty in duties or not duties
        }
        if name not in able:
            wanted = f" with the duty {duties[0]}" if duties else ""
            raise Refusal(
                "unknown_role", f"{direction} has no role {name}{wanted}.{nearest(name, list(able))}"
            )
        return able[name]

    def workflows(self, direction: str) -> dict[str, WorkflowFile]:
        """The direction's own replace shared ones, and those replace built-in ones."""
        found = dict(_built_in("workflows", WorkflowFile))
        if direction != HOLDING:
            del found["scouting"]  # only the holding keeps ideas
        for folder in ("workflows/", f"directions/{direction}/workflows/"):
            found |= {
                Path(path).stem: _parsed(path, stored)
                for path, stored in self.files.items()
                if path.startswith(folder)
            }
        return found

    def workflow_path(self, direction: str, name: str) -> str | None:
        """None for a built-in one."""
        paths = (f"directions/{direction}/workflows/{name}.toml", f"workflows/{name}.toml")
        return next((path for path in paths if path in self.files), None)

    def role_files(self, folder: str = "") -> list[Role]:
        paths = [path for path in self.files if path.startswith(folder) and schema_of(path) is RoleFile]
        return [Role(Path(path).stem, path, _parsed(path, self.files[path])) for path in sorted(paths)]

    def _personal_globs(self, direction: str) -> tuple[str, ...]:
        """One that is written from a folder further out must not quietly guard nothing."""
        written = self.direction(direction).personal_data
        inner = (glob.removeprefix(f"directions/{direction}/").removeprefix("work/") for glob in written)
        return tuple(dict.fromkeys([*written, *inner]))

    def authority(self, unit: str, role: str | None = None) -> Authority:
        if (unit, role) not in self._authority:
            levels = [self.grant(name).capabilities for name in lineage(unit)]
            if role is not None:
                found = self.roles(direction_of(unit)).get(role)
                own = found.file.capabilities if found else []  # a deleted role holds nothing
                levels = levels if own is None else [own, *levels]
            personal = () if unit == HOLDING else self._personal_globs(direction_of(unit))
            exclusions = parse_all(self.holding.mandate.exclusions)
            self._authority[unit, role] = Authority(
                tuple(map(parse_all, levels)), exclusions, personal=personal
            )
        return self._authority[unit, role]

    def key_variables(self) -> list[str]:
        return [model.api_key_env for model in self.holding.models.values()]

    def secrets(self) -> Iterator[tuple[str, Secret]]:
        yield from self.holding.notify.urls.items()
        yield from (
            (f"key of {name}", each.api_key) for name, each in self.holding.models.items() if each.api_key
        )
        for collector in self.holding.collectors.values():
            yield from collector.secrets.items()
        for server in self.holding.servers.values():
            yield from server.secrets.items()
        for direction in self.directions:
            if '"secrets"' in self.files[direction_file(direction)]:
                yield from self.direction(direction).secrets.items()

    def _temporary(self, direction: str) -> TemporaryFile:
        path = temporary_file(direction)
        file: TemporaryFile = _parsed(path, self.files.get(path, "{}"))
        return file


_by_digest: dict[str, Settings] = {}


def current(tx: Tx) -> Settings:
    ((digest,),) = tx.steady("SELECT settings_digest FROM holding")
    if (settings := _by_digest.get(digest)) is None:
        settings = Settings(dict(_in_force(tx)))
        if len(_by_digest) >= 16:  # trials of cases run stores of their own in this process
            _by_digest.clear()
        _by_digest[digest] = settings
    return settings


def reload(tx: Tx) -> Settings:
    """Call after changing what is in force. The digest names the content, so a rollback cannot confuse it."""
    tx.has_changed_settings = True
    tx.run("UPDATE holding SET settings_digest = ?", sha256(repr(_in_force(tx)).encode()).hexdigest())
    return current(tx)


def schema_of(path: str) -> type[Table]:
    if path == HOLDING_FILE:
        return HoldingFile
    parts = path.split("/")
    if parts[0] == "temporary":
        return TemporaryFile
    if parts[0] == "servers":
        return Listing
    if parts[0] == "directions" and len(parts) == 3:
        return DirectionFile
    return WorkflowFile if parts[-2] == "workflows" else RoleFile


def temporary_file(direction: str) -> str:
    return f"temporary/{direction}"


def listing_file(server: str) -> str:
    return f"servers/{server}"


def place_of(unit: str) -> tuple[str, tuple[str, ...]]:
    """The file that declares a unit, and the keys that lead to its grant."""
    if unit == HOLDING:
        return HOLDING_FILE, ("mandate",)
    direction, *teams = unit.split("/")
    if is_temporary(unit):
        return temporary_file(direction), ("teams", unit)
    return direction_file(direction), tuple(key for team in teams for key in ("teams", team))


@cache
def built_in_roles() -> dict[str, Role]:
    return {name: Role(name, None, file) for name, file in _built_in("roles", RoleFile).items()}


@cache
def _built_in(folder: str, schema: type[Schema]) -> dict[str, Schema]:
    files = sorted((Path(holdco.workspace.__file__).parent / folder).glob("*.toml"))
    return {file.stem: schema.model_validate(tomllib.loads(file.read_text("utf-8"))) for file in files}


def _in_force(tx: Tx) -> list[tuple[str, str]]:
    return tx.rows(IN_FORCE_QUERY)


@lru_cache(maxsize=4096)
def _parsed(path: str, stored: str) -> Any:
    return schema_of(path).model_validate(json.loads(stored))
