"""An approval covers exactly what was shown, and an action runs at most once."""

import pytest

from tests.support.actions import World
from tests.support.holding import call, eventually, plan, reject, result, run, write
from tests.support.runtimes import hosted

PUBLISH = call("publish", page="a.md")


@pytest.fixture
def world(holding):
    holding.script(run("execute", write("a.md", "shown\n"), PUBLISH, result()))
    return World(holding).install()


def propose(holding):
    holding.add()
    holding.run()


def decide(holding, *decision):
    (card,) = holding.cards()
    holding.cli("card", *decision, card["id"])
    holding.run()


def kinds(holding):
    return [card["kind"] for card in holding.cards()]


def test_an_action_waits_on_a_card_and_gets_exactly_the_bytes_that_were_shown(holding, world):
    propose(holding)
    card = holding.json("card", "show", "Q-001")
    assert (card["kind"], card["class"], card["task"]) == ("action", "publication", "T-0001")
    assert card["files"][0]["text"] == "shown\n"
    assert "have NOT been verified" in card["facts"]
    assert world.effects == []

    (holding.workspace.worktrees / "T-0001/files/a.md").write_text("swapped\n")
    decide(holding, "approve")
    holding.run()
    (effect,) = world.effects
    assert (effect["content"], effect["mode"]) == ("shown\n", 0o400)
    assert effect["arguments"]["page"].startswith("/")
    assert effect["environment"]["HOLDCO_DIRECTION"] == "site"
    assert effect["environment"]["HOLDCO_IDEMPOTENCY_KEY"]
    assert holding.states() == ["done"]


def test_the_card_says_when_the_bytes_have_been_verified(holding, world):
    holding.script(
        run("plan", plan("Write", "Publish")),
        run("execute", write("a.md"), result(), step=1),
        run("execute", PUBLISH, result()),
    )
    propose(holding)
    assert "bytes have been verified" in holding.json("card", "show", "Q-001")["facts"]


def test_a_rejected_action_is_a_tool_error_and_asking_again_raises_no_card(holding, world):
    holding.script(run("execute", write("a.md"), PUBLISH, PUBLISH, result()))
    propose(holding)
    decide(holding, "reject", "--note", "Not yet")
    assert all("Not yet" in text and is_error for text, is_error in holding.tool_results()[1:])
    assert (holding.states(), world.effects) == (["done"], [])


@pytest.mark.parametrize("card_class", ["reversible", "publication"])
@pytest.mark.parametrize("fails", [False, True])
def test_a_retried_step_does_not_repeat_an_action_unasked(holding, world, card_class, fails):
    world.install(**{"class": card_class})
    if fails:
        world.fail.touch()
    holding.script(run("execute", write("a.md"), PUBLISH, result()), run("verify", reject(), attempt=1))
    propose(holding)
    if card_class != "reversible":
        decide(holding, "approve")
    assert len(holding.events("step_rejected")) == 1
    assert len(world.effects) == 1


def test_a_reversible_action_runs_again_in_a_later_step_but_not_in_its_retry(holding, world):
    world.install(params={}, **{"class": "reversible"})
    holding.script(
        run("plan", plan("One", "Two")),
        run("execute", call("publish"), result()),
        run("verify", reject(), attempt=1),
    )
    propose(holding)
    assert (len(holding.events("step_submitted")), len(world.effects)) == (4, 2)


def test_a_retry_that_has_been_told_of_a_failure_may_try_again(holding, world):
    world.install(params={}, **{"class": "reversible"})
    world.fail.touch()
    holding.script(
        run("execute", call("publish"), result(), attempt=1),
        run("execute", call("publish"), call("publish"), result()),
        run("verify", reject(), attempt=1),
    )
    propose(holding)
    assert ["nothing was run again" in text for text, _ in holding.tool_results()] == [False, True, False]
    assert len(world.effects) == 2


def test_other_bytes_need_another_approval(holding, world):
    holding.script(run("execute", write("a.md", "1"), PUBLISH, write("a.md", "2"), PUBLISH, result()))
    propose(holding)
    decide(holding, "approve")
    assert [effect["content"] for effect in world.effects] == ["1"]
    assert "Earlier in this task" in holding.json("card", "show", "Q-002")["facts"]


def test_an_approval_does_not_cover_a_command_that_has_changed(holding, world):
    propose(holding)
    holding.cli("card", "approve", "Q-001")
    world.install(command=[*world.action()["command"], "--everywhere"])
    holding.run()
    assert world.effects == []
    assert "--everywhere" in holding.json("card", "show", "Q-002")["if_approved"]


def test_making_an_action_reversible_later_does_not_run_what_was_rejected(holding, world):
    propose(holding)
    world.install(**{"class": "reversible"})
    decide(holding, "reject")
    assert world.effects == []


@pytest.mark.parametrize("undo", ["revoke", "cancel", "close"])
def test_an_approved_action_does_not_run_once_its_authority_or_task_is_gone(holding, world, undo):
    propose(holding)
    holding.cli("card", "approve", "Q-001")
    if undo == "revoke":
        holding.direction()
    else:
        holding.cli(
            *{"cancel": ("task", "cancel", "T-0001"), "close": ("direction", "close", "site", "--yes")}[undo]
        )
    holding.run()
    assert world.effects == []


def test_a_role_cannot_loosen_the_class_or_add_arguments(holding, world):
    holding.script(
        run(
            "execute",
            write("a.md"),
            call("publish", page="a.md", **{"class": "reversible"}),
            call("publish", page="../../../../holding.toml"),
            call("publish", page="missing.md"),
            result(),
        )
    )
    propose(holding)
    assert [is_error for _, is_error in holding.tool_results()] == [False, True, True, True]
    assert (holding.cards(), world.effects) == ([], [])


def test_an_actions_capability_can_name_its_first_argument(holding, world):
    holding.mandate(actions={"read_logs": world.action(params={"of": "string"}, **{"class": "reversible"})})
    holding.direction(capabilities=["read_logs(api)"])
    holding.script(run("execute", call("read_logs", of="billing"), call("read_logs", of="api"), result()))
    propose(holding)
    assert [effect["arguments"] for effect in world.effects] == [{"of": "api"}]


def test_an_action_that_cannot_start_keeps_its_approval(holding, world):
    program = holding.root / "bin/publish"
    world.install(command=["./bin/publish"])
    propose(holding)
    decide(holding, "approve")
    assert kinds(holding) == ["stuck"]
    holding.put("bin/publish", "#!/bin/sh\nexec " + " ".join(world.action()["command"]))
    program.chmod(0o700)
    decide(holding, "approve")
    assert (holding.states(), len(world.effects)) == (["done"], 1)


def interrupt(holding, world, how):
    world.install(timeout_seconds=1.5 if how == "timeout" else 60)
    propose(holding)
    holding.cli("card", "approve", "Q-001")
    world.hang.touch()
    if how == "timeout":
        holding.run()
    elif how == "crash":
        with holding.running():
            eventually(lambda: world.effects)
    else:
        with hosted(holding):
            eventually(lambda: world.effects)
            holding.cli(*how.split())
            eventually(lambda: kinds(holding))
        holding.cli("resume")
    world.hang.unlink()


@pytest.mark.parametrize(
    ("how", "decision", "runs"),
    [
        ("crash", "approve --option happened", 1),
        ("timeout", "reject", 1),
        ("stop", "approve --option rerun", 2),
    ],
)
def test_an_unknown_outcome_is_a_card_and_never_run_again_unasked(holding, world, how, decision, runs):
    interrupt(holding, world, how)
    holding.run()
    assert (kinds(holding), len(world.effects)) == (["unknown_outcome"], 1)
    assert "happened or rerun" in holding.cli("card", "approve", "Q-002", status=1)

    decide(holding, *decision.split())
    assert (holding.states(), len(world.effects)) == (["done"], runs)
    assert len({effect["environment"]["HOLDCO_IDEMPOTENCY_KEY"] for effect in world.effects}) == 1
    assert holding.tool_results()[-1][1] == (decision == "reject")


def test_cancelling_a_task_still_asks_whether_its_action_happened(holding, world):
    interrupt(holding, world, "task cancel T-0001")
    assert kinds(holding) == ["unknown_outcome"]
    assert "cancelled" in holding.cli("card", "approve", "Q-002", "--option", "rerun", status=1)
    decide(holding, "approve", "--option", "happened")
    assert (holding.states(), len(world.effects)) == (["cancelled"], 1)
