"""The model is scripted: see tests/support/invoice_reader.py."""

import re
from dataclasses import replace

import pytest
import tomlkit

from tests.support.invoice_files import invoice
from tests.support.invoice_reader import reading
from tests.support.messages_server import offered, tool
from tests.support.runtimes import sent
from tests.trials.invoices import Intake, trial

GOOD = invoice(0)
WRONG = replace(GOOD, total=GOOD.total + 1)


@pytest.fixture
def intake(holding, server):
    opened = Intake(holding, server)
    opened.order([GOOD])
    return opened


def send(intake, bill):
    """As text, which takes no process to read."""
    file = intake.holding.put("bill.txt", "\n".join([*bill.heading(), *map(" ".join, bill.table())]))
    intake.holding.add("Invoice: bill", "--route", "invoice", "--attach", file, to="books")
    intake.holding.run()


def change_action(holding, **keys):
    settings = tomlkit.parse((holding.root / "holding.toml").read_text())
    settings["actions"]["post_entry"].update(keys)
    holding.put("holding.toml", tomlkit.dumps(settings))


def test_clean_invoices_are_posted_unasked_and_only_the_repeat_and_the_wrong_sums_have_cards(holding, server):
    assert trial(holding, server, 6)["entries"] == 3
    for card in holding.cards():
        holding.cli("card", "reject", card["id"])
    holding.run()
    assert sorted(holding.states()) == ["cancelled"] * 3 + ["done"] * 3
    assert len([*(holding.root / "directions/books/inbox/failed").iterdir()]) == 3
    holding.cli("check")


def test_a_reader_that_mends_a_sum_is_found_out_and_the_founder_may_post_it_anyway(holding, server, intake):
    server.respond = reading(lambda fields: fields | {"total": str(GOOD.total)})
    send(intake, WRONG)
    assert f"The total {GOOD.total} is not in the document's text" in intake.exceptions()["bill"]
    assert not intake.entries
    holding.cli("card", "approve", "Q-001")
    holding.run()
    assert len(intake.entries) == len(holding.json("export")) == 1


def test_an_order_that_is_billed_again_under_another_number_is_a_repeat(holding, intake):
    send(intake, GOOD)
    send(intake, replace(GOOD, number="RE-24OO"))
    assert "It has the same order as a call in T-0001" in intake.exceptions()["bill"]
    assert len(intake.entries) == 1


def test_invoices_with_no_order_do_not_repeat_each_other(holding, server, intake):
    workflow = intake.folder / "workflows/invoice.toml"
    workflow.write_text(re.sub(r"(?m)^orders = .*", "", workflow.read_text()))
    server.respond = reading(lambda fields: fields | {"order": "none"})
    for index in (0, 1):
        send(intake, invoice(index))
    assert (len(intake.entries), holding.cards()) == (2, [])


def test_a_misread_invoice_is_read_again_with_the_founders_note(holding, server, intake):
    server.respond = reading(lambda fields: fields | {"lines": fields["lines"][1:]})
    send(intake, GOOD)
    holding.cli("card", "approve", "Q-001", "--option", "redo", "--note", "The first line is missing")
    server.respond = reading()
    holding.run()
    assert "The first line is missing" in sent(server)
    assert (len(intake.entries), holding.cards(), holding.states()) == (1, [], ["done"])


def test_an_irreversible_posting_waits_and_the_export_has_the_founders_correction(holding, intake):
    change_action(holding, **{"class": "irreversible"})
    send(intake, GOOD)
    assert not intake.entries
    holding.cli("card", "approve", "Q-001", "--set", "date=2026-04-01")
    holding.run()
    assert [each["date"] for each in (*intake.entries, *holding.json("export"))] == ["2026-04-01"] * 2


def test_a_failed_posting_is_no_result_and_runs_once_its_cause_is_mended(holding, intake):
    (blocker := intake.folder / "entries.jsonl").mkdir()
    send(intake, GOOD)
    assert "could not call post_entry" in intake.exceptions()["bill"]
    assert holding.json("export") == []
    blocker.rmdir()
    holding.cli("card", "approve", "Q-001")
    holding.run()
    assert (len(intake.entries), holding.states()) == (1, ["done"])


@pytest.mark.parametrize("change", [{}, {"date": "2026-12-31"}])
def test_a_returned_review_posts_no_second_entry(holding, server, intake, change):
    change_action(holding, unique=[], also_unique=[])
    returned, read = [], reading(lambda fields: fields | (change if returned else {}))

    def respond(body):
        if "submit_verdict" in offered(body) and intake.entries and not returned:
            returned.append(True)
            return tool("submit_verdict", accepted=False, reason="Look at the date.")
        return read(body)

    server.respond = respond
    send(intake, GOOD)
    if change:
        assert "made such a call before" in intake.exceptions()["bill"]
        holding.cli("card", "reject", "Q-001")
        holding.run()
    assert returned
    assert [each["date"] for each in (*intake.entries, *holding.json("export"))] == [GOOD.date] * 2


def test_opening_says_that_it_adds_the_action(intake):
    assert "post_entry has been added" in intake.told


def test_opening_changes_neither_the_founders_own_action_nor_what_the_mandate_says_of_it(holding):
    holding.mandate(actions={"post_entry": {"command": ["true"]}}, capabilities=["read_file(**)"])
    before = (holding.root / "holding.toml").read_text()
    holding.cli("direction", "open", "other", "--template", "document-intake", "usd=1")
    assert (holding.root / "holding.toml").read_text() == before


def test_a_template_of_the_workspace_brings_no_action(holding):
    holding.put("templates/mine/direction.toml", {"title": "Mine"})
    holding.put("templates/mine/actions.toml", {"actions": {"send": {"command": ["true"]}}})
    holding.cli("direction", "open", "other", "--template", "mine", "usd=1")
    assert "send" not in (holding.root / "holding.toml").read_text()
