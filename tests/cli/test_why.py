import pytest

from tests.support.actions import World
from tests.support.faulty_chain import PRICED, faulty_chain
from tests.support.holding import FILES, Holding, call, plan, reject, result, run, write
from tests.support.leads import assign, decide, filed, finish, hand_in, part, roadmap, settle, writes
from tests.support.repositories import Checkout, work_on


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    return faulty_chain(tmp_path_factory.mktemp("why") / "acme")


def links(holding, subject):
    def walk(found):
        for link in found:
            yield link
            yield from walk(link["links"])

    return list(walk(holding.json("why", subject)["chain"]))


def focus(holding, subject):
    (link,) = [each for each in links(holding, subject) if each["is_subject"]]
    return link


def followed(holding, phrase, subject="T-0001"):
    return holding.json("why", subject, "--follow", phrase)["handoffs"]


def test_wrong_research_shows_as_a_change_from_what_the_researcher_read(faulty):
    for phrase in ("within 30 days", "within 60 days"):  # what is right, or what the code says
        brief, research, requirements, code = followed(faulty, phrase)
        assert [each["fate"] for each in (brief, research, requirements, code)] == [
            *("absent", "changed", "kept", "kept")
        ]
        assert (research["was"], research["found"][0]["quote"]) == ("within 30 days", "within 60 days")
        assert [each["in"] for each in research["given"]] == ["read_file policy.md"]


def test_a_field_lost_in_a_hand_off_vanishes_at_the_role_that_was_given_it(faulty):
    _, research, requirements, code = followed(faulty, "currency")
    assert (research["fate"], requirements["fate"], code["fate"]) == ("appeared", "vanished", "absent")
    assert (requirements["given"][0]["in"], code["given"]) == ("its brief", [])


def test_a_wrong_figure_is_traced_to_the_roles_own_instructions(holding):
    holding.put("directions/site/roles/pricer.toml", {"duty": "execute", "instructions": "Glue costs $9."})
    holding.script(run("execute", result("Glue costs $9.")))
    holding.add("Price it", "--route", "direct")
    holding.run()
    _, priced = followed(holding, "glue costs $9")
    assert [each["in"] for each in priced["given"]] == ["its instructions"]


def test_a_wrong_implementation_shows_in_the_file_whatever_the_summary_claims(faulty):
    _, _, requirements, code = followed(faulty, "restocking fee of 5%", "refunds.py")
    assert (requirements["fate"], code["fate"]) == ("kept", "changed")
    assert code["found"] == [
        {"in": "file refunds.py", "quote": "RESTOCKING_FEE = 15", "is_exact": False},
        {"in": "summary", "quote": "restocking fee of 5%", "is_exact": True},
    ]
    assert 'became "RESTOCKING_FEE = 15"' in faulty.cli("why", "1", "--follow", "restocking fee of 5%")


def test_a_landed_file_is_found_by_any_path_that_leads_to_it(faulty, monkeypatch):
    monkeypatch.chdir(faulty.root / "directions/site")
    typed = ("directions/site/work/refunds.py", "./work/refunds.py", "site/refunds.py", "refunds.py")
    for path in (*typed, faulty.work("refunds.py")):
        assert focus(faulty, path)["run"] == "R-0003"
    assert "changed outside any task" in faulty.cli("why", "policy.md")
    assert "no hand-offs" in faulty.cli("why", "policy.md", "--handoffs", status=1)
    for nothing in ("nothing.py", "../../x", "", "--all/x", "/", ":(glob)*", "~nobody-at-all/x"):
        assert "neither a file" in faulty.cli("why", "--", nothing, status=1)
    for unknown in ("T-9", "Q-9", "D-9", "A-9", "R-99", "J-9999"):
        assert "There is no" in faulty.cli("why", unknown, status=1)


def test_a_run_opens_with_exactly_what_was_sent(faulty):
    found = faulty.json("transcript", "R-0002")
    sent = faulty.json("task", "show", "T-0001", "--runs")["runs"][1]["messages"]
    assert [["said", found["brief"]], *found["messages"]] == sent
    assert (found["role"], found["step"], found["models"], found["caveat"]) == (
        "executor",
        2,
        ["script"],
        None,
    )
    assert "submit_result" in found["instructions"] and found["tools"][-1]["name"] == "submit_result"
    assert "Three requirements." in faulty.cli("transcript", "2")
    assert "Three requirements." not in faulty.cli("transcript", "2", "--input")
    assert "RESTOCKING_FEE = 15" in faulty.cli("why", "T-1", "--handoffs")


def test_a_chain_runs_from_the_goal_through_the_roadmap_to_an_approved_action_and_survives_a_purge(tmp_path):
    holding = Holding(tmp_path / "acme")
    holding.mandate(model=PRICED, actions={"publish": World(holding).action()}, goals=["Be read"])
    keys = {"goal": "Sell tea", "lead": "lead", "capabilities": [*FILES, "publish"]}
    holding.direction(**keys)
    holding.script(
        run("steer", roadmap("Launch"), task="T-0001"),
        run("steer", decide("A page comes first.", tasks=[filed("Home page")]), task="T-0002"),
        run("steer", decide()),
        run("execute", write("index.md", "SECRET"), call("publish", page="index.md"), result()),
    )
    holding.cli("note", "site", "Write in English")
    holding.cli("memory", "add", "site", "A home page needs a title")
    holding.run()
    settle(holding)
    holding.direction(**keys | {"capabilities": ["read_file(**)", "publish"]})
    settle(holding, note="Fine by me")
    holding.direction(**keys | {"goal": "Sell coffee", "capabilities": []})
    holding.cli("pause")

    chain = links(holding, "A-001")
    told = [(each["kind"], each["id"]) for each in chain if each["kind"] not in ("tool", "result", "note")]
    assert told == [
        *[("goal", None)] * 2,
        *[("decision", "Q-001"), ("decision", None), ("decision", "T-0002"), ("decision", "D-001")],
        *[("task", "T-0003"), ("grant", None), ("step", None), ("role", "R-0003")],
        *[("action", "A-001"), ("approval", "Q-002"), ("check", "R-0004"), ("landing", None)],
    ]
    assert (chain[1]["text"], chain[1]["detail"]) == ("site: Sell tea", "It has changed since.")
    assert "A page comes first." in chain[4]["text"] and "write_file" in chain[7]["text"]
    assert focus(holding, "Q-002")["detail"].startswith("Note: Fine by me")
    assert "Write in English" in focus(holding, "D-001")["text"]
    assert focus(holding, f"J-{holding.events('action_proposed')[0]['seq']}")["id"] == "A-001"
    given = holding.json("transcript", "R-0003")
    assert given["memories"] == [{"id": 1, "version": 1, "text": "A home page needs a title"}]
    assert "changed while it ran" in given["caveat"]

    cost = holding.json("why", "T-0003")["usd"]
    holding.cli("direction", "close", "site", "--yes")
    holding.cli("purge", "site", "--yes")
    assert holding.json("why", "A-001")["usd"] == cost > 0
    asked = (["T-3"], ["Q-1"], ["Q-2"], ["D-1"], ["T-3", "--handoffs"], ["T-3", "--follow", "page"])
    said = "".join(holding.cli("why", *words) for words in asked) + holding.cli("transcript", "3")
    assert "[purged]" in said and "has been purged" in said
    assert not [each for each in ("SECRET", "Home page", "English", "Fine by me") if each in said]


def test_twenty_steps_with_rework_and_parts_stay_readable_and_their_costs_add_up_to_the_ledgers(tmp_path):
    holding = Holding(tmp_path / "acme")
    holding.mandate(model=PRICED, rules={"steps_per_task": 20})
    given_out = assign(part("Long", route="planned"), part("Short", brief="Mind the due date"))
    holding.script(
        run("execute", result("The due date matters."), task="Before"),
        run("lead", given_out, attempt=1),
        run("lead", finish()),
        run("plan", plan(*(f"Piece {number}" for number in range(1, 21)))),
        run("verify", reject("Too thin."), step=7, attempt=1),
        run("review", reject("Add a title."), task="Long", attempt=1),
    )
    holding.add("Before", "--route", "direct")
    holding.add("Whole", "--route", "team", "--after", "T-0001")
    holding.run()
    assert holding.states() == ["done"] * 4

    chain = links(holding, "T-0002")
    spent = round(holding.budget()["spent"] * 1e6)
    assert round(holding.json("why", "T-0002")["usd"] * 1e6) == spent > 0
    assert sum(round(each["own_usd"] * 1e6) for each in chain) == spent
    costs = {each["id"]: each["usd"] for each in chain if each["kind"] == "task"}
    assert costs == {each["id"]: each["usd"] for each in holding.json("task", "list")}
    folded = holding.cli("why", "T-0003")
    assert "7. Piece 7 (executor, 1 rejection)" in folded and "21. Mend what the review found" in folded
    assert "returned the task: Add a title." in folded and "gave out T-0003 as a part" in folded
    assert len(folded.splitlines()) < 40 and "Too thin." not in folded
    assert "Too thin." in holding.cli("why", "T-0003", "--all")

    stops = followed(holding, "due date", "T-0003")
    turns = [(each["title"], each["fate"]) for each in stops if each["fate"] != "absent"]
    assert turns == [
        *[("T-0001 step 1 Before", "appeared"), ("T-0004 brief", "kept"), ("T-0004 step 1 Short", "vanished")]
    ]
    assert [each["title"] for each in stops if each["is_undone"]] == ["T-0003 step 7 Piece 7"]


def test_a_file_on_a_branch_leads_to_its_task_and_that_to_its_trigger(tmp_path):
    holding = Holding(tmp_path / "acme")
    order = {"title": "Tax", "route": "direct"}
    shop = work_on(
        holding, Checkout(tmp_path / "shop"), triggers={"orders": {"inbox": "inbox", "task": order}}
    )
    holding.script(writes("Tax*", "src/shop/tax.py", "RATE = 20\n"))
    holding.put("directions/site/inbox/order.txt", "The rate is 19")
    holding.run()
    (branch,) = shop.branches()
    for path in (shop.folder / "src/shop/tax.py", f"{branch}:src/shop/tax.py", "src/shop/tax.py"):
        assert focus(holding, path)["run"] == "R-0001"
    assert "the trigger orders added T-0001" in holding.cli("why", "src/shop/tax.py")
    assert [each["fate"] for each in followed(holding, "rate is 19")] == ["appeared", "changed"]
    assert "neither a file" in holding.cli("why", shop.folder / "README.md", status=1)


def test_a_panels_parts_are_undone_with_it_so_a_loss_in_its_second_round_shows(tmp_path):
    holding = Holding(tmp_path / "acme")
    stages = [
        {"name": "ask", "title": "Ask", "parallel": 2, "outputs": {"fields": "list"}},
        {"name": "confirm", "title": "Confirm", "by": "founder", "instructions": "Good?", "return_to": "ask"},
    ]
    holding.put("workflows/poll.toml", {"description": "A poll", "stages": stages})
    holding.script(
        run("execute", hand_in(fields=["due date"]), task="T-000[23]"),
        run("execute", hand_in(fields=["sum"])),
    )
    holding.add("Poll on the due date", "--route", "poll")
    holding.run()
    settle(holding, "reject", "Ask again")
    stops = followed(holding, "due date")
    assert {each["task"] for each in stops if each["is_undone"]} == {"T-0001", "T-0002", "T-0003"}
    assert [each["task"] for each in stops if each["fate"] == "vanished"] == ["T-0004", "T-0005"]
    assert "rejected by founder" in holding.cli("why", "Q-001")
