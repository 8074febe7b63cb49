"""A set-up, and everything that a trial under it is given, frozen when its evaluation begins."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from holdco import checks
from holdco.company import precedents, routes, settings
from holdco.company.evaluations import cases
from holdco.company.evaluations.cases import Case
from holdco.company.precedents import DECISION_CHARACTERS, Decision
from holdco.company.settings import Settings
from holdco.names import PURGED, is_temporary
from holdco.refusal import Refusal, nearest
from holdco.store.transaction import Tx, marks
from holdco.workspace.case_schema import is_inside
from holdco.workspace.layout import HOLDING_FILE, direction_file
from holdco.workspace.schema import TaskOrder

CURRENT = "current"
LARGEST_BYTES = 50_000_000
# The settings that a trial goes without, since they act or reach out by themselves.
NOT_OF_THE_HOLDING = ("lead", "collectors", "notify", "portfolio")
NOT_OF_THE_DIRECTION = (
    *("lead", "triggers", "first_tasks", "research", "hypothesis", "deadline", "stop_when", "memory"),
    *("idea", "opened_by", "secrets", "retention"),
    *("repo", "base", "branch_prefix", "setup", "lock_files", "copy_in", "ship"),
)


@dataclass(frozen=True)
class SetUp:
    label: str
    settings: Settings
    route: str | None = None
    role: str | None = None
    model: str | None = None


@dataclass(frozen=True)
class Conditions:
    settings: dict[str, Any]  # by path: the holding's and this direction's, and no other's
    unit: str
    case: dict[str, Any]
    order: dict[str, Any]
    is_solo: bool
    judge_name: str
    judge_model: dict[str, Any]  # as it is in force, whatever the set-up says
    files: dict[str, str]  # skills and input files: from the workspace folder, to an artifact
    decisions: list[int]  # those that stood. Their text is not copied, so that a purge of it holds here too


def freeze(tx: Tx, case: Case, setup: SetUp) -> str:
    """Returns the artifact that holds its Conditions."""
    now, then, direction = settings.current(tx), setup.settings, case.direction
    if direction not in then.directions:
        raise Refusal("bad_setup", f"Under {setup.label} there is no direction {direction}.")
    if setup.model:
        then = _on_one_model(now, then, direction, setup.model)
    if personal := now.direction(direction).personal_data:  # whatever an earlier version said
        path = direction_file(direction)
        then = then.with_files({path: {**(then.data(path) or {}), "personal_data": personal}})
    judge, work = case.judge_model(now), f"{case.file.task.title} {case.file.task.brief}"
    # One that a card settled may quote personal data, and no purge of that would reach a trial's verdict.
    standing = precedents.concerning(tx, case.unit, work, DECISION_CHARACTERS)
    conditions = Conditions(
        settings={path: then.data(path) for path in then.files if _concerns(path, direction)},
        unit=case.unit,
        case=case.file.model_dump(exclude_unset=True),
        order=_order(now, then, case, setup).model_dump(),
        is_solo=case.is_solo(now) and not setup.route,
        judge_name=judge,
        judge_model=json.loads(now.stored(HOLDING_FILE))["models"][judge],
        files={path: tx.put_bytes(direction, content) for path, content in _files(tx.root, then, case)},
        decisions=[each.id for each in standing if not (personal and each.card)],
    )
    return tx.put_json(direction, asdict(conditions))


def thaw(tx: Tx, direction: str, artifact: str) -> tuple[Conditions, dict[str, bytes]]:
    conditions = Conditions(**json.loads(tx.artifact(direction, artifact)))
    return conditions, {path: tx.artifact(direction, held) for path, held in conditions.files.items()}


def decisions_of(tx: Tx, conditions: Conditions) -> list[Decision]:
    rows = tx.rows(f"{precedents.SELECT} WHERE id IN ({marks(conditions.decisions)})", *conditions.decisions)
    return [each for each in map(Decision._make, rows) if each.statement != PURGED]


def _order(now: Settings, then: Settings, case: Case, setup: SetUp) -> TaskOrder:
    order = case.order(now)
    if setup.route and setup.route != order.route:
        # Another route is asked for the same: the own route's criteria, and the checked outputs.
        criteria = routes.lay_out(now, case.unit, order.title, order).criteria
        built_in = [
            checks.parse(each) for each in (*order.checks, *case.file.checks) if checks.is_built_in(each)
        ]
        read = {name for each in built_in for name in (each.subject, *each.sources)}
        outputs = {
            name: kind
            for name, kind in cases.handed_off(now, case).items()
            if name in order.outputs or checks.OUTPUT + name in read
        }
        role = None if "team" in (order.route, setup.route) else order.role
        changes = {"route": setup.route, "role": role, "criteria": [*criteria, *order.criteria]}
        order = order.model_copy(update=changes | {"outputs": outputs})
        routes.lay_out(then, case.unit, order.title, order)
    if setup.role:
        then.role_for(case.direction, setup.role, "lead" if order.route == "team" else "execute")
    leader = then.lead_of(case.unit) if order.route == "team" else None
    return order.model_copy(update={"role": setup.role or order.role or leader})


def _on_one_model(now: Settings, then: Settings, direction: str, model: str) -> Settings:
    if model not in (known := [*then.holding.models]):
        raise Refusal("bad_setup", f"There is no model {model}.{nearest(model, known)}")
    if not now.allows_model(direction, model):
        raise Refusal("bad_setup", f"The model {model} is outside the perimeter of {direction}.")
    return then.with_files(
        {
            role.path or f"roles/{name}.toml": role.file.model_dump(
                exclude_unset=True, exclude={"fallback_model"}
            )
            | {"model": model}
            for name, role in then.roles(direction).items()
            if not is_temporary(name)
        }
    )


def _concerns(path: str, direction: str) -> bool:
    owned = path.startswith(("directions/", "temporary/"))
    return not owned or path.startswith(f"directions/{direction}/")


def _files(root: Path, then: Settings, case: Case) -> Iterator[tuple[str, bytes]]:
    home = f"directions/{case.direction}"
    skills = {skill for role in then.roles(case.direction).values() for skill in role.file.skills}
    places = {f"{at}skills/{skill}": f"{at}skills/{skill}" for at in ("", f"{home}/") for skill in skills}
    size = 0
    for source, target in (places | {case.path.removesuffix(".toml"): f"{home}/work"}).items():
        for file in sorted((root / source).rglob("*")):
            inner = file.relative_to(root / source).as_posix()
            if file.is_file() and not file.is_symlink() and is_inside(inner):
                if (size := size + file.stat().st_size) > LARGEST_BYTES:
                    raise Refusal("invalid_case", f"{source}/ is over the limit of {LARGEST_BYTES:,} bytes.")
                try:
                    yield f"{target}/{inner}", file.read_bytes()
                except OSError as error:
                    raise Refusal(
                        "invalid_case", f"{source}/{inner} cannot be read: {error.strerror}."
                    ) from None
