"""The workspaces that a founder begins with, as they are but for a scripted model."""

import sys

import tomlkit

from tests.support.holding import FILES, SCRIPTED, Holding, call

PRICED = SCRIPTED | {"price": {"input": 2, "output": 10}}
PUBLISH = (
    "import json, shutil, sys; shutil.copy(json.load(sys.stdin)['page'], 'live.md'); print('It is live')"
)


def initialised(root):
    """What `holdco init` makes: the direction `main`, and no action."""
    root.mkdir()
    holding = Holding(root)
    holding.cli("init")
    settings = tomlkit.parse((root / "holding.toml").read_text())
    settings["models"]["default"] = PRICED
    holding.put("holding.toml", tomlkit.dumps(settings))
    holding.script()
    return holding


def with_publishing(root):
    """Two handwritten files: the direction `main`, and an action that copies a page to live.md."""
    root.mkdir()
    holding = Holding(root)
    action = {"params": {"page": "file"}, "command": [sys.executable, "-c", PUBLISH], "class": "publication"}
    holding.mandate(model=PRICED, actions={"publish": action}, exclusions=["write_file(legal/**)"])
    holding.direction("main", capabilities=[*FILES, "publish"])
    holding.script()
    return holding


def send_back(reason):
    return call("submit_result", summary="It goes back.", send_back=reason)


def waiting_card(holding, kind):
    (card,) = holding.cards()
    assert card["kind"] == kind, holding.cli("card", "show", card["id"])
    return card["id"]


def rejections(holding, label):
    return [
        (note["author"], note["text"]) for note in holding.task(label)["notes"] if note["kind"] == "rejection"
    ]
