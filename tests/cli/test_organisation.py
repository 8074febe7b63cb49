from tests.support.holding import FILES, call, run
from tests.support.leads import assign, decide, filed, leads, part, roadmap, role, settle

ASK = call("ask_founder", question="Which colour?")


def by_name(rows):
    return {row["name"]: row for row in rows}


def open_studio(holding, name="games"):
    holding.cli("direction", "open", name, "--template", "studio", "usd=5")


def test_a_role_reports_to_its_units_lead_and_a_lead_to_the_one_above(holding):
    open_studio(holding)
    roles = by_name(holding.json("role", "list", "games"))
    chain = [roles[name]["reports_to"] for name in ("producer", "technical-lead", "qa", "executor")]
    assert chain == ["founder", "producer", "producer", "producer"]
    assert holding.json("role", "show", "executor", "games/creative")["reports_to"] == "creative-lead"
    assert roles["qa"]["source"] == "directions/games/roles/qa.toml"
    assert roles["executor"]["source"] == "built in"


def test_what_a_role_may_use_and_grant_is_cut_down_to_its_unit_and_its_duty(holding):
    holding.mandate(capabilities=FILES)
    open_studio(holding)
    lead = holding.json("role", "show", "technical-lead")
    assert (lead["leads"], lead["may_use"]) == (["games/technical"], ["read_file(**)"])
    assert lead["may_grant"] == ["read_file(**)", "write_file(technical/**)"]
    assert holding.json("role", "show", "verifier", "games")["may_use"] == ["read_file(**)"]
    executor = holding.json("role", "show", "executor", "games/creative")
    assert (executor["may_use"], executor["may_grant"]) == (["read_file(**)", "write_file(creative/**)"], [])


def test_without_a_direction_shared_roles_and_routes_are_listed_once(holding):
    role(holding, "poet", instructions="Rhyme \x1b[2J")
    holding.put("workflows/estimate.toml", {"description": "Ours", "stages": [{"name": "guess"}]})
    for name in ("blog", "news"):
        holding.cli("direction", "open", name, "--template", "content-site", "usd=1")
    listed = [(each["name"], each["direction"]) for each in holding.json("role", "list")]
    assert [each for each in listed if each[0] in ("poet", "writer")] == [
        ("poet", None),
        ("writer", "blog"),
        ("writer", "news"),
    ]
    assert "`writer blog` or `writer news`" in holding.cli("role", "show", "writer", status=1)
    assert "Did you mean poet?" in holding.cli("role", "show", "poett", status=1)
    assert "Rhyme \\x1b" in holding.cli("role", "show", "poet")

    routes = by_name(holding.json("route", "list", "site"))
    assert list(routes) == ["planned", "direct", "team", "estimate", "minutes", "panel", "research"]
    assert (routes["estimate"]["source"], routes["panel"]["source"]) == (
        "workflows/estimate.toml",
        "built in",
    )
    assert [each["direction"] for each in holding.json("route", "list") if each["name"] == "article"] == [
        "blog",
        "news",
    ]


def test_temporaries_show_their_terms_and_leave_the_lists_when_they_retire(holding):
    terms = {"reason": "Nobody draws", "capabilities": FILES, "lifetime_hours": 2}
    created = (
        call("create_role", name="artist", instructions="Draw.", **terms),
        call("create_team", name="art", goal="Art", usd=1, **terms),
    )
    holding.script(
        *leads("Whole", *created, assign(part("Logo", role="artist", team="art"))), run("execute", ASK)
    )
    holding.add("Whole", "--route", "team")
    holding.run()
    shown = holding.json("role", "show", "artist")
    tenure = shown["temporary"]
    assert (shown["name"], shown["source"], shown["reports_to"]) == ("artist+1", "temporary", "lead")
    assert (tenure["creator"], tenure["reason"], tenure["task"]) == ("lead", "Nobody draws", "T-0001")
    assert tenure["expires_at"] > holding.task()["created_at"]
    assert "created by lead for T-0001, until" in holding.cli("role", "list", "site")
    lists = (("direction", "list", "--teams"), ("budget", "show"))
    assert all("site/art+1" in holding.cli(*words) for words in lists)

    holding.cli("task", "cancel", "T-0001")
    holding.run()
    assert not any("+1" in holding.cli(*words) for words in (*lists, ("role", "list")))
    assert "site/art+1" in by_name(holding.json("budget", "show"))


def test_a_roadmap_says_whether_it_is_approved_and_lists_the_tasks_of_each_milestone(holding):
    def state():
        return holding.json("roadmap", "site")["state"]

    assert state() == "no_lead"
    holding.direction(lead="lead", goal="Readers")
    assert state() == "none"
    holding.script(
        run("steer", roadmap("Launch", "Grow"), task="T-0001"),
        run("steer", decide(tasks=[filed("Home page")]), task="T-0002"),
        run("steer", decide(reached=["Launch"])),
    )
    holding.run()
    waiting = holding.json("roadmap", "site")
    assert (waiting["state"], waiting["card"], waiting["milestones"]) == ("waiting", "Q-001", [])
    assert [each["title"] for each in waiting["draft"]] == ["Launch", "Grow"]
    settle(holding)
    text = holding.cli("roadmap", "site")
    assert "1. Launch (reached)\n  Launch exists\n  T-0003 done: Home page\n\n2. Grow\n" in text
    assert state() == "approved"
    holding.direction(lead="lead", goal="Buyers")
    assert state() == "outdated"
    assert "belongs to a direction" in holding.cli("roadmap", "holding", status=1)
