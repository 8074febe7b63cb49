"""`task revise`, in a repository and in a work folder."""

import pytest

from tests.support.cards import add
from tests.support.holding import reject, run
from tests.support.leads import assign, briefs, cast, landed, leads, part, settle, writes

BRANCH = "holdco/T-0001-work"


def revise(holding, text="More", label="T-0001"):
    holding.cli("task", "revise", label, text)
    holding.run()
    holding.cli("check")


def done(holding, *options):
    holding.script(
        *(writes("Work", f"{step}.md", step=step) for step in (1, 2, 3)), writes("Next", "next.md")
    )
    holding.add("Work", *options)
    holding.run()


@pytest.mark.parametrize("route", ["direct", "planned"])
def test_work_is_revised_twice_from_what_the_folder_holds_now(holding, route):
    done(holding, "--route", route, "--check", "@exists 1.md")
    holding.work("1.md").write_text("mine")
    revise(holding)
    revise(holding, "And more")
    assert landed(holding) == {"1.md": "mine", "2.md": "text\n", "3.md": "text\n"}
    assert len(briefs(holding, "review")) == len(holding.events("checks_passed")) == 3
    assert len(briefs(holding, "verify")) == (3 if route == "planned" else 0)
    assert holding.states() == ["done"] and holding.budget(dimension="tasks")["spent"] == 1


def test_a_follower_that_has_not_started_waits_for_the_revision(holding, checkout):
    done(holding, "--route", "direct")
    add(holding, "Next", options=["--after", "T-0001"])
    revise(holding)
    assert checkout.show("holdco/T-0002-next", "2.md") == "text"


@pytest.mark.parametrize("fate", ["merged", "deleted", "rebased"])
def test_work_is_revised_whatever_has_become_of_its_branch(holding, checkout, fate):
    done(holding, "--route", "direct")
    checkout.commit("Meanwhile", {"other.md": "other"})
    if fate == "merged":
        checkout.git("merge", "--no-edit", BRANCH)
    if fate == "rebased":
        checkout.git("rebase", "main", BRANCH)
        checkout.git("switch", "main")
    else:
        checkout.git("branch", "-D", BRANCH)
    revise(holding)
    proposed = checkout.git("diff", "--name-only", f"main...{BRANCH}").split()
    assert proposed == (["2.md"] if fate == "merged" else ["1.md", "2.md"])
    assert checkout.branches() == [BRANCH]
    assert "other.md" not in briefs(holding, "review")[-1]


def test_the_digest_tells_a_revision_from_the_first_shipment(holding):
    done(holding, "--route", "direct")
    revise(holding)
    digest = holding.cli("digest")
    assert (digest.count("site: Work"), digest.count("Work (since reopened)")) == (2, 1)


def test_a_teams_lead_gives_out_the_revision(holding):
    holding.script(
        run("lead", assign(part("Second")), step=2, attempt=1),
        *leads("Whole", assign(part("First"))),
        writes("First", "1.md"),
        writes("Second", "2.md"),
    )
    holding.add("Whole", "--route", "team")
    holding.run()
    assert "Revise that" in holding.cli("task", "revise", "T-0002", "More", status=1)
    revise(holding)
    assert landed(holding).keys() == {"1.md", "2.md"} and cast(holding)[-1] == "reviewer:review"


def test_a_workflows_founder_is_asked_again_and_a_return_undoes_nothing_that_landed(holding):
    stages = [{"name": "draft"}, {"name": "sign", "by": "founder", "instructions": "Sign?"}]
    holding.put("workflows/letter.toml", {"stages": stages, "return_to": "draft"})
    done(holding, "--route", "letter")
    settle(holding)
    holding.script(writes("*", "3.md", step=3), run("review", reject(), attempt=2))
    revise(holding)
    assert "3.md" not in landed(holding)
    for _ in range(3):
        settle(holding)
    assert holding.states() == ["done"] and landed(holding).keys() == {"1.md", "3.md"}


def test_only_done_work_is_revised_and_only_with_words(holding):
    add(holding, "Work")
    assert "holdco note" in holding.cli("task", "revise", "T-0001", "More", status=1)
    holding.run()
    assert "Say what to change" in holding.cli("task", "revise", "T-0001", " ", status=1)
    holding.cli("direction", "close", "site", "--yes")
    assert "closed" in holding.cli("task", "revise", "T-0001", "More", status=1)
