"""A scripted holding in which every text is as awkward as text can be."""

import re
import shutil

from tests.support.actions import World
from tests.support.holding import FILES, Holding, accept, call, plan, reject, result, run, write

MARKUP = "[/][@click=app.quit]x[/][link=a]&#x202e;&#27;"
CONTROLS = "\x1b]0;t\x07\x1b[2J\x9b1m\x08\u202e\u2066"
AWKWARD = (
    f"odd\x9b[/]{CONTROLS}{MARKUP}漢👩\u200d💻"  # the worst comes first, as a narrow column cuts the rest
)
MEGABYTE = AWKWARD + "wide 漢字 **[_`" * 35_000 + "x" * 500_000 + "END"
# What a terminal acts on. Tab and line feed are layout, and CSV ends its lines with both of \r\n.
RAW = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")


def awkward_holding(root):
    """T-0001 is done, T-0002 waits on Q-001 to publish, T-0003 on the question Q-002."""
    holding = Holding(root)
    action = World(holding).action(description=AWKWARD, params={"page": "file", "note": "string"})
    holding.mandate(actions={"publish": action}, top={"name": AWKWARD}, goals=[AWKWARD])
    holding.direction(title=AWKWARD, goal=AWKWARD, capabilities=[*FILES, "publish"])
    small = f"# {AWKWARD}\n\n| {AWKWARD} |\n|-|\n| \r{AWKWARD} |\n"
    question = call("ask_founder", question=AWKWARD, context=small, options=[AWKWARD, "no"])
    holding.script(
        run("plan", plan(AWKWARD)),
        run("execute", {"text": small} | write("odd[x]\u202e.md", small), result(small)),
        run("verify", reject(AWKWARD), attempt=1),
        run("verify", accept(AWKWARD)),
        run("review", accept(AWKWARD)),
    )
    holding.add(AWKWARD, "--criterion", AWKWARD, "--brief", holding.put("brief.txt", small * 100))
    holding.run()
    publishing = [write("page.md", MEGABYTE), call("publish", page="page.md", note=AWKWARD)]
    for turns in (publishing, [{"text": MEGABYTE} | question]):
        holding.script(run("execute", *turns))
        holding.add(AWKWARD, "--route", "direct")
        holding.run()
    holding.cli("idea", "add", AWKWARD, "--hypothesis", AWKWARD, "--grounds", AWKWARD)
    holding.cli("memory", "add", "site", AWKWARD)
    holding.cli("decision", "add", "site", AWKWARD, "--grounds", AWKWARD)
    holding.cli("signal", "add", "site", "readers", "3", "--source", AWKWARD)
    assert holding.states() == ["done", "blocked", "blocked"]
    assert {card["kind"] for card in holding.cards()} == {"action", "question"}
    return holding


def copy_of(holding, root):
    return Holding(shutil.copytree(holding.root, root, symlinks=True))
