import sqlite3
import subprocess
import tarfile
from contextlib import closing

import docx
import pytest

from holdco.tools.sandbox import NoSandbox
from tests.support.holding import FILES, call, result, run, write
from tests.support.leads import assign, errors, leads, only_card, part
from tests.support.shop import HELD, Shop

MARK = "passport-4509-zq7"


def reads(path="people/list.csv", purpose="To address the letter"):
    return call("read_personal_data", path=path, purpose=purpose)


@pytest.fixture
def clinic(holding):
    holding.direction(personal_data=["people/**", "inbox/**"], capabilities=[*FILES, "run_command(*)"])
    holding.put("directions/site/work/people/list.csv", f"name,passport\nA,{MARK}\n")
    holding.put("directions/site/work/notes.md", "ordinary\n")
    return holding


def does(holding, *turns, title="A task", options=(), summary="Done."):
    holding.script(run("execute", *turns, result(summary)))
    label = holding.add(title, "--route", "direct", *options)
    holding.run()
    return label


def holders(holding):
    """Each file of holdco's own that has the mark, byte for byte."""
    own = [*holding.workspace.state.glob("store.db*"), *holding.workspace.office.rglob("*")]
    return [file.name for file in own if file.is_file() and MARK.encode() in file.read_bytes()]


def test_no_other_tool_check_or_diff_shows_personal_data(clinic):
    clinic.work("alias.csv").symlink_to("people/list.csv")
    label = does(
        clinic,
        call("read_file", path="people/list.csv"),
        call("read_file", path="alias.csv"),
        call("edit_file", path="people/list.csv", old="name", new="who"),
        call("search_files", pattern="passport"),
        call("run_command", command="cat notes.md people/list.csv alias.csv; cp people/list.csv copy.csv"),
        call("delete_file", path="people/list.csv"),
        options=("--check", "cat people/* > /dev/stderr; true"),
    )
    told = [text for text, _ in clinic.tool_results(label)]
    assert all("is personal data" in text for text in told[:3])
    assert told[3].startswith("No match") and "ordinary" in told[4]
    assert clinic.states() == ["done"] and not holders(clinic) and not clinic.work("copy.csv").exists()
    assert clinic.json("personal", "list") == []


def test_the_founders_own_checks_do_not_see_it_either(clinic):
    does(clinic, options=("--check", "cat notes.md people/list.csv; false"))
    assert "ordinary" in only_card(clinic)["facts"] and not holders(clinic)


def test_with_no_sandbox_no_command_runs_whatever_the_founder_has_allowed(clinic, monkeypatch):
    async def none(_):
        return NoSandbox("There is none.", "Install one.")

    monkeypatch.setattr("holdco.runtime.services.Services.find_sandbox", none)
    clinic.mandate(top={"unconfined": "everything"})
    does(clinic, call("run_command", command="cat people/list.csv"))
    assert "alone can hide personal data" in clinic.task()["waiting_on"] and not holders(clinic)


def test_each_reading_needs_a_purpose_and_a_grant_and_is_journalled_and_listed(clinic):
    clinic.mandate(exclusions=["read_file(people/staff.csv)"])
    clinic.put("directions/site/work/people/staff.csv", "barred")
    wrong = (
        reads(purpose=" ."),
        reads("people/staff.csv"),
        reads("notes.md"),
        reads("people/none"),
        reads("../x"),
    )
    label = does(clinic, *wrong, reads("people", "To find the list"), reads())
    *_, (listing, _), (text, _) = clinic.tool_results(label)
    assert listing == "people/list.csv" and MARK in text and len(errors(clinic)) == len(wrong)
    assert [(each["role"], each["path"], each["purpose"]) for each in clinic.json("personal", "list")] == [
        ("executor", "people", "To find the list"),
        ("executor", "people/list.csv", "To address the letter"),
    ]
    assert len(clinic.events("personal_data_read")) == 2
    assert "To address the letter" in clinic.cli("personal", "list", "site")


def test_a_document_in_the_inbox_is_not_attached_and_is_read_for_a_purpose(clinic):
    clinic.direction(
        personal_data=["inbox/**"], triggers={"forms": {"inbox": "inbox", "task": {"title": "File it"}}}
    )
    (inbox := clinic.work().parent / "inbox").mkdir()
    form = docx.Document()
    form.add_paragraph(MARK)
    form.save(inbox / "form.docx")
    clinic.script(run("execute", reads("inbox/form.docx"), result()))
    clinic.run()
    runs = clinic.json("task", "show", "T-0001", "--runs")["runs"]
    assert [each["duty"] for each in runs if MARK in str(each["messages"])] == ["execute"]
    assert not any(MARK in str(each["messages"][0]) for each in runs)
    clinic.cli("personal", "purge", "site", "--yes")
    assert not holders(clinic)


def test_a_purge_takes_the_text_from_every_task_that_was_told_and_keeps_the_chain(clinic):
    clinic.mandate(actions={"post": {"command": ["true"], "params": {"text": "string"}}})
    clinic.direction(personal_data=["people/**"], capabilities=[*FILES, "post"])
    kept = does(clinic, write("kept.md"), title="Unrelated")
    lesson = [{"scope": "direction", "text": f"A has {MARK}"}]
    asks = call("ask_founder", question=f"Is {MARK} valid?")
    clinic.script(
        *leads("Whole", assign(part("Reader"))),
        run(
            "execute",
            *(reads(), asks, call("post", text=MARK), call("submit_result", summary=MARK, remember=lesson)),
            task="Reader",
        ),
    )
    clinic.add("Whole", "--route", "team")
    for _ in ("question", "action"):
        clinic.run()
        clinic.cli("card", "approve", only_card(clinic)["id"], "--note", f"Yes, {MARK}")
    clinic.run()
    later = does(clinic, title="Recalls it")
    assert MARK in str(clinic.json("task", "show", later, "--runs"))
    head, spent = clinic.cli("log", "verify").split()[-1], clinic.budget(dimension="tokens")
    assert "--yes" in clinic.cli("personal", "purge", "site", status=1) and holders(clinic)

    with closing(sqlite3.connect(clinic.workspace.store)) as cockpit:  # it keeps the write-ahead log alive
        cockpit.execute("SELECT 1 FROM holding").fetchall()
        said = clinic.cli("personal", "purge", "site", "--yes")
        assert not holders(clinic)
    assert "personal data: T-0003." in said and "told of those: T-0002, T-0004." in said
    assert clinic.cli("log", "verify", "--against", head) and clinic.budget(dimension="tokens") == spent
    assert [task["title"] for task in clinic.json("task", "list") if task["title"] != "[purged]"] == [
        "Unrelated"
    ]
    assert clinic.tool_results(kept) and "Done." in clinic.cli("task", "show", kept, "--runs")
    (access,) = clinic.json("personal", "list")
    assert access["is_purged"] and access["purpose"] == "To address the letter"
    for words in ("check", "log", "task show T-0003 --runs", "card show Q-002", "decision list", "status"):
        clinic.cli(*words.split())
    assert clinic.task(does(clinic, title="Afterwards", options=("--after", "T-0003")))["state"] == "done"
    clinic.cli("direction", "close", "site", "--yes")
    clinic.cli("purge", "site", "--yes")
    clinic.cli("log", "verify")


def test_a_purge_excuses_no_other_missing_text(clinic):
    does(clinic, reads())
    does(clinic, title="Unrelated")
    clinic.cli("personal", "purge", "site", "--yes")
    with closing(sqlite3.connect(clinic.workspace.store)) as store, store:
        store.execute("DELETE FROM artifacts WHERE body = CAST('Unrelated' AS BLOB)")
    assert "is missing" in clinic.cli("log", "verify", status=1)


def test_a_reader_waits_while_a_task_that_was_told_of_it_is_unfinished(clinic):
    reader = does(clinic, reads(), summary=MARK)
    follower = does(clinic, call("ask_founder", question="Go on?"), options=("--after", reader))
    assert "Not everything is purged" in clinic.cli("personal", "purge", "site", "--yes", status=1)
    assert not clinic.events("personal_data_purged")
    clinic.cli("task", "cancel", follower)
    clinic.cli("personal", "purge", "site", "--yes")
    assert not holders(clinic)


def test_one_task_can_be_purged_alone_and_its_purpose_later(clinic):
    first, _ = does(clinic, reads(purpose=f"For {MARK}")), does(clinic, reads("people", "To count them"))
    clinic.cli("personal", "purge", "site", "--task", first, "--yes")
    assert [each["is_purged"] for each in clinic.json("personal", "list")] == [True, False] and holders(
        clinic
    )
    clinic.cli("personal", "purge", "site", "--task", first, "--purposes", "--yes")
    assert [each["purpose"] for each in clinic.json("personal", "list")] == ["[purged]", "To count them"]
    assert not holders(clinic) and clinic.cli("log", "verify")


def test_backups_that_hold_purged_text_are_named_and_replaced(clinic, tmp_path):
    before, after = tmp_path / "before.tar.gz", tmp_path / "after.tar.gz"

    def holds_it():
        with tarfile.open(after) as archive:
            return MARK.encode() in archive.extractfile(".holdco/store.db").read()

    clinic.cli("backup", before)
    does(clinic, reads())
    clinic.cli("backup", after)
    said = clinic.cli("personal", "purge", "site", "--yes")
    assert f"{after.name} still holds" in said and before.name not in said and holds_it()
    assert "Replaced" in clinic.cli("personal", "purge", "site", "--replace-backups", "--yes")
    assert not holds_it() and "backup" not in clinic.cli("personal", "purge", "site", "--yes")


def test_a_conversation_about_a_reader_is_purged_with_it(clinic):
    reader = does(clinic, reads(), summary=MARK)
    clinic.script(run("answer", call("submit_answer", answer=f"It is {MARK}.")))
    clinic.cli("ask", "site", "Which passport?")
    clinic.cli("ask", "site", "Thanks.")
    assert f"data: {reader}.\nPurged the tasks that were told of those: T-0002, T-0003." in clinic.cli(
        "personal", "purge", "site", "--yes"
    )
    assert not holders(clinic) and clinic.cli("ask", "site", "And now?")


def test_a_repositorys_history_and_what_is_copied_in_show_none_of_it(clinic, tmp_path):
    (repo := tmp_path / "repo" / "people").mkdir(parents=True)
    (repo / "list.csv").write_text(MARK)
    (repo.parent / "notes.md").write_text("ordinary")
    for words in ("init -b main", "add .", "-c user.name=F -c user.email=f@example.com commit -m Start"):
        subprocess.run(["git", *words.split()], cwd=repo.parent, check=True, capture_output=True)
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=repo.parent, text=True).strip()
    (repo.parent / "local.vcf").write_text(MARK)
    keys = {"copy_in": ["local.vcf"], "capabilities": [*FILES, "run_command(*)"]}
    clinic.direction("app", repo=str(repo.parent), personal_data=["people/**", "*.vcf"], **keys)
    looks = call("git_diff", commit=commit), call("git_blame", path="people/list.csv")
    clinic.script(run("execute", *looks, call("run_command", command="cat notes.md local.vcf"), result()))
    clinic.add("Look", "--route", "direct", to="app")
    clinic.run()
    (diff, _), (blame, _), (output, _) = clinic.tool_results()
    assert "ordinary" in output
    assert "ordinary" in diff and "content hidden" in diff and "is personal data" in blame
    assert not holders(clinic)


def test_a_built_in_check_quotes_none_of_it(clinic):
    does(clinic, options=("--check", "@lacks people/list.csv passport-.*"))
    assert clinic.states() == ["blocked"] and not holders(clinic)


def test_a_command_works_beside_thousands_of_personal_files_and_scattered_ones(clinic):
    clinic.direction(personal_data=["people/**", "*.vcf"], capabilities=[*FILES, "run_command(*)"])
    for number in range(2000):
        clinic.work(f"people/{number}.txt").write_text(MARK)
    clinic.put("directions/site/work/cards/A.VCF", MARK)
    does(clinic, call("run_command", command="grep -r passport . ; echo made > cards/index.md"))
    assert clinic.work("cards/index.md").read_text() == "made\n" and not holders(clinic)


@pytest.mark.parametrize("glob", ["work/people/**", "directions/site/work/people/**"])
def test_a_glob_that_starts_further_out_guards_the_files_too(clinic, glob):
    clinic.direction(personal_data=[glob], capabilities=[*FILES, "run_command(*)"])
    does(clinic, call("read_file", path="people/list.csv"), call("run_command", command="cat people/*"))
    assert len(errors(clinic)) == 2 and not holders(clinic)


@pytest.mark.parametrize("path", ["work/people/list.csv", "inbox/done/form.txt"])
def test_a_personal_file_is_not_attached_to_a_task(clinic, path):
    clinic.put(f"directions/site/{path}", MARK)
    with_file = ("--attach", str(clinic.work().parent / path))
    assert "is personal data" in clinic.cli("task", "add", "site", "File it", *with_file, status=1)
    assert not holders(clinic)


def test_a_purge_takes_what_a_failing_server_said_of_a_call(clinic, tmp_path):
    Shop(clinic, tmp_path).install().classed(look="read")
    clinic.direction(personal_data=["people/**"], capabilities=HELD)
    assert "holds tools of shop" in " ".join(clinic.cli("check").split())
    does(clinic, reads(), call("shop__look", item="complain", who=MARK))
    assert MARK in clinic.events("server_failed")[0]["text"]
    clinic.cli("personal", "purge", "site", "--yes")
    assert not holders(clinic) and clinic.cli("log", "verify")


def test_a_purge_takes_the_call_that_the_card_of_a_repeat_quoted(clinic):
    params = {"number": "string", "who": "string"}
    post = {"command": ["true"], "params": params, "unique": ["number"], "class": "reversible"}
    clinic.mandate(actions={"post": post})
    clinic.direction(personal_data=["people/**"], capabilities=[*FILES, "post"])
    does(clinic, reads(), call("post", number="1", who=MARK))
    does(clinic, call("post", number="1", who="B"), title="Again")
    assert MARK in str(only_card(clinic))
    clinic.cli("task", "cancel", "T-0002")
    clinic.cli("personal", "purge", "site", "--yes")
    assert not holders(clinic)


def test_a_purge_takes_what_a_lead_told_its_temporary_roles_and_teams(clinic):
    terms = {"reason": MARK, "capabilities": FILES, "lifetime_hours": 1}
    role = call("create_role", name="clerk", duty="execute", instructions=f"Serve {MARK}", **terms)
    team = call("create_team", name="desk", goal=f"Help {MARK}", usd=0.1, **terms)
    clinic.script(*leads("Whole", reads(), role, team, assign(part("Serve"))))
    clinic.add("Whole", "--route", "team")
    clinic.run()
    assert not errors(clinic) and clinic.states() == ["done", "done"]
    clinic.cli("personal", "purge", "site", "--yes")
    assert not holders(clinic) and clinic.cli("log", "verify")
