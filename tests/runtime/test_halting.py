"""Stop means stop. Where it matters, the runtime is in another process than the command."""

import signal

import pytest

from tests.support import messages_server as api
from tests.support.holding import FILES, call, eventually, result, run, write
from tests.support.processes import Sleepers
from tests.support.runtimes import PRICED, hosted, micros, model_on
from tests.support.sandbox import needs_sandbox

ENDLESS = PRICED | {"pace_seconds": 3600}
CUTS = ["stop", "direction stop site", "task cancel T-0001", "task stop T-0001", "direction close site --yes"]


def reserved(holding):
    return holding.json("status")["usd"]["reserved"]


def test_pause_lets_the_call_in_flight_finish_and_begins_nothing_more(holding, server):
    server.respond = lambda body: api.held(api.cooperative(body))
    holding.mandate(model=model_on(server))
    holding.add("A task", "--route", "direct")
    with hosted(holding):
        eventually(lambda: server.in_flight)
        holding.cli("pause")
        server.release()
        eventually(lambda: holding.states() == ["queued"])
    holding.run()
    assert (server.calls, micros(holding.budget()["spent"])) == (1, server.micros)
    assert holding.task()["waiting_on"] == "The holding is paused"

    holding.cli("resume")
    holding.run()
    assert (holding.states(), server.calls) == (["done"], 3)


@pytest.mark.parametrize("cut", CUTS)
def test_a_cut_ends_a_teams_call_from_another_process_and_outlasts_a_restart(holding, cut):
    holding.mandate(model=ENDLESS)
    holding.direction(teams={"a": {}})
    holding.add(to="site/a")
    with holding.running():
        worst_case = eventually(lambda: reserved(holding))
        holding.cli(*cut.split())
        eventually(lambda: not reserved(holding))
        assert holding.budget("site/a")["spent"] == worst_case
    holding.mandate(model=PRICED)
    holding.run()
    assert len(holding.events("call_reserved")) == 1
    assert holding.budget("site/a", "agents")["reserved"] == 0
    if "close" in cut:
        assert holding.budget()["limit"] == worst_case


def test_stopping_one_direction_hangs_up_on_its_call_and_spares_the_others(holding, server):
    server.respond = lambda body: api.held(api.cooperative(body))
    holding.mandate(model=model_on(server))
    holding.direction("shop")
    holding.add()
    holding.add(to="shop")
    with hosted(holding):
        eventually(lambda: server.in_flight == 2)
        holding.cli("direction", "stop", "site")
        eventually(lambda: server.in_flight == 1)
        server.release()
        eventually(lambda: holding.states() == ["queued", "done"])
        holding.cli("direction", "resume", "site")
        eventually(lambda: holding.states() == ["done", "done"])


@needs_sandbox
@pytest.mark.parametrize("cut", ["stop", "task cancel T-0001", "task stop T-0001"])
@pytest.mark.parametrize("whose", ["role", "founder"])
def test_a_cut_ends_a_command_or_a_check(holding, cut, whose):
    sleepers = Sleepers()
    holding.direction(capabilities=[*FILES, "run_command(*)"])
    if whose == "role":
        holding.script(run("execute", call("run_command", command=sleepers.command), result()))
    holding.add("A task", "--route", "direct", "--check", sleepers.command)
    with hosted(holding):
        eventually(sleepers.alive)
        holding.cli(*cut.split())
        eventually(lambda: not sleepers.alive() and not holding.budget(dimension="hours")["reserved"])
    assert holding.events("checks_passed") == holding.events("task_returned") == []


def test_a_stop_is_not_kept_waiting_by_a_slow_secret(holding):
    sleepers = Sleepers()
    holding.mandate(model=ENDLESS)
    holding.add()
    with hosted(holding):
        eventually(lambda: reserved(holding))
        holding.direction(secrets={"TOKEN": {"command": sleepers.command.split()}})
        (fetching,) = eventually(sleepers.alive)
        try:
            holding.cli("stop")
            eventually(lambda: not reserved(holding), seconds=10)
        finally:
            fetching.kill()


def test_a_cancelled_task_lands_nothing_and_leaves_no_card_or_worktree(holding):
    holding.script(run("execute", write("a.md"), call("ask_founder", question="Go on?")))
    holding.add()
    holding.run()
    holding.cli("task", "cancel", "T-0001")
    holding.run()
    assert holding.cards() == [*holding.work().iterdir(), *holding.workspace.worktrees.iterdir()] == []


def test_a_pause_never_loosens_a_stop(holding):
    holding.cli("stop")
    assert "stopped" in holding.cli("pause")
    holding.cli("resume")
    assert holding.json("status")["state"] == "active"


def test_a_second_runtime_waits_for_the_first_to_be_idle_and_shutdown_ends_it(holding):
    holding.mandate(model=PRICED | {"pace_seconds": 0.05})
    holding.cli("check")
    with holding.running() as first:
        eventually(lambda: holding.json("status")["runtime_pid"])
        holding.add()
        holding.run()
        assert holding.states() == ["done"]
        assert holding.json("status")["runtime_pid"] == first.pid
        assert len(holding.events("call_reserved")) == 4
        holding.cli("shutdown")
        assert first.wait(30) == 0
    assert holding.events("recovered") == []


def test_a_waiting_runtime_takes_over_from_one_that_dies(holding):
    holding.mandate(model=ENDLESS)
    holding.add()
    with holding.running() as first:
        eventually(lambda: reserved(holding))
        holding.mandate(model=PRICED)
        with holding.running("--until-idle") as second:
            first.kill()
            assert second.wait(30) == 0
    assert holding.states() == ["done"]


def test_repeated_interrupts_cut_the_calls_and_end_cleanly(holding):
    holding.mandate(model=ENDLESS)
    holding.add()
    with holding.running() as runtime:
        eventually(lambda: reserved(holding))
        runtime.send_signal(signal.SIGINT)
        runtime.send_signal(signal.SIGTERM)
        assert runtime.wait(20) == 0
    assert (holding.states(), reserved(holding), holding.events("recovered")) == (["queued"], 0, [])
