"""Versions: edits, rollbacks, and the tasks that are under way meanwhile."""

import json
import tomllib

import pytest

from holdco.company.versions import rollbacks
from holdco.runtime.desk import Desk
from tests.support.holding import FILES, SCRIPTED, call, result, run, write

SITE, WRITER = "directions/site/direction.toml", "directions/site/roles/writer.toml"
SKILL = "skills/tone/SKILL.md"
PUBLISH = {"publish": {"command": ["true"], "class": "publication"}}


def writer(holding, instructions, **keys):
    holding.put(WRITER, {"duty": "execute", "instructions": instructions, **keys})


def skill(holding, text):
    holding.put(SKILL, f"---\ndescription: How to sound\n---\n{text}\n")


def newest(holding):
    return holding.json("version", "show", holding.json("version", "list")[0]["id"])


def roll_back(holding):
    return holding.json("version", "rollback", newest(holding)["id"])


def said(holding, path):
    return {k: v for k, v in tomllib.loads((holding.root / path).read_text()).items() if k != "revision"}


def test_an_edit_is_a_version_with_a_reason_and_its_rollback_is_another(holding):
    holding.put(WRITER, '# Ours\nduty = "execute"\ninstructions = """\nWrite.\nAt length.\n"""\n')
    holding.cli("budget", "set", "site", "usd=7")
    assert [each["origin"] for each in holding.json("version", "list")] == ["first", "first"]
    assert "is the first version" in holding.cli("version", "rollback", "V-002", status=1)

    file = holding.root / WRITER
    holding.put(WRITER, "# reason: too wordy\n" + file.read_text().replace("At length", "Briefly"))
    edit = newest(holding)
    assert [edit[key] for key in ("id", "author", "reason", "state", "proof")] == [
        *("V-003", "founder", "too wordy", "applied", "unevaluated")
    ]
    assert "-  At length.\n+  Briefly.\n" in edit["diff"]
    holding.cli("version", "reason", "v3", "Readers left.")
    assert newest(holding)["reason"] == "too wordy\nfounder adds: Readers left."

    holding.put(WRITER, file.read_text() + 'criteria = ["Cites a source"]\n')
    assert newest(holding)["reason"] == ""
    holding.cli("version", "rollback", "V-003", "--dry-run")
    assert "Briefly" in file.read_text()
    holding.cli("version", "rollback", "V-003", "--reason", "Too thin.")

    assert "# Ours" in file.read_text() and "\nWrite.\nAt length.\n" in file.read_text()
    assert said(holding, WRITER)["criteria"] == ["Cites a source"]
    assert [newest(holding)[key] for key in ("id", "undoes", "reason")] == ["V-005", "V-003", "Too thin."]
    assert "undone already" in holding.cli("version", "rollback", "V-003", status=1)
    assert "no version V-099" in holding.cli("version", "show", "99", status=1)


def test_a_rollback_removes_an_added_file_and_brings_a_deleted_role_back_with_no_authority(holding):
    skill(holding, "Be dry.")
    holding.cli("check")
    writer(holding, "Write.", capabilities=FILES)
    roll_back(holding)
    assert not (holding.root / WRITER).exists()

    assert "capabilities" in roll_back(holding)["left_out"][0]
    assert said(holding, WRITER) == {"duty": "execute", "instructions": "Write.", "capabilities": []}

    skill(holding, "Be warm.")
    assert newest(holding)["summary"] == "skill tone: SKILL.md"
    roll_back(holding)
    assert "Be dry." in (holding.root / SKILL).read_text()
    assert newest(holding)["origin"] == "rollback"


GENEROUS = {
    "budget": {"usd": 20},
    "capabilities": [*FILES, "publish"],
    "rules": {"usd_per_task": 9, "sample_share": 0.01},
    "autonomy": {"executor": {"publish": {"level": "act"}}},
    "secrets": {"BLOG": {"env": "BLOG"}},
    "models": ["default", "other"],
    "sandbox": {"network": True},
    "teams": {"web": {"budget": {"usd": 1}}},
}
STRICT = {
    "budget": {"usd": 5},
    "capabilities": ["read_file(docs/**)"],
    "rules": {"usd_per_task": 1},
    "models": ["default"],
    "personal_data": ["people/**"],
    "canon": ["brand.md"],
}


def test_a_rollback_restores_no_money_and_no_revoked_authority_and_says_so(holding):
    holding.mandate(actions=PUBLISH, models={"other": SCRIPTED})
    holding.direction(goal="Old", **GENEROUS)
    writer(holding, "Old")
    holding.cli("check")
    holding.direction(goal="New", **STRICT)
    writer(holding, "New", capabilities=["read_file(**)"], usd_per_day=1)

    left_out = {each.split()[0] for each in roll_back(holding)["left_out"]}

    assert said(holding, SITE) == {"goal": "Old", **STRICT}
    assert said(holding, WRITER) == {
        **{"duty": "execute", "instructions": "Old", "capabilities": ["read_file(**)"], "usd_per_day": 1}
    }
    assert left_out == {
        *("budget.usd", "capabilities", "rules.usd_per_task", "rules.sample_share", "usd_per_day", "models"),
        *(
            "autonomy.executor.publish",
            "secrets.BLOG",
            "sandbox.network",
            "teams.web",
            "personal_data",
            "canon",
        ),
    }
    assert holding.budget()["limit"] == 5


def test_a_rollback_takes_back_authority_that_the_version_gave(holding):
    holding.mandate(actions=PUBLISH, models={"other": SCRIPTED})
    holding.direction(**STRICT)
    holding.cli("check")
    holding.direction(**GENEROUS | {"budget": STRICT["budget"], "teams": {}})

    assert roll_back(holding)["left_out"] == []
    assert said(holding, SITE) == STRICT


@pytest.mark.parametrize(
    "keys",
    [
        {"top": {"servers": {"s": {"url": "https://example.com", "headers": {"X-Auth": "HUSH"}}}}},
        {"top": {"servers": {"s": {"command": ["serve", "--api-key", "HUSH"], "env": {"K": "HUSH"}}}}},
        {"top": {"servers": {"s": {"url": "https://example.com/mcp?token=HUSH"}}}},
        {"actions": {"post": {"command": ["curl", "-H", "Authorization: Bearer HUSH", "https://a:HUSH@b"]}}},
        {"goals": ["Log in with plainly-HUSH"], "top": {"notify": {"urls": {"me": {"env": "KNOWN"}}}}},
    ],
)
def test_a_secret_in_a_settings_file_is_in_no_version(holding, monkeypatch, keys):
    secret = "hush4711hush"
    monkeypatch.setenv("KNOWN", f"plainly-{secret}")
    holding.cli("version", "list")
    holding.mandate(**keys)
    holding.put("holding.toml", (holding.root / "holding.toml").read_text().replace("HUSH", secret))
    added = newest(holding)["diff"]
    holding.mandate()
    removed = newest(holding)["diff"]

    assert "[secret]" in added and "[secret]" in removed
    assert secret not in added + removed
    assert "held a secret" in holding.cli("version", "rollback", newest(holding)["id"], status=1)


def test_a_rollback_raises_no_limit_on_evaluations_and_lets_no_role_propose_or_hire_again(holding):
    holding.cli("check")
    strict = {"evaluation_usd": 0.5, "weekly_review_usd": 0, "proposals_per_day": 0, "temporaries": 0}
    holding.mandate(rules=strict | {"turns_per_run": 9})
    roll_back(holding)
    assert said(holding, "holding.toml")["rules"] == strict


def test_a_task_under_way_keeps_its_role_and_skill_over_a_restart_but_not_its_authority(holding):
    skill(holding, "Be dry.")
    writer(holding, "OLD WAY", skills=["tone"])
    asks = call("ask_founder", question="Go on?")
    holding.script(
        run("execute", asks, call("load_skill", name="tone"), write("a.md"), result(), task="T-0001"),
        run("execute", call("load_skill", name="tone"), result()),
    )
    holding.add("Begun", "--route", "direct", "--role", "writer")
    holding.run()

    skill(holding, "Be warm.")
    writer(holding, "NEW WAY", skills=["tone"], capabilities=["read_file(**)"])
    assert newest(holding)["tasks_on_earlier"] == 1
    holding.add("Later", "--route", "direct", "--role", "writer")
    holding.cli("card", "approve", holding.cards()[0]["id"], "--note", "Yes")
    holding.run()

    with Desk(holding.workspace) as desk:
        query = "SELECT body FROM runs JOIN artifacts ON hash = setup WHERE role = 'writer' ORDER BY task"
        setups = desk.act(lambda tx: tx.column(query))
    assert [json.loads(each)["system"][:7] for each in setups] == ["OLD WAY", "NEW WAY"]
    assert [holding.tool_results("T-0001")[1][0], holding.tool_results("T-0002")[0][0]] == [
        "Be dry.",
        "Be warm.",
    ]
    assert "outside your grant" in holding.tool_results()[2][0] and not holding.work("a.md").exists()


def test_a_command_and_a_card_make_versions_too(holding):
    holding.mandate(actions=PUBLISH)
    holding.script(
        run("execute", call("request_authority", capability="publish", reason="To post."), result())
    )
    holding.add("Post", "--route", "direct")
    holding.run()
    holding.cli("card", "approve", "Q-001", "--note", "It may.")
    granted = newest(holding)
    assert (granted["origin"], granted["card"]) == ("card", "Q-001")
    assert granted["reason"].endswith("It may.") and '+  "publish",' in granted["diff"]

    holding.cli("autonomy", "set", "site", "executor", "publish", "notify")
    assert (newest(holding)["origin"], newest(holding)["summary"]) == ("command", "autonomy.executor.publish")


def test_a_change_of_model_is_rolled_back_unless_that_would_cross_a_perimeter(holding):
    def serve(name, host):
        key = {"command": ["echo", "hush4711hush"]}
        model = {"provider": "openai", "name": name, "base_url": f"https://{host}.example", "api_key": key}
        holding.mandate(models={"other": model | {"price": {"input": 1, "output": 1}}})
        return newest(holding)

    assert "hush" not in serve("small", "a")["diff"]
    serve("large", "b")
    assert roll_back(holding)["left_out"] == []
    restored = said(holding, "holding.toml")["models"]["other"]
    assert (restored["name"], restored["api_key"]["command"][1]) == ("small", "hush4711hush")

    holding.direction(models=["other"])
    holding.cli("version", "list")
    moved = serve("small", "inside")
    assert "restores no authority" in holding.cli("version", "rollback", moved["id"], status=1)


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_rollback_cut_off_before_its_files_is_finished_later_and_never_over_an_edit(holding, is_edited):
    holding.cli("version", "list")
    writer(holding, "Added")
    with Desk(holding.workspace) as desk:
        desk.store.write(rollbacks.roll_back, 3)  # it commits, and no file is written
    assert (holding.root / WRITER).exists()
    if is_edited:
        writer(holding, "Edited meanwhile")

    assert newest(holding)["origin"] == ("edit" if is_edited else "rollback")
    assert (holding.root / WRITER).exists() == is_edited
    assert holding.json("status")["warnings"] == []
