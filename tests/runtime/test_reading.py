"""Documents through the runtime, with scripted roles."""

import asyncio

import pytest

from holdco.runtime import inboxes
from holdco.runtime.dispatcher import Runtime
from holdco.runtime.lock import try_lock
from holdco.runtime.services import Ports
from holdco.text import as_data
from tests.support.documents import pdf, saved, scan, word, workbook
from tests.support.holding import FILES, SCRIPTED, accept, call, plan, result, run


def drop(holding, files, task=None, **direction):
    holding.direction(
        triggers={"in": {"inbox": "inbox", "task": {"title": "Post", **(task or {})}}}, **direction
    )
    (inbox := holding.root / "directions/site/inbox").mkdir()
    for name, raw in files.items():
        (inbox / name).write_bytes(raw)
    holding.cli("status")
    with try_lock(holding.workspace):
        ports = Ports(inbox_quiet_seconds=0.01, watches_files=False)
        asyncio.run(Runtime(holding.workspace, ports).run(until_idle=True))
    return inbox


def messages(holding, duty, kind):
    runs = (each for each in holding.json("task", "show", "T-0001", "--runs")["runs"] if each["duty"] == duty)
    return [message[1:] for each in runs for message in each["messages"] if message[0] == kind]


@pytest.mark.parametrize("sees_pictures", [True, False])
def test_the_executor_the_verifier_and_the_checks_all_read_an_inboxs_scan(holding, tmp_path, sees_pictures):
    raw = saved(scan("Invoice 42", "Total to pay 1,250.50"), "pdf")
    holding.mandate(model=SCRIPTED | {"sees_pictures": sees_pictures})
    holding.script(
        run("plan", plan("Read it", "Post it")),
        run("execute", call("read_file", path="attachment:bill 1.pdf"), result()),
        run("verify", call("read_attachment", name="bill 1.pdf"), accept()),
    )
    checks = [
        "@matches attachment:* 'pay 1,250.50'",
        f'test "$(wc -c < "$HOLDCO_ATTACHMENTS/bill 1.pdf")" -eq {len(raw)}',
        'grep -q "Invoice 42" "$HOLDCO_ATTACHMENT_TEXTS/bill 1.pdf.txt"',
        '! touch "$HOLDCO_ATTACHMENTS/new"',
    ]
    inbox = drop(holding, {"bill 1.pdf": raw}, {"checks": checks})
    assert holding.states() == ["done"]
    assert (inbox / "done/bill 1.pdf").read_bytes() == raw
    for duty in ("execute", "verify"):
        assert "Attachment bill 1.pdf" in messages(holding, duty, "said")[0][0]
        _, text, is_error, *pictures = messages(holding, duty, "result")[0]
        assert (is_error, len(pictures), "1,250.50" in text) == (False, sees_pictures, not sees_pictures)


def test_a_damaged_document_fails_alone_and_slow_ones_keep_their_order(holding, monkeypatch):
    monkeypatch.setattr(inboxes, "PATIENCE_SECONDS", 0.001)
    files = {"a.docx": word("One"), "b.pdf": b"%PDF-1.7 and no more", "c.csv": b"x,y\n1,2\n"}
    inbox = drop(holding, files, {"route": "direct"})
    assert [task["title"] for task in holding.json("task", "list")] == ["Post: a.docx", "Post: c.csv"]
    assert [each["text"] for each in holding.events("inbox_refused")] == [
        "inbox/b.pdf is damaged or incomplete, and cannot be read"
    ]
    assert (inbox / "failed/b.pdf").exists()


def test_an_inboxs_personal_data_is_named_and_not_stored(holding):
    drop(holding, {"cv.pdf": pdf("Born in Tartu")}, {"route": "direct"}, personal_data=["inbox/**"])
    assert "inbox/cv.pdf has arrived. It is personal data" in messages(holding, "execute", "said")[0][0]
    assert not any(b"Tartu" in each.read_bytes() for each in holding.workspace.state.glob("store.db*"))


def test_documents_among_the_files_are_read_in_parts_as_data_and_within_the_grant(holding):
    holding.direction(capabilities=["read_file(open/**)", FILES[1]])
    files = {
        "open/a.docx": word("One", "Two"),
        "open/b.pdf": b"%PDF-1.4",
        "open/c.csv": b"a;b",
        "d.pdf": pdf("No"),
    }
    for name, raw in files.items():
        holding.work(name).parent.mkdir(parents=True, exist_ok=True)
        holding.work(name).write_bytes(raw)
    reads = [call("read_file", path=name, lines=1) for name in files]
    holding.script(run("execute", *reads, call("read_file", path="open/a.docx", first_line=3), result()))
    holding.add("Read", "--route", "direct")
    holding.run()
    start, damaged, table, closed, rest = holding.tool_results()
    assert start == (as_data("open/a.docx", "One") + "\n[It goes on at first_line=2.]", False)
    assert damaged == ("open/b.pdf is damaged or incomplete, and cannot be read.", True)
    assert table == (as_data("open/c.csv", "a;b"), False)
    assert closed[1] and "read_file" in closed[0]
    assert rest == (as_data("open/a.docx", "Two") + "\n[The end.]", False)
    assert holding.states() == ["done"]


@pytest.mark.parametrize(("total", "passes"), [(12, True), (13, False)])
def test_an_attached_workbook_is_summed_by_a_check(holding, tmp_path, total, passes):
    (file := tmp_path / "a.xlsx").write_bytes(workbook(["Item", "Sum"], ["A", 5], ["B", 7], ["Total", total]))
    holding.add("Sum", "--route", "direct", "--attach", file, "--check", "@sums attachment:a.xlsx Sum")
    holding.run()
    assert (holding.states() == ["done"]) == passes
