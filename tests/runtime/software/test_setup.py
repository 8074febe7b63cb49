"""A worktree that builds, and checks that run on the base first. Every command is really confined."""

import socket
import threading
from pathlib import Path

import pytest

from tests.support.cards import add
from tests.support.holding import call, result, run
from tests.support.leads import briefs, only_card, writes
from tests.support.repositories import work_on

PRICES = "src/shop/prices.py"
# What an editable install does, with no need of the network.
SETUP = [
    "python -m venv --without-pip .venv",
    'echo "$PWD/src" > $(python -c "import site; print(site.getsitepackages()[0])")/shop.pth',
]
CHECK = "python -c 'from shop.prices import total; assert total([1, 2]) == 3'"
WRONG, RIGHT = "def total(prices):\n    return 0\n", "def total(prices):\n    return sum(prices) + 0\n"


def runs(*commands, **keys):
    return run("execute", *(call("run_command", command=each) for each in commands), result(), **keys)


@pytest.mark.parametrize("confined", [True, False])
def test_checks_import_the_tasks_own_code(holding, checkout, monkeypatch, confined):
    if not confined:
        monkeypatch.setattr("shutil.which", lambda name: None)
        holding.mandate(top={"unconfined": "everything"})
    work_on(holding, checkout, setup=SETUP, checks=[CHECK])
    holding.script(writes("*", PRICES, WRONG, step=1), writes("*", PRICES, RIGHT, step=2))
    add(holding, "Tidy")
    holding.run()

    assert "AssertionError" in holding.events("task_returned")[0]["sentence"]
    assert checkout.git("diff", "--name-only", "main", "holdco/T-0001-tidy") == PRICES
    assert checkout.show("holdco/T-0001-tidy", PRICES) == RIGHT.strip()


def test_the_setup_is_cached_by_its_lock_files_and_no_role_can_change_it(holding, checkout):
    checkout.write({"secret.env": "copied\n"})
    work_on(holding, checkout, setup=["mkdir tools && echo made > tools/it"], copy_in=["secret.env"])
    holding.script(runs("echo forged > tools/it; mv tools gone; echo > secret.env; cat tools/it secret.env"))
    add(holding, "One", "Two")
    holding.run()
    assert holding.tool_results("T-0002")[0][0].endswith("made\ncopied")
    assert len(holding.events("setup_begun")) == 1
    assert checkout.branches() == []

    checkout.commit("Add a dependency", {"requirements.txt": "six\n"})
    add(holding, "Three")
    holding.run()
    assert len(holding.events("setup_begun")) == 2


def test_a_failing_base_is_one_card_and_no_call_until_it_is_mended(holding, checkout):
    checkout.commit("Break it", {PRICES: WRONG})
    work_on(holding, checkout, setup=SETUP, checks=[CHECK])
    add(holding, "One", "Two", "Three")
    holding.run()
    assert only_card(holding)["kind"] == "base"
    assert (len(holding.events("base_failed")), holding.events("call_settled")) == (1, [])

    holding.script(writes("Mend", PRICES, RIGHT))
    add(holding, "Mend", options=["--kind", "fix"])
    holding.run()
    assert "AssertionError" in briefs(holding, "execute", "T-0004")[0]

    checkout.git("merge", "holdco/T-0004-mend")
    holding.cli("card", "approve", only_card(holding)["id"])
    holding.run()
    assert holding.states() == ["done"] * 4


def test_caches_neither_break_a_narrow_scope_nor_land(holding, checkout):
    work_on(holding, checkout, sandbox={"caches": ["out/"]})
    holding.script(
        runs("mkdir out build .mypy_cache; touch out/a build/b .mypy_cache/c .coverage src/new.py")
    )
    add(holding, "Build", options=["--write", "src/**"])
    holding.run()

    assert holding.tool_results()[0] == ("Exit status 0.", False)
    assert checkout.git("diff", "--name-only", "main", "holdco/T-0001-build") == "src/new.py"


def test_a_command_reaches_the_named_toolchain_value_and_port_and_no_other(holding, tmp_path):
    (tool := tmp_path / "kit/bin/greet").parent.mkdir(parents=True)
    tool.write_text("#!/bin/sh\necho $GREETING\n")
    tool.chmod(0o755)
    with socket.create_server(("127.0.0.1", 0)) as named, socket.create_server(("127.0.0.1", 0)) as other:
        port, other_port = named.getsockname()[1], other.getsockname()[1]

        def answer():
            with named.accept()[0] as caller:
                caller.sendall(b"from the database")

        threading.Thread(target=answer, daemon=True).start()
        sandbox = {"toolchains": [str(tmp_path / "kit")], "env": {"GREETING": "hello"}, "ports": [port]}
        holding.direction(capabilities=["run_command(*)"], sandbox=sandbox)
        reach = "cat < /dev/tcp/127.0.0.1/{}".format
        holding.script(runs("greet", f"touch {tool}", reach(port), reach(other_port)))
        add(holding, "Reach")
        holding.run()

    greeting, change, database, refused = holding.tool_results()
    assert greeting[0].endswith("hello") and database[0].endswith("from the database")
    assert "Read-only" in change[0] and "refused" in refused[0]


def test_long_output_is_cut_in_the_middle_and_kept_whole(holding, checkout):
    turns = (call("run_command", command="seq 50000"), call("read_output", output=1, start=100_000))
    holding.script(run("execute", *turns, result()))
    add(holding, "Count")
    holding.run()

    (cut, _), (page, _) = holding.tool_results()
    assert "\n20000\n" not in cut and "\n50000\n" in cut and "\n20000\n" in page
    assert holding.cli("task", "output", 1).split() == [str(number) for number in range(1, 50_001)]


def test_files_changed_by_hand_go_through_the_checks(holding, checkout):
    work_on(holding, checkout, setup=SETUP, checks=[CHECK], rules={"rework_rounds": 0})
    holding.script(writes("*", PRICES, WRONG))
    add(holding, "Tidy")
    holding.run()
    assert only_card(holding)["kind"] == "stuck"

    folder = Path(holding.cli("task", "take", "T-0001").strip())
    assert (folder / PRICES).read_text() == WRONG and holding.cards() == []
    (folder / PRICES).write_text(RIGHT)
    holding.run()
    holding.cli("task", "return", "T-0001")
    holding.run()

    assert holding.states() == ["done"]
    assert checkout.show("holdco/T-0001-tidy", PRICES) == RIGHT.strip()
