"""Opening a direction from a template: all of it, or nothing.

Its folder is drafted out of sight and put in force from there. Renaming it into place comes last, so
after a crash there is either no folder, or a whole one that opens as a handwritten one does.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

from holdco.amounts import Dimension
from holdco.capabilities import BUILT_IN, Capability, held_within
from holdco.company import edits, routes, settings, units
from holdco.company.budgets.grants import Limits
from holdco.company.portfolio import designs, ideas
from holdco.company.settings import Settings, schema_of
from holdco.deadlines import as_date, read_last_day
from holdco.disk import sync
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import folded
from holdco.workspace.direction_templates import PLAIN, Template, find_template
from holdco.workspace.layout import Workspace, direction_file, valid_name
from holdco.workspace.revisions import Data
from holdco.workspace.schema import DirectionFile, RoleFile
from holdco.workspace.skills import find_skill
from holdco.workspace.validation import invalid, parse_settings, read_text, validate
from holdco.workspace.workflow_schema import WorkflowFile
from holdco.workspace.write_back import patched, replace_file


@dataclass(frozen=True)
class Opening:
    name: str
    limits: Limits
    per: str | None = None
    template: str | None = None
    title: str | None = None
    goal: str | None = None
    design: int | None = None  # the task that designed its organisation
    capabilities: list[str] | None = None  # in place of the template's
    idea: int | None = None
    hypothesis: str | None = None
    deadline: str | None = None
    stop_when: list[str] = field(default_factory=list)
    memory: list[str] = field(default_factory=list)
    research: bool = False
    opened_by: str | None = None  # a role


@dataclass(frozen=True)
class Opened:
    narrowed: list[str]  # asked for, but the mandate allows less
    left_out: dict[str, list[str]]  # actions that the holding lacks, with the files that named them
    declared: tuple[str, ...] = ()  # actions that came with a shipped template


def open_direction(tx: Tx, opening: Opening) -> Opened:
    with _drafted(tx, opening) as (opened, folder):
        _move_into_place(folder, tx.root / "directions" / opening.name)
    return opened


def rehearse(tx: Tx, opening: Opening) -> list[str]:
    """Refuses as opening it would, and changes nothing. Returns the capabilities that it would hold."""
    with tx.rehearsal(), _drafted(tx, opening):
        return [str(each) for each in settings.current(tx).authority(opening.name).listed()]


@contextmanager
def _drafted(tx: Tx, opening: Opening) -> Iterator[tuple[Opened, Path]]:
    name, workspace = opening.name, Workspace(tx.root)
    _check_name(tx, workspace, name)
    template = PLAIN if opening.template is None else find_template(workspace, opening.template)
    # The transaction's lock makes one place enough. What a crash left there was never in force.
    draft = Workspace(workspace.state / "opening")
    folder = draft.root / "directions" / name
    shutil.rmtree(draft.root, ignore_errors=True)
    try:
        template.copy_to(folder)
        draft.work(name).mkdir(exist_ok=True)
        yield _put_in_force(tx, workspace, draft, template, opening), folder
    except Refusal as refusal:
        sentence = refusal.sentence.replace(
            f"directions/{name}/", f"{template.label}/" * (template is not PLAIN)
        )
        raise Refusal(refusal.code, f"{sentence} Nothing was opened.") from None
    finally:
        shutil.rmtree(draft.root, ignore_errors=True)


def _check_name(tx: Tx, workspace: Workspace, name: str) -> None:
    try:
        valid_name(name)
    except ValueError as error:
        raise Refusal("bad_name", f"{error}.") from None
    known = tx.column("SELECT name FROM units")
    for other in (*known, *(path.name for path in workspace.root.glob("directions/*"))):
        if folded(other) != folded(name):
            continue
        if other != name:
            problem = f"{name} differs from {other} only in letter case, which some disks cannot tell apart"
        elif other in known:
            units.find_open(tx, name)
            problem = f"There is already a direction {name}"
        else:
            problem = f"directions/{name} already exists"
        raise Refusal("exists", f"{problem}. Choose another name.")


def _put_in_force(
    tx: Tx, workspace: Workspace, draft: Workspace, template: Template, opening: Opening
) -> Opened:
    name, left_out = opening.name, dict[str, list[str]]()
    known = (*BUILT_IN, *settings.current(tx).holding.actions)
    lead = _add_design(tx, draft, opening.name, opening.design) if opening.design else None
    for path in dict.fromkeys((direction_file(name), *draft.settings_stamps())):
        text = read_text(draft.root / path, path)
        said = parse_settings(text, path)
        validate(schema_of(path), said, path)
        data = {key: deepcopy(value) for key, value in said.items() if key != "revision"}
        if path == direction_file(name):
            _describe(tx, data, opening, is_plain=template is PLAIN)
            _fund(data, opening)
            _stake(tx, data, opening)
            data |= {"lead": lead} if lead else {}
            validate(DirectionFile, data, path)
        if schema_of(path) is not WorkflowFile:
            for action in _drop_unknown_actions(data, known):
                left_out.setdefault(action, []).append(path)
        if data != said:
            replace_file(draft.root / path, patched(text, data))
    edits.apply_new_files(tx, draft)
    now = settings.current(tx)
    _check_references(now, workspace, draft, name)
    held = now.authority(name).listed()
    asked = now.direction(name).capabilities
    return Opened([each for each in asked if not held_within(held, Capability.parse(each))], left_out)


def _describe(tx: Tx, direction: Data, opening: Opening, is_plain: bool) -> None:
    if is_plain:
        direction |= {"title": opening.name, "goal": ""}
    given = {"title": opening.title, "goal": opening.goal}
    direction |= {key: tx.clean(text) for key, text in given.items() if text is not None}


def _add_design(tx: Tx, draft: Workspace, name: str, design_task: int) -> str | None:
    """Returns the lead that it names."""
    design, author = designs.accepted(tx, design_task)
    for path, data in designs.files_of(tx, name, design, author).items():
        if (file := draft.root / path).exists():
            raise invalid(path, "is in both the template and the design.")
        file.parent.mkdir(exist_ok=True)
        replace_file(file, patched("", data))
    return design.get("lead") or None


def _stake(tx: Tx, direction: Data, opening: Opening) -> None:
    """What it is to test, and until when. A template may bring some of that, but not where it came from."""
    idea, zone = opening.idea and ideas.get_new(tx, opening.idea), settings.current(tx).holding.timezone
    for key in ("idea", "opened_by"):
        direction.pop(key, None)
    given = {
        "idea": idea and idea.label,
        "opened_by": opening.opened_by,
        "hypothesis": opening.hypothesis or (idea and (idea.case.hypothesis or idea.title)),
        "deadline": opening.deadline and as_date(read_last_day(opening.deadline, tx.now, zone), zone),
        "stop_when": [*dict.fromkeys((*direction.get("stop_when", []), *opening.stop_when))],
        "memory": [*direction.get("memory", []), *opening.memory, *(idea.memories if idea else [])],
        "research": opening.research,
    }
    direction |= tx.clean_data({key: value for key, value in given.items() if value})
    if opening.capabilities is not None:
        direction["capabilities"] = list(opening.capabilities)
    if direction.get("research") and not direction.get("hypothesis"):
        raise Refusal("no_hypothesis", "Research needs a hypothesis, or an idea.")


def _fund(direction: Data, opening: Opening) -> None:
    """Each team keeps the share of the budget that it has in the template, and the direction's period."""
    budget = direction.setdefault("budget", {})
    of_teams = [team["budget"] for team in _teams(direction) if "budget" in team]
    for dimension, limit in opening.limits.items():
        whole = dimension.amount(budget.get(dimension, 0))
        _set_limit(budget, dimension, limit)
        if whole and limit is not None:
            for each in (each for each in of_teams if dimension in each):
                _set_limit(each, dimension, dimension.amount(each[dimension]) * limit // whole)
    for each in (budget, *of_teams):
        if opening.per == "never":
            each.pop("per", None)
        elif opening.per:
            each["per"] = opening.per


def _set_limit(budget: Data, dimension: Dimension, limit: int | None) -> None:
    if limit is None:
        budget.pop(dimension.value, None)
    else:
        budget[dimension.value] = dimension.figure(limit)


def _drop_unknown_actions(file: Data, known: tuple[str, ...]) -> list[str]:
    """A template cannot know which actions a holding has, and a file that names a missing one is invalid."""
    dropped: list[str] = []
    for table in (file, *_teams(file)):
        for key in table.keys() & {"capabilities", "grants"}:
            names = {text: Capability.parse(text).name for text in table[key]}
            dropped += [name for name in names.values() if name not in known]
            table[key] = [text for text in table[key] if names[text] in known]
    return sorted(set(dropped))


def _teams(unit: Data) -> Iterator[Data]:
    for team in unit.get("teams", {}).values():
        yield team
        yield from _teams(team)


def _check_references(now: Settings, workspace: Workspace, draft: Workspace, name: str) -> None:
    """The roles that its workflows name, and the skills that its roles do."""
    for path in draft.settings_stamps():
        try:
            if schema_of(path) is WorkflowFile:
                routes.check_roles(now, name, now.workflows(name)[Path(path).stem])
            elif schema_of(path) is RoleFile:
                for skill in now.roles(name)[Path(path).stem].file.skills:
                    is_own = (draft.root / "directions" / name / "skills" / skill).exists()
                    find_skill(draft.root if is_own else workspace.root, name, skill)
        except Refusal as refusal:
            raise invalid(path, refusal.sentence) from None


def _move_into_place(folder: Path, place: Path) -> None:
    for path in (*folder.rglob("*"), folder):
        sync(path)
    place.parent.mkdir(exist_ok=True)
    folder.rename(place)
    sync(place.parent)
