"""What settings files must agree on, beyond each one's own schema."""

import json
import os
from pathlib import Path, PurePath

from holdco import checks
from holdco.capabilities import BUILT_IN, Capability
from holdco.company.autonomy.levels import FOUNDERS_CLASSES, Level
from holdco.company.contracts import ROUTES, STEERING
from holdco.company.settings import Settings, built_in_roles, place_of, schema_of
from holdco.names import FOUNDER, HOLDING, RUNTIME, direction_of, is_temporary
from holdco.refusal import Refusal, nearest
from holdco.workspace.conditions import Condition
from holdco.workspace.fields import Secret
from holdco.workspace.layout import HOLDING_FILE, direction_file, valid_name
from holdco.workspace.schema import Autonomy, HoldingFile, RoleFile
from holdco.workspace.server_schema import ServerTool, server_of
from holdco.workspace.validation import invalid
from holdco.workspace.workflow_schema import WorkflowFile

SCRIPTS = (".py", ".sh", ".bash", ".js", ".mjs", ".ts", ".rb", ".pl", ".php")

# Tool names that an action cannot take.
RESERVED_NAMES = (
    *BUILT_IN,
    *("ask_for_manual_action", "ask_founder", "create_role", "create_team"),
    *("decide_gate", "decide_review", "decide_roadmap", "delete_file"),
    *("design_organisation", "edit_file", "git_blame", "git_diff"),
    *("git_log", "list_files", "load_skill", "make_forecast"),
    *("move_money", "open_direction", "pause_direction", "propose_change"),
    *("propose_version", "read_attachment", "read_output", "read_personal_data"),
    *("read_source", "read_task", "reject_idea", "request_authority"),
    *("search_files", "search_memory", "submit_answer", "submit_assignments"),
    *("submit_decisions", "submit_marks", "submit_plan", "submit_result"),
    *("submit_ruling", "submit_summary", "submit_verdict"),
)


def check_path(path: str) -> None:
    names = [PurePath(path).stem] if schema_of(path) in (RoleFile, WorkflowFile) else []
    if schema_of(path) is WorkflowFile and names[0] in (*ROUTES, STEERING):
        raise invalid(path, f"{names[0]} is a built-in route. Choose another name.")
    for name in names + (path.split("/")[1:2] if path.startswith("directions/") else []):
        try:
            valid_name(name)
        except ValueError as error:
            raise invalid(path, f"{error}.") from None


def check(settings: Settings, edited: dict[str, str]) -> None:
    """`edited` maps each changed file to the JSON that it replaces."""
    holding = settings.holding
    _check_holding(holding)
    models = list(holding.models)
    units = [HOLDING, *(unit for name in settings.directions for unit, _ in settings.declared(name))]
    for unit in units:
        grant, (path, keys) = settings.grant(unit), place_of(unit)
        if grant.fallback_model and grant.fallback_model not in models:
            problem = f"there is no model {grant.fallback_model}.{nearest(grant.fallback_model, models)}"
            raise invalid(path, f"{'.'.join((*keys, 'fallback_model'))}: {problem}")
        if path in edited and not is_temporary(unit):
            _check_staff(settings, unit, path, keys)
            _check_names(holding, path, ".".join((*keys, "capabilities")), grant.capabilities, edited[path])
        if unit.count("/") > holding.rules.team_depth and not is_temporary(unit):
            raise invalid(path, f"{unit} is deeper than rules.team_depth ({holding.rules.team_depth}).")
    if HOLDING_FILE in edited:
        _check_names(
            holding, HOLDING_FILE, "mandate.exclusions", holding.mandate.exclusions, edited[HOLDING_FILE]
        )
    for role in settings.role_files():
        path = role.path or ""
        for key, named in (("model", role.file.model), ("fallback_model", role.file.fallback_model)):
            if named and named not in models:
                raise invalid(
                    path, f"{key}: there is no model {named} in {HOLDING_FILE}.{nearest(named, models)}"
                )
        original = built_in_roles().get(role.name)
        if original and not original.file.on_request and original.file.duty != role.file.duty:
            raise invalid(path, f"duty: a role named {role.name} must keep the duty {original.file.duty}.")
        if path in edited:
            shared = f"roles/{role.name}.toml"  # a direction's copy of it brings no new name
            before = edited[path] + edited.get(shared, settings.files.get(shared, ""))
            _check_names(holding, path, "capabilities", role.file.capabilities or [], before)
            _check_names(holding, path, "grants", role.file.grants or [], before)
    for name, model in holding.models.items():
        _check_secrets(HOLDING_FILE, f"models.{name}", {"api_key": model.api_key} if model.api_key else {})
        if _is_in_work_folder(model.ca_file or ""):
            problem = "it cannot be kept in a work folder, where roles can change it."
            raise invalid(HOLDING_FILE, f"models.{name}.ca_file: {problem}")
    if holding.lead and HOLDING_FILE in edited:
        _check_lead(settings, holding.lead)
    for name, collector in holding.collectors.items():
        if collector.command:
            _check_unconfined_command(f"collectors.{name}.command", collector.command)
        _check_secrets(HOLDING_FILE, f"collectors.{name}.secrets", collector.secrets)
    _check_secrets(HOLDING_FILE, "notify.urls", holding.notify.urls)
    for name in settings.directions:
        for named in settings.direction(name).models or []:
            if named not in models:
                problem = f"there is no model {named} in {HOLDING_FILE}.{nearest(named, models)}"
                raise invalid(direction_file(name), f"models: {problem}")
        if direction_file(name) in edited:
            _check_autonomy(settings, name, edited[direction_file(name)])
            _check_checks(name, settings.direction(name).checks)
        if _is_in_work_folder(f"{settings.direction(name).repo}/.git"):
            raise invalid(
                direction_file(name), "repo: roles can change what is in a work folder. Keep it elsewhere."
            )
        _check_secrets(direction_file(name), "secrets", settings.direction(name).secrets)


def _check_checks(direction: str, listed: list[str]) -> None:
    for check in listed:
        try:
            checks.validate(check)
            checks.require_outputs(check, ())
        except ValueError as error:
            raise invalid(direction_file(direction), f"checks: {str(error).rstrip('.')}.") from None


def _check_lead(settings: Settings, lead: str) -> None:
    if lead in (FOUNDER, RUNTIME):
        raise invalid(
            HOLDING_FILE, f"lead: no role may be named {lead}. To lead it yourself, leave this out."
        )
    try:
        settings.role_for(HOLDING, lead, "lead")
    except Refusal as refusal:
        raise invalid(HOLDING_FILE, f"lead: {refusal.sentence}") from None
    if not settings.goal(HOLDING).strip():
        raise invalid(
            HOLDING_FILE, "mandate.goals is missing. A holding with a lead needs them to choose by."
        )


def _check_secrets(path: str, table: str, secrets: dict[str, Secret]) -> None:
    for name, secret in secrets.items():
        if any(map(_is_in_work_folder, (secret.file or "", *(secret.command or [])))):
            problem = "a secret cannot be kept in a work folder, where roles can change it."
            raise invalid(path, f"{table}.{name}.file: {problem}")


def _check_autonomy(settings: Settings, direction: str, before: str) -> None:
    """Only what has changed, so that taking a role or an action away never makes this file invalid."""
    earlier = json.loads(before).get("autonomy", {})
    for role, tables in settings.direction(direction).autonomy.items():
        for name, terms in tables.items():
            old = earlier.get(role, {}).get(name)
            if old is None or terms != Autonomy(**old):
                known = (old or {}).get("when", [])
                if problem := _autonomy_problem(settings, direction, role, name, terms, known):
                    raise invalid(direction_file(direction), f"autonomy.{role}.{name}: {problem}")


def _autonomy_problem(
    settings: Settings, direction: str, role: str, name: str, terms: Autonomy, known: list[str]
) -> str | None:
    try:
        settings.role_for(direction, role, "execute")
    except Refusal as refusal:
        return refusal.sentence
    if not (action := settings.holding.actions.get(name)):
        if server_of(name) in settings.holding.servers:
            return None  # its server may not have been started yet
        return f"there is no action {name}.{nearest(name, list(settings.holding.actions))}"
    if action.card_class in FOUNDERS_CLASSES and terms.level not in (None, Level.ASK_FOUNDER.value):
        return f"an action of the class {action.card_class} always asks the founder."
    misfits = (Condition.parse(text).misfit(action.params) for text in terms.when if text not in known)
    return next(filter(None, misfits), None)


def _is_in_work_folder(path: str) -> bool:
    parts = Path(os.path.normpath(path)).parts
    return any(parts[at] == "directions" and parts[at + 2] == "work" for at in range(len(parts) - 2))


def _check_staff(settings: Settings, unit: str, path: str, keys: tuple[str, ...]) -> None:
    named = {"lead": (settings.lead_of(unit), ["lead"]), "qa": (settings.qa_of(unit), ["review"])}
    for key, (name, duties) in named.items():
        try:
            if name:
                settings.role_for(direction_of(unit), name, *duties)
        except Refusal as refusal:
            raise invalid(path, f"{'.'.join((*keys, key))}: {refusal.sentence}") from None
    if unit == direction_of(unit) and settings.lead_of(unit) and not settings.goal(unit).strip():
        raise invalid(path, "goal is missing. A direction with a lead needs one to steer by.")


def _check_holding(holding: HoldingFile) -> None:
    if "default" not in holding.models:
        raise invalid(HOLDING_FILE, "models.default is missing.")
    if holding.mandate.budget.usd is None and not all(model.is_free for model in holding.models.values()):
        raise invalid(HOLDING_FILE, "mandate.budget.usd is missing. It is needed unless every model is free.")
    for name, server in holding.servers.items():
        if server.command:
            _check_unconfined_command(f"servers.{name}.command", server.command)
        _check_secrets(HOLDING_FILE, f"servers.{name}.secrets", server.secrets)
    for name, action in holding.actions.items():
        if isinstance(action, ServerTool):
            continue
        if server_of(name) in holding.servers:
            raise invalid(HOLDING_FILE, f"actions.{name}: such names belong to the server {server_of(name)}.")
        _check_unconfined_command(f"actions.{name}.command", action.command)
        if name in RESERVED_NAMES:
            raise invalid(HOLDING_FILE, f"actions.{name}: a built-in tool has that name. Choose another.")


def _check_unconfined_command(key: str, command: list[str]) -> None:
    """The program, or the script that it is given. Later words may well name the files to act on."""
    scripts = [word for word in command[1:2] if Path(word).suffix in SCRIPTS]
    if any(map(_is_in_work_folder, (command[0], *scripts))):
        problem = (
            "roles can change what is in a work folder, so it cannot be run unconfined. Move it to bin/."
        )
        raise invalid(HOLDING_FILE, f"{key}: {problem}")


def _check_names(holding: HoldingFile, path: str, key: str, listed: list[str], before: str) -> None:
    """Only new names are checked, so that taking an action away never makes another file invalid."""
    known = [*BUILT_IN, *holding.actions]
    for name in (Capability.parse(text).name for text in listed):
        if server_of(name) in holding.servers:
            continue  # a server's tools are unknown until it has been started
        if name not in known and f'"{name}"' not in before and f'"{name}(' not in before:
            problem = f"{name} is neither a built-in capability nor an action in {HOLDING_FILE}."
            raise invalid(path, f"{key}: {problem}{nearest(name, known)}")
