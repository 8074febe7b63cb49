from tests.support.holding import call, plan, reject, result, run, write


def test_what_file_tools_change_lands_wherever_a_link_leads(holding):
    for path in ("docs/deep/a.md", "notes/old.md", "notes/kept.md"):
        holding.put(f"directions/site/work/{path}", "old\n")
    holding.work("shortcut").symlink_to("docs/deep")
    holding.work("notes/link").symlink_to("../docs/deep/a.md")
    holding.script(
        run("plan", plan("One", "Two", "Three")),
        run("execute", write("shortcut/b.md", "new\n"), result(), step=1),
        run("execute", call("edit_file", path="notes/link", old="old", new="new"), result(), step=2),
        run("execute", call("delete_file", path="notes/link"), result(), step=3),
    )
    holding.add()
    holding.run()
    assert [holding.work(f"docs/deep/{name}.md").read_text() for name in "ab"] == ["new\n", "new\n"]
    assert sorted(file.name for file in holding.work("notes").iterdir()) == ["kept.md", "old.md"]


def test_what_a_failed_run_wrote_is_gone_before_the_next_attempt(holding):
    gives_up = [{"text": "No."}] * 3
    holding.script(
        run("execute", write("docs/stray.md"), *gives_up, attempt=1),
        run("execute", write("docs/rejected.md"), result(), attempt=2),
        run("verify", reject(), attempt=2),
        run("execute", write("docs/right.md"), result()),
    )
    holding.add()
    holding.run()
    assert [file.name for file in holding.work("docs").iterdir()] == ["right.md"]
