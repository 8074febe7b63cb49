"""Opening the store, bringing it up to date, and committing rules to it."""

import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from holdco.disk import turn
from holdco.refusal import Refusal
from holdco.store.journal import Head, read_head
from holdco.store.statements import BadDeferredRow, Statements
from holdco.store.transaction import Tx

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Clock = Callable[[], int]

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
BUSY_SECONDS = 30


def wall_clock() -> int:
    return time.time_ns() // 1_000_000


def is_disk_trouble(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


def is_busy(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY


@dataclass(frozen=True)
class Committed:
    outcomes: list[Any]  # each rule's result, or the exception that rolled it back
    stirred: bool


class Store:
    """One connection, for one thread at a time. Any number of processes may have their own."""

    def __init__(self, path: Path, actor: str, clock: Clock = wall_clock, mask: Callable[[str], str] = str):
        self.actor = actor
        self.clock = clock
        self._mask = mask
        self._root = path.parents[1]
        self.connection = sqlite3.connect(
            path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False, cached_statements=512
        )
        self._statements = Statements(self.connection)
        try:
            self._prepare(path)
        except BaseException:
            self.connection.close()
            raise

    def close(self) -> None:
        self.connection.close()

    def write(
        self,
        rule: Callable[Concatenate[Tx, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        (outcome,) = self.commit([lambda tx: rule(tx, *args, **kwargs)]).outcomes
        if isinstance(outcome, Exception):
            raise outcome
        result: Result = outcome
        return result

    def commit(self, rules: Sequence[Callable[[Tx], Any]]) -> Committed:
        """Run the rules in one transaction, each in a savepoint, so that one's refusal spares the rest."""
        try:
            return self._commit(rules, passed_on=(BadDeferredRow,))
        except BadDeferredRow:
            return self._commit([partial(self._written_through, rule) for rule in rules])

    def _written_through(self, rule: Callable[[Tx], Any], tx: Tx) -> Any:
        result = rule(tx)
        self._statements.write_deferred()
        return result

    def _commit(self, rules: Sequence[Callable[[Tx], Any]], passed_on: tuple[type, ...] = ()) -> Committed:
        with self._statements.transaction():
            tx = Tx(self._statements, self.clock(), self.actor, self._mask, self._root)
            head_before = tx.head
            outcomes = [_attempt(tx, rule, passed_on) for rule in rules]
            if tx.head != head_before:
                tx.run("UPDATE holding SET head_seq = ?, head_hash = ?", *tx.head)
        return Committed(outcomes, tx.stirred)

    def empty_log(self) -> bool:
        """Until then, the write-ahead log still holds what has been deleted. False if it is in use."""
        return not self.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def copy_to(self, path: Path) -> Head:
        """A consistent copy, while others go on writing."""
        with closing(sqlite3.connect(path)) as copy:
            self.connection.backup(copy)
            return read_head(copy)

    def _prepare(self, path: Path) -> None:
        version = self._version(path)
        self.connection.executescript(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;"
            "PRAGMA temp_store = MEMORY; PRAGMA secure_delete = ON;"
        )
        if version < len(MIGRATIONS):
            self._migrate(path)

    def _migrate(self, path: Path) -> None:
        # SQLite does not wait its turn to change the journal mode, so first openers queue here.
        with turn(path.parent / "migration.lock"):
            self.connection.execute("PRAGMA journal_mode = WAL")
            applied = self._version(path)
            for number, migration in enumerate(MIGRATIONS[applied:], start=applied + 1):
                script = migration.read_text(encoding="utf-8")
                self.connection.executescript(
                    f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT;"
                )

    def _version(self, path: Path) -> int:
        version: int = self.connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise Refusal(
                "newer_store",
                f"{path} was written by a newer holdco (format {version}; this one knows "
                f"{len(MIGRATIONS)}). Upgrade holdco. Nothing was changed.",
            )
        return version


def _attempt(tx: Tx, rule: Callable[[Tx], Any], passed_on: tuple[type, ...]) -> Any:
    try:
        with tx.savepoint():
            return rule(tx)
    except Exception as error:
        if is_disk_trouble(error) or isinstance(error, passed_on):
            raise
        return error
