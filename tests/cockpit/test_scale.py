"""Cost is counted in SQLite's own steps, which do not depend on the machine's load."""

from itertools import product

from holdco.company import attention
from holdco.views.paging import Edge
from holdco.views.spend import by_day, spenders
from holdco.views.task_board import COLUMNS, column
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
        await founder.stop_polling()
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


def steps_of_the_views(stage):
    steps = []
    stage.desk.store.connection.set_progress_handler(lambda: steps.append(1), 10)
    for name, direction in product(COLUMNS, (None, "site")):
        if items := stage.desk.read(column, name, direction, Edge.LAST).items:
            stage.desk.read(column, name, direction, items[0][0])
    stage.desk.read(spenders)
    stage.desk.read(by_day, "holding", 14)
    stage.desk.store.connection.set_progress_handler(None, 0)
    return len(steps)


def test_the_board_and_spending_cost_little_more_in_a_store_ten_times_the_size(morning):
    costs = []
    for times in (500, 5000):
        copy_rows(morning, "tasks", "id IN (1, 2, 7)", times)
        copy_rows(morning, "journal", "seq BETWEEN 30 AND 35", times)
        costs.append(steps_of_the_views(morning))
    assert 0 < costs[1] < costs[0] * 1.1
