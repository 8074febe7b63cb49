"""An approval sends one commit to one branch, once."""

from pathlib import Path

import pytest

from tests.support.cards import add
from tests.support.holding import FILES, call, plan, result, run, write
from tests.support.leads import errors, only_card, settle, writes
from tests.support.repositories import work_on

TAX = "holdco/T-0001-tax"


def land(holding, *titles):
    add(holding, *titles or ["Tax"])
    holding.run()


def commit_by_hand(checkout, *versions):
    checkout.git("switch", TAX)
    made = [checkout.commit("By hand", files) for files in versions]
    checkout.git("switch", "main")
    return made[-1]


def files_of(card):
    return {each["name"]: each["text"] for each in card["files"]}


def test_exactly_the_approved_commit_is_sent_once_and_a_later_one_is_not(holding, checkout, remote):
    work_on(holding, checkout, ship="push")
    land(holding)
    approved, card = checkout.git("rev-parse", TAX), only_card(holding)
    assert approved in card["question"]
    assert "has passed its checks and its review" in card["facts"]
    assert remote.branches() == []
    holding.cli("card", "approve", card["id"])
    later = commit_by_hand(checkout, {"later.md": "later"})
    checkout.git("tag", "-a", "v1", "-m", "One", approved)
    (hook := checkout.folder / ".git/hooks/pre-push").write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    before, calls = checkout.fingerprint(), holding.budget(dimension="calls")
    holding.run()
    holding.run()

    assert remote.git("reflog", "--format=%H", TAX) == approved
    assert later not in remote.git("cat-file", "--batch-all-objects", "--batch-check")
    assert remote.git("tag") == ""
    assert len(holding.events("action_started")) == 1
    assert (checkout.fingerprint(), holding.budget(dimension="calls")) == (before, calls)
    assert f"Pushed: {approved}" in holding.cli("task", "show", "T-0001")
    holding.cli("task", "push", "T-0001")
    assert "NOT passed" in only_card(holding)["facts"]


def test_the_card_shows_all_that_would_be_sent(holding, checkout, remote):
    checkout.commit("Unpushed", {"long.txt": "line\n" * 100_000 + "the end\n", "logo.png": "PNG\0one"})
    checkout.commit("Redrawn", {"logo.png": "PNG\0two"})
    land(holding)
    add(holding, "Docs", options=["--after", "T-0001"])
    holding.run()
    holding.cli("task", "push", "T-0002")

    card = only_card(holding)
    shown = files_of(card)
    assert shown["changes.diff"].count("+line\n") == 100_000
    assert all(text in shown["changes.diff"] for text in ("+the end", "+tax", "+docs"))
    assert "README" not in shown["changes.diff"]
    assert [name.split("/")[0] for name in shown if name.endswith("logo.png")] == ["after", "earlier"]
    assert all(text in card["facts"] for text in ("3 commits from beneath", "Unpushed", "4 commits"))


def test_a_waiting_card_holds_up_nothing_and_rework_replaces_it(holding, checkout, remote):
    work_on(holding, checkout, ship="push")
    add(holding, "Tax")
    add(holding, "Then", options=["--after", "T-0001"])
    holding.run()
    assert holding.states() == ["done", "done"]
    first = only_card(holding)["id"]
    assert first in holding.cli("task", "push", "T-0001")
    holding.cli("task", "revise", "T-0001", "More")
    holding.run()
    assert only_card(holding)["id"] != first
    settle(holding, "reject")
    assert (remote.branches(), holding.cards()) == ([], [])


def test_a_remote_that_has_moved_is_never_forced(holding, checkout, remote):
    land(holding)
    holding.cli("task", "push", "T-0001")
    colleague = remote.clone("colleague")
    theirs = colleague.commit("Theirs", {"theirs.md": "theirs"})
    colleague.git("push", "origin", f"HEAD:refs/heads/{TAX}")
    settle(holding)

    assert remote.git("rev-parse", TAX) == theirs
    assert "never forces" in holding.task()["branch"]["problem"]
    assert "never forces" in holding.cli("task", "push", "T-0001", status=1)
    holding.cli("task", "feedback", "T-0001")
    holding.cli("task", "push", "T-0001")
    settle(holding)
    assert (remote.show(TAX, "theirs.md"), remote.show(TAX, "tax.md")) == ("theirs", "tax")
    assert "already at" in holding.cli("task", "push", "T-0001", status=1)


def test_an_approval_does_not_follow_a_changed_address(holding, checkout, remote):
    land(holding)
    holding.cli("task", "push", "T-0001")
    other = remote.clone("other")
    checkout.git("config", "remote.origin.pushurl", other.folder)
    settle(holding)
    assert (remote.branches(), other.branches()) == ([], [])
    assert "It was approved for" in holding.task()["branch"]["problem"]


def test_nothing_is_sent_while_paused_or_once_the_mandate_excludes_it(holding, remote):
    land(holding)
    holding.cli("task", "push", "T-0001")
    holding.cli("pause")
    settle(holding)
    assert remote.branches() == []
    holding.mandate(exclusions=["push"])
    holding.cli("resume")
    holding.run()
    assert remote.branches() == []
    assert "excludes push" in holding.task()["branch"]["problem"]


def test_a_secret_anywhere_in_the_history_is_refused(holding, checkout, remote, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "made-up-token-1234")
    work_on(holding, checkout, secrets={"TOKEN": {"env": "SHOP_TOKEN"}})
    land(holding)
    commit_by_hand(checkout, {"key.txt": "made-up-token-1234"}, {"key.txt": "gone"})
    assert "key.txt holds a secret" in holding.cli("task", "push", "T-0001", status=1)
    assert holding.cards() == []


def test_without_a_remote_the_task_lands_and_the_problem_shows(holding, checkout):
    work_on(holding, checkout, ship="push")
    land(holding)
    assert holding.states() == ["done"]
    assert "has no remote origin" in holding.task()["branch"]["problem"]
    assert "has no remote origin" in holding.cli("check")


def test_branches_that_cannot_be_offered_are_one_card_that_tries_again(holding, checkout):
    work_on(holding, checkout, ship="push")
    land(holding, "Tax", "Docs")
    facts = only_card(holding)["facts"]
    assert all(text in facts for text in ("T-0001: ", "T-0002: ", "has no remote origin"))
    assert "could not be shipped" in holding.cli("digest")
    settle(holding)
    assert only_card(holding)["facts"] == facts

    remote = checkout.with_remote()
    holding.cli("task", "push", "T-0001")
    assert "T-0001" not in holding.json("card", "show", "Q-002")["facts"]
    holding.cli("card", "approve", "Q-002")
    holding.run()
    assert remote.branches() == []
    settle(holding)
    assert (remote.branches(), holding.cards()) == ([TAX, "holdco/T-0002-docs"], [])


def test_a_failure_to_ship_that_was_rejected_is_not_raised_again(holding, checkout):
    work_on(holding, checkout, ship="push")
    land(holding)
    settle(holding, "reject")
    holding.cli("direction", "pause", "site")
    holding.cli("direction", "resume", "site")
    holding.run()
    assert (holding.cards(), holding.states()) == ([], ["done"])


def test_a_remote_with_a_mirror_is_reached_at_its_first_address(holding, checkout, remote):
    mirror = remote.clone("mirror")
    checkout.git("remote", "set-url", "--add", "origin", mirror.folder)
    land(holding)
    holding.cli("task", "push", "T-0001")
    settle(holding)
    assert (remote.branches(), mirror.branches()) == ([TAX], [])


def test_access_that_the_founder_includes_for_one_folder_is_used(
    holding, checkout, remote, tmp_path, monkeypatch
):
    address = str(tmp_path / "nowhere.git")
    (tmp_path / "work").write_text(f'[url "{remote.folder}"]\ninsteadOf = {address}\n')
    (tmp_path / "global").write_text(f'[includeIf "gitdir:{checkout.folder}/"]\npath = work\n')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "global"))
    checkout.git("remote", "set-url", "origin", address)
    land(holding)
    holding.cli("task", "push", "T-0001")
    settle(holding)
    assert remote.branches() == [TAX]


def test_a_base_with_no_upstream_is_fetched_from_the_branch_of_its_name(holding, checkout, remote):
    checkout.git("branch", "--unset-upstream")
    colleague = remote.clone("colleague")
    colleague.commit("Newer", {"newer.md": "newer"})
    colleague.git("push")
    land(holding)
    assert checkout.show(TAX, "newer.md") == "newer"


def test_changes_by_hand_to_done_work_are_sent_as_a_step_of_their_own(holding, checkout, remote):
    land(holding)
    folder = holding.cli("task", "take", "T-0001").splitlines()[0]
    Path(folder, "hand.md").write_text("hand")
    holding.cli("task", "return", "T-0001")
    holding.run()
    holding.cli("task", "push", "T-0001")
    settle(holding)
    assert remote.git("log", "--format=%b", f"main..{TAX}").split("\n\n") == [
        "T-0001 step 2: Tax",
        "T-0001 step 1: Tax",
    ]


def pushes_its_first_step(holding, checkout, path="tax.md", **keys):
    work_on(holding, checkout, **{"capabilities": [*FILES, "push(holdco/*)"]} | keys)
    holding.script(
        run("plan", plan("Write", "Send")),
        run("execute", call("push"), write(path), result(), step=1),
        run("execute", write("unfinished.md"), call("push"), result(), step=2),
    )
    holding.add("Tax")
    holding.run()


def test_a_role_sends_its_last_finished_step(holding, checkout, remote):
    pushes_its_first_step(holding, checkout)
    assert "still at work" in only_card(holding)["facts"]
    settle(holding)
    assert remote.git("diff", "--name-only", "main", TAX) == "tax.md"
    assert errors(holding) == ["Only finished steps are sent, and none has changed a file yet."]
    assert holding.states() == ["done"]


def test_a_role_with_autonomy_needs_no_card(holding, checkout, remote):
    autonomy = {"executor": {"push": {"level": "act"}}}
    pushes_its_first_step(holding, checkout, autonomy=autonomy)
    assert (remote.branches(), holding.cards()) == ([TAX], [])


@pytest.mark.parametrize(
    ("keys", "refusal"),
    [
        ({"canon": ["tax.md"]}, "changes the canon (tax.md)"),
        ({"capabilities": FILES}, "outside your grant"),
        ({"branch_prefix": "other/"}, "outside your grant"),
    ],
)
def test_a_role_is_refused_unapproved_canon_and_what_it_was_not_granted(
    holding, checkout, remote, keys, refusal
):
    pushes_its_first_step(holding, checkout, **keys)
    assert refusal in errors(holding)[-1]
    assert holding.events("action_proposed") == []


def test_canon_that_was_approved_to_land_can_be_sent(holding, checkout, remote):
    work_on(holding, checkout, canon=["tax.md"], ship="push")
    land(holding)
    settle(holding)
    settle(holding)
    assert remote.branches() == [TAX]


def test_the_founders_own_action_of_that_name_keeps_working(holding, checkout, remote):
    holding.mandate(actions={"push": {"command": ["echo", "Mine ran"], "class": "reversible"}})
    work_on(holding, checkout, capabilities=[*FILES, "push"], ship="push")
    holding.script(run("execute", call("push"), result(), task="Own"), writes("Tax", "tax.md"))
    land(holding, "Tax", "Own")
    assert holding.tool_results("T-0002")[0] == ("Mine ran", False)
    settle(holding)
    assert remote.branches() == [TAX]


def test_a_diff_is_readable_in_any_encoding_and_masks_a_secret_that_it_removes(
    holding, checkout, remote, monkeypatch
):
    monkeypatch.setenv("SHOP_TOKEN", "made-up-token-1234")
    work_on(holding, checkout, secrets={"TOKEN": {"env": "SHOP_TOKEN"}}, ship="push")
    checkout.commit("Leak", {"tax.md": "made-up-token-1234\n"})
    checkout.git("push")
    (checkout.folder / "old.txt").write_bytes(b"caf\xe9\n")
    checkout.git("add", "old.txt")
    checkout.git("commit", "-m", "Latin-1")
    land(holding)
    diff = files_of(only_card(holding))["changes.diff"]
    assert "-[secret]" in diff
    assert "+caf\\xe9" in diff
