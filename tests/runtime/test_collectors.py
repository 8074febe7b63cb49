import sys

import psutil
import pytest

from tests.support.holding import eventually


def collect(holding, script, **keys):
    table = {"metric": "readers", "directions": ["*"], "command": ["sh", "-c", script]} | keys
    holding.mandate(top={"collectors": {"stats": table}})


def values(holding):
    return [(each["direction"], each["value"]) for each in holding.json("signal", "list")]


def test_a_command_measures_each_direction_that_it_serves_before_the_holding_is_idle(holding):
    holding.direction("shop")
    holding.direction("blog")
    holding.put("site.readers", "420\n")
    holding.put("shop.readers", "")
    collect(holding, "cat $HOLDCO_DIRECTION.$HOLDCO_METRIC", directions=["s*"])
    holding.run()
    (signal,) = holding.json("signal", "list")
    assert (signal["direction"], signal["value"], signal["source"]) == ("site", 420, "stats")
    assert holding.events("collector_failed") == []


def test_a_running_holding_follows_the_value(holding):
    holding.put("count", "1")
    collect(holding, "cat count", every="1s")
    with holding.running():
        eventually(lambda: values(holding))
        holding.put("count", "2")
        eventually(lambda: values(holding) == [("site", 1), ("site", 2)])


def test_a_command_can_say_which_day_it_measures(holding):
    collect(holding, "echo 2024-02-29 1.5e3")
    holding.run()
    assert [(each["date"], each["value"]) for each in holding.json("signal", "list")] == [
        ("2024-02-29", 1500)
    ]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo 0; exit 3", "exited with status 3"),
        ("echo 1,234", "It printed: 1,234"),
        ("echo 1; echo 2", "only a number"),
        ("echo 5 2999-01-01", "has not come yet"),
    ],
)
def test_a_failure_is_no_value_and_holds_up_no_work(holding, script, cause):
    collect(holding, script)
    holding.add()
    holding.run()
    assert (values(holding), holding.states()) == ([], ["done"])
    (failure,) = holding.events("collector_failed")
    assert cause in failure["text"]


def test_it_gets_its_own_secret_masked_and_nothing_else(holding, monkeypatch):
    monkeypatch.setenv("STATS_KEY", "open-sesame-123")
    collect(holding, 'echo "$KEY/$STATS_KEY/"', secrets={"KEY": {"env": "STATS_KEY"}})
    holding.run()
    assert holding.events("collector_failed")[0]["text"].endswith("It printed: [secret]//")


@pytest.mark.parametrize("halt", [["stop"], ["direction", "pause", "site"]])
def test_a_halt_cuts_one_in_flight(holding, halt):
    script = "import os, signal; open('pid', 'w').write(str(os.getpid())); signal.pause()"
    collect(holding, "", command=[sys.executable, "-c", script], timeout_seconds=600)
    file = holding.root / "pid"
    with holding.running():
        pid = int(eventually(lambda: file.exists() and file.read_text()))
        holding.cli(*halt)
        eventually(lambda: not psutil.pid_exists(pid))
    assert (values(holding), holding.events("collector_failed")) == ([], [])


def test_frequent_collectors_that_overlap_do_not_keep_an_idle_holding_alive(holding):
    table = {"metric": "readers", "directions": ["*"], "every": "1s"}
    scripts = {"quick": "echo ran >> runs; echo 1", "slow": "sleep 1.5; echo 2"}
    holding.mandate(
        top={
            "collectors": {
                name: table | {"command": ["sh", "-c", script]} for name, script in scripts.items()
            }
        }
    )
    holding.run()
    assert (holding.root / "runs").read_text() == "ran\n"
