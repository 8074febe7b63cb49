"""Schemas for editors, completion for shells, and files for service managers."""

import json
import os
import plistlib
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from jsonschema import Draft202012Validator

from holdco.cli.main import holdco
from holdco.workspace.direction_templates import SHIPPED
from holdco.workspace.layout import shipped
from tests.support.holding import Holding, call, eventually, run

ODD = 'my "odd" $HOME 100% \\ it\'s `id` é'


def validators(holding):
    holding.cli("schema")
    schemas = {
        file.name.split(".")[0]: json.loads(file.read_text()) for file in holding.root.glob("schemas/*")
    }
    for each in schemas.values():
        Draft202012Validator.check_schema(each)
    return {kind: Draft202012Validator(each) for kind, each in schemas.items()}


def test_every_shipped_file_fits_its_schema(holding):
    by_kind, seen = validators(holding), set()
    for file in (*SHIPPED.parent.rglob("*.toml"), *shipped("sample_workspace").rglob("*.toml")):
        kind = {"roles": "role", "workflows": "workflow"}.get(file.parent.name, file.stem)
        if kind in by_kind:
            by_kind[kind].validate(tomllib.loads(file.read_text()))
            seen.add(kind)
    assert seen == {"holding", "direction", "role", "workflow"}


def test_a_schema_catches_mistakes(holding):
    direction = validators(holding)["direction"]
    wrong = [{"gaol": ""}, {"budget": {"usd": -1}}, {"budget": {"calls": -1}}, {"lead": None}]
    assert not [each for each in [*wrong, {"secrets": {"a b": {"env": "A"}}}] if direction.is_valid(each)]


def test_attaching_schemas_never_replaces_other_rules(holding):
    holding.cli("schema", "--attach")
    rules = tomllib.loads((holding.root / ".taplo.toml").read_text())["rule"]
    assert [(holding.root / rule["schema"]["path"]).exists() for rule in rules] == [True] * 5
    mine = holding.put(".taplo.toml", "# mine\n")
    assert "[[rule]]" in holding.cli("schema", "--attach", status=1)
    assert mine.read_text() == "# mine\n"


def offered(line):
    words = {"COMP_WORDS": f"holdco {line}", "COMP_CWORD": str(line.count(" ") + 1)}
    outcome = CliRunner().invoke(holdco, env=words | {"_HOLDCO_COMPLETE": "bash_complete"})
    assert outcome.exit_code == 0
    return [each.removeprefix("plain,") for each in outcome.output.split()]


def test_names_are_completed(holding, monkeypatch):
    monkeypatch.chdir(holding.root)
    holding.put("directions/$(reboot)/direction.toml", "")
    assert offered("task add ") == ["site"]
    assert not holding.workspace.state.exists()
    holding.script(run("plan", call("ask_founder", question="Which?")))
    holding.add()
    holding.run()
    assert offered("card approve ") == ["Q-001"]
    assert offered("task show t") == offered("task add site x --after ") == ["T-0001"]
    assert offered("budget set ") == ["site", "holding"]
    assert offered("direction open x --template stu") == ["studio"]
    assert offered("direction open ") == []


def test_completion_is_silent_outside_a_workspace_and_with_a_damaged_store(holding, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert offered("card show ") == offered("task add ") == []
    assert offered("init --template stu") == ["studio"]
    assert offered("-w acme task add ") == ["site"]
    holding.put(".holdco/store.db", "not a store")
    assert offered("-w acme task show ") == []
    assert os.listdir(tmp_path) == ["acme"]  # noqa: PTH208


def test_bash_runs_the_completion_script(holding, tmp_path):
    program = tmp_path / "holdco"
    program.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m holdco "$@"\n')
    program.chmod(0o755)
    script = """PATH=$1:$PATH; eval "$(holdco completion bash)"
    COMP_WORDS=(holdco task add s); COMP_CWORD=3; _holdco_completion holdco; echo "${COMPREPLY[@]}" """
    assert subprocess.check_output(["bash", "-c", script, "-", tmp_path], cwd=holding.root) == b"site\n"


@pytest.fixture
def odd(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home of $me"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return Holding(tmp_path.resolve() / ODD)


def test_a_unit_quotes_odd_paths_and_holds_no_key(odd, server):
    odd.mandate(model=tomllib.loads(server.settings) | {"api_key_env": "ANTHROPIC_API_KEY"})
    said = odd.cli("service", "--for", "systemd")
    (unit,) = Path.home().glob(".config/systemd/user/*")
    assert r"""/my \"odd\" $$HOME 100%% \\ it's `id` é" "run""" in unit.read_text()
    assert server.key not in said + unit.read_text()
    assert "ANTHROPIC_API_KEY=" in said and f"enable --now {unit.stem}" in said
    assert [each.stat().st_mode & 0o777 for each in Path.home().glob(".config/holdco/*")] == [0o600]
    unit.write_text("# mine\n")
    assert "--replace" in odd.cli("service", "--for", "systemd", status=1)


def test_the_command_of_a_service_finds_its_key_works_and_ends_cleanly(odd, server):
    odd.mandate(model=tomllib.loads(server.settings) | {"api_key_env": "KEY_OF_THE_SERVICE"})
    odd.cli("service", "--for", "launchd")
    job = plistlib.loads(next(Path.home().glob("Library/LaunchAgents/*.plist")).read_bytes())
    next(Path.home().glob(".config/holdco/*")).write_text(f"KEY_OF_THE_SERVICE='{server.key}'\n")
    odd.add()
    with subprocess.Popen(job["ProgramArguments"], cwd="/", stdout=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: odd.task("T-0001")["state"] == "done")
        finally:
            process.terminate()
    assert process.returncode == 0
