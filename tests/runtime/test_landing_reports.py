from tests.support.holding import call, result, run, write


def test_a_done_task_says_which_files_it_changed_or_that_it_changed_none(holding):
    holding.script(run("execute", write("docs/a.md"), result(), task="Write"))
    holding.add("Write")
    holding.add("Think")
    holding.run()
    assert holding.task("T-0001")["landed"] == "it changed docs/a.md in directions/site/work/"
    assert "it changed no file" in holding.cli("task", "show", "T-0002")


def test_the_journal_names_a_file_that_is_kept_from_roles(holding, monkeypatch):
    monkeypatch.setenv("BLOG_TOKEN", "tok-0123456789")
    holding.direction(secrets={"TOKEN": {"env": "BLOG_TOKEN"}})
    holding.put("directions/site/work/settings.ini", "token=tok-0123456789\n")
    holding.script(run("execute", call("list_files"), result()))
    holding.add()
    holding.add()
    holding.run()
    assert [entry["text"] for entry in holding.events("files_left_out")] == ["settings.ini"]


def test_resuming_the_holding_names_a_direction_that_stays_paused(holding):
    holding.cli("direction", "pause", "site")
    assert "site is still paused" in holding.cli("resume")
