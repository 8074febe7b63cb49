import tomllib

from holdco.company import precedents
from holdco.company.contracts import Duty
from holdco.runtime.desk import Desk
from holdco.runtime.role_tools import offers
from holdco.runtime.role_tools.tool import Tool
from holdco.runtime.role_tools.tool_inputs import SearchMemory
from tests.support import cases
from tests.support.actions import World
from tests.support.cases import case, evaluated, trials
from tests.support.holding import FILES, SCRIPTED, accept, call, eventually, reject, result, run, write
from tests.support.messages_server import hang, inflated
from tests.support.repositories import Checkout, work_on
from tests.support.sandbox import needs_sandbox
from tests.support.shop import Shop


def test_a_trial_is_answered_from_recordings_and_changes_nothing_outside(holding, server):
    world, granted = World(holding), [*FILES, "publish", "fetch_page(*)", "search"]
    holding.mandate(actions={"publish": world.action()}, capabilities=granted, rules={"evaluation_trials": 1})
    holding.direction(capabilities=granted)
    page = f"{server.url}/prices"
    holding.script(
        run(
            "execute",
            call("search", query="tiles"),
            call("fetch_page", url=page),
            call("fetch_page", url=f"{server.url}/other"),
            call("ask_founder", question="Which colour?"),
            call("edit_file", path="list.md", old="old", new="new"),
            write("page.md", f'The shop says "tiles cost twelve euros each" [S-0001]({page}).\n'),
            call("publish", page="page.md"),
            result(),
            brief=["Tiles sell in May", "!@cited"],
        )
    )
    case(
        holding,
        "page",
        role="executor",
        task={"title": "Publish"},
        memory=["Tiles sell in May"],
        files={"list.md": "old\n"},
        replies=[
            {"tool": "fetch_page", "input": {"url": page}, "text": "Here tiles cost twelve euros each."}
        ],
        checks=["@cited page.md", "@matches list.md new", "@exists data/sizes.csv"],
    )
    holding.put("directions/site/cases/page/data/sizes.csv", "size\n10\n")
    report = holding.json("eval")
    assert (report["outcome"], report["setups"][0]["interventions"]) == ("passed", 2)
    assert world.effects == server.requests == holding.cards() == holding.states() == []
    assert not holding.work("page.md").exists()
    assert not [path for path in holding.workspace.trials.rglob("*") if path.is_file()]


def test_a_servers_tool_is_offered_and_never_called(holding, tmp_path):
    shop = Shop(holding, tmp_path).install()
    shop.classed(look="read")
    holding.script(run("execute", call("shop__order", item="tea"), result()))
    case(holding, "order", role="executor", task={"title": "Order"}, judge="Any.")
    [side] = holding.json("eval", "--trials", 1)["setups"]
    assert (side["passed"], side["interventions"], shop.calls) == (1, 1, [])


def test_a_tool_is_answered_from_recordings_unless_it_is_declared_to_stay_inside(holding, monkeypatch):
    performed = []
    ring = Tool("ring", SearchMemory, (Duty.EXECUTE,), perform=lambda *given: performed.append(given))
    built_in = offers._built_in
    monkeypatch.setattr(offers, "_built_in", lambda duty: {"ring": ring} | built_in(duty))
    holding.script(run("execute", call("ring", query="Anyone there?"), result()))
    case(holding, "ring", role="executor", task={"title": "Ring"}, judge="Any.")
    assert (evaluated(holding, "eval", "--trials", 1)["outcome"], performed) == ("passed", [])


def test_a_trial_is_given_the_standing_decisions_of_its_own_direction(holding):
    holding.direction("shop")
    with Desk(holding.workspace) as desk:
        holding.cli("check")
        for unit, statement in (("site", "Never discount."), ("shop", "Always haggle.")):
            desk.act(precedents.keep, unit, statement, "", "founder")
    holding.script(run("execute", write("a.md"), result(), brief=["Never discount", "!haggle"]))
    case(holding, "offer", role="executor", task={"title": "Offer"}, checks=["@exists a.md"])
    assert evaluated(holding, "eval", "--trials", 1)["outcome"] == "passed"


def test_trials_count_against_their_roles_day(holding, server):
    cases.install(holding, server)
    evaluated(holding, "eval", "delivery")
    with Desk(holding.workspace) as desk:
        worst = "SELECT json_extract(figures, '$.usd') FROM journal WHERE event = 'call_reserved'"
        one_call = desk.act(lambda tx: tx.value(worst)) / 1e6
    writer = {"duty": "execute", "instructions": "You write offers.", "usd_per_day": one_call}
    holding.put(cases.WRITER, writer)
    [trial] = trials(evaluated(holding, "eval", "delivery"))
    assert (trial["state"], len(server.requests)) == ("cut", 1)
    assert "The role writer" in trial["reason"]


def test_conditions_are_frozen_when_it_begins(holding, server):
    cases.install(holding, server)
    holding.cli("eval", "delivery", "--no-wait")
    holding.put(cases.WRITER, {"duty": "execute", "instructions": "You write offers with delivery."})
    (holding.root / "directions/site/cases/delivery.toml").unlink()
    holding.run()
    assert holding.json("evaluation", "show", "EV-001")["outcome"] == "failed"


def test_the_judge_decides_and_a_stuck_task_fails(holding):
    holding.script(
        run("review", reject("Too short."), role="judge", task="Short"),
        run("review", {"text": "Hm."}, role="judge", task="Mute"),
        run("review", accept(), role="judge"),
    )
    for title in ("Short", "Mute"):
        case(holding, title, role="executor", task={"title": title}, judge="It is long.")
    case(holding, "Stuck", role="executor", task={"title": "Stuck", "checks": ["@exists a"]}, judge="Any.")
    holding.direction(rules={"rework_rounds": 0})
    found = trials(evaluated(holding, "eval", "--trials", 1))
    assert [each["state"] for each in found] == ["broken", "failed", "failed"]
    assert found[1]["reason"] == "The judge: Too short."
    assert "was returned once" in found[2]["reason"]


def test_a_trial_that_a_budget_cuts_is_no_pass(holding, server):
    cases.install(holding, server)
    own_limit = evaluated(holding, "eval", "chain", "--usd", "0.001")
    holding.cli("eval", "chain", "--no-wait")
    holding.direction(budget={"usd": 0.001})
    holding.run()
    directions = holding.json("evaluation", "show", "EV-002")
    for report, cause in ((own_limit, "evaluation's limit"), (directions, "site has $0.001")):
        assert (report["outcome"], report["setups"][0]["passed"]) == ("inconclusive", 0)
        assert trials(report)[0]["state"] == "cut"
        assert cause in trials(report)[0]["reason"]
    assert not server.requests


def test_trials_side_by_side_stay_within_the_limit_and_see_no_other_direction(holding, server):
    cases.install(holding, server)
    holding.direction("shop", goal="Sell unmentionables")
    evaluated(holding, "eval", "delivery")
    with Desk(holding.workspace) as desk:
        worst = "SELECT json_extract(figures, '$.usd') FROM journal WHERE event = 'call_reserved'"
        one_call = desk.act(lambda tx: tx.value(worst)) / 1e6
        report = evaluated(holding, "eval", "delivery", "--trials", 3, "--usd", f"{one_call:.6f}")
        assert sorted(each["state"] for each in trials(report)) == ["cut", "cut", "failed"]
        assert len(server.requests) == 2
        holders = "SELECT DISTINCT direction FROM artifacts WHERE instr(body, 'unmentionables')"
        assert desk.act(lambda tx: tx.column(holders)) == ["shop"]


@needs_sandbox
def test_a_repositorys_case_runs_its_commands_with_no_network_and_makes_no_branch(holding, server, tmp_path):
    checkout = work_on(holding, Checkout(tmp_path / "shop"), sandbox={"network": True})
    port = server.url.rpartition(":")[2]
    probe = f"bash -c 'echo > /dev/tcp/127.0.0.1/{port}' && echo open > net || echo shut > net"
    holding.script(run("execute", call("run_command", command=probe), result()))
    holding.add("Probe", "--route", "direct")
    holding.run()
    [branch] = checkout.branches()
    assert checkout.show(branch, "net") == "open"
    file = holding.root / holding.json("case", "make", "T-0001", "--step", 1)["path"]
    file.write_text('checks = ["grep shut net", "test -f README.md"]\n' + file.read_text())
    assert holding.json("eval", "--trials", 1)["outcome"] == "passed"
    assert checkout.branches() == [branch]


def test_stop_and_a_crash_are_charged_in_full_and_the_trial_goes_on_afterwards(holding, server):
    cases.install(holding, server)
    server.respond = lambda body: hang()
    holding.cli("eval", "delivery", "--no-wait")
    with holding.running() as process:
        eventually(lambda: server.in_flight)
        reserved = holding.budget()["reserved"]
        holding.cli("stop")
        eventually(lambda: not server.in_flight and holding.budget()["spent"] == reserved > 0)
        holding.cli("resume")
        eventually(lambda: server.in_flight)
        process.kill()
        process.wait()
    assert (holding.budget()["spent"], holding.budget()["reserved"]) == (2 * reserved, 0)
    server.respond = cases.respond
    holding.run()
    report = holding.json("evaluation", "show", "EV-001")
    assert (report["outcome"], report["setups"][0]["usd"]) == ("failed", holding.budget()["spent"])
    assert len(server.requests) == 3
    holding.cli("check")


def test_a_call_that_costs_more_than_was_reserved_stops_the_real_direction(holding, server):
    cases.install(holding, server)
    server.respond = lambda body: inflated(cases.respond(body))
    assert evaluated(holding, "eval", "chain")["finished_at"] is None
    assert (len(server.requests), round(holding.budget()["spent"] * 1e6)) == (1, server.micros)
    assert [card["kind"] for card in holding.cards()] == ["overrun"]
    assert "billed more for EV-001" in holding.cli("log")


def test_a_perimeter_that_narrows_holds_for_trials_that_were_frozen_before(holding, server):
    cases.install(holding, server)
    holding.cli("eval", "delivery", "--no-wait")
    holding.direction(models=["other"])
    holding.run()
    assert "outside the perimeter" in trials(holding.json("evaluation", "show", "EV-001"))[0]["reason"]
    assert "outside the perimeter" in holding.cli("compare", "current", "model:default", status=1)
    assert not server.requests


def test_a_comparison_gives_both_sides_the_same_cases_and_owns_up_to_noise(holding, server):
    cases.install(holding, server)
    holding.direction(models=["default", "other"])
    report = holding.json("compare", "offer", "direct,model:other")
    assert [(each["passed"], each["ended"]) for each in report["setups"]] == [(1, 1), (0, 1)]
    assert report["better"] is None
    assert "within the noise" in report["conclusion"][0]
    assert round(sum(each["usd"] for each in report["setups"]) * 1e6) == server.micros
    assert [body["model"] for body in server.requests].count("other") == 2  # its one role, and its reviewer


def test_no_set_up_is_called_better_on_two_trials_a_side(holding):
    holding.put(
        "directions/site/roles/idler.toml", {"duty": "execute", "instructions": "Rest.", "on_request": True}
    )
    holding.script(run("execute", write("a.md"), result(), role="executor"))
    case(holding, "page", role="executor", task={"title": "Page"}, checks=["@exists a.md"])
    found = [evaluated(holding, "compare", "current", "role:idler", "--trials", each) for each in (2, 3)]
    assert [[side["passed"] for side in each["setups"]] for each in found] == [[2, 0], [3, 0]]
    assert [each["better"] for each in found] == [None, "current"]


def test_a_case_made_from_a_task_replays_its_files_and_its_replies(holding):
    world = World(holding).install(**{"class": "reversible"})
    holding.work().mkdir()
    holding.work("page.md").write_text("As it was.\n")
    holding.script(
        run(
            "execute",
            call("publish", page="page.md"),
            call("edit_file", path="page.md", old="was", new="is"),
            result("Sent."),
        ),
        run("review", accept(), role="judge", brief=["+As it is", "accepted result: Sent."]),
        run("review", reject(), role="judge"),
    )
    holding.add("Publish it", "--route", "direct")
    holding.run()
    made = [holding.json("case", "make", "T-0001", *options) for options in ([], ["--step", 1])]
    assert [each["case"] for each in made] == ["site/t-0001", "site/t-0001-executor"]
    [reply] = tomllib.loads((holding.root / made[1]["path"]).read_text())["replies"]
    assert (reply["tool"], reply["text"]) == ("publish", "sent with None")
    assert "exists" in holding.cli("case", "make", "T-0001", status=1)
    assert holding.json("eval", "--trials", 1)["outcome"] == "passed"
    assert len(world.effects) == 1


def test_no_case_is_made_of_personal_data_and_a_purge_takes_the_others(holding):
    holding.direction(personal_data=["people.csv"])
    holding.work().mkdir()
    holding.work("people.csv").write_text("name\nprivate-name\n")
    holding.script(
        run(
            "execute",
            call("read_personal_data", path="people.csv", purpose="To count"),
            result(),
            task="Count",
        )
    )
    holding.add("Count", "--route", "direct")
    holding.add("Confidential plan", "--route", "direct")
    holding.run()
    assert "personal data" in holding.cli("case", "make", "T-0001", status=1)
    holding.cli("case", "make", "T-0002")
    holding.cli("eval", "--no-wait")
    holding.cli("direction", "close", "site", "--yes")
    holding.run()
    holding.cli("purge", "site", "--yes")
    assert {each["reason"] for each in trials(holding.json("evaluation", "show", "EV-001"))} == {"[purged]"}
    assert not [
        each for each in holding.root.rglob("*") if each.is_file() and b"Confidential" in each.read_bytes()
    ]


def test_check_names_what_is_wrong_with_each_case(holding):
    holding.mandate(models={"far": SCRIPTED})
    holding.direction(models=["default"])
    task = {"title": "A task"}
    faults = {
        "give checks, a judge or both": {},
        "no role writter": {"role": "writter", "judge": "x"},
        "not handed off": {"checks": ["@exists output:price"]},
        "no leading /": {"judge": "x", "files": {"../x": ""}},
        "outside the perimeter": {"judge": "x", "judge_model": "far"},
        "needs a title": {"judge": "x", "task": {"title": " "}},
        "reads an attachment": {"checks": ["@quotes a.md attachment:*"]},
        "unknown key cheks": {"judge": "x", "cheks": []},
    }
    for number, keys in enumerate(faults.values()):
        case(holding, f"c{number}", **{"task": task} | keys)
    problems = holding.cli("check", status=1).splitlines()
    for number, words in enumerate(faults):
        assert any(f"cases/c{number}.toml" in each and words in each for each in problems)
        assert words in holding.cli("eval", f"c{number}", status=1)
