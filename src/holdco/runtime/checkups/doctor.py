"""What `holdco doctor` checks: all that work needs from outside the workspace's files."""

import asyncio
from collections.abc import Iterator

from holdco.capabilities import RUN
from holdco.company import settings
from holdco.company.settings import Settings
from holdco.names import HOLDING
from holdco.refusal import Refusal
from holdco.runtime.checkups.checkup import examine_files
from holdco.runtime.checkups.findings import Finding, Health
from holdco.runtime.checkups.model_checkup import model_findings
from holdco.runtime.desk import Desk
from holdco.tools.git import require_git
from holdco.tools.sandbox import NoSandbox, find_sandbox
from holdco.views.portfolio import warnings

MEND_FILES = "Mend that. `holdco check` looks again, at no cost."


def diagnose(desk: Desk, may_call: bool) -> Iterator[Finding]:
    desk.learn_secrets()
    now = desk.act(settings.current)
    yield _git()
    yield _sandbox(desk, now)
    yield from _tesseract(now)
    in_use = set().union(*(_models_of(now, unit) for unit in (HOLDING, *now.directions)))
    searcher = None if now.holding.web.searxng else now.holding.web.search_model
    for name, model in now.holding.models.items():
        if name in in_use or name == searcher:
            yield from model_findings(desk, name, model, may_call)
        else:
            yield Finding(f"model {name}", Health.SKIPPED, "No role or budget names it.")
    yield from _servers(desk, now)
    yield from _files(desk)  # last, since the servers have now listed their tools


def _files(desk: Desk) -> list[Finding]:
    found = examine_files(desk)
    problems = [
        Finding.failure("workspace", each, MEND_FILES) for each in desk.read(warnings) + found.problems
    ]
    notes = [Finding("workspace", Health.WARNING, each) for each in found.notes]
    return (problems or [Finding("workspace", Health.OK, "Its files and its store are valid.")]) + notes


def _git() -> Finding:
    try:
        require_git()
    except Refusal as refusal:
        return Finding.failure("git", refusal.sentence)
    return Finding("git", Health.OK, "It is installed, and recent enough.")


def _sandbox(desk: Desk, now: Settings) -> Finding:
    found = asyncio.run(find_sandbox([desk.workspace.root]))
    if not isinstance(found, NoSandbox):
        return Finding("sandbox", Health.OK, "A command ran in it, and could not reach outside.")
    if now.holding.unconfined == "everything":
        return Finding("sandbox", Health.WARNING, f"{found.reason} Commands run unconfined.", found.remedy)
    if needing := [name for name in now.directions if now.authority(name).offers(RUN)]:
        return Finding.failure("sandbox", f"{found.reason} Roles in {needing[0]} need it.", found.remedy)
    effect = "No role may run commands, so only your own checks need it."
    return Finding("sandbox", Health.WARNING, f"{found.reason} {effect}", found.remedy)


def _models_of(now: Settings, direction: str) -> set[str]:
    units = [HOLDING] if direction == HOLDING else [unit for unit, _ in now.declared(direction)]
    roles = [role.file for role in now.roles(direction).values()]
    named = [
        *(name for role in roles for name in (role.model, role.fallback_model)),
        *(now.grant(unit).fallback_model for unit in units),
        *([] if direction == HOLDING else now.direction(direction).models or []),
    ]
    return {
        name for name in named if name in now.holding.models and name and now.allows_model(direction, name)
    }


def _tesseract(now: Settings) -> Iterator[Finding]:
    """It reads the scans that arrive in an inbox, for a model that cannot see them."""
    languages = {
        now.language(name): name
        for name in now.directions
        if any(trigger.inbox for trigger in now.direction(name).triggers.values())
        if not all(now.holding.models[model].takes_pictures for model in _models_of(now, name))
    }
    for language, direction in languages.items():
        from PIL import Image

        from holdco.tools.formats import tesseract

        try:
            _, how = tesseract.recognise(Image.new("L", (64, 64), "white"), language)
        except tesseract.Unavailable as why:
            yield Finding.failure("tesseract", f"Scans in the inbox of {direction} cannot be read: {why}")
        else:
            is_lacking = "not installed" in how
            remedy = "Install Tesseract's data for that language." * is_lacking
            yield Finding(
                "tesseract", Health.WARNING if is_lacking else Health.OK, f"It reads scans {how}.", remedy
            )


def _servers(desk: Desk, now: Settings) -> Iterator[Finding]:
    for name in now.holding.servers:
        from holdco.runtime.checkups.server_checkup import check_server

        found = asyncio.run(check_server(desk, name))
        yield Finding(
            f"server {name}", Health.OK if found.is_ok else Health.FAILED, found.finding, found.remedy
        )
