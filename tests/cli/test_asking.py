import signal
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime
from unittest.mock import patch

import pytest

from tests.support import messages_server as api
from tests.support.holding import FILES, SCRIPTED, Holding, call, eventually, run
from tests.support.runtimes import micros, model_on, quick_retries

PRICED = SCRIPTED | {"price": {"input": 3, "output": 15}}
FOOTER = {
    "title": "Add a footer",
    "brief": "On every page.",
    "criteria": ["It has the year"],
    "route": "direct",
}


@pytest.fixture
def acme(tmp_path):
    acme = Holding(tmp_path / "acme")
    acme.script(answers("All is well."))
    return acme


def answers(text, *before, tasks=(), **keys):
    return run("answer", *before, call("submit_answer", answer=text, tasks=list(tasks)), **keys)


@contextmanager
def asking(acme, text):
    words = [sys.executable, "-m", "holdco", "-w", str(acme.root), "ask", "site", text]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        try:
            eventually(lambda: acme.events("task_started"))
            yield process
        finally:
            process.kill()


def told(acme, label):
    return acme.json("task", "show", label, "--runs")["runs"][0]["messages"][0][1]


def titles(acme):
    return [task["title"] for task in acme.json("task", "list") if task["kind"] != "message"]


def test_an_answer_is_metered_and_journalled_and_starts_no_other_work(acme):
    acme.mandate(model=PRICED)
    acme.add("Write the home page")

    given = acme.json("ask", "site", "How is it going?")

    assert (given["lead"], given["answer"]) == ("lead", "All is well.")
    assert given["usd"] == acme.budget()["spent"] > 0
    assert acme.states() == ["queued", "done"]
    assert len(acme.events("lead_answered")) == 1
    assert "T-0001 Write the home page (queued" in told(acme, given["id"])
    assert not acme.json("status")["runtime_pid"]


def test_a_lead_that_is_due_to_be_woken_is_not_woken_by_a_message(acme):
    acme.direction(lead="lead", goal="Sell prints")
    acme.cli("ask", "site", "Hello")
    assert titles(acme) == []


def test_the_lead_is_told_the_conversation_until_the_founder_starts_afresh(acme):
    acme.cli("ask", "site", input="The colour is teal.\n")
    second = acme.json("ask", "site", "Which colour?")
    assert "Founder: The colour is teal.\n- You: All is well." in told(acme, second["id"])
    assert len(acme.json("ask", "site", "--history")) == 2

    third = acme.json("ask", "site", "--new", "Which colour?")

    assert "teal" not in told(acme, third["id"])
    assert [each["id"] for each in acme.json("ask", "site", "--history")] == [third["id"]]


def test_a_long_conversation_is_told_within_a_bound_and_the_latest_is_kept(acme):
    for number in range(6):
        last = acme.json("ask", "site", f"Part {number} " + "x" * 5900)
    brief = told(acme, last["id"])
    assert "Part 0" not in brief
    assert "Founder: Part 4" in brief
    assert "left out" in brief


def test_a_proposal_exists_only_once_accepted_and_stays_the_leads(acme):
    after = {"title": "Link it", "brief": "From home.", "after": [1], "usd": 5000}
    acme.script(answers("Two tasks.", tasks=[FOOTER, after]))

    shown = acme.cli("ask", "site", "What next?")

    assert "Proposal 1: Add a footer\n  On every page." in shown
    assert "Criterion: It has the year" in shown
    assert "5,000" not in shown
    assert titles(acme) == []
    assert "Accept that one first" in acme.cli("ask", "site", "--accept", 2, status=1)
    assert "no number 3" in acme.cli("ask", "site", "--accept", 1, "--accept", 3, status=1)
    assert titles(acme) == []

    assert acme.json("ask", "site", "--accept", 2, "--accept", 1) == {"added": ["T-0002", "T-0003"]}

    assert "already accepted, as T-0002" in acme.cli("ask", "site", "--accept", 1, status=1)
    assert [entry["actor"] for entry in acme.events("task_added")] == ["founder", "lead", "lead"]
    assert acme.states() == ["done", "queued", "blocked"]
    acme.run()
    assert acme.states() == ["done"] * 3


def test_a_proposal_cannot_smuggle_in_a_command(acme):
    risky = FOOTER | {"checks": ["make deploy"]}
    acme.script(answers("Never mind.", call("submit_answer", answer="Try this.", tasks=[risky])))
    assert acme.json("ask", "site", "What next?")["proposals"] == []

    acme.direction(capabilities=[*FILES, "run_command(*)"])
    assert acme.json("ask", "site", "And now?")["proposals"][0]["checks"] == ["make deploy"]
    acme.direction()
    assert "built-in check" in acme.cli("ask", "site", "--accept", 1, status=1)


def test_the_lead_reads_its_own_files_and_tasks_and_changes_nothing(acme):
    acme.direction("shop")
    acme.put("directions/site/work/plan.md", "Prints first.\n")
    acme.add("Write the home page", "--criterion", "Keep it short.")
    acme.add("A secret plan", to="shop")
    looks = [
        call("read_file", path="plan.md"),
        call("write_file", path="plan.md", content="Mine.\n"),
        call("read_task", task="T-0001"),
        call("read_task", task="T-0002"),
    ]
    acme.script(answers("Read.", *looks))

    acme.cli("ask", "site", "Look around")

    file, change, own, other = acme.tool_results("T-0003")
    assert "Prints first." in file[0]
    assert change[0].startswith("You have no tool write_file.")
    assert "Keep it short." in own[0]
    assert other == ("site has no task T-0002.", True)
    assert acme.work("plan.md").read_text() == "Prints first.\n"


def test_the_holdings_lead_sees_the_portfolio_and_no_directions_work(acme):
    acme.direction(goal="Sell prints")
    acme.add("A secret plan")
    acme.script(answers("One direction.", call("submit_answer", answer="Do this.", tasks=[FOOTER])))

    given = acme.json("ask", "holding", "How are we?")

    assert (given["answer"], given["proposals"]) == ("One direction.", [])
    assert "Sell prints" in told(acme, given["id"])
    assert "secret plan" not in told(acme, given["id"])


def test_a_running_runtime_answers_past_full_slots(acme):
    acme.mandate(models={"slow": SCRIPTED | {"pace_seconds": 60}})
    acme.put("roles/planner.toml", {"duty": "plan", "instructions": "Plan.", "model": "slow"})
    acme.direction(rules={"wip_production": 1})
    acme.add("Slow")
    acme.add("Behind it")
    with acme.running():
        eventually(lambda: acme.states() == ["active", "queued"])
        given = acme.json("ask", "site", "Why so slow?")
        assert acme.states() == ["active", "queued", "done"]
    assert "Behind it (queued, not yours, not started) Waits for a slot" in told(acme, given["id"])


def test_a_message_that_a_crash_cut_off_is_answered_before_the_next(acme):
    acme.mandate(model=SCRIPTED | {"pace_seconds": 60})
    with asking(acme, "First"):
        assert acme.states() == ["active"]
    acme.mandate()

    acme.cli("ask", "site", "Second")

    assert [each["answer"] for each in acme.json("ask", "site", "--history")] == ["All is well."] * 2


def test_ctrl_c_withdraws_the_message(acme):
    acme.mandate(model=SCRIPTED | {"pace_seconds": 60})
    with asking(acme, "First") as process:
        process.send_signal(signal.SIGINT)
        assert "You withdrew the message" in process.communicate(timeout=30)[1]
    assert acme.states() == ["cancelled"]
    assert acme.budget()["reserved"] == 0


def test_a_message_is_answered_outside_working_hours(acme):
    later = datetime.now(UTC).hour + 3
    acme.mandate(top={"timezone": "UTC"})
    acme.direction(rules={"working_hours": f"{later % 24:02}:00-{(later + 1) % 24:02}:00"})
    acme.add("In the morning")
    assert "Waits for working hours" in told(acme, acme.json("ask", "site", "Anyone there?")["id"])


def test_what_cannot_be_answered_says_why_and_leaves_nothing_waiting(acme):
    acme.cli("pause")
    assert "The holding is paused" in acme.cli("ask", "site", "Hello", status=1)
    acme.cli("resume")

    acme.mandate(model=PRICED)
    acme.direction(budget={"usd": 0.001})
    assert "short: raise it with `holdco budget set site`" in acme.cli("ask", "site", "Hello", status=1)
    assert acme.cards() == []

    acme.direction()
    acme.script()
    assert "no [[run]] has a reply" in acme.cli("ask", "site", "Hello", status=1)
    assert acme.cards() == []

    acme.mandate(model=SCRIPTED | {"path": "missing.toml"})
    assert "missing.toml cannot be read" in acme.cli("ask", "site", "Hello", status=1)
    assert acme.states() == ["cancelled"] * 3


def test_the_request_is_valid_on_the_wire_and_outlasts_a_blip_but_not_an_outage(acme, server):
    acme.mandate(model=model_on(server))
    server.respond = api.in_turn(api.status(529), api.tool("submit_answer", answer="Here.", tasks=[FOOTER]))
    with quick_retries():
        given = acme.json("ask", "site", "Anyone there?")
    assert (given["answer"], micros(given["usd"])) == ("Here.", server.micros)

    server.respond = api.in_turn(api.status(529))
    with patch("holdco.company.troubles.FIRST_WAIT_SECONDS", 60):
        assert "is not answering" in acme.cli("ask", "site", "And now?", status=1)


def test_a_message_fires_no_trigger_and_ships_nothing(acme):
    acme.direction(triggers={"follow": {"task_done": "*", "task": {"title": "Follow up"}}})
    acme.cli("ask", "site", "Hello")
    acme.run()
    assert titles(acme) == []
    assert "0 shipped" in acme.cli("digest")
    acme.add("Real work")
    acme.run()
    assert acme.events("trigger_fired")


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        (["sight", "Hello"], "no direction 'sight'"),
        (["site", " "], "A message needs"),
        (["site", "--accept", 1], "no task"),
    ],
)
def test_bad_input_names_its_cause(acme, words, problem):
    assert problem in acme.cli("ask", *words, status=1)
    assert acme.states() == []
