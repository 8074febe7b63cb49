"""Files hold intent, and the store holds what happened."""

import tomllib

import pytest

from tests.support.holding import eventually
from tests.support.runtimes import PRICED, hosted

SITE = "directions/site/direction.toml"
COMMENTED = """\
# Top comment
title = "Blog"  # why this title
budget = { usd = 10 }  # why ten

[rules]  # slower than the others
wip_production = 1
"""


def title(holding):
    return holding.json("direction", "list")[0]["title"]


def text(holding, path=SITE):
    return (holding.root / path).read_text()


def test_edits_apply_live_with_no_command(holding):
    holding.mandate(model=PRICED)
    holding.direction(budget={"usd": 0})
    holding.script({"duty": "execute", "turns": [{"tool": "list_files"}]})
    holding.add()
    with hosted(holding):
        eventually(holding.cards)
        holding.direction("shop", first_tasks=[{"title": "First"}])
        # Watching a file, since a command would apply the edit by itself.
        eventually(holding.work(direction="shop").exists)
        holding.direction(budget={"usd": 5})
        eventually(holding.work().exists)


@pytest.mark.parametrize(
    "written",
    [
        COMMENTED,
        "budget.usd = 10  # dotted\ntitle = 'Blog'\nbudget.tasks = 4\n",
        "[rules]\nfix_slots = 0\n\n# A table of its own\n[budget]\nusd = 10  # ten",
        "[teams.a]  # out of order\n[budget]\nusd = 10\n[teams.b]\n[[first_tasks]]\ntitle = 'x'  # one\n",
        "# no budget yet",
    ],
)
def test_a_decision_is_written_back_with_comments_kept(holding, written):
    holding.put(SITE, written)
    holding.cli("budget", "set", "site", "usd=7.5", "calls=3", "per=week")
    expected = tomllib.loads(written) | {"revision": 1}
    expected["budget"] = expected.get("budget", {}) | {"usd": 7.5, "calls": 3, "per": "week"}
    assert tomllib.loads(text(holding)) == expected
    for line in written.splitlines():
        assert line.partition("#")[2] in text(holding)
    holding.cli("check")


def test_a_stale_editor_does_not_undo_a_later_decision(holding):
    holding.put(SITE, COMMENTED)
    holding.cli("budget", "set", "site", "usd=7")
    stale = text(holding)
    holding.cli("budget", "set", "site", "usd=3")
    for saved in (stale.replace("Blog", "News"), COMMENTED.replace("Blog", "News")):
        holding.put(SITE, saved)
        assert (title(holding), holding.budget()["limit"]) == ("News", 3)
        assert "usd = 3" in text(holding)

    holding.put(SITE, text(holding).replace("usd = 3", "usd = 10"))
    assert holding.budget()["limit"] == 10


def test_a_stale_editor_does_not_bring_back_a_revoked_capability(holding):
    holding.cli("budget", "set", "site", "usd=7")
    stale = text(holding)
    holding.cli("budget", "set", "site", "usd=3")
    holding.put(SITE, text(holding).replace(', "write_file(**)"', ""))
    holding.cli("check")
    holding.put(SITE, 'title = "News"\n' + stale)
    assert holding.json("direction", "list")[0]["capabilities"] == ["read_file(**)"]


@pytest.mark.parametrize("mistake", ["budget = {", "budgit = { usd = 1 }", "budget = { usd = 101 }"])
def test_an_invalid_edit_leaves_the_last_good_version_running_and_is_never_overwritten(holding, mistake):
    holding.add()
    holding.put(SITE, mistake)
    holding.cli("budget", "set", "site", "calls=50")
    holding.run()
    assert (holding.states(), holding.budget()["limit"]) == (["done"], 10)
    assert SITE in holding.json("status")["warnings"][0]
    assert text(holding) == mistake

    holding.direction(budget={"usd": 20})
    assert holding.json("status")["warnings"] == []
    assert tomllib.loads(text(holding))["budget"] == {"usd": 20, "calls": 50}


def test_a_file_caught_empty_in_the_middle_of_a_save_loses_nothing(holding):
    holding.cli("budget", "set", "site", "usd=7")
    saved = 'title = "News"\n' + text(holding)
    holding.put(SITE, "")
    assert (holding.budget()["limit"], text(holding)) == (7, "")
    holding.put(SITE, saved)
    assert (title(holding), holding.budget()["limit"], text(holding)) == ("News", 7, saved)


def test_a_broken_link_or_an_unreadable_name_does_not_keep_the_founder_from_stopping(holding):
    holding.put("roles/caf\udce9.toml", "")
    (holding.root / "roles/loop.toml").symlink_to("loop.toml")
    holding.cli("stop")
    assert "roles/loop.toml: cannot be read" in holding.cli("check", status=1)


@pytest.mark.parametrize("left", ["", " \n", "# Top comment\n"])
def test_a_file_that_has_lost_every_setting_is_refused_but_a_new_one_may_be_empty(holding, left):
    holding.put("roles/w.toml", {"duty": "execute", "instructions": "Go"})
    holding.put("directions/new/direction.toml", left)
    holding.cli("check")
    for path in (emptied := (SITE, "holding.toml", "roles/w.toml")):
        holding.put(path, left)

    told = holding.cli("check", status=1)
    assert [path for path in emptied if f"{path}: has no settings" not in told] == []
    assert (holding.budget()["limit"], holding.budget("holding")["limit"]) == (10, 100)


def test_edits_that_need_each_other_apply_together(holding):
    holding.cli("check")
    holding.direction(budget={"usd": 150})
    assert "more than holding has left" in holding.cli("check", status=1)
    holding.mandate(budget={"usd": 200})
    assert holding.budget()["limit"] == 150


def test_narrowing_the_mandate_is_always_valid(holding):
    holding.mandate(actions={"publish": {"command": ["true"]}})
    holding.direction(capabilities=["read_file(**)", "publish"])
    holding.cli("check")
    holding.mandate(capabilities=["read_file(docs/**)"])
    holding.cli("budget", "set", "site", "usd=1")
    assert "site does not get all of" in holding.cli("check")
    assert holding.json("direction", "list")[0]["capabilities"] == ["read_file(docs/**)"]


def test_a_missing_file_pauses_its_direction_until_it_returns(holding):
    holding.add()
    (holding.root / SITE).unlink()
    holding.run()
    assert holding.task()["waiting_on"] == "site is paused: its settings are missing"
    holding.direction()
    holding.run()
    assert holding.states() == ["done"]


@pytest.mark.parametrize("halt", ["pause", "stop"])
def test_a_returning_file_does_not_lift_the_founders_own_halt(holding, halt):
    holding.cli("check")
    (holding.root / SITE).unlink()
    holding.cli("direction", halt, "site")
    holding.direction()
    assert holding.json("direction", "list")[0]["state"] != "active"


def test_deleting_a_model_that_a_role_uses_is_refused(holding):
    holding.mandate(models={"cheap": PRICED})
    holding.put("roles/w.toml", {"duty": "execute", "instructions": "Go", "model": "cheap"})
    holding.add()
    holding.mandate()
    holding.run()
    assert holding.states() == ["done"]
    assert "no model cheap" in holding.cli("check", status=1)
