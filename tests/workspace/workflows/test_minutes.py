"""Scripted rehearsals: the replies are fixed, and the files, checks, cards and tasks are real."""

import pytest

from tests.support.holding import reject, run, write
from tests.support.leads import hand_in
from tests.support.new_workspaces import initialised, rejections, waiting_card, with_publishing

PATH = "minutes/prices.md"
TRANSCRIPT = (
    "Owner: Let us raise the price to 12.\nClerk: No, keep it at 10, and write an FAQ.\nOwner: Agreed.\n"
)
MINUTES = "# Prices\n\n- The price stays, and an FAQ is written.\n  > keep it at 10, and write an FAQ\n"
FAQ, LOGO = {"title": "Write the FAQ", "brief": "In faq.md"}, {"title": "Draw a logo", "brief": "In SVG"}


def minutes(text, **keys):
    return run("execute", write(PATH, text), hand_in(minutes=PATH), role="secretary", step=1, **keys)


@pytest.mark.parametrize("workspace", [initialised, with_publishing])
def test_minutes_are_held_to_the_transcript_and_only_confirmed_tasks_are_added(tmp_path, workspace):
    holding = workspace(tmp_path / "acme")
    holding.script(
        minutes("- The price falls.\n  > cut the price to 8\n", attempt=1),
        minutes("- The price rises.\n  > raise the price to 12\n", attempt=2),
        run("verify", reject("That was withdrawn."), task="T-0001", step=1, attempt=2),
        minutes(MINUTES),
        run("execute", hand_in(tasks=[FAQ, LOGO]), role="secretary", attempt=1),
        run("execute", hand_in(tasks=[FAQ]), role="secretary"),
    )
    transcript = holding.put("call.txt", TRANSCRIPT)
    label = holding.add("Price meeting", "--route", "minutes", "--attach", transcript, to="main")
    holding.run()
    assert [author for author, _ in rejections(holding, label)] == ["runtime", "verifier"]
    shown = holding.cli("card", "show", card := waiting_card(holding, "acceptance"))
    assert "Draw a logo" in shown and "The price stays" in shown
    assert holding.states() == ["blocked"] and not holding.work(PATH, "main").exists()

    holding.cli("card", "reject", card, "--note", "No logo.")
    holding.run()
    holding.cli("card", "approve", waiting_card(holding, "acceptance"))
    holding.run()
    assert holding.work(PATH, "main").read_text() == MINUTES
    assert [task["title"] for task in holding.json("task", "list")] == ["Price meeting", "Write the FAQ"]
    assert holding.task("T-0002")["brief"] == "In faq.md"


def test_minutes_without_a_transcript_are_refused_before_anything_is_spent(holding):
    assert "--attach" in holding.cli("task", "add", "site", "Meeting", "--route", "minutes", status=1)
    assert holding.states() == []
