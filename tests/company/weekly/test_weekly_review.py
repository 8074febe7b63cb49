import tomllib

import pytest

from tests.support.holding import accept, call, plan, reject, result, run
from tests.support.runtimes import PRICED, Calendar

RULE = "Give the unit with every price."
MARKS = call("submit_marks", marks=[{"group": 1, "mark": "executor", "reason": "It knew.", "rule": RULE}])
WRITER = "directions/site/roles/writer.toml"


@pytest.fixture
def calendar(monkeypatch):
    return Calendar(monkeypatch, "2030-01-02T12:00")  # a Wednesday


@pytest.fixture
def site(holding, calendar):
    holding.mandate(model=PRICED, top={"timezone": "Asia/Tokyo"})
    holding.put(WRITER, '# Mine\nduty = "execute"\ninstructions = "Write."\n')
    return holding


def work(site, reasons, *runs):
    """A task for each reason, which is rejected once for it."""
    first = len(site.states())
    titles = [f"Job {first + place}" for place in range(len(reasons))]
    verdicts = (
        run("verify", reject(why), task=title, attempt=1) for title, why in zip(titles, reasons, strict=True)
    )
    site.script(*verdicts, *runs)
    for title in titles:
        site.add(title)
    site.run()


def groups(site, *keys):
    return [tuple(each[key] for key in keys) for each in site.json("weekly", "show")["groups"]]


def told(site, path=WRITER):
    return tomllib.loads((site.root / path).read_text())["instructions"]


def test_on_monday_a_role_marks_the_groups_and_approving_applies_the_diff_shown(site, calendar):
    like = ["The price of tiles has no unit.", "No unit is given for the price of 3 tins."]
    work(site, [*like, "The catalogue is out of date."], run("mark", MARKS))
    calendar.go_to("2030-01-06T14:59")
    site.run()
    assert site.json("weekly", "show") is None
    calendar.go_to("2030-01-06T15:00")  # midnight in Tokyo
    site.run()

    assert groups(site, "role", "stage", "tasks", "mark", "marked_by", "card") == [
        ("writer", "verify", ["T-0001", "T-0002"], "executor", "diagnostician", "Q-001"),
        ("writer", "verify", ["T-0003"], "source", "code", "Q-002"),
    ]
    (paid,) = [each for each in site.events("call_settled") if each["actor"] == "diagnostician"]
    assert paid["grant"] == "site" and paid["usd"] > 0
    shown = site.cli("card", "show", "Q-001")
    assert all(words in shown for words in (*like, f"+{RULE}", "the role diagnostician"))
    assert "exactly its diff" in site.cli("card", "approve", "Q-001", "--condition", "Briefly", status=1)

    site.cli("card", "approve", "Q-001")
    assert told(site) == f"Write.\n{RULE}\n"
    assert [each["id"] for each in site.cards()] == ["Q-002"]
    shown = site.cli("card", "show", "Q-002")
    site.cli("card", "approve", "Q-002")
    assert f"+{told(site).removeprefix(f'Write.{chr(10)}{RULE}{chr(10)}')}" in shown
    assert "# Mine" in (site.root / WRITER).read_text()
    (_, version, decision), _ = groups(site, "state", "version", "decision")
    kept = site.json("decision", "show", decision)
    assert version in kept["statement"] and like[0] in kept["grounds"]
    assert RULE not in kept["statement"]  # or it would outlive a rollback


def test_another_mark_takes_its_own_diff_and_changes_a_built_in_role_in_this_direction_only(site):
    work(site, ["It is too long."])
    site.cli("weekly", "prepare", "--by-code")
    shown = site.cli("card", "show", "Q-001")
    site.cli("card", "approve", "Q-001", "--option", "criterion")

    assert groups(site, "mark", "marked_by", "state") == [("criterion", "founder", "approved")]
    *built_in, added = told(site, "directions/site/roles/planner.toml").splitlines()
    assert built_in and f"+{added}" in shown and "a copy of planner" in shown
    assert told(site) == "Write." and not (site.root / "roles").exists()


def test_the_card_says_that_a_shared_roles_limits_will_not_reach_its_copy(site):
    (site.root / "roles").mkdir()
    (site.root / WRITER).rename(site.root / "roles/writer.toml")
    work(site, ["It is too long."])
    site.cli("weekly", "prepare", "--by-code")
    shown = " ".join(site.cli("card", "show", "Q-001").split())
    assert "later edits of roles/writer.toml, even to its limits, no longer reach site" in shown


def test_two_items_with_the_same_line_add_it_once(site):
    work(site, ["It is too long.", "Wrong colour."])
    site.cli("weekly", "prepare", "--by-code")
    site.cli("card", "approve", "Q-001")
    site.cli("card", "approve", "Q-002")
    assert len(told(site).splitlines()) == 2
    assert "writer is already told so" in site.json("decision", "show", "D-002")["statement"]


def test_downtime_gives_one_review_a_quiet_week_none_and_what_is_undecided_is_taken_up(site, calendar):
    work(site, ["It is too long."], run("mark", MARKS))
    calendar.go_to("2030-03-06T12:00")
    site.run()
    head = site.json("log", "verify")
    calendar.go_to("2030-03-20T12:00")
    site.run()
    assert "Nothing has been rejected" in site.cli("weekly", "prepare")
    assert site.json("log", "verify") == head and len(site.events("weekly_prepared")) == 1

    work(site, ["Far too long."], run("mark", MARKS))
    calendar.go_to("2030-03-25T12:00")
    site.run()
    assert groups(site, "tasks", "card") == [(["T-0001", "T-0003"], "Q-002")]
    assert [each["id"] for each in site.cards()] == ["Q-002"]
    site.cli("card", "reject", "Q-002")
    assert told(site) == "Write." and not site.json("decision", "list")
    assert "no weekly review W-009" in site.cli("weekly", "show", "9", status=1)


@pytest.mark.parametrize(
    ("rules", "runs", "states"),
    [
        ({"weekly_review_usd": 0}, [], ["done"]),
        ({"weekly_review_usd": 0.01}, [run("mark", MARKS)], ["done", "cancelled"]),
        ({}, [], ["done", "cancelled"]),  # a script that knows nothing of it
    ],
)
def test_without_money_or_a_reply_code_marks_and_no_other_card_is_left(site, calendar, rules, runs, states):
    site.mandate(model=PRICED, rules=rules)
    work(site, ["It cannot be checked."], *runs)
    calendar.go_to("2030-01-08T12:00")
    site.run()
    assert groups(site, "mark", "marked_by") == [("criterion", "code")]
    assert [each["kind"] for each in site.cards()] == ["weekly"]
    assert site.states() == states


def test_it_waits_while_it_is_off_or_the_holding_is_paused_and_can_still_be_asked_for(site, calendar):
    work(site, ["It is too long."])
    calendar.go_to("2030-01-08T12:00")
    site.cli("pause")
    site.run()
    site.mandate(model=PRICED, rules={"weekly_review": False})
    site.cli("resume")
    site.run()
    assert "No weekly review yet" in site.cli("weekly", "show")

    assert "once diagnostician has marked it" in site.cli("weekly", "prepare")
    assert groups(site, "state") == [("marking",)]
    assert "W-001 is in your queue" in site.cli("weekly", "prepare", "--by-code")
    assert groups(site, "state", "marked_by") == [("open", "code")]


def test_one_pack_spans_sealed_directions_quotes_no_personal_data_and_holds_back_no_other(site):
    site.direction("shop")
    site.direction("clinic", personal_data=["patients/**"])
    reasons = {"site": "Wrong colour.", "shop": "Wrong size.", "clinic": "Wrong patient."}
    site.script(*(run("verify", reject(why), direction=name, attempt=1) for name, why in reasons.items()))
    for name in reasons:
        site.add(to=name)
    site.run()
    site.cli("weekly", "prepare")
    briefs = {
        each["direction"]: site.cli("task", "show", each["id"]) for each in site.json("task", "list")[3:]
    }
    assert {name: [why for why in reasons.values() if why in brief] for name, brief in briefs.items()} == {
        "site": ["Wrong colour."],
        "shop": ["Wrong size."],
    }
    site.cli("weekly", "prepare", "--by-code")
    assert "Wrong patient" not in "".join(site.cli("card", "show", each["id"]) for each in site.cards())

    site.add("Accept me", "--route", "direct", "--accept")
    site.run()
    assert [each["kind"] for each in site.cards()] == ["weekly"] * 3 + ["acceptance"]
    assert "2 cards" in site.cli("status")


def test_escalations_and_remedies_are_traced_to_the_roles_that_had_a_hand_in_them(site):
    back = call("submit_verdict", accepted=False, remedy="back", reason="The size is missing.")
    site.script(
        run("plan", plan("Measure", "Cut"), task="Back"),
        run("verify", back, task="Back", step=2, attempt=1),
        run("verify", accept(), task="Back"),
        run("verify", reject("Crooked."), task="Stuck"),
        run("execute", call("ask_founder", question="Which wall?"), result(), task="Ask"),
        run("review", reject("Pointless."), task="Return", attempt=1),
    )
    for title in ("Back", "Stuck", "Ask", "Return"):
        site.add(title)
    site.run()
    site.cli("weekly", "prepare", "--by-code")
    assert sorted(groups(site, "tasks", "role", "stage", "rejections", "escalations", "mark")) == [
        (["T-0001"], "writer", "verify", 1, 0, "hand-off"),
        (["T-0002"], "writer", "verify", 3, 1, "executor"),
        (["T-0003"], "writer", "question", 0, 1, "hand-off"),
        (["T-0004"], "writer", "review", 1, 0, "executor"),
    ]


def test_a_shared_role_can_be_copied_though_it_names_an_action_that_has_gone(holding):
    holding.mandate(actions={"post": {"description": "Post", "command": ["./post"]}})
    holding.put("roles/writer.toml", {"duty": "execute", "instructions": "Write.", "capabilities": ["post"]})
    holding.cli("status")
    holding.mandate()
    work(holding, ["The price has no unit."])
    holding.cli("weekly", "prepare", "--by-code")
    holding.cli("card", "approve", "Q-001")
    assert "check your work against each criterion" in told(holding)
