"""The founder's way in, from a command or a cockpit, with or without a runtime.

The rules are imported only when there is something to write, so that reading stays quick.
"""

import sqlite3
import threading
from collections.abc import Callable
from functools import partial
from types import TracebackType
from typing import Concatenate, Self

from holdco.names import FOUNDER, RUNTIME
from holdco.runtime.lock import DOCTOR, try_lock
from holdco.runtime.office.writing import write_office
from holdco.store.chores import NEXT_DUE_QUERY, OF_THE_DOCTOR
from holdco.store.database import Arguments, Clock, Result, Store, wall_clock
from holdco.store.transaction import Tx
from holdco.views.reading import ImmediateReader, View
from holdco.workspace.layout import Workspace
from holdco.workspace.secrets import Vault


class Desk:
    def __init__(self, workspace: Workspace, clock: Clock = wall_clock) -> None:
        self.workspace = workspace
        self.vault = Vault(workspace.root)
        workspace.make_state_folder()
        self.store = Store(workspace.store, FOUNDER, clock, self.vault)
        self._one_at_a_time = threading.RLock()
        try:
            self.tidy()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        try:
            if not isinstance(error, KeyboardInterrupt | sqlite3.Error) and not self._has_runtime():
                self.write_office()
        finally:
            self.close()

    def close(self) -> None:
        with self._one_at_a_time:
            self.store.close()

    def read(
        self, view: View[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        with self._one_at_a_time:
            return ImmediateReader(self.store.connection, self.store.clock()).read(view, *args, **kwargs)

    def act(
        self,
        rule: Callable[Concatenate[Tx, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Apply edits, run the rule as the founder, then write back what it changed."""
        with self._one_at_a_time:
            self._apply_edits()
            result = self.store.write(rule, *args, **kwargs)
            self._apply_edits()
            return result

    def keep(self, rule: Callable[[Tx, Result], None], derived: Result) -> None:
        """Store what was derived from the store itself, which no edit bears on."""
        with self._one_at_a_time:
            self.store.write(rule, derived)

    def write_office(self) -> str | None:
        """Returns why office/ could not be brought up to date, if it could not."""
        with self._one_at_a_time:
            # A secret's command may be slow or may prompt, which is too much for a copy of stored text.
            learn = partial(self.learn_secrets, run_commands=False)
            return write_office(self.workspace, self.store.connection, self.vault, before_writing=learn)

    def learn_secrets(self, run_commands: bool = True) -> None:
        """Call before a rule that stores what the founder typed or attached."""
        from holdco.company import settings

        with self._one_at_a_time:
            now = self.store.write(settings.current)
            secrets = [(name, each) for name, each in now.secrets() if run_commands or not each.command]
            self.vault.learn(secrets, now.key_variables())

    def tidy(self) -> None:
        """Settle what a dead runtime left, apply edits, and do what the clock has made due."""
        with self._one_at_a_time:
            if self._has_runtime() and (lock := try_lock(self.workspace)):
                from holdco.company.recovery import recover

                with lock:
                    self._as_runtime(recover)
            is_probing = self._value(f"SELECT count(*) FROM reservations WHERE {OF_THE_DOCTOR}")
            if is_probing and (lock := try_lock(self.workspace, DOCTOR)):
                from holdco.company.budgets.probes import charge_abandoned

                with lock:
                    self._as_runtime(charge_abandoned)
            self._apply_edits()
            if (due := self._value(NEXT_DUE_QUERY)) and due <= self.store.clock():
                from holdco.company.dispatch import catch_up

                self._as_runtime(catch_up)

    def _apply_edits(self) -> None:
        rows = self.store.connection.execute(
            "SELECT path, stamp, unwritten OR problem IS NOT NULL FROM settings_files WHERE stamp IS NOT NULL"
            " UNION ALL SELECT path, stamp, unwritten FROM skill_files"
        ).fetchall()
        seen = {path: stamp for path, stamp, _ in rows}
        stamps = self.workspace.settings_stamps() | self.workspace.skill_stamps()
        if not seen or seen != stamps or any(pending for _, _, pending in rows):
            from holdco.company.edits import synchronise

            self.store.write(synchronise, self.workspace)

    def _as_runtime(self, rule: Callable[[Tx], None]) -> None:
        self.store.actor = RUNTIME
        try:
            self.store.write(rule)
        finally:
            self.store.actor = FOUNDER

    def _has_runtime(self) -> bool:
        with self._one_at_a_time:
            return bool(self._value("SELECT runtime_pid FROM holding"))

    def _value(self, query: str) -> int | None:
        value: int | None = self.store.connection.execute(query).fetchone()[0]
        return value
