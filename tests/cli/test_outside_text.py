"""Every command in the catalogue is run, so a new one is covered without being named here."""

import json

import click
from click.testing import CliRunner

from holdco.cli.main import holdco
from tests.cockpit import scenes
from tests.cockpit.stage import Stage
from tests.support.outside_text import AWKWARD, RAW, awkward_holding

TASKS, CARDS = ["T-0001", "T-0002", "T-0003"], ["Q-001", "Q-002"]
KNOWN = {
    **dict.fromkeys(["direction", "unit", "name", "source", "target"], ("site",)),
    **dict.fromkeys(["task", "task_id", "label"], TASKS),
    "card_id": CARDS,
    "subject": [*TASKS, *CARDS, "D-001"],
    "decision_id": ["D-001"],
    "memory_id": ["M-001"],
    "version_id": ["1"],
    "run": ["1", "7", "8"],
    "words": ["odd"],
}
# What keeps a command from waiting for ever, or from setting up a whole sample.
ALWAYS = {"run": ["--until-idle"], "eval": ["--no-wait"], "compare": ["--no-wait"], "doctor": ["--no-call"]}
LAST = ["card", "task", "run", "direction", "archive", "purge"]  # they use up what the others show


def every_command(group=holdco, path=()):
    for name in group.commands:
        command = group.commands[name]
        if not isinstance(command, click.Group) or command.invoke_without_command:
            yield (*path, name), command
        if isinstance(command, click.Group):
            yield from every_command(command, (*path, name))


def flags(command):
    return [each.opts[-1] for each in command.params if getattr(each, "is_flag", False)]


def readings(path, command, table):
    """With the names of things that exist, once plainly and once with each flag."""
    arguments = [each for each in command.params if isinstance(each, click.Argument) and each.required]
    choices = [
        [table] if isinstance(each.type, click.Path) else KNOWN.get(each.name, [AWKWARD])
        for each in arguments
    ]
    if path == ("idea", "show"):
        choices = [["I-001"]]
    for turn in range(max(map(len, choices), default=1)):
        for flag in [[], *([each] for each in flags(command))]:
            yield [each[turn % len(each)] for each in choices] + flag


def mistakes(command):
    """With awkward text in each place that takes a value, and in one that does not."""
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    yield [AWKWARD] * (len(arguments) + 1)
    yield [AWKWARD] * len(arguments)
    named = [KNOWN.get(each.name, [AWKWARD])[0] for each in arguments if each.required]
    for option in command.params:
        if isinstance(option, click.Option) and not option.is_flag:
            yield [*named, option.opts[-1], AWKWARD]


def turn(entry):
    path, command = entry
    return ("--json" not in flags(command), LAST.index(path[0]) + 1 if path[0] in LAST else 0)


def test_no_command_passes_a_control_character_from_outside_to_the_terminal(tmp_path, monkeypatch):
    holding = awkward_holding(tmp_path / "acme")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    table = tmp_path / "table.csv"
    table.write_text(f"direction,title,name,{AWKWARD}\nsite,{AWKWARD},{AWKWARD},1\n{AWKWARD},a,b,c\n")
    leaks, showed = [], set()
    for path, command in sorted(every_command(), key=turn):
        for words in (*readings(path, command, str(table)), *mistakes(command)):
            if path == ("demo",) and "--headless" in words:
                continue
            words = ["-w", str(holding.root), *path, *words, *ALWAYS.get(path[0], [])]
            # Without `color`, Click itself strips escape sequences, as it would not for a terminal.
            outcome = CliRunner().invoke(holdco, words, color=True, catch_exceptions=False)
            printed = outcome.output_bytes.decode(errors="replace")
            if found := RAW.search(printed):
                leaks.append((words[2:], printed[max(0, found.start() - 90) : found.end()]))
            if "--json" in words and outcome.exit_code == 0:
                json.loads(outcome.stdout)
            if outcome.exit_code == 0 and "\\x1b]0;t\\x07" in printed:
                showed.add(" ".join(path))
    assert not leaks
    assert showed >= {"task list", "task show", "card list", "card show", "log", "why", "transcript"}


def test_a_cards_file_that_is_not_text_can_be_saved(tmp_path):
    stage, picture = Stage(tmp_path / "acme"), scenes.poster("skyblue", 40)
    with stage.desk:
        task = stage.start("Poster", route="direct", founder_accepts=True)
        scenes.hand_in(stage, task, {f"art/{AWKWARD}.bmp": picture})
    assert "--save FOLDER" in stage.holding.cli("card", "show", "Q-001")
    stage.holding.cli("card", "show", "Q-001", "--save", tmp_path / "copies")
    [copy] = (tmp_path / "copies").iterdir()
    assert (copy.suffix, copy.read_bytes()) == (".bmp", picture)
    assert not RAW.search(copy.name)
