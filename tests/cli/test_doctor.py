import json
import re
import subprocess
import sys
import tomllib
from contextlib import contextmanager

import pytest
from click.testing import CliRunner

from holdco.cli.main import holdco
from tests.support.holding import FILES, eventually
from tests.support.messages_server import held, in_turn, status, text, tool
from tests.support.shop import Shop


def confirming(body):
    return tool("confirm", code=re.search(r"code (\d+)", json.dumps(body["messages"]))[1])


@pytest.fixture
def model(holding, server):
    server.respond = confirming
    table = tomllib.loads(server.settings) | {"api_key_env": "ANTHROPIC_API_KEY"}
    holding.mandate(model=table)
    return table


def doctor(holding, *options):
    outcome = CliRunner().invoke(holdco, ["-w", str(holding.root), "doctor", "--json", *options])
    report = json.loads(outcome.stdout)
    assert report["ok"] == (outcome.exit_code == 0) == all(c["status"] != "failed" for c in report["checks"])
    return {each["check"]: each for each in report["checks"]}


def usd(holding, unit=0):
    return holding.json("budget", "show")[unit]["usd"]


@contextmanager
def calling(holding, server):
    server.respond = in_turn(held(text("Late.")))
    command = [sys.executable, "-m", "holdco", "-w", holding.root, "doctor"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            eventually(lambda: server.in_flight)
            yield process
        finally:
            process.kill()


def test_each_model_in_use_gets_one_call_and_the_ledger_equals_the_bill(holding, server, model):
    holding.mandate(model=model, models={"judge": model, "spare": model})
    holding.put("roles/critic.toml", {"duty": "review", "instructions": "Judge.", "model": "judge"})
    found = doctor(holding)
    assert [found[f"model {name}"]["status"] for name in ("default", "judge", "spare")] == [
        "ok",
        "ok",
        "skipped",
    ]
    assert "$2.00 in and $10.00 out" in found["price default"]["finding"]
    assert server.calls == 2
    assert (round(usd(holding)["spent"] * 1e6), usd(holding)["reserved"]) == (server.micros, 0)
    assert "answered for `holdco doctor`" in holding.cli("log")
    assert holding.json("task", "list") == []
    for command in ("check", "log verify", "digest", "portfolio", "status"):
        holding.cli(*command.split())


@pytest.mark.parametrize(
    ("response", "finding", "remedy"),
    [
        (text("Confirmed!"), "called no tool", "Choose a model that can call them"),
        (tool("confirm", code="0"), "called the tool wrongly", "Choose a model that can call them"),
        (status(401, "bad key"), "401", "ANTHROPIC_API_KEY"),
        (status(529), "529", "its server runs at"),
    ],
)
def test_a_model_that_cannot_work_fails_with_a_remedy(holding, server, model, response, finding, remedy):
    server.respond = in_turn(response)
    found = doctor(holding)["model default"]
    assert found["status"] == "failed" and finding in found["finding"] and remedy in found["remedy"]
    assert (round(usd(holding)["spent"] * 1e6), len(server.requests)) == (server.micros, 1)


def test_nothing_is_sent_without_a_key_a_price_a_budget_or_leave(holding, server, model):
    assert doctor(holding, "--no-call")["model default"]["status"] == "skipped"
    holding.mandate(model=model | {"api_key_env": "NO_SUCH_KEY"})
    assert doctor(holding)["key default"]["finding"] == "NO_SUCH_KEY is not set."
    holding.mandate(model={key: model[key] for key in model if key != "price"} | {"name": "unheard-of"})
    assert doctor(holding)["price default"]["status"] == "failed"
    holding.mandate(model=model, rules={"usd_per_day": 0.001})
    assert "usd_per_day" in doctor(holding)["model default"]["remedy"]
    holding.mandate(model=model, budget={"usd": 100, "calls": 0})
    assert "No budget has room" in doctor(holding)["model default"]["finding"]
    holding.cli("pause")
    assert "paused" in doctor(holding)["model default"]["finding"]
    assert not server.requests


def test_a_direction_pays_when_the_holding_has_given_everything_out(holding, server, model):
    holding.direction(budget={"usd": 100})
    assert doctor(holding)["model default"]["status"] == "ok"
    assert round(usd(holding, 1)["spent"] * 1e6) == server.micros > 0


def test_a_call_is_reserved_in_flight_and_charged_in_full_if_the_doctor_dies(holding, server, model):
    with calling(holding, server):
        holding.run()  # a runtime that comes and goes leaves it alone
        holding.cli("check")
        reserved = usd(holding)["reserved"]
    assert (usd(holding)["spent"], usd(holding)["reserved"]) == (reserved, 0) != (0, 0)


def test_a_stop_cuts_the_call(holding, server, model):
    with calling(holding, server) as process:
        holding.cli("stop")
        assert "A stop cut the call" in process.communicate(timeout=30)[0]
        assert process.returncode == 1


def test_missing_programs_fail_where_they_are_needed(holding, tmp_path):
    inbox = {"mail": {"inbox": "inbox", "task": {"title": "Read"}}}
    holding.direction(capabilities=[*FILES, "run_command(*)"], triggers=inbox)
    command = [sys.executable, "-m", "holdco", "-w", holding.root, "doctor", "--json"]
    bare = {"PATH": str(tmp_path), "PYTHONPATH": ":".join(sys.path)}
    ran = subprocess.run(command, env=bare, capture_output=True)
    failed = {each["check"]: each for each in json.loads(ran.stdout)["checks"] if each["status"] == "failed"}
    assert ran.returncode == 1
    assert "Install git" in failed["git"]["remedy"] and "tesseract-ocr" in failed["tesseract"]["remedy"]


def test_each_server_is_started_and_listed(holding, tmp_path):
    shop = Shop(holding, tmp_path).install()
    found = doctor(holding)["server shop"]
    assert found["status"] == "ok" and "2 tools" in found["finding"]
    shop.install(command=["no-such-server"])
    found = doctor(holding)["server shop"]
    assert found["status"] == "failed" and found["remedy"]


def test_an_invalid_workspace_is_a_failed_check(holding):
    holding.put("holding.toml", "nmae = 1")
    assert "nmae" in doctor(holding)["workspace"]["finding"]


def test_the_model_that_searches_is_tried_too(holding, server, model):
    holding.mandate(model=model, models={"finder": model}, top={"web": {"search_model": "finder"}})
    assert doctor(holding)["model finder"]["status"] == "ok" and server.calls == 2


def test_the_usual_key_does_not_follow_a_new_workspace_to_another_server(tmp_path, server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", server.key)
    server.respond, server.key = confirming, None
    assert "export" not in CliRunner().invoke(holdco, ["init", str(tmp_path / "new"), "-y"]).stdout
    with (tmp_path / "new/holding.toml").open("a") as file:
        file.write(f'base_url = "{server.url}"\n')
    CliRunner().invoke(holdco, ["-w", str(tmp_path / "new"), "doctor"])
    (headers,) = server.headers
    assert not {"x-api-key", "authorization"} & headers.keys()


@pytest.mark.parametrize(
    "key", [{"api_key_env": "ANTHROPIC_API_KEY"}, {"api_key": {"env": "ANTHROPIC_API_KEY"}}]
)
def test_one_providers_key_cannot_be_named_for_the_other(holding, key):
    holding.mandate(model={"provider": "openai", "name": "gpt-4o", **key})
    assert "another provider's key" in holding.cli("task", "list", status=1)
