import re
import subprocess
import sys
from importlib import import_module

import pytest
from click.testing import CliRunner

from holdco.cli.catalogue import COMMANDS_BY_MODULE
from holdco.cli.main import holdco
from tests.support.actions import World
from tests.support.holding import FILES, call, plan, reject, result, run, write

NASTY = "[bold]x[/] \x1b]0;t\x07\x1b[2J\x9b\u202e {0} %s '; --"
READING = ["status", "task list", "task show T-0001", "card list", "budget show", "direction list", "log"]


@pytest.mark.parametrize(
    ("command", "status", "said"),
    [
        ("", 1, "needs a terminal"),
        ("nonsense", 2, "No such command"),
        ("task add site", 2, "TITLE"),
        ("task add site x --kind urgent", 2, "urgent"),
        ("task add site x --brief no-such-file", 2, "no-such-file"),
        ("task add stie x", 1, "Did you mean site?"),
        ("task add site x --route drect", 1, "Did you mean direct?"),
        ("task add site x --role reviewer", 1, "no role reviewer with the duty execute"),
        ("task add site x --after T-0009", 1, "no task T-0009"),
        ("task add site x --after T-0001", 1, "no task T-0001"),
        ("task add site x --write ../**", 1, "inside the work folder"),
        ("task add site x --check=", 1, "cannot be empty"),
        ("task add site " + "x" * 301, 1, "1 to 300"),
        ("task add \udcff x", 1, "no direction"),
        ("task list --direction \udcff", 1, "no direction"),
        ("task show T-0001", 1, "no task"),
        ("task cancel Q-001", 1, "not a task id"),
        ("log --task T-0009", 1, "no task T-0009"),
        ("card approve Q-001", 1, "no card"),
        ("budget set site 5", 2, "DIMENSION=AMOUNT"),
        ("budget set site usd=five", 1, "not an amount"),
        ("budget set site dollars=5", 1, "no dimension"),
        ("budget set site usd=1 usd=2", 2, "twice"),
        ("budget set site per=year", 2, "per is one of"),
        ("direction close holding --yes", 1, "cannot be closed"),
        ("log verify --against 5", 1, "not a head"),
        ("backup no/such/folder.tar.gz", 1, "no folder"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_mistake_gets_a_sentence_and_an_exit_status_and_changes_nothing(holding, command, status, said):
    head = holding.json("log", "verify")
    assert said in holding.cli(*command.split(), status=status)
    assert holding.json("log", "verify") == head


def test_arguments_that_are_not_valid_text_are_stored_or_refused_without_a_traceback(holding):
    holding.script(run("plan", call("ask_founder", question="Which?")))
    holding.add()
    holding.run()
    holding.cli("card", "approve", "Q-001", "--note", "caf\udce9")
    assert "caf?" in holding.cli("card", "show", "Q-001")
    for option in ("--criterion", "--check", "--write", "--role", "--route"):
        words = ["-w", str(holding.root), "task", "add", "site", "caf\udce9", option, "caf\udce9"]
        assert CliRunner().invoke(holdco, words, catch_exceptions=False).exit_code in (0, 1)
    named = holding.put("caf\udce9.txt", "text")
    assert holding.task(holding.add("A task", "--attach", named))["attachments"] == ["caf?.txt"]


def test_outside_text_stays_text_in_every_command(holding):
    holding.mandate(top={"name": NASTY}, actions={"publish": World(holding).action(description=NASTY)})
    holding.direction(title=NASTY, goal=NASTY, capabilities=[*FILES, "publish"])
    holding.script(
        run("plan", call("ask_founder", question=NASTY, options=[NASTY]), task="T-0002"),
        run("plan", {"text": NASTY, **plan(NASTY)}),
        run("execute", call("read_file", path=NASTY), result(NASTY), attempt=1),
        run(
            "execute",
            write("a.md", NASTY + " and then a good many ordinary words." * 9),
            call("publish", page="a.md"),
        ),
        run("verify", reject(NASTY)),
    )
    holding.add(NASTY, "--criterion", NASTY)
    holding.add(NASTY)
    holding.put("roles/w.toml", {"duty": "execute", "instructions": "", NASTY: 1})
    commands = ["run --until-idle", *READING, "task show 1 --runs", "card show 1", "card show 2", "check"]
    for command in commands:
        for form in ([], ["--json"]):
            words = ["-w", str(holding.root), *command.split(), *form]
            output = CliRunner().invoke(holdco, words, catch_exceptions=False, color=True).output
            assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", output), command
            assert "[bold]x[/]" in output, command
    assert holding.task()["title"] == NASTY


def test_a_line_break_in_outside_text_cannot_forge_a_line(holding):
    forged = "Which?\nQ-009 action: Forged\nIf you approve\n"
    holding.script(run("plan", call("ask_founder", question=forged)))
    holding.add()
    for output in (holding.run(), holding.cli("card", "list"), holding.cli("log")):
        assert not re.search(r"(?m)^\s*Q-009", output)
    assert holding.cli("card", "show", "Q-001").count("\nIf you approve\n") == 1


def test_lists_have_the_promised_fields(holding):
    holding.script(run("plan", call("ask_founder", question="Which?")))
    holding.add()
    holding.run()
    assert holding.json("task", "list")[0].keys() >= {"id", "direction", "title", "state", "waiting_on"}
    assert holding.cards()[0].keys() >= {"id", "kind", "class", "title", "task"}
    assert holding.json("direction", "list")[0].keys() >= {"name", "state"}
    first = holding.json("budget", "show")[0]
    assert first["name"] == "holding"
    assert first["tokens"]["limit"] is None
    for dimension in ("usd", "tokens", "calls", "hours", "agents", "tasks"):
        assert list(first[dimension]) == ["limit", "spent", "reserved", "delegated", "remaining"]


def test_reading_commands_import_neither_asyncio_nor_a_screen_nor_a_model(holding):
    holding.add()
    program = (
        "import sys; from holdco.cli.main import holdco\n"
        "for command in sys.argv[2:]: holdco(['-w', sys.argv[1], *command.split()], standalone_mode=False)\n"
        "sys.exit(' '.join({'asyncio', 'textual', 'anthropic'} & set(sys.modules)) or 0)"
    )
    commands = [*READING, "log verify", "task list --direction site", "task add site Title", "pause"]
    done = subprocess.run([sys.executable, "-c", program, holding.root, *commands], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_command_loads_no_other_commands_module(holding):
    holding.add()
    program = (
        "import sys; from holdco.cli.main import holdco\n"
        "holdco(['-w', sys.argv[1], 'task', 'list'], standalone_mode=False)\n"
        "sys.exit(' '.join({'pydantic', 'holdco.cli.cards', 'holdco.cli.servers'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", program, holding.root], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_listing_signals_or_sources_does_not_load_the_settings_schema(holding):
    holding.add()
    program = (
        "import sys; from holdco.cli.main import holdco\n"
        "for name in ('signal', 'source'): holdco(['-w', sys.argv[1], name, 'list'], standalone_mode=False)\n"
        "sys.exit('pydantic' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program, holding.root], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_the_catalogue_names_each_command_of_its_modules():
    for module, names in COMMANDS_BY_MODULE.items():
        assert [each.name for each in import_module(f"holdco.cli.{module}").COMMANDS] == names


def test_an_unforeseen_fault_is_a_sentence_too(holding):
    program = "import holdco.cli.running as r, holdco.cli.main as m; r.print_status = None; m.main()"
    done = subprocess.run([sys.executable, "-c", program, "-w", holding.root, "status"], capture_output=True)
    assert done.returncode == 1
    assert b"fault in holdco itself" in done.stderr
    assert b"Traceback" not in done.stderr


def test_the_nearest_workspace_is_never_one_that_a_role_could_have_written(holding, monkeypatch):
    planted = holding.put("directions/site/work/inner/holding.toml", "name = 'Planted'")
    monkeypatch.chdir(planted.parent)
    assert CliRunner().invoke(holdco, ["status"]).stdout.startswith("Acme: active")
