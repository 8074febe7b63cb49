from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from holdco.company import gate, lending, tasks
from holdco.company.budgets import reservations
from holdco.company.software import baselines
from holdco.runtime.desk import Desk
from holdco.runtime.software.by_hand import lent_folder
from holdco.tools.worktree import Worktree
from tests.cockpit.founder import cockpit
from tests.support.github import GitHub
from tests.support.holding import FILES, Holding, result, run, write
from tests.support.repositories import Checkout, work_on

LAST_DONE = ("j", "j", "enter", "j")


@pytest.fixture
def landed(tmp_path):
    holding = Holding(tmp_path / "acme")
    checkout = work_on(holding, Checkout(tmp_path / "shop"))
    holding.script(run("execute", write("NOTES.md"), result()))
    holding.add("Write notes", "--route", "direct")
    holding.run()
    with Desk(holding.workspace) as desk:
        yield holding, checkout, desk


async def test_a_task_is_taken_changed_and_given_back_to_its_branch(landed):
    holding, checkout, desk = landed
    async with cockpit(desk, size=(140, 40)) as founder:
        await founder.press(*LAST_DONE)
        await founder.sees("holdco/T-0001-write-notes")
        await founder.press("E")
        await founder.sees("T-0001 is not with you")
        await founder.press("e", "enter")
        assert holding.states() == ["done"]
        await founder.press("y")
        await founder.sees("Its files are in")
        await founder.press("c")
        assert Path(founder.app.clipboard).is_relative_to(holding.root)
        (Path(founder.app.clipboard) / "NOTES.md").write_text("By hand.\n")
        await founder.press("2")
        await founder.command("give")
        await founder.press("enter")
        assert holding.states() == ["blocked"]
        await founder.press("ctrl+s")
        await founder.sees("goes on, with your changes")
    with holding.running("--until-idle") as process:
        assert process.wait(60) == 0
    assert checkout.show("holdco/T-0001-write-notes", "NOTES.md") == "By hand."


async def test_a_done_task_is_revised_with_words(landed):
    holding, _, desk = landed
    async with cockpit(desk) as founder:
        await founder.press(*LAST_DONE, "R", "enter")
        await founder.sees("Say what to change")
        await founder.type("Shorter")
        await founder.press("enter")
        await founder.sees("T-0001 is queued again")
    assert holding.task()["steps"][-1]["title"] == "Shorter"


@pytest.fixture
def revised_in_work(holding):
    holding.script(run("execute", write("NOTES.md"), result()))
    holding.add("Write notes", "--route", "direct")
    holding.run()
    holding.cli("task", "revise", "T-0001", "Shorter")
    with Desk(holding.workspace) as desk:
        yield desk


async def test_the_palette_offers_to_take_a_task_that_has_just_been_revised(revised_in_work):
    async with cockpit(revised_in_work, size=(140, 40)) as founder:
        await founder.press(*LAST_DONE)
        await founder.command("Take T-0001 in hand")
        await founder.press("y")
        await founder.sees("Its files are in")


async def test_the_palette_raises_the_card_that_pushes_a_branch_and_sends_nothing(landed):
    holding, checkout, desk = landed
    remote = checkout.with_remote()
    holding.mandate(capabilities=[*FILES, "run_command(*)", "push"])
    work_on(holding, checkout, capabilities=[*FILES, "push"])
    async with cockpit(desk) as founder:
        await founder.press(*LAST_DONE)
        await founder.command("push the branch")
        await founder.sees("Q-001 waits for your approval")
    assert ([card["kind"] for card in holding.cards()], remote.branches()) == (["action"], [])


async def test_the_palette_raises_the_card_that_opens_a_pull_request(landed, tmp_path, monkeypatch):
    holding, checkout, desk = landed
    remote = checkout.with_remote()
    async with cockpit(desk) as founder:
        await founder.press(*LAST_DONE)
        await founder.command("open a pull request")
        await founder.sees("names no repository")
        github = GitHub(tmp_path / "bin", checkout, remote, monkeypatch)
        await founder.command("open a pull request")
        await founder.sees("Q-001 waits for your approval")
    assert (github.pulls, remote.branches()) == ([], [])
    question = holding.json("card", "show", "Q-001")["question"]
    assert question.startswith("open_pr(")
    assert all(text in question for text in ('title="Write notes"', 'base="main"'))


async def test_a_task_that_sets_up_or_checks_its_base_reads_as_such(stage):
    first = stage.start("Round the totals")
    stage.start("Add a discount")
    held = stage.run(gate.begin_check, first)
    stage.run(lambda tx: baselines.note_setup(tx, tasks.get(tx, first), "npm ci"))
    async with cockpit(stage.desk, size=(140, 40)) as founder:
        await founder.press("2")
        await founder.sees("setting up: npm ci")
        assert "setup" in founder.selected
        stage.run(reservations.settle_time, held, 1000)
        stage.run(gate.begin_check, first)
        await founder.sees("checking its base")
        await founder.press("j")
        await founder.sees("waiting for its base")


def test_a_folder_that_several_ask_for_at_once_is_made_once(landed, monkeypatch):
    desk, resets, reset = landed[2], [], Worktree.reset
    monkeypatch.setattr(Worktree, "reset", lambda *given: (resets.append(1), reset(*given)))
    desk.act(lending.take, 1)
    with ThreadPoolExecutor(4) as pool:
        (folder,) = set(pool.map(lent_folder, [desk] * 4, [1] * 4))
    assert (folder / "NOTES.md").exists() and len(resets) == 1
