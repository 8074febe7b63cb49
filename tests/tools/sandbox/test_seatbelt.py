"""The profile's text, read by the rule that the last match wins. This does not run Seatbelt."""

import re
from pathlib import Path

import pytest

from holdco.tools.processes import identity
from holdco.tools.sandbox import Command
from holdco.tools.sandbox.reach import Reach, find_reach
from holdco.tools.sandbox.seatbelt import Seatbelt, profile
from tests.support.processes import until

HOME = Path("/Users/founder")
REACH = Reach((HOME, Path("/usr/local/holding")), HOME / "py/bin/python3", (HOME / "py/bin",))
AWKWARD = 'deep/") (allow default) ("'


@pytest.fixture
def built(tmp_path):
    (tmp_path / AWKWARD).mkdir(parents=True)
    return profile(REACH, Command("true", tmp_path, hidden=(AWKWARD,)), Path("/private/var/scratch"))


def allows(built, operation, path):
    text, parameters = built
    verdict = "deny"
    for said, operations, filters in re.findall(r"^\((allow|deny) ([\w* -]+) (.*\(param .*)\)$", text, re.M):
        for match, name in re.findall(r'\((\w+) \(param "(\w+)"\)\)', filters):
            applies = path == parameters[name] or (match == "subpath" and parameters[name] in path.parents)
            if applies and any(operation.startswith(named.rstrip("*")) for named in operations.split()):
                verdict = said
    return verdict == "allow"


def test_it_denies_by_default_and_never_allows_the_network(built):
    assert built[0].startswith("(version 1)\n(deny default)\n")
    assert "network" not in built[0] and "socket" not in built[0]


def test_paths_are_parameters_and_never_text(built):
    text, parameters = built
    assert "allow default" not in text and text.count("(") == text.count(")")
    assert re.findall(r'\(param "(\w+)"\)', text) == list(parameters)


@pytest.mark.parametrize(
    ("path", "read", "write"),
    [
        ("page.md", True, True),
        (f"{AWKWARD}/file", False, False),
        ("/usr/bin/sort", True, False),
        ("/usr/local/holding/holding.toml", False, False),
        ("/Users/founder/py/bin/python3", True, False),
        ("/Users/founder/notes", False, False),
        ("/System/Volumes/Data/Users/founder/notes", False, False),
    ],
)
def test_only_the_folder_is_writable_and_nothing_private_is_readable(built, tmp_path, path, read, write):
    assert allows(built, "file-read-data", tmp_path / path) == read
    assert allows(built, "file-write-data", tmp_path / path) == write


def test_a_folder_above_a_hidden_path_cannot_be_moved(built, tmp_path):
    assert not allows(built, "file-write-unlink", tmp_path / "deep")
    assert allows(built, "file-write-unlink", tmp_path / "deep" / "other")


def test_no_rule_is_left_without_a_filter_when_there_is_nothing_to_name(tmp_path):
    text, _ = profile(Reach((), None, ()), Command("true", tmp_path), tmp_path)
    assert not re.search(r"\((allow|deny) file[\w* -]*\)", text)


async def test_a_venv_outlasts_the_scratch_folder_of_the_command_that_made_it(tmp_path):
    stand_in = tmp_path / "sandbox-exec"
    stand_in.write_text('#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done\nshift\nexec "$@"\n')
    stand_in.chmod(0o700)
    making = Command("python -m venv --without-pip .venv && printf %s ~", tmp_path)
    made = await Seatbelt(str(stand_in), find_reach([])).run(making, identity)
    assert made.exit_code == 0, made.output
    await until(lambda: not Path(made.output).parent.exists())
    assert (tmp_path / ".venv/bin/python").exists()
