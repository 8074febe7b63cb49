"""The same task in DBOS: a workflow of eight instant steps, each checkpointed to SQLite.

Usage: dbos_tasks.py FILE TASKS SLOTS. Prints the seconds from the first task to the last.
"""

import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from dbos import DBOS

STEPS = 8
FULL = 2


@DBOS.step()
def instant_reply() -> str:
    return "Done"


@DBOS.workflow()
def task() -> list[str]:
    return [instant_reply() for _ in range(STEPS)]


def main(file: str, tasks: int, slots: int) -> None:
    # DBOS leaves SQLite's rollback journal on. The write-ahead log is faster, and is what the others use.
    with closing(sqlite3.connect(file)) as store:
        store.execute("PRAGMA journal_mode = WAL")
    dbos = DBOS(config={"name": "peer", "system_database_url": f"sqlite:///{file}", "log_level": "ERROR"})
    DBOS.launch()
    with dbos._sys_db.engine.connect() as connection:
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == FULL
    started = time.perf_counter()
    with ThreadPoolExecutor(slots) as pool:
        finished = list(pool.map(lambda _: task(), range(tasks)))
    seconds = time.perf_counter() - started
    with closing(sqlite3.connect(file)) as store:
        checkpoints = store.execute("SELECT count(*) FROM operation_outputs").fetchone()[0]
    assert sum(map(len, finished)) == checkpoints == tasks * STEPS
    DBOS.destroy()
    print(seconds)


main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
