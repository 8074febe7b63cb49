"""Versions, as the founder reads them."""

from dataclasses import dataclass

from holdco.company.versions import versions
from holdco.company.versions.versions import FILES_QUERY, Change, Origin, Proof, State, Version
from holdco.names import card_label, task_label, version_label
from holdco.text import counted
from holdco.views.reading import Reader

_LISTED = "SELECT *, (SELECT max(id) FROM versions AS later WHERE undoes = versions.id) FROM versions"
_CAME = {
    Origin.FIRST: "the files that it began with",
    Origin.EDIT: "an edited file",
    Origin.COMMAND: "a command",
    Origin.CARD: "an approved card",
    Origin.PROPOSAL: "a proposal",
    Origin.ROLLBACK: "a rollback",
}


@dataclass(frozen=True)
class Listed:
    version: Version
    undone_by: int | None

    @property
    def standing(self) -> str:
        """In a word or two."""
        version = self.version
        if version.state != State.APPLIED:
            return version.state
        if self.undone_by:
            return "rolled back"
        return {Proof.PASSED.value: "passed", Proof.FAILED.value: "fails its cases"}.get(
            version.proof, "unevaluated"
        )

    @property
    def can_roll_back(self) -> bool:
        return self.version.state == State.APPLIED and self.version.origin != Origin.FIRST


@dataclass(frozen=True)
class Detail(Listed):
    paths: list[str]
    diff: str
    keeping_count: int  # unfinished tasks that keep what came before it

    @property
    def facts(self) -> list[tuple[str, str]]:
        version = self.version
        links = [
            version.undoes and f"of {version_label(version.undoes)}",
            version.task and f"in {task_label(version.task)}",
            version.card and f"on {card_label(version.card)}",
        ]
        came = " ".join([_CAME[Origin(version.origin)], *(each for each in links if each)])
        is_in_force = version.state == State.APPLIED and not self.undone_by
        state = f"in force, {self.standing}" if is_in_force else self.standing
        facts = [
            ("State", state + (f" by {version_label(self.undone_by)}" if self.undone_by else "")),
            ("Author", f"{version.author}, by {came}"),
            ("Reason", version.reason or "None was given."),
            ("Cases", version.evidence),
            ("Left out" if version.origin == Origin.ROLLBACK else "Note", version.remarks),
            ("Not yet", f"in {counted(self.keeping_count, 'task')} under way" * bool(self.keeping_count)),
        ]
        return [each for each in facts if each[1]]


async def latest(reader: Reader, direction: str | None = None, most: int = -1) -> list[Listed]:
    """The newest first. A direction's include the shared ones, which hold for it too."""
    rows = await reader.rows(
        f"{_LISTED} WHERE ?1 IS NULL OR direction IN (?1, 'holding') ORDER BY id DESC LIMIT ?2",
        direction,
        most,
    )
    return [Listed(Version._make(row[:-1]), row[-1]) for row in rows]


async def detail(reader: Reader, version_id: int) -> Detail:
    if not (rows := await reader.rows(f"{_LISTED} WHERE id = ?", version_id)):
        raise versions.unknown(version_id)
    version = Version._make(rows[0][:-1])
    changes = [*map(Change.from_row, await reader.rows(FILES_QUERY, version_id))]
    keeping = await reader.rows(
        "SELECT count(*) FROM tasks WHERE state IN ('queued', 'active', 'review', 'blocked')"
        " AND ?1 IN (direction, 'holding') AND kept_at <= ?2",
        *(
            version.direction,
            version.applied_seq if any(each.is_kept_from_tasks for each in changes) else None,
        ),
    )
    return Detail(
        version, rows[0][-1], [each.path for each in changes], versions.diff_of(changes), keeping[0][0]
    )
