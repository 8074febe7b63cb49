"""Scripted rehearsals: the replies are fixed, and the repository, commands, cards and branches are real."""

import tomllib

import pytest

from tests.support.holding import FILES, call, result, run, write
from tests.support.leads import cast, errors, roadmap, settle
from tests.support.repositories import Checkout

PRICES = "def total(prices):\n    return sum(prices)\n"
PROJECT = {
    "prices.py": PRICES,
    "test_start.py": "import unittest\nclass T(unittest.TestCase):\n    def test(self): import prices\n",
}
TESTS = "python3 -m unittest"
BREAK = f"echo 'total = lambda prices: 0' >> prices.py && tail -1 prices.py && {TESTS}"
SPECIFICATION = ["Given the prices 2 and 3, when they are totalled, then the total is 5"]


@pytest.fixture
def shop(tmp_path):
    return Checkout(tmp_path.resolve() / "shop", PROJECT)


def open_app(holding, *options, status=0):
    return holding.cli(
        "direction", "open", "app", "usd=10", "--template", "software-team", *options, status=status
    )


def settings(holding):
    return tomllib.loads((holding.root / "directions/app/direction.toml").read_text())


def hand_off(**outputs):
    return call("submit_result", summary="Done.", outputs=outputs)


def automates(assertion, attempt):
    test = f"import unittest, prices\nclass T(unittest.TestCase):\n    def test(self): {assertion}\n"
    done = hand_off(test="test_total.py", command=TESTS)
    return run("execute", write("test_total.py", test), done, step=2, attempt=attempt)


def test_one_command_gives_a_team_that_does_a_task_with_no_card(holding, shop, monkeypatch):
    monkeypatch.chdir(shop.folder.parent)
    open_app(
        holding,
        "--repo",
        "shop",
        "--base",
        "main",
        "--setup",
        "mkdir .venv && touch .venv/made",
        "--check",
        TESTS,
        "--check",
        "test -e .venv/made",
    )
    assert settings(holding)["repo"] == str(shop.folder) and "lead" not in settings(holding)
    holding.script(run("execute", write("NEWS.md"), result()))
    before = shop.fingerprint()
    holding.add("Add the news", to="app")
    holding.run()
    assert holding.states() == ["done"] and not holding.cards()
    assert cast(holding, "T-0001") == [
        "planner:plan",
        "developer:execute",
        "verifier:verify",
        "reviewer:review",
    ]
    assert shop.git("diff", "--name-only", "main", *shop.branches()) == "NEWS.md"
    assert shop.fingerprint() == before
    holding.cli("check")


def test_a_goal_sets_its_lead_to_work(holding, shop):
    holding.script(run("steer", roadmap("Discounts")))
    open_app(holding, "--repo", shop.folder, "--goal", "Offer discounts")
    holding.run()
    assert [card["kind"] for card in holding.cards()] == ["roadmap"]
    assert cast(holding, "T-0001") == ["lead:steer"] and not shop.branches()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--repo", "nowhere"], "not the top folder of a git repository"),
        (["--repo", ""], "not the top folder of a git repository"),
        (["--setup", "make"], "setup needs a repo"),
        (["--repo", ".", "--base", "two words"], "base"),
        (["--repo", ".", "--check", "@exits x"], "no built-in check"),
    ],
)
def test_bad_options_open_nothing(holding, shop, monkeypatch, options, said):
    monkeypatch.chdir(shop.folder)
    assert said in open_app(holding, *options, status=2 if "top folder" in said else 1)
    assert not (holding.root / "directions/app").exists()
    open_app(holding, "--repo", ".")


def test_a_test_case_becomes_a_test_that_is_seen_to_fail_and_no_break_lands(holding, shop):
    question = call(
        "ask_founder", question="Does the total include tax?", options=["No", "Yes"], recommendation="No"
    )
    runs = call("run_command", command=TESTS), call("run_command", command=BREAK)
    proof = [{"behaviour": "The total", "break": "Always 0", "failure": "0 != 5"}]
    holding.script(
        run("execute", question, hand_off(specification=SPECIFICATION), step=1),
        automates("self.assertIsNotNone(prices.total([2, 3]))", attempt=1),
        automates("self.assertEqual(prices.total([2, 3]), 5)", attempt=2),
        run(
            "execute",
            *runs,
            call("submit_result", summary="Weak.", send_back="It passes with 0."),
            step=3,
            attempt=1,
        ),
        run("execute", *runs, hand_off(proof=proof), step=3),
    )
    open_app(holding, "--repo", shop.folder, "--check", TESTS)
    holding.add("A total adds up the prices", "--route", "test-case", to="app")
    holding.run()
    (card,) = holding.cards()
    assert card["kind"] == "question"
    holding.cli("card", "approve", card["id"])
    holding.run()

    assert holding.states() == ["done"]
    assert cast(holding, "T-0001") == [
        "qa:execute",
        *["developer:execute", "qa:execute"] * 2,
        "verifier:verify",
        "reviewer:review",
    ]
    weak, strong = (text for text, _ in holding.tool_results() if "lambda prices" in text)
    assert "\nOK" in weak and "AssertionError: 0 != 5" in strong
    assert shop.git("diff", "--name-only", "main", *shop.branches()) == "test_total.py"
    assert shop.git("log", "--format=%s", f"main..{shop.branches()[0]}", "--", "prices.py") == ""


def test_only_the_release_role_pushes_and_only_once_it_is_approved(holding, shop):
    holding.mandate(capabilities=[*FILES, "run_command(*)", "push", "open_pr"])
    remote = shop.with_remote()
    assert "does not get" not in open_app(holding, "--repo", shop.folder)
    holding.script(
        run("execute", write("NEWS.md"), result(), task="News"),
        run("execute", call("push"), result()),
    )
    holding.add("News", "--route", "direct", to="app")
    for role in ("developer", "release"):
        holding.add("Push the news", "--route", "direct", "--role", role, "--after", "T-0001", to="app")
    holding.run()
    assert "outside your grant" in errors(holding, "T-0002")[0] and not remote.branches()
    settle(holding)
    assert remote.branches() == shop.branches() == ["holdco/T-0001-news"]
    assert holding.states() == ["done"] * 3
