"""Reading a file of tasks, and adding all of them or none."""

import re
from contextlib import suppress
from dataclasses import dataclass

from holdco.company import intake, tasks, units
from holdco.company.contracts import Contract
from holdco.company.tasks import Task
from holdco.names import task_number
from holdco.refusal import Refusal, nearest
from holdco.runtime.imports import briefs, checklists, sheets
from holdco.runtime.imports.drafts import NAMES, Draft
from holdco.runtime.imports.orders import order_of, pieces
from holdco.runtime.imports.spellings import respell
from holdco.store.transaction import Tx
from holdco.tools.judging.documents import Document
from holdco.tools.tables import grids
from holdco.tools.tables.cells import Hints, plain, refused, refusing
from holdco.tools.tables.workbooks import is_workbook

MOST_TASKS = 5000
MOST_PROBLEMS = 10

_HEADING = re.compile(r"(?m)^ {0,3}(?:#{1,6} |[-=]++ *$)")

# The fields that a rule's refusal can be about.
_FIELDS = {
    "bad_title": ["title"],
    "too_long": ["brief"],
    "bad_check": ["checks"],
    "bad_deadline": ["deadline"],
    "unknown_route": ["route"],
    "unknown_output": ["outputs"],
    "unknown_resource": ["uses"],
    "unknown_role": ["role", "reviewer", "qa", "route"],
    "cancelled_dependency": ["after"],
}


@dataclass(frozen=True)
class Imported:
    row: int | None
    task: Task
    contract: Contract


class _OnlyTried(Exception):
    pass


def read_drafts(name: str, raw: bytes, direction: str | None, hints: Hints) -> list[Draft]:
    with refusing():
        drafts = None if is_workbook(raw) else _from_markdown(grids.document(name, raw, hints.encoding))
        if drafts is None:
            drafts = sheets.drafts_in(grids.table(name, raw, _is_field, MOST_TASKS, hints), is_markdown=False)
        respell(drafts, hints)
    if not 0 < len(drafts) <= MOST_TASKS:
        raise refused(f"{name} has {len(drafts):,} tasks. An import takes 1 to {MOST_TASKS:,}.")
    for draft in drafts:
        if direction and not (draft.row and "direction" in draft.values):
            draft.values["direction"], draft.places["direction"] = [direction], "--direction"
    return drafts


def _from_markdown(file: Document) -> list[Draft] | None:
    """None if it is some other kind of table."""
    name = file.name.lower()
    is_markdown = name.endswith((".md", ".markdown")) or file.text.lstrip().startswith(("# ", "#\xa0", "---"))
    may_be = is_markdown or grids.may_hold_markdown_table(file) or _HEADING.search(file.text)
    if name.endswith((".csv", ".tsv")) or not may_be:
        return None
    text = grids.small_markdown(file).replace("#\xa0", "# ")  # as copied from a web page
    if name == "task.md" or briefs.has_sections(text):
        return [briefs.draft_of(text)]
    tables = [
        grid
        for grid in grids.markdown_grids(text, as_typed=True)
        if any(NAMES.get(plain(heading)) in ("title", "direction") for heading in grid[0][1])
    ]
    if tables:
        return [draft for grid in tables for draft in sheets.drafts_in(grid, is_markdown=True)]
    if not is_markdown:
        return None
    return [briefs.draft_of(text)] if (listed := checklists.drafts_in(text)) is None else listed


def _is_field(heading: str) -> bool:
    return plain(heading) in NAMES


def import_tasks(tx: Tx, drafts: list[Draft], dry_run: bool = False) -> list[Imported]:
    """A dry run goes through the same rules, and is then undone."""
    earlier, added = _Earlier(), []
    problems: list[str] = []
    with suppress(_OnlyTried), tx.savepoint():
        for draft in drafts:
            task = None
            try:
                with tx.savepoint():
                    task = _add(tx, draft, earlier)
                stored = tasks.get(tx, task)
                added.append(Imported(draft.row, stored, tasks.contract_of(tx, stored)))
            except Refusal as refusal:
                problems += [refusal.sentence] * (refusal.sentence not in problems)
            earlier.note(draft, task)
            if len(problems) == MOST_PROBLEMS:
                break
        if problems:
            raise Refusal("bad_import", "\n".join([*problems, "Nothing was imported."]))
        if dry_run:
            raise _OnlyTried
    return added


def _add(tx: Tx, draft: Draft, earlier: "_Earlier") -> int:
    order = order_of(draft)
    if "direction" not in draft.values:
        raise draft.problem("direction", "it names no direction. Add one, or give --direction.")
    name = "direction"
    try:
        unit = units.find_open(tx, draft.values["direction"][0])
        name = "after"
        after = [task for typed in draft.values.get("after", []) for task in earlier.find(tx, typed)]
    except Refusal as refusal:
        raise draft.problem(name, refusal.sentence) from None
    try:
        return intake.add_task(tx, unit, order, after)
    except Refusal as refusal:
        given = [each for each in _FIELDS.get(refusal.code, []) if each in draft.values]
        named = [each for each in given if f" {draft.values[each][0]} " in refusal.sentence]
        raise draft.problem(next(iter(named + given), None), refusal.sentence) from None


class _Earlier:
    """The rows so far, by each name that `after` can call them. A row that was refused has no task."""

    def __init__(self) -> None:
        self._named: dict[str, list[int | None]] = {}

    def note(self, draft: Draft, task: int | None) -> None:
        names = (*draft.values.get("id", []), *draft.values.get("title", []), f"row {draft.row}")
        for name in {_key(name) for name in names}:
            self._named.setdefault(name, []).append(task)

    def find(self, tx: Tx, typed: str) -> list[int]:
        names = [typed] if _key(typed) in self._named else pieces([typed])
        return [task for name in names if (task := self._one(tx, name))]

    def _one(self, tx: Tx, name: str) -> int | None:
        if found := self._named.get(_key(name)):
            if len(found) > 1:
                raise refused(f"{len(found)} earlier rows go by {name!r}. Write `row N`, or give them ids.")
            return found[0]
        if re.fullmatch(r"(?i)T-?\d+", name):
            task = tasks.get(tx, task_number(name))
            if [task.id] in self._named.values():
                raise refused(
                    f"There is no task {task.label} yet. Name an earlier row by its title, or `row N`."
                )
            return task.id
        if name.isdigit():
            raise refused(f"{name} can be read in two ways. Write `row {name}` or T-{name.zfill(4)}.")
        known = [each for each in self._named if not each.startswith("row ")]
        raise refused(f"{name!r} is neither a task's id nor an earlier row.{nearest(name, known[-500:])}")


def _key(name: str) -> str:
    return " ".join(name.casefold().split())
