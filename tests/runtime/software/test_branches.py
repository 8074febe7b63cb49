"""Each task lands on its own branch of the founder's repository, which is otherwise left as it was."""

from tests.support.cards import add
from tests.support.holding import call, result, run, write
from tests.support.leads import briefs, errors, only_card, writes
from tests.support.repositories import Checkout

PRICES = "src/shop/prices.py"


def test_three_tasks_end_as_three_branches_and_a_dirty_checkout_is_untouched(holding, checkout):
    checkout.write({"README.md": "staged\n"})
    checkout.git("add", "README.md")
    checkout.write({PRICES: "unsaved\n", "notes.txt": "untracked\n"})
    (checkout.folder / ".git/hooks").mkdir(exist_ok=True)
    (hook := checkout.folder / ".git/hooks/reference-transaction").write_text("#!/bin/sh\ntouch hooked\n")
    hook.chmod(0o755)
    before = checkout.fingerprint()
    holding.script(writes("Round", PRICES, "round\n"), writes("Tax", PRICES, "tax\n"), writes("Docs", "a.md"))
    add(holding, "Round", "Tax", "Docs")
    holding.run()

    assert checkout.fingerprint() == before
    assert checkout.branches() == ["holdco/T-0001-round", "holdco/T-0002-tax", "holdco/T-0003-docs"]
    assert [checkout.show(each, PRICES)[:5] for each in checkout.branches()] == ["round", "tax", "def t"]
    told = checkout.git("log", "--format=%an <%ae> %s", "main..holdco/T-0002-tax")
    assert told == "The Founder <founder@example.com> Tax"


def test_the_base_is_fetched_before_each_task(holding, checkout):
    colleague = checkout.with_remote().clone("colleague")
    holding.script(writes("*", "a.md"))
    add(holding, "First")
    holding.run()
    colleague.commit("Newer", {"newer.md": "newer"})
    colleague.git("push")
    before = checkout.fingerprint()
    add(holding, "Second")
    holding.run()

    assert checkout.show("holdco/T-0002-second", "newer.md") == "newer"
    assert checkout.fingerprint() == before


def test_a_task_stacks_on_an_unmerged_one_and_not_on_a_merged_one(holding, checkout):
    holding.script(writes("One", "one.md"), writes("Two", "two.md"), writes("Three", "three.md"))
    add(holding, "One")
    add(holding, "Two", options=["--after", "T-0001"])
    holding.run()
    assert checkout.git("log", "--format=%s", "main..holdco/T-0002-two").split() == ["Two", "One"]

    checkout.git("merge", "--squash", "holdco/T-0002-two")
    checkout.git("commit", "-m", "Squashed")
    add(holding, "Three", options=["--after", "T-0002"])
    holding.run()
    assert checkout.git("log", "--format=%s", "main..holdco/T-0003-three") == "Three"


def test_a_submodule_can_be_read_but_not_changed_and_stays_pinned(holding, checkout, tmp_path):
    library = Checkout(tmp_path / "library", {"rates.txt": "20%\n"})
    checkout.git("submodule", "add", library.folder, "vendor/library")
    checkout.git("commit", "-m", "Add the library")
    turns = (
        call("read_file", path="vendor/library/rates.txt"),
        write("vendor/library/rates.txt"),
        write("a.md"),
    )
    holding.script(run("execute", *turns, result()))
    add(holding, "Use it")
    holding.run()

    assert holding.tool_results()[0] == ("20%\n", False)
    assert "protected" in errors(holding)[0]
    assert checkout.git("diff", "--name-only", "main", "holdco/T-0001-use-it") == "a.md"


def test_a_folder_that_is_no_repository_is_one_card_and_no_call(holding, tmp_path):
    holding.direction(repo=str(tmp_path))
    add(holding, "One", "Two")
    holding.run()

    assert "is not the top of a git repository" in only_card(holding)["facts"]
    assert holding.events("call_settled") == []


def test_roles_read_the_history_and_the_notes_for_agents(holding, checkout):
    checkout.commit("Explain the house style", {"AGENTS.md": "Use tabs.\n", "CLAUDE.md": "@AGENTS.md\n"})
    looks = (call("git_log"), call("git_blame", path=PRICES, lines=1), write("a.md"), call("git_diff"))
    holding.script(run("execute", *looks, result()))
    add(holding, "Look")
    holding.run()

    log, blame, _, diff = (text for text, _ in holding.tool_results())
    assert "Explain the house style" in log and "def total" in blame and "added a.md" in diff
    for duty in ("execute", "review"):
        assert "Use tabs." in briefs(holding, duty)[0] and "@AGENTS" not in briefs(holding, duty)[0]


def test_notes_for_agents_may_be_a_link_to_a_tracked_file_and_to_no_other(holding, checkout, tmp_path):
    (tmp_path / "outside.md").write_text("Private words.")
    (checkout.folder / "AGENTS.md").symlink_to("docs/style.md")
    (checkout.folder / "CLAUDE.md").symlink_to(tmp_path / "outside.md")
    checkout.git("add", "AGENTS.md", "CLAUDE.md")
    checkout.commit("Explain the house style", {"docs/style.md": "Use tabs.\n"})
    holding.script(writes("*", "a.md"))
    add(holding, "Look")
    holding.run()

    assert "Use tabs." in briefs(holding, "execute")[0] and "Private" not in briefs(holding, "execute")[0]


def test_revised_work_goes_on_from_what_the_founder_made_of_its_branch(holding, checkout):
    holding.script(writes("*", "one.md", step=1), writes("*", "two.md", step=2))
    add(holding, "Work")
    holding.run()
    checkout.git("switch", "holdco/T-0001-work")
    checkout.commit("By hand", {"mine.md": "mine"})
    checkout.git("switch", "main")

    holding.cli("task", "revise", "T-0001", "Add the second page")
    holding.run()

    subjects = checkout.git("log", "--format=%s", "main..holdco/T-0001-work").splitlines()
    assert subjects == ["Add the second page", "By hand", "Work"]
    assert holding.states() == ["done"]


def test_a_branch_that_is_checked_out_is_never_moved(holding, checkout):
    holding.script(writes("*", "one.md", step=1), writes("*", "two.md", step=2))
    add(holding, "Work")
    holding.run()
    checkout.git("switch", "holdco/T-0001-work")
    holding.cli("task", "revise", "T-0001", "More")
    holding.run()

    assert checkout.git("status", "--porcelain") == ""
    assert checkout.show("holdco/T-0001-work-2", "two.md") == "text"
