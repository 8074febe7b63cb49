"""`task take` and `task return`, in a repository and in a work folder."""

from pathlib import Path

import pytest

from holdco.company import lending
from holdco.runtime.desk import Desk
from holdco.runtime.software.by_hand import lent_folder
from tests.support.cards import add
from tests.support.holding import FILES, accept, call, eventually, plan, reject, result, run, write
from tests.support.leads import assign, briefs, cast, hand_in, leads, only_card, part, settle, writes
from tests.support.repositories import Checkout, work_on

ASKS = call("ask_founder", question="Which colour?")


class Place:
    """Where `site` lands its work."""

    def __init__(self, holding, checkout):
        self.holding, self.checkout = holding, checkout
        self.set()

    def set(self, **keys):
        if self.checkout:
            work_on(self.holding, self.checkout, **keys)
        else:
            self.holding.direction(capabilities=[*FILES, "run_command(*)"], **keys)

    def landed(self, path):
        if not self.checkout:
            return self.holding.work(path).read_text().strip() if self.holding.work(path).exists() else None
        branch = self.checkout.branches()[-1]
        return self.checkout.show(branch, path) if self.checkout.git("ls-tree", branch, path) else None


@pytest.fixture(params=["repository", "folder"])
def place(request, tmp_path, holding):
    return Place(holding, Checkout(tmp_path.resolve() / "shop") if request.param == "repository" else None)


def take(holding, label="T-0001"):
    return Path(holding.cli("task", "take", label).strip())


def by_hand(holding, files, label="T-0001"):
    folder = take(holding, label)
    for path, text in files.items():
        (folder / path).write_text(text)
    said = holding.cli("task", "return", label)
    holding.run()
    holding.cli("check")
    return said


def waits_for_acceptance(holding, *options):
    holding.script(writes("*", "page.md", step=1))
    add(holding, "Work", options=["--accept", *options])
    holding.run()


def test_a_change_at_acceptance_is_checked_reviewed_and_asked_about_again(holding, place):
    waits_for_acceptance(holding, "--write", "page.md", "--check", "touch litter")
    first = only_card(holding)["id"]
    by_hand(holding, {"outside.md": "mine"})
    assert only_card(holding)["id"] != first and "+mine" in briefs(holding, "review")[1]
    assert len(holding.events("checks_passed")) == 2
    settle(holding)
    assert [place.landed(each) for each in ("page.md", "outside.md", "litter")] == ["text", "mine", None]
    assert "T-0001" in holding.cli("digest") and "task_given_back" not in holding.cli("log")


def test_a_return_with_no_change_costs_no_run(holding, place):
    waits_for_acceptance(holding)
    assert "changed nothing" in by_hand(holding, {"page.md": "text\n"})
    settle(holding)
    assert holding.states() == ["done"] and cast(holding) == ["executor:execute", "reviewer:review"]


def test_an_untouched_run_goes_on_and_asks_its_question_again(holding, place):
    holding.script(run("execute", write("half.md"), ASKS, write("rest.md"), result()))
    add(holding, "Work")
    holding.run()
    assert (take(holding) / "half.md").exists() and not holding.cards()
    by_hand(holding, {})
    settle(holding)
    assert place.landed("half.md") == place.landed("rest.md") == "text"
    assert cast(holding) == ["executor:execute", "reviewer:review"]


def test_a_note_reaches_a_run_that_was_under_way(holding):
    holding.script(run("execute", write("half.md"), ASKS, result()))
    add(holding, "Work")
    holding.run()
    take(holding)
    holding.cli("task", "return", "T-0001", "--note", "Make it blue")
    holding.run()
    assert "Make it blue" in briefs(holding, "execute")[-1]


def test_a_rejected_attempt_does_not_become_the_founders_work(holding, place):
    place.set(rules={"attempts_per_step": 1})
    holding.script(writes("*", "bad.md"), run("verify", reject()))
    holding.add("Work")
    holding.run()
    assert not (take(holding) / "bad.md").exists()
    by_hand(holding, {})
    assert only_card(holding)["kind"] == "stuck" and "reviewer:review" not in cast(holding)


def test_a_step_done_by_hand_meets_its_verifier_and_survives_a_rejection(holding, place):
    holding.script(
        run("plan", plan("One", "Two")),
        run("execute", write("half.md"), ASKS, result(), step=1, attempt=1),
        run("verify", reject("Unfinished."), step=1, attempt=1),
        writes("*", "one.md", step=1),
    )
    holding.add("Work")
    holding.run()
    by_hand(holding, {"mine.md": "mine"})
    assert "by hand" in briefs(holding, "verify")[0] and len(briefs(holding, "verify")) == 3
    assert (place.landed("mine.md"), place.landed("one.md")) == ("mine", "text")


@pytest.mark.parametrize("asked_at", ["stage", "acceptance"])
def test_a_workflows_code_stage_judges_what_was_changed_after_it(holding, place, asked_at):
    stages = [{"name": "draft"}, {"name": "lint", "by": "code", "command": "! grep -q BAD page.md"}]
    stages += [{"name": "sign", "by": "founder", "instructions": "Sign?"}] * (asked_at == "stage")
    holding.put("workflows/letter.toml", {"stages": stages})
    holding.script(writes("*", "page.md"))
    holding.add("Work", "--route", "letter", *["--accept"] * (asked_at == "acceptance"))
    holding.run()
    by_hand(holding, {"page.md": "BAD", "mine.md": "mine"})
    assert len(holding.events("step_rejected")) == 1
    settle(holding)
    assert (place.landed("page.md"), place.landed("mine.md")) == ("text", "mine")


def test_a_workflows_role_still_does_its_stage(holding):
    holding.put(
        "workflows/letter.toml",
        {"stages": [{"name": "draft", "outputs": {"page": "file"}}, {"name": "send"}]},
    )
    holding.script(
        run("execute", write("page.md"), hand_in(page="page.md"), step=1),
        run("execute", ASKS, result(), step=2, attempt=1),
        writes("*", "sent.md", step=2),
    )
    holding.add("Work", "--route", "letter")
    holding.run()
    by_hand(holding, {"page.md": "mine"})
    assert holding.work("sent.md").exists() and holding.work("page.md").read_text() == "mine"


def test_a_change_to_the_canon_is_shown_on_a_new_card(holding, place):
    place.set(canon=["page.md"])
    holding.script(writes("*", "page.md"))
    add(holding, "Work")
    holding.run()
    first = only_card(holding)
    by_hand(holding, {"page.md": "mine"})
    second = only_card(holding)
    assert first["kind"] == second["kind"] == "canon" and first["id"] != second["id"]
    settle(holding)
    assert place.landed("page.md") == "mine"


def test_a_task_with_no_money_waits_for_it_again(holding, place):
    waits_for_acceptance(holding)
    holding.cli("budget", "set", "site", f"calls={holding.budget(dimension='calls')['spent']}")
    by_hand(holding, {"mine.md": "one"})
    assert only_card(holding)["kind"] == "budget"
    by_hand(holding, {"mine.md": "two"})
    holding.cli("budget", "set", "site", "calls=50")
    holding.run()
    settle(holding)
    assert place.landed("mine.md") == "two"


def test_a_part_is_lent_and_its_whole_only_once_the_parts_have_ended(holding, place):
    holding.script(*leads("Whole", assign(part("Piece"))), run("execute", write("half.md"), ASKS, result()))
    holding.add("Whole", "--route", "team", "--accept")
    holding.run()
    assert "Take one of those" in holding.cli("task", "take", "T-0001", status=1)
    by_hand(holding, {"piece.md": "piece"}, "T-0002")
    by_hand(holding, {"whole.md": "whole"})
    settle(holding)
    assert (place.landed("piece.md"), place.landed("whole.md")) == ("piece", "whole")


def test_a_pilots_reference_is_accepted_as_the_founder_left_it(holding, place):
    holding.script(writes("Reference*", "page.md"))
    add(holding, "Work", options=["--pilot"])
    holding.run()
    by_hand(holding, {"page.md": "mine"})
    settle(holding)
    assert holding.states()[0] == "done" and place.landed("page.md") == "mine"


def test_what_committing_would_destroy_or_wrongly_take_in_is_refused(holding):
    waits_for_acceptance(holding)
    folder = take(holding)
    for path in (".git/HEAD", "env/pyvenv.cfg", "web/node_modules/left/index.js"):
        (folder / path).parent.mkdir(parents=True)
        (folder / path).write_text("x")
    (folder / "link").symlink_to(holding.root)
    said = holding.cli("task", "return", "T-0001", status=1)
    assert ".git, env, link" in said and "web/node_modules cannot" in said and (folder / ".git/HEAD").exists()

    (folder / ".git").rename(holding.root.parent / "moved")
    (folder / "link").unlink()
    (folder / ".gitignore").write_text("env\nweb\n")
    assert "git ignores them: env/pyvenv.cfg" in holding.cli("task", "return", "T-0001")


def test_done_work_is_lent_as_its_branch_stands_and_lands_there(holding, checkout):
    holding.script(writes("*", "page.md"))
    add(holding, "Work")
    holding.run()
    checkout.git("switch", "holdco/T-0001-work")
    checkout.commit("In the checkout", {"theirs.md": "theirs"})
    checkout.git("switch", "main")
    assert (take(holding) / "theirs.md").exists()
    by_hand(holding, {"mine.md": "mine"})
    assert checkout.git("diff", "--name-only", "main", *checkout.branches()).split() == [
        "mine.md",
        "page.md",
        "theirs.md",
    ]
    assert holding.states() == ["done"] and len(briefs(holding, "review")) == 2


def test_work_that_has_landed_in_the_folder_is_not_lent(holding):
    holding.script(writes("*", "page.md"))
    add(holding, "Work")
    assert "no files yet" in holding.cli("task", "take", "T-0001", status=1)
    holding.run()
    assert "edit them there" in holding.cli("task", "take", "T-0001", status=1)
    assert "not with you" in holding.cli("task", "return", "T-0001", status=1)
    assert holding.states() == ["done"]


def test_a_task_that_has_just_been_revised_lends_what_has_landed(holding, place):
    holding.script(writes("*", "page.md", step=1))
    add(holding, "Work")
    holding.run()
    landed = place.landed("page.md")
    holding.cli("task", "revise", "T-0001", "Add a page on mould")
    assert (take(holding) / "page.md").read_text().strip() == landed
    by_hand(holding, {"mould.md": "mine"})
    assert (place.landed("page.md"), place.landed("mould.md")) == (landed, "mine")
    assert holding.states() == ["done"]


def test_changes_outlast_a_pause_and_being_taken_again(holding, place):
    waits_for_acceptance(holding)
    (take(holding) / "mine.md").write_text("mine")
    holding.cli("pause")
    holding.cli("task", "return", "T-0001")
    holding.run()
    assert (take(holding) / "mine.md").exists()
    holding.cli("resume")
    by_hand(holding, {})
    settle(holding)
    assert place.landed("mine.md") == "mine"


@pytest.mark.parametrize("ending", [("task", "cancel", "T-0001"), ("direction", "close", "site", "--yes")])
def test_changes_outlast_the_end_of_their_task(holding, ending):
    waits_for_acceptance(holding)
    (mine := take(holding) / "mine.md").write_text("mine")
    holding.cli(*ending)
    holding.run()
    assert str(mine.parent) in holding.cli("task", "take", "T-0001", status=1)
    assert mine.read_text() == "mine"
    holding.cli("check")


def test_a_command_in_flight_ends_first_and_a_killed_runtime_loses_nothing(holding, place):
    command = call(
        "run_command",
        command="touch begun; until [ -e go ]; do sleep 0.05; done; rm begun go; echo x > late.md",
    )
    holding.script(run("execute", command, write("never.md"), result()), run("review", accept()))
    add(holding, "Work")
    files = holding.workspace.worktrees / "T-0001/files"
    with holding.running(), Desk(holding.workspace) as desk:
        eventually((files / "begun").exists)
        desk.act(lending.take, 1)
        assert lent_folder(desk, 1) is None
        (files / "go").touch()
        assert (take(holding) / "late.md").exists()
        (files / "mine.md").write_text("mine")
    holding.run()
    by_hand(holding, {})
    assert [place.landed(each) for each in ("late.md", "mine.md", "never.md")] == ["x", "mine", None]


def test_a_runtime_that_dies_before_letting_go_lends_only_what_its_role_might_change(holding):
    holding.direction(capabilities=[*FILES, "run_command(*)"])
    holding.script(run("execute", call("run_command", command="touch barred begun; sleep 60"), result()))
    add(holding, "Work", options=["--protect", "barred"])
    with Desk(holding.workspace) as desk:
        with holding.running():
            eventually((holding.workspace.worktrees / "T-0001/files/begun").exists)
            desk.act(lending.take, 1)
        assert [each.name for each in lent_folder(desk, 1).iterdir()] == ["begun"]


def test_a_change_inside_a_submodule_is_refused(holding, checkout, tmp_path):
    checkout.git("submodule", "add", Checkout(tmp_path / "library").folder, "library")
    checkout.git("commit", "-m", "Add a submodule")
    waits_for_acceptance(holding)
    (take(holding) / "library/README.md").write_text("mine")
    assert "library/README.md cannot be committed" in holding.cli("task", "return", "T-0001", status=1)
