import signal
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.holding import FILES, eventually, run
from tests.support.leads import decide

SHOP = """\
# A shop
title = "Shop"  # shown in the header
budget = { usd = 8, calls = 100 }  # in all
capabilities = ["read_file(**)", "run_command(*)", "refund"]  # the most

[teams.sales]
# They talk a lot.
budget = { usd = 2, calls = 50 }
capabilities = ["read_file(**)", "refund"]

[teams.sales.teams.abroad]
budget = { usd = 1 }

[[first_tasks]]
title = "Count the stock"
"""
CLERK = 'duty = "execute"\ninstructions = "Serve."\n'

KILLED_AT_THE_RENAME = """
import os, pathlib, sys
from holdco.cli.main import main

rename, is_after = pathlib.Path.rename, sys.argv.pop(1) == "after"
def die(source, target):
    if is_after:
        rename(source, target)
    os.kill(os.getpid(), 9)
pathlib.Path.rename = die
main()
"""


def everything(holding):
    state = holding.json("log"), holding.json("budget", "show"), holding.json("task", "list")
    return state, {path for path in holding.root.rglob("*") if not path.name.startswith("store.db")}


def settings_of(holding, name):
    return tomllib.loads((holding.root / f"directions/{name}/direction.toml").read_text())


def test_a_plain_direction_takes_its_budget_from_the_holding_and_does_tasks(holding):
    said = holding.cli(
        "direction", "open", "blog", "--goal", 'Say "hi"\nтепло', "usd=5", "calls=40", "per=week"
    )
    assert 'holdco task add blog "TITLE"' in said and "No runtime is running" in said
    assert settings_of(holding, "blog") == {
        "title": "blog",
        "goal": 'Say "hi"\nтепло',
        "budget": {"usd": 5, "calls": 40, "per": "week"},
        "capabilities": FILES,
    }
    assert holding.budget("holding")["delegated"] == 15
    holding.add(to="blog")
    holding.run()
    assert holding.states() == ["done"]


def test_a_template_is_copied_with_its_comments_and_its_teams_keep_their_shares(holding):
    holding.mandate(capabilities=FILES)
    holding.put("templates/shop/direction.toml", "revision = 7\n" + SHOP)
    holding.put("templates/shop/roles/clerk.toml", CLERK + 'capabilities = ["refund"]\nskills = ["tact"]')
    holding.put("templates/shop/skills/tact/SKILL.md", "---\ndescription: Be kind\n---\nSmile.")
    holding.put("templates/shop/work/stock.csv", "item\n")
    opened = holding.json("direction", "open", "books", "--template", "shop", "--title", "Books", "usd=1")

    assert opened["not_given"] == ["run_command(*)", "refund"]
    assert "directions/books/roles/clerk.toml" in opened["notes"][1]
    text = (holding.root / "directions/books/direction.toml").read_text()
    assert all(each in text for each in ("# A shop", "# shown in", "# in all", "# the most", "# They talk"))
    assert 'title = "Books"' in text and "revision" not in text
    limits = [holding.budget(unit)["limit"] for unit in ("books", "books/sales", "books/sales/abroad")]
    assert limits == [1, 0.25, 0.125]
    assert holding.budget("books/sales", "calls")["limit"] == 50
    assert holding.work("stock.csv", "books").read_text() == "item\n"
    assert [task["title"] for task in holding.json("task", "list")] == ["Count the stock"]
    assert (holding.root / "templates/shop/direction.toml").read_text().endswith(SHOP)
    assert holding.json("check")["ok"]

    holding.cli("budget", "set", "books", "usd=2")
    assert settings_of(holding, "books")["budget"]["usd"] == 2


def test_the_workspaces_template_replaces_a_shipped_one(holding):
    holding.put("templates/studio/direction.toml", SHOP)
    listed = {each["name"]: each for each in holding.json("template", "list")}
    assert listed["studio"] == {"name": "studio", "source": "templates/studio", "description": "A shop"}
    assert listed["content-site"]["source"] == "built in"
    holding.cli("direction", "open", "books", "--template", "studio", "usd=1")
    assert settings_of(holding, "books")["title"] == "Shop"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("new usd=95", "$5.00 more than holding has left"),
        ("site usd=1", "already a direction site"),
        ("SITE usd=1", "only in letter case"),
        ("gone usd=1", "gone is closed"),
        ("notes usd=1", "directions/notes already exists"),
        ("Notes usd=1", "only in letter case"),
        ("holding usd=1", "cannot be a name"),
        ("../out usd=1", "cannot be a name"),
        ("new usd=-1", "not an amount"),
        ("new usd=1 --template studo", "Did you mean studio?"),
        ("new usd=1 --template ../directions/site", "no template"),
        ("new usd=1 --template studio --goal=", "goal is missing"),
    ],
)
def test_a_refusal_leaves_no_folder_and_no_state(holding, words, cause):
    holding.put("directions/notes/work/idea.md", "Mine")
    holding.direction("gone")
    holding.cli("direction", "close", "gone", "--yes")
    (holding.root / "directions/gone").rename(holding.root / "archive")
    before = everything(holding)
    assert cause in holding.cli("direction", "open", *words.split(), status=1)
    assert everything(holding) == before


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("direction.toml", None, "cannot be read"),
        ("direction.toml", "title = ", "not valid TOML"),
        ("direction.toml", "budget = 5", "should be a table"),
        ("direction.toml", 'goal = "Sell"\nlead = "boss"', "no role boss"),
        ("roles/clerk.toml", CLERK + 'model = "huge"', "no model huge"),
        ("roles/clerk.toml", CLERK + 'skills = ["tact"]', "no skill 'tact'"),
        ("workflows/sell.toml", '[[stages]]\nname = "pitch"\nrole = "seller"', "no role seller"),
    ],
)
def test_an_invalid_template_is_refused_by_the_name_of_its_file(holding, path, text, cause):
    holding.put("templates/shop/direction.toml", SHOP)
    file = holding.put(f"templates/shop/{path}", text or "")
    if text is None:
        file.unlink()
    before = everything(holding)
    refusal = holding.cli("direction", "open", "books", "--template", "shop", "usd=1", status=1)
    assert f"templates/shop/{path}: " in refusal and cause in refusal
    assert everything(holding) == before


def test_a_dollar_budget_is_never_guessed(holding):
    assert "usd=5" in holding.cli("direction", "open", "books", "--template", "studio", "calls=9", status=2)


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_crash_leaves_all_of_it_or_none(holding, moment):
    holding.put("templates/shop/direction.toml", SHOP)
    words = ["direction", "open", "books", "--template", "shop", "usd=4"]
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_THE_RENAME, moment, "-w", holding.root, *words])
    assert killed.returncode == -signal.SIGKILL
    if moment == "before":
        assert not (holding.root / "directions/books").exists()
        assert (holding.budget("holding")["delegated"], holding.states()) == (10, [])
        holding.cli(*words)
    assert (holding.budget("holding")["delegated"], holding.states()) == (14, ["queued"])
    assert holding.budget("books/sales")["limit"] == 1
    holding.cli("log", "verify")


def test_of_several_at_once_only_those_that_fit_open(holding):
    def open_one(name):
        words = ["-w", holding.root, "direction", "open", name, "usd=40"]
        return subprocess.run([sys.executable, "-m", "holdco", *words], capture_output=True).returncode

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(open_one, "abc")) == [0, 0, 1]
    folders = sorted(path.name for path in (holding.root / "directions").iterdir())
    assert folders == [each["name"] for each in holding.json("direction", "list")] and len(folders) == 3


def test_a_running_runtime_takes_the_new_direction_up(holding):
    holding.script(run("steer", decide(roadmap=[{"title": "A demo", "outcome": "It runs"}])))
    with holding.running():
        eventually(lambda: holding.json("status")["runtime_pid"])
        assert "No runtime" not in holding.cli("direction", "open", "games", "--template", "studio", "usd=5")
        assert [card["kind"] for card in eventually(holding.cards)] == ["roadmap"]
    assert holding.budget("holding")["delegated"] == 15 and not holding.events("settings_refused")
