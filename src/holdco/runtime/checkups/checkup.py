"""What `holdco check` finds beyond the schemas. It sends nothing and spends nothing."""

import asyncio
import json
import os
import shutil
from dataclasses import dataclass
from importlib.util import find_spec

from holdco.capabilities import RUN, SEARCH, Capability, held_within
from holdco.company import organisation, routes, searches, settings
from holdco.company.actions import servers
from holdco.company.evaluations import cases
from holdco.company.settings import Settings
from holdco.company.software import shipping
from holdco.models.port import ModelFault
from holdco.models.prices import rates_for
from holdco.models.providers import connect
from holdco.names import HOLDING
from holdco.refusal import Refusal
from holdco.runtime.checkups.perimeter_checkup import perimeter_notes
from holdco.runtime.checkups.software_checkup import software_notes
from holdco.runtime.desk import Desk
from holdco.tools.git import require_git
from holdco.tools.sandbox import NoSandbox, find_sandbox
from holdco.views.collectors import collector_problems
from holdco.views.lints import faults
from holdco.workspace.action_schema import Shipping
from holdco.workspace.layout import HOLDING_FILE, direction_file
from holdco.workspace.server_schema import ServerTool
from holdco.workspace.skills import find_skill


@dataclass(frozen=True)
class Checkup:
    problems: list[str]  # the files or the store are wrong
    notes: list[str]  # the files are right, but some work would wait or be refused


def examine(desk: Desk) -> Checkup:
    found, now, root = examine_files(desk), desk.act(settings.current), desk.workspace.root
    try:
        require_git()
    except Refusal as refusal:
        found.notes.append(refusal.sentence)
    for name, model in now.holding.models.items():
        try:
            rates_for(model)
            if model.provider == "script":
                connect(model, root)
            elif model.api_key_env and not os.environ.get(model.api_key_env):
                found.notes.append(f"{model.api_key_env} is not set, so the model {name} cannot be called.")
        except ModelFault as error:
            found.problems.append(f"{HOLDING_FILE}: models.{name}: {error}")
    if any(now.authority(direction).offers(RUN) for direction in now.directions):
        found.notes.extend(_sandbox_notes(desk, now))
    return found


def examine_files(desk: Desk) -> Checkup:
    """All but git, the models and the sandbox, which `holdco doctor` looks at more closely."""
    found, now, root = Checkup([], []), desk.act(settings.current), desk.workspace.root
    for name, action in now.holding.actions.items():
        if isinstance(action, ServerTool):
            continue
        if not isinstance(action, Shipping) or _is_shipped_with(now, name):
            found.notes.extend(_program_notes(desk, f"The action {name}", action.command[0]))
    found.problems.extend(cases.problems(root, now))
    found.notes.extend(servers.notes(now))
    found.notes.extend(desk.act(shipping.problems))
    found.notes.extend(_collector_notes(desk, now))
    if now.holding.notify.urls and not find_spec("apprise"):
        found.notes.append("Nothing is sent to [notify] urls until you install Apprise: pip install apprise")
    for direction in now.directions:
        found.notes.extend(_direction_notes(desk, now, direction))
        found.notes.extend(perimeter_notes(now, direction))
        found.notes.extend(software_notes(desk.workspace, now, direction))
        for role in now.roles(direction).values():
            for skill in role.file.skills:
                try:
                    find_skill(root, direction, skill)
                except Refusal as refusal:
                    found.problems.append(f"{role.path}: skills: {refusal.sentence}")
    desk.learn_secrets()
    for path in desk.workspace.settings_stamps():
        if desk.vault(text := json.dumps(desk.act(organisation.in_force, path))) != text:
            found.notes.append(
                f"{path} holds the value of a secret. Settings are stored as they are written."
            )
    for folder in sorted(root.glob("directions/[!.]*/")):
        if folder.name != HOLDING and not (root / direction_file(folder.name)).exists():
            found.notes.append(f"directions/{folder.name} has no direction.toml, so it does no work.")
    found.problems.extend(desk.read(faults))
    found.notes.extend(filter(None, [desk.write_office()]))
    return found


def _program_notes(desk: Desk, owner: str, program: str) -> list[str]:
    if shutil.which(desk.workspace.root / program if "/" in program else program):
        return []
    return [f"{owner} cannot start: {program} is missing or not executable."]


def _collector_notes(desk: Desk, now: Settings) -> list[str]:
    notes = desk.read(collector_problems)
    for name, collector in now.holding.collectors.items():
        if collector.command:
            notes += _program_notes(desk, f"The collector {name}", collector.command[0])
        if not (now.holding.lead or any(map(collector.serves, now.directions))):
            notes.append(
                f"The collector {name} serves no direction: none fits {', '.join(collector.directions)}."
            )
        for variable, secret in collector.secrets.items():
            try:
                desk.vault.reveal(variable, secret)
            except Refusal as refusal:
                notes.append(f"The collector {name} cannot run. {refusal.sentence}")
    return notes


def _sandbox_notes(desk: Desk, now: Settings) -> list[str]:
    found = asyncio.run(find_sandbox([desk.workspace.root]))
    if not isinstance(found, NoSandbox):
        return []
    effect = "Roles' commands run unconfined." if now.holding.unconfined == "everything" else found.remedy
    return [f"{found.reason} {effect}"]


def _direction_notes(desk: Desk, now: Settings, direction: str) -> list[str]:
    notes = []
    for unit, declared in now.declared(direction):
        held = now.authority(unit).listed()
        if cut := [text for text in declared.capabilities if not held_within(held, Capability.parse(text))]:
            above = "mandate.capabilities" if unit == direction else "the units above it"
            notes.append(f"{unit} does not get all of {', '.join(cut)}: it is cut down to {above}.")
    if now.authority(direction).offers(SEARCH) and (obstacle := searches.obstacle(now, direction)):
        notes.append(f"No role in {direction} is offered search. {obstacle}")
    for name, workflow in now.workflows(direction).items():
        try:
            routes.check_roles(now, direction, workflow)
        except Refusal as refusal:
            notes.append(f"The workflow {name} cannot be used there: {refusal.sentence}")
    return notes + secret_notes(desk, now, direction)


def _is_shipped_with(now: Settings, action: str) -> bool:
    return any(
        now.direction(name).repo
        and (now.direction(name).ship == action or now.authority(name).offers(action))
        for name in now.directions
    )


def secret_notes(desk: Desk, now: Settings, direction: str) -> list[str]:
    """The secrets that a direction's actions need, and cannot get."""
    notes, bound = [], now.direction(direction).secrets
    for name, action in now.holding.actions.items():
        for variable in action.secrets if now.authority(direction).offers(name) else []:
            try:
                if variable not in bound:
                    raise Refusal("unbound_secret", f"{name} needs {variable} under [secrets].")
                desk.vault.reveal(variable, bound[variable])
            except Refusal as refusal:
                notes.append(f"{direction}: {refusal.sentence}")
    return notes
