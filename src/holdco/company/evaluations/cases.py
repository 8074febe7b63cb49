"""Reading the founder's cases, and what each one puts to work."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from holdco import checks
from holdco.company import intake, routes
from holdco.company.contracts import ROUTES, Duty
from holdco.company.settings import Settings, place_of
from holdco.refusal import Refusal, nearest
from holdco.workspace.case_schema import CaseFile
from holdco.workspace.layout import CASES, HOLDING_FILE, valid_name
from holdco.workspace.schema import TaskOrder
from holdco.workspace.validation import invalid, parse_toml, read_text, validate


@dataclass(frozen=True)
class Case:
    direction: str
    name: str
    file: CaseFile

    @property
    def label(self) -> str:
        return f"{self.direction}/{self.name}"

    @property
    def path(self) -> str:
        return path_of(self.direction, self.name)

    @property
    def unit(self) -> str:
        return f"{self.direction}/{self.file.team}" if self.file.team else self.direction

    @property
    def subject(self) -> str:
        return f"role {self.file.role}" if self.file.role else f"route {self.file.task.route}"

    def is_solo(self, now: Settings) -> bool:
        """An executor's case is that role alone. A role of another duty needs a route around it."""
        role = now.roles(self.direction).get(self.file.role or "")
        return bool(role and role.file.duty == "execute" and "route" not in self.file.task.model_fields_set)

    def order(self, now: Settings) -> TaskOrder:
        order, role = self.file.task, self.file.role
        if self.is_solo(now):
            return order.model_copy(update={"route": "direct", "role": role})
        duty = now.role_for(self.direction, role).file.duty if role else None
        if duty == "lead" and "route" not in order.model_fields_set:
            return order.model_copy(update={"route": "team", "role": role})
        if duty == "review" and not order.reviewer and role != (order.qa or now.qa_of(self.unit)):
            return order.model_copy(update={"reviewer": role})
        return order

    def judge_model(self, now: Settings) -> str:
        named = now.direction(self.direction).models or ["default"]
        return self.file.judge_model or ("default" if "default" in named else named[0])


def path_of(direction: str, name: str) -> str:
    return f"directions/{direction}/{CASES}/{name}.toml"


def read(root: Path, directions: Sequence[str]) -> tuple[list[Case], dict[str, str]]:
    """The valid ones, and by label the problem of each other."""
    found, problems = [], {}
    for direction in directions:
        for file in sorted((root / "directions" / direction / CASES).glob("[!.]*.toml")):
            path = path_of(direction, file.stem)
            try:
                valid_name(file.stem)
                said = validate(CaseFile, parse_toml(read_text(file, path), path), path)
                found.append(Case(direction, file.stem, said))
            except Refusal as refusal:
                problems[f"{direction}/{file.stem}"] = refusal.sentence
            except ValueError as error:
                problems[f"{direction}/{file.stem}"] = f"{path}: {error}."
    return found, problems


def problems(root: Path, now: Settings) -> list[str]:
    found, unreadable = read(root, now.directions)
    return [*unreadable.values(), *filter(None, (misfit(now, case) for case in found))]


def misfit(now: Settings, case: Case) -> str | None:
    """What it names that the settings lack."""
    try:
        if case.unit not in (declared := dict(now.declared(case.direction))):
            raise Refusal("unknown_unit", f"There is no team {case.unit}.{nearest(case.unit, [*declared])}")
        order = case.order(now)
        intake.check_order(now, case.direction, order.title.strip(), order)
        for check in (*order.checks, *case.file.checks):
            checks.validate(check)
            checks.require_outputs(check, handed_off(now, case))
            if checks.needs_attachment(check) and not case.file.attachments:
                raise ValueError(f"The check `{check}` reads an attachment, and the case has none")
        if case.file.role and case.file.role not in cast(now, case):
            raise ValueError(f"The role {case.file.role} has no part in the route {order.route}")
        model, models = case.judge_model(now), [*now.holding.models]
        if model not in models:
            raise ValueError(f"judge_model: there is no model {model}.{nearest(model, models)}")
        if not now.allows_model(case.direction, model):
            raise ValueError(f"judge_model: {model} is outside the perimeter of {case.direction}")
    except (Refusal, ValueError) as error:
        return invalid(case.path, f"{str(error).rstrip('.')}{'.' * (str(error)[-1] != '?')}").sentence
    return None


def select(root: Path, now: Settings, directions: Sequence[str], wanted: Sequence[str]) -> list[Case]:
    """Each word is a case, a glob for cases, a direction, a role or a route. None means every case."""
    found, unreadable = read(root, directions)
    for label, problem in unreadable.items():
        if not wanted or any(_fits(word, label, *label.split("/")) for word in wanted):
            raise Refusal("invalid_case", problem)
    names = {case.label: _names(now, case) for case in found}
    if not found:
        raise Refusal(
            "no_cases",
            f"There are no cases. Write one as {path_of('DIRECTION', 'NAME')}, "
            "or make one from a task with `holdco case make TASK`.",
        )
    for word in wanted:
        if not any(_fits(word, *each) for each in names.values()):
            known = sorted({name for each in names.values() for name in each})
            raise Refusal(
                "no_cases", f"No case, or role or route with one, is named {word!r}.{nearest(word, known)}"
            )
    chosen = [case for case in found if not wanted or any(_fits(word, *names[case.label]) for word in wanted)]
    for problem in filter(None, (misfit(now, case) for case in chosen)):
        raise Refusal("invalid_case", problem)
    return chosen


def handed_off(now: Settings, case: Case) -> dict[str, str]:
    order = case.order(now)
    steps = routes.lay_out(now, case.unit, order.title, order).steps
    return {**order.outputs, **{name: kind for step in steps for name, kind in step.method.outputs.items()}}


def cast(now: Settings, case: Case) -> set[str]:
    """The roles that can take part in it."""
    roles, order = now.roles(case.direction), case.order(now)
    if case.is_solo(now):
        return {order.role or ""}

    def usual(duty: Duty) -> str | None:
        return next((each.name for each in now.usual_roles(case.direction, duty)), None)

    route = routes.lay_out(now, case.unit, order.title, order)
    named = {order.reviewer or route.reviewer or usual(Duty.REVIEW), order.qa or now.qa_of(case.unit)}
    if order.route == "team":  # a lead may give a part to anyone, by any route
        return {name for name, role in roles.items() if role.path or not role.file.on_request}
    if order.route == "planned":  # a planner may name any executor
        named |= {name for name, role in roles.items() if role.path and role.file.duty == "execute"}
        named |= {usual(Duty.PLAN), usual(Duty.VERIFY), order.role or usual(Duty.EXECUTE)}
    for method in (step.method for step in route.steps if step.method.by == "role"):
        named.add(method.role or usual(Duty.EXECUTE))
        named.add((method.verifier or usual(Duty.VERIFY)) if method.verify else None)
        named.add(usual(Duty.REVIEW) if method.parallel > 1 else None)
    return set(filter(None, named))


def paths_used(now: Settings, case: Case) -> set[str]:
    """The settings files and the skills on which its outcome rests."""
    used = {HOLDING_FILE, place_of(case.direction)[0]}
    try:
        route, roles = case.order(now).route, now.roles(case.direction)
        for role in (roles[name] for name in cast(now, case) if name in roles):
            homes = ("", f"directions/{case.direction}/")
            used |= {
                role.path or "",
                *(f"{home}skills/{skill}" for home in homes for skill in role.file.skills),
            }
    except Refusal:
        return used
    if route not in ROUTES:
        used.add(now.workflow_path(case.direction, route) or "")
    return used - {""}


def _names(now: Settings, case: Case) -> list[str]:
    try:
        parts = [*cast(now, case), *([] if case.is_solo(now) else [case.order(now).route])]
    except Refusal:
        parts = []
    return [case.label, case.direction, case.name, *parts]


def _fits(word: str, *names: str) -> bool:
    return any(fnmatchcase(name, word) for name in names)
