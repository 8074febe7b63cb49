"""The same task in LangGraph: eight instant steps, each checkpointed to SQLite before the next begins.

Usage: langgraph_tasks.py FILE TASKS SLOTS. Prints the seconds from the first task to the last.
"""

import asyncio
import operator
import sys
import time
from typing import Annotated, TypedDict

from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, StateGraph

STEPS = ["plan", "execute1", "verify1", "execute2", "verify2", "execute3", "verify3", "review"]


class State(TypedDict):
    replies: Annotated[list[str], operator.add]


async def instant_reply(state: State) -> State:
    return {"replies": ["Done"]}


async def main(file: str, tasks: int, slots: int) -> None:
    builder = StateGraph(State)
    for step in STEPS:
        builder.add_node(step, instant_reply)
    for before, after in zip([START, *STEPS], [*STEPS, END], strict=True):
        builder.add_edge(before, after)
    async with AsyncSqliteSaver.from_conn_string(file) as saver:
        await saver.setup()
        await saver.conn.execute("PRAGMA synchronous = FULL")
        graph, waiting = builder.compile(checkpointer=saver), iter(range(tasks))

        async def slot() -> None:
            for task in waiting:
                config = {"configurable": {"thread_id": str(task)}}
                finished = await graph.ainvoke({"replies": []}, config, durability="sync")
                assert len(finished["replies"]) == len(STEPS)

        started = time.perf_counter()
        await asyncio.gather(*(slot() for _ in range(slots)))
        print(time.perf_counter() - started)


asyncio.run(main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])))
