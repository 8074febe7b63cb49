import os
import shutil
import sys

import pytest

from holdco.tools.sandbox import NoSandbox, find_sandbox, probe
from tests.support.sandbox import needs_sandbox

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these stand in for bubblewrap")
REAL = shutil.which("bwrap")
JUST_RUN = 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"'


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    def install(script, name="bwrap"):
        (tmp_path / name).write_text(f"#!/bin/bash\n{script}\n")
        (tmp_path / name).chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
        return tmp_path / name

    return install


def with_extra(options):
    """The real bubblewrap, with more options before its first --remount-ro."""
    return (
        'for word; do [ "$word" = --remount-ro ] && break; first+=("$word"); shift; done\n'
        f'exec {REAL} "${{first[@]}}" {options} "$@"'
    )


async def test_a_missing_bubblewrap_gives_this_machines_install_command(stand_in, tmp_path, monkeypatch):
    stand_in("", name="dnf")
    monkeypatch.setenv("PATH", str(tmp_path))
    found = await find_sandbox([])
    assert "not installed" in found.reason and "sudo dnf install bubblewrap" in found.remedy


async def test_a_stand_in_that_just_runs_the_command_is_not_trusted(stand_in):
    stand_in(JUST_RUN)
    reason = (await find_sandbox([])).reason
    assert all(word in reason for word in ("read", "changed", "variable", "network"))


async def test_a_stand_in_that_runs_nothing_is_not_trusted(stand_in):
    stand_in("exit 0")
    assert "did no work" in (await find_sandbox([])).reason


@needs_sandbox
@pytest.mark.parametrize(
    ("hole", "escape"),
    [
        ("--share-net", "reached the network"),
        ('--setenv CANARY "$CANARY"', "saw a variable from outside"),
        ('--ro-bind "${PWD%/*}" "${PWD%/*}"', "read a file outside its folder"),
    ],
)
async def test_a_sandbox_with_a_single_hole_is_not_trusted(stand_in, hole, escape):
    stand_in(with_extra(hole))
    assert (await find_sandbox([])).reason.endswith(f"does not confine: a test command {escape}.")


@needs_sandbox
async def test_a_bubblewrap_without_the_newer_options_is_still_used(stand_in):
    stand_in(f'case " $* " in *" --size "*|*" --disable-userns "*) exit 1;; esac; exec {REAL} "$@"')
    assert not isinstance(await find_sandbox([]), NoSandbox)


@pytest.mark.parametrize(("switch", "remedy"), [("1", "/etc/apparmor.d/bwrap"), ("0", "max_user_namespaces")])
async def test_a_blocked_bubblewrap_is_quoted_with_a_remedy(stand_in, tmp_path, monkeypatch, switch, remedy):
    stand_in("echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    (tmp_path / "switch").write_text(f"{switch}\n")
    monkeypatch.setattr(probe, "_APPARMOR_SWITCH", tmp_path / "switch")
    found = await find_sandbox([])
    assert "uid map: Permission denied" in found.reason and remedy in found.remedy


async def test_a_probe_that_could_not_notice_an_escape_trusts_nothing(stand_in):
    stand_in(JUST_RUN)
    stand_in("exit 0", name="cat")
    assert "even with no sandbox" in (await find_sandbox([])).reason


async def test_seatbelt_faces_the_same_probe(stand_in, monkeypatch):
    monkeypatch.setattr(probe, "_SANDBOX_EXEC", str(stand_in(JUST_RUN, name="sandbox-exec")))
    monkeypatch.setattr(sys, "platform", "darwin")
    assert "sandbox-exec does not confine" in (await find_sandbox([])).reason
