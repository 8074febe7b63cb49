"""The organisation chart: units, their leads and roles, and what each may use, spend and do unasked."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from holdco.cockpit import keys
from holdco.cockpit.browsing.organisation_telling import role_row, tell_role, tell_unit, unit_row
from holdco.cockpit.browsing.viewer import Browser
from holdco.cockpit.drawing import MUTED, STRONG, fit, line
from holdco.cockpit.keys import Key
from holdco.cockpit.widgets.paragraphs import Paragraph
from holdco.cockpit.widgets.rows import Row, Rows
from holdco.cockpit.wording import is_open
from holdco.company.autonomy.standings import Standing
from holdco.company.contracts import Duty
from holdco.company.memory_index import Scope
from holdco.names import HOLDING, direction_of, lineage
from holdco.refusal import Refusal
from holdco.text import counted
from holdco.views.chart import Chart, chart, standings_in
from holdco.views.organisation import BUILT_IN, Position
from holdco.views.portfolio import Unit

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

MOST_UNFOLDED = 4  # directions, at first
ACTING = (
    Key("b", "Change the unit's budget", {"b": "command('budget')"}),
    Key("e", "Edit the file of the unit or role", {"e": "command('edit')"}),
    Key("u", "See and set what each role may do without you", {"u": "command('autonomy')"}),
)
LOOKING = (
    Key("l h → ←", "Unfold, fold", {"l right": "fold(True)", "h left": "fold(False)"}),
    Key("Enter", "Unfold or fold, or read a role", {"enter": "open"}),
    Key("M", "See the memory of the unit or role", {"M": "command('memory')"}),
)


@dataclass(frozen=True, slots=True)
class Shared:
    """Stands for the roles that a direction has only because every direction does."""

    unit: str
    roles: list[Position]


Node = Unit | Shared | Position


class OrganisationScreen(Browser):
    HELP = "Units, their leads and roles, and what each may use, spend and do without asking you."
    BINDINGS: ClassVar = keys.bind_keys((*ACTING, *LOOKING))
    ACTING, LOOKING = ACTING, (*LOOKING, *Browser.LOOKING)

    def __init__(self, cockpit: "Cockpit", unit: str | None = None, role: str | None = None) -> None:
        """It opens on the role, as it stands in the unit's direction, or else on the unit."""
        self._rows = Rows[Node]("outline")
        super().__init__(cockpit, self._rows)
        self._rows.border_title = line("Organisation")
        unit = unit or HOLDING
        self._wanted: tuple[str, str | None] | None = unit, role
        overview = cockpit.board.overview
        directions = [each.name for each in overview.directions if is_open(each)] if overview else []
        self._unfolded = {HOLDING, direction_of(unit), *directions * (len(directions) <= MOST_UNFOLDED)}
        self._shared_unfolded: set[str] = set()
        self._chart = Chart()
        self._levels: dict[str, list[Standing]] = {}

    async def read(self) -> None:
        self._chart = found = await self.reader.read(chart, self._unfolded, self._chart)
        self._levels.clear()
        wanted, self._wanted = self._wanted, None
        if wanted:
            unit, role = wanted
            staff = found.staff.get(direction := direction_of(unit), [])
            if any(each.role.name == role and self._is_shared(each) for each in staff):
                self._shared_unfolded.add(direction)
        self._rows.show([*self._outline()])
        if wanted:
            self._rows.select_key(unit)
            self._rows.select_key((direction, role))
        directions = sum(each.parent == HOLDING and is_open(each) for each in found.units)
        teams = sum("/" in each.name and is_open(each) for each in found.units)
        told = f"{counted(directions, 'direction')} · {counted(teams, 'team')}"
        self.summary.show(
            [
                Paragraph(found.units[0].title or HOLDING, STRONG),
                Paragraph(told if directions else "No direction is open. Press Esc, then v and o.", MUTED),
            ]
        )

    async def follow_selection(self) -> None:
        if not (row := self._rows.selected):
            return
        found, direction = self._chart, direction_of(self._unit)
        if isinstance(node := row.subject, Shared):
            told = "These come with holdco or from roles/, and work where a task or a workflow names them."
            names = ", ".join(each.role.name for each in node.roles)
            self.tell("Other roles", [Paragraph(told, MUTED), Paragraph(names)])
        else:
            if direction not in self._levels:
                self._levels[direction] = await self.reader.read(standings_in, found.settings, direction)
            levels = self._levels[direction]
            if isinstance(node, Unit):
                self.tell(node.name, tell_unit(node, found, levels))
            else:
                self.tell(f"{node.role.name} · {node.unit}", tell_role(node, found, levels))
        folds = self._fold_of(node)
        opens = ("fold" if direction in folds else "unfold") if folds is not None else "read"
        self.show_keys(
            [
                ("enter", opens),
                ("e", "edit"),
                ("b", "budget"),
                ("u", "autonomy"),
                ("M", "memory"),
                ("tab", "scroll"),
            ]
        )

    async def action_fold(self, unfold: bool) -> None:
        """Folding what has no fold of its own folds what it is in."""
        if not (row := self._rows.selected):
            return
        node, direction = row.subject, direction_of(self._unit)
        is_shared = isinstance(node, Shared) or (isinstance(node, Position) and self._is_shared(node))
        if unfold:
            (self._shared_unfolded if is_shared else self._unfolded).add(direction)
        elif is_shared and direction in self._shared_unfolded:
            self._shared_unfolded.remove(direction)
            self._rows.select_key((direction, Shared))
        elif direction != HOLDING:
            self._unfolded.discard(direction)
            self._rows.select_key(direction)
        await self.reload()

    async def action_open(self) -> None:
        if (row := self._rows.selected) and (folds := self._fold_of(row.subject)) is not None:
            await self.action_fold(self._unit not in folds)
        else:
            self.action_zoom()

    async def budget(self) -> None:
        await self.cockpit.board.commands.budget(self._unit)

    async def autonomy(self) -> None:
        await self.cockpit.board.commands.run("autonomy")

    async def edit(self) -> None:
        node, commands = self._rows.selected and self._rows.selected.subject, self.cockpit.board.commands
        if not isinstance(node, Position):
            await commands.edit_unit(direction_of(self._unit))
        elif node.role.path:
            await commands.edit_file(node.role.path)
        else:
            raise Refusal(
                "no_file", "It has no file of its own. One under roles/ with its name takes its place."
            )

    async def memory(self) -> None:
        node = self._rows.selected and self._rows.selected.subject
        scope = (
            Scope(direction_of(node.unit), node.role.name)
            if isinstance(node, Position)
            else Scope(self._unit)
        )
        await self.cockpit.board.commands.show("browsing.memory:MemoryScreen", scope)

    @property
    def _unit(self) -> str:
        if not (row := self._rows.selected):
            return HOLDING
        return row.subject.name if isinstance(row.subject, Unit) else row.subject.unit

    def _fold_of(self, node: Node) -> set[str] | None:
        if isinstance(node, Shared):
            return self._shared_unfolded
        return self._unfolded if isinstance(node, Unit) and node.parent == HOLDING else None

    def _is_shared(self, position: Position) -> bool:
        """Leads, a unit's own roles, and those that do a duty by default are always in view."""
        role, source, unit = position.role, position.source, position.unit
        if position.leads or role.name == self._chart.lead_of(unit):
            return False
        if unit == HOLDING:
            return source == BUILT_IN
        alike = (each.role for each in self._chart.staff[direction_of(unit)] if not each.role.file.on_request)
        is_default = role is next((each for each in alike if each.file.duty == role.file.duty), None)
        is_inherited = source == BUILT_IN or source.startswith("roles/")
        return is_inherited and not (is_default and role.file.duty != Duty.LEAD.value)

    def _outline(self) -> Iterator[Row[Node]]:
        found = self._chart
        for unit in found.units:
            direction, depth = direction_of(unit.name), len(lineage(unit.name)) - 1
            is_unfolded = direction in self._unfolded
            if unit.name == direction or is_unfolded:
                mark = "▸▾"[is_unfolded] if unit.parent == HOLDING else "·" if depth else "▾"
                yield Row(unit.name, unit, partial(unit_row, unit, mark, depth))
            if not is_unfolded:
                continue
            staff = [each for each in found.staff.get(direction, []) if each.unit == unit.name]
            lead, shared = found.lead_of(unit.name), [*filter(self._is_shared, staff)]
            for each in sorted(staff, key=lambda each: each.role.name != lead):
                if not self._is_shared(each):
                    yield Row(
                        (direction, each.role.name),
                        each,
                        partial(role_row, each, each.role.name == lead, depth + 1),
                    )
            if shared:
                shows = direction in self._shared_unfolded
                told = (f"{'  ' * (depth + 1)}{'▸▾'[shows]} {counted(len(shared), 'other role')}", MUTED)
                yield Row((direction, Shared), Shared(direction, shared), partial(fit, told))
                for each in shared * shows:
                    yield Row((direction, each.role.name), each, partial(role_row, each, False, depth + 2))
