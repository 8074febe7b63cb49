"""A secret reaches the action that names it, and nothing else."""

import subprocess
import tarfile

import pytest

from holdco.workspace.secrets import Vault
from tests.support import messages_server as api
from tests.support.actions import World
from tests.support.holding import FILES, call, result, run
from tests.support.runtimes import model_on, sent

SECRET = "tok-9d2e41c7b6a05f83"
REVERSIBLE = {"class": "reversible", "params": {}}


def bind(holding, direction="site", **source):
    holding.direction(direction, capabilities=[*FILES, "publish", "other"], secrets={"SITE_TOKEN": source})


@pytest.fixture
def world(holding, monkeypatch):
    monkeypatch.setenv("BLOG_TOKEN", SECRET)
    world = World(holding)
    world.actions = {
        "publish": world.action(secrets=["SITE_TOKEN"], **REVERSIBLE),
        "other": world.action(**REVERSIBLE),
    }
    holding.mandate(actions=world.actions)
    bind(holding, env="BLOG_TOKEN")
    holding.script(run("execute", call("publish"), call("other"), result()))
    return world


def leaks(holding, secret=SECRET):
    """Every file of holdco's own that holds it, and every repository, whose objects are compressed."""
    files = [path for name in (".holdco", "office") for path in (holding.root / name).rglob("*")]
    found = [path for path in files if path.is_file() and secret.encode() in path.read_bytes()]
    for repository in holding.workspace.repositories.glob("*.git"):
        words = ["git", "--git-dir", repository, "cat-file", "--batch-all-objects", "--batch"]
        if secret.encode() in subprocess.run(words, capture_output=True, check=True).stdout:
            found.append(repository)
    return found


def test_each_direction_gives_its_own_token_to_the_action_that_names_it(holding, world):
    holding.put("shop.token", "shop-token-123\n")
    bind(holding, "shop", file="shop.token")
    bind(holding, "news", command=["printf", "news-%s-123", "token"])
    for direction in ("site", "shop", "news"):
        holding.add("A task", "--route", "direct", to=direction)
    holding.run()

    environments = [effect["environment"] for effect in world.effects]
    assert {(each["HOLDCO_DIRECTION"], each.get("SITE_TOKEN")) for each in environments} == {
        *[("site", SECRET), ("shop", "shop-token-123"), ("news", "news-token-123")],
        *[("site", None), ("shop", None), ("news", None)],
    }
    assert not any("BLOG_TOKEN" in each for each in environments)
    assert holding.tool_results()[0] == ("sent with [secret]", False)
    assert leaks(holding) + leaks(holding, "shop-token-123") + leaks(holding, "news-token-123") == []


def test_a_direction_that_binds_no_token_never_gets_anothers(holding, world):
    holding.direction("shop", capabilities=["publish"])
    holding.add("A task", "--route", "direct", to="shop")
    holding.run()
    assert world.effects == []
    assert "Bind SITE_TOKEN" in holding.json("card", "show", "Q-001")["facts"]


def test_a_planted_secret_is_in_no_file_of_holdcos_and_in_no_request(holding, world, server):
    holding.mandate(model=model_on(server), actions=world.actions)
    holding.put("directions/site/work/.env", f"TOKEN={SECRET}\n")
    pasted = holding.put("pasted.txt", f"Use {SECRET} and {server.key}")
    server.respond = api.in_turn(
        api.tool("publish"),
        api.tool("read_file", path=".env"),
        api.tool("read_attachment", name="pasted.txt"),
        api.tool("ask_founder", question="What is the token?"),
        api.status(500, f"A proxy repeats {SECRET}"),
    )
    options = ("--brief", pasted, "--attach", pasted, "--criterion", SECRET)
    holding.add(f"Use {SECRET}", "--route", "direct", *options)
    holding.run()
    holding.cli("card", "approve", "Q-001", "--note", SECRET)
    shown = holding.run() + holding.cli("log") + holding.cli("task", "show", "T-0001", "--runs")

    assert holding.states() == ["done"]
    assert world.effects[0]["environment"]["SITE_TOKEN"] == SECRET
    assert holding.work(".env").read_text() == f"TOKEN={SECRET}\n"
    for value in (SECRET, server.key):
        assert value not in shown + sent(server)
        assert leaks(holding, value) == []


def test_a_secret_in_a_models_reply_is_masked_before_anything_acts_on_it(holding, world, server):
    holding.mandate(model=model_on(server), actions=world.actions)
    server.respond = api.in_turn(
        api.tool("submit_plan", steps=[{"title": f"Use {SECRET}", "criterion": SECRET}]),
        [api.text(SECRET), api.tool("write_file", path="a.md", content=f"Token: {SECRET}\n")],
    )
    holding.add()
    holding.run()
    assert holding.work("a.md").read_text() == "Token: [secret]\n"
    assert SECRET not in sent(server)
    assert leaks(holding) == []


def test_a_secret_pasted_into_the_settings_is_pointed_out_and_sent_to_no_model(holding, world, server):
    described = world.actions["other"] | {"description": f"Uses {SECRET}"}
    holding.mandate(model=model_on(server), actions=world.actions | {"other": described}, goals=[SECRET])
    holding.put("roles/w.toml", {"duty": "execute", "instructions": f"Publish with {SECRET}"})
    assert "roles/w.toml holds the value of a secret" in holding.cli("check")
    holding.add("A task", "--route", "direct")
    holding.run()
    assert holding.states() == ["done"]
    assert SECRET not in sent(server)


@pytest.mark.parametrize(
    "source",
    [
        {"env": "UNSET"},
        {"file": "~no-such-user/x"},
        {"file": "a\0"},
        {"command": ["false"]},
        {"command": ["\0"]},
    ],
)
def test_a_secret_that_cannot_be_fetched_stops_only_the_action_that_needs_it(holding, world, source):
    bind(holding, **source)
    holding.add("A task", "--route", "direct")
    holding.run()
    assert "The secret SITE_TOKEN" in holding.json("card", "show", "Q-001")["facts"]
    assert world.effects == []


def test_a_backup_leaves_out_a_secrets_file(holding, world, tmp_path):
    holding.put("site.token", SECRET)
    bind(holding, file="site.token")
    assert "Left out site.token" in holding.cli("backup", tmp_path / "backup.tar.gz")
    with tarfile.open(tmp_path / "backup.tar.gz") as archive:
        assert "site.token" not in archive.getnames()


def test_a_secret_cannot_be_kept_where_roles_write(holding, world):
    bind(holding, file="directions/site/work/token")
    assert "cannot be kept in a work folder" in holding.cli("check", status=1)


def test_an_excerpt_shows_no_piece_of_a_secret_at_either_end(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", SECRET)
    vault = Vault(tmp_path)
    vault.learn([], [])
    assert vault.mask_excerpt(f"{SECRET[3:]}, {SECRET}, {SECRET[:-1]}") == "[secret], [secret], [secret]"
    assert vault.mask_excerpt("3 to") == "3 to"
