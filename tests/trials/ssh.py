"""A day over SSH, then a frozen client, then a killed one: python -m tests.trials.ssh

The model is scripted, on a loopback server that keeps its own bill. sshd, ssh, tmux and holdco are real.
"""

import json
import os
import re
import select
import shlex
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tests.support.holding import Holding, eventually
from tests.support.messages_server import MessagesServer, cooperative, offered, slow, tool
from tests.support.remote import PROMPT, Login, sshd
from tests.support.runtimes import micros, model_on

FROZEN_SECONDS, REST_SECONDS = 60, 20
LOAD = 400  # tasks, more than can finish before the client is killed
HOLDCO = shlex.join([sys.executable, "-m", "holdco"])


def respond(request):
    is_first = len(request["messages"]) == 1 and "submit_result" in offered(request)
    opening = json.dumps(request["messages"][0])
    if is_first and (asked := re.search(r"Ask about (\w+)", opening)):
        return tool("ask_founder", question=f"May I change the {asked[1]}?")
    return slow(cooperative(request), 0.4)


def done(holding):
    return holding.json("status")["tasks"]["done"]


def work_a_day(login, holding):
    for number, (key, verdict, topic) in enumerate([("a", "Approve", "logo"), ("r", "Reject", "prices")], 1):
        login.press("n")
        login.sees("New task")
        login.type(f"Ask about {topic}")
        login.press("Enter")
        login.sees("1 needs you")
        login.press("3", "y")
        assert eventually(lambda: login.tmux("list-buffers") and login.tmux("show-buffer") == f"Q-00{number}")  # noqa: B023
        login.press(key)
        login.sees(f"{verdict} Q-00{number}")
        login.press("Enter")
        login.sees("nothing needs you")
        login.sees(f"{number} done")
    login.press("1", "g", "j", "b")
    login.type("+10")
    login.press("Enter")
    login.sees("is now $50.00")
    login.press("p")
    login.sees("paused")
    login.press("p")
    login.sees("running")
    login.press("G", "x")
    login.sees("Close tools")
    login.type("tools")
    login.press("Enter")
    eventually(lambda: holding.events("unit_closed"))
    assert len(holding.events("card_approved")) == len(holding.events("card_rejected")) == 1
    assert holding.budget()["limit"] == 50


def is_stalled(terminal):
    return not select.select([], [terminal], [], 0.5)[1]


def freeze_and_kill(login, holding, runtime):
    login.press("1", "g", "4", "z")  # every direction's entries, on the whole screen
    (sheet := holding.root.parent / "load.csv").write_text(
        "title\n" + "".join(f"Load {number}\n" for number in range(LOAD))
    )
    holding.cli("task", "import", sheet, "--direction", "site")
    login.sees("Load")
    terminal = os.open(runtime.terminal(), os.O_WRONLY | os.O_NOCTTY)
    login.client.suspend()
    began = time.monotonic()
    eventually(lambda: is_stalled(terminal), 90)
    filled, counts = time.monotonic() - began, [done(holding)]
    for _ in range(6):
        time.sleep(FROZEN_SECONDS / 6)
        counts.append(done(holding))
        assert counts[-1] > counts[-2] and is_stalled(terminal), counts
    os.close(terminal)
    log_bytes = Path(f"{holding.workspace.store}-wal").stat().st_size
    login.client.kill()
    eventually(lambda: holding.events("left_running"))
    at_drop = done(holding)
    eventually(lambda: done(holding) > at_drop + 5)
    return {
        "seconds_to_fill_the_buffers": round(filled),
        "tasks_done_each_10_s_of_the_stall": counts,
        "store_log_megabytes": round(log_bytes / 1e6, 1),
    }


def at_rest(**processes):
    """In percent of a core."""
    time.sleep(5)  # office/ is still being written
    before = {name: sum(each.cpu_times()[:2]) for name, each in processes.items()}
    time.sleep(REST_SECONDS)
    used = {name: sum(each.cpu_times()[:2]) - before[name] for name, each in processes.items()}
    assert max(used.values()) < REST_SECONDS / 20, used
    return {name: round(100 * seconds / REST_SECONDS, 2) for name, seconds in used.items()}


def trial(folder, server, stack):
    holding = Holding(folder / "acme")
    holding.mandate(model=model_on(server), rules={"wip_production": 8})
    holding.direction(budget={"usd": 40})
    holding.direction("tools")
    ssh = stack.enter_context(sshd(folder))
    passed_on = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    environment = server.environment | passed_on | {"LANG": "C.UTF-8", "NO_PROXY": "127.0.0.1"}
    opening = f"{HOLDCO} -w {holding.root}"

    def open_cockpit(login):
        login.run(opening)
        runtime = psutil.Process(eventually(lambda: holding.json("status")["runtime_pid"]))
        stack.enter_context(suppress(psutil.NoSuchProcess))
        stack.callback(runtime.kill)
        login.press("Escape")  # a digest, if there is one
        login.sees("runtime here")
        return runtime

    with Login(folder / "first", ssh, environment) as login:
        runtime = open_cockpit(login)
        work_a_day(login, holding)
        figures = freeze_and_kill(login, holding, runtime)

    with Login(folder / "second", ssh, environment) as login:
        login.run(opening)
        login.sees("Attached to the runtime in the background")
        login.press("Escape")  # the digest
        login.sees("runtime elsewhere, attached")
        login.press("p")
        login.sees("paused")
        eventually(lambda: not holding.json("status")["usd"]["reserved"])
        figures["percent_of_a_core_at_rest"] = at_rest(background=runtime)
        login.press("q")
        login.sees(PROMPT)
        assert holding.json("status")["runtime_pid"] == runtime.pid
        login.run(f"{opening} shutdown && {opening} resume && echo $((6 * 7))")
        login.sees("The runtime has ended.")
        login.sees("42")

        runtime = open_cockpit(login)
        login.sees("in use")
        eventually(lambda: holding.json("status")["usd"]["reserved"])
        login.press("q")
        login.sees("leave it running")
        login.press("b")
        login.sees("goes on in the background")
        login.run("exit")
        login.sees("closed")
        at_logout = done(holding)
        eventually(lambda: done(holding) > at_logout + 5)
        assert holding.json("status")["runtime_pid"] == runtime.pid
        holding.cli("shutdown")

    assert not [
        each for name in ("call_failed", "action_unknown", "recovered") for each in holding.events(name)
    ]
    assert not holding.cards() and not server.rejections
    assert micros(holding.json("status")["usd"]["spent"]) == server.micros
    return figures | {
        "tasks_done": done(holding),
        "scripted_calls": server.calls,
        "log": holding.cli("log", "verify"),
    }


if __name__ == "__main__":
    for variable in [name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_"))]:
        del os.environ[variable]
    with (
        TemporaryDirectory() as scratch,
        MessagesServer(respond, record=False) as loopback,
        ExitStack() as undo,
    ):
        print(json.dumps(trial(Path(scratch), loopback, undo), indent=1))
