"""Cost is counted in SQLite's own steps, which do not depend on the machine's load."""

from holdco.company import attention
from tests.cockpit.founder import cockpit

COPIES = "WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < ?)"


def copy_rows(stage, table, condition, times):
    connection = stage.desk.store.connection
    columns = ", ".join(row[1] for row in connection.execute(f"PRAGMA table_info({table})").fetchall()[1:])
    rows = f"SELECT {columns} FROM copies, (SELECT * FROM {table} WHERE {condition})"
    connection.execute(f"{COPIES} INSERT INTO {table} ({columns}) {rows}", (times,))


async def steps_of_a_tour(stage):
    stage.act(attention.note_visit, 2**62)  # past the copies, so that the tour begins on the board
    async with cockpit(stage.desk) as founder:
        steps = []
        founder.app._poller.cancel()
        await founder.app.reader._connection.set_progress_handler(lambda: steps.append(1), 10)
        await founder.app.reload()
        await founder.press(*"1jjlj2j4kgG")
        return len(steps)


async def test_a_long_history_and_a_long_backlog_cost_nothing_more(morning):
    costs = []
    for times in (100, 5000):
        copy_rows(morning, "tasks", "id IN (1, 2, 7)", times)
        copy_rows(morning, "journal", "seq BETWEEN 30 AND 50", times)
        costs.append(await steps_of_a_tour(morning))
    assert 0 < costs[1] < costs[0] * 1.1
