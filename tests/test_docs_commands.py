"""Runs the `sh` blocks of each page in order, saves the files that it shows, and checks its output.

A page begins in a copy of the workspace that the tutorial leaves, unless it is in FROM_NOTHING.
"""

import json
import re
import shutil
from contextlib import contextmanager

import pytest
import tomlkit

from tests.support.chat_server import ChatServer
from tests.support.holding import AGREEABLE, FILES, call, result, run
from tests.support.manual import PAGES, ROOT, Block, Reader, blocks, name_of
from tests.support.messages_responses import cooperative, offered, tool
from tests.support.messages_server import MessagesServer
from tests.support.sandbox import needs_sandbox

LEFT_OUT = {
    r"pipx? (install|wheel)|^\. \.venv/": "It installs",
    r"^holdco( -w \S+)? *(#.*)?$|^holdco ask main +#": "It needs a terminal",
    r"^llama-server|^holdco (server|notify test|collector run)|^holdco source show": "It needs your server",
    r"^ssh |^holdco -w acme shutdown": "It is typed on another machine: see tests/trials/ssh.py",
    r"python -m (tests|benchmarks)|pytest -s tests/": "It is a long trial or a benchmark",
    r"holdco demo|^holdco eval$|whole-letter": "The demo is slow to play again: see tests/cli/test_demo.py",
    r"--trials 10": "Twenty trials take too long: see tests/runtime/evaluating/test_trials.py",
    r"--design T-|direction propose|^holdco ask main --accept": "It acts on what a model has written",
    r"purge clinic --task": "It needs a task that has read personal data",
    r"^cp ~/invoices": "Reading them takes a model: see tests/workspace/templates/test_document_intake.py",
}
# A page that shows any other program fails before it runs, since that could reach outside the test.
HARMLESS = re.compile(r"(nohup )?holdco |(cd|ls|cat|export|\$EDITOR) |git .* log ")
FROM_NOTHING = {"/README.md", *(f"how-to/{name}.md" for name in ("real-model", "local-model", "repository"))}


def toml(path, data):
    return Block("toml", f"# {path}\n{tomlkit.dumps(data)}")


def sh(*commands):
    return Block("sh", "\n".join(commands))


def scripted(*runs):
    return toml("rehearsal.toml", {"run": [*runs, *AGREEABLE]})


def opened(*names):
    return sh(*(f"holdco direction open {name} usd=1" for name in names))


ORDERING = toml(
    "holding.toml",
    {
        "mandate": {"capabilities": [*FILES, "order"]},
        "actions": {"order": {"params": {"supplier": "string", "total": "number"}, "command": ["true"]}},
    },
)
REPOSITORY = sh(
    "git init -q -b main ~/code/app && cd ~/code/app",
    r"printf 'import unittest\nclass T(unittest.TestCase):\n  def test(self): pass\n' > test_app.py",
    "git config user.name Founder && git config user.email founder@example.com",
    "git add . && git commit -qm Begin && cd",
)
CARDS = [
    sh("holdco init ~/cards --provider script --yes && cd ~/cards"),
    ORDERING,
    toml("directions/main/direction.toml", {"capabilities": [*FILES, "order"]}),
    scripted(
        run(
            "execute",
            call("ask_founder", question="Which colour for {n}?", options=["Blue", "Red"]),
            result(),
            brief="Paint {n}",
        ),
        run("execute", call("order", supplier="A", total=500), result()),
    ),
    sh(
        'for n in 1 2 3 4; do holdco task add main "Paint $n" --route direct; done; holdco run --until-idle',
        "for n in 1 2 3 4 5; do holdco task add main Buy --route direct; done; holdco run --until-idle",
    ),
]
# What a page's examples take for granted.
GIVEN = {
    "how-to/repository.md": [REPOSITORY],
    "autonomy.md": [
        ORDERING,
        toml("directions/shop/direction.toml", {"budget": {"usd": 1}, "capabilities": [*FILES, "order"]}),
        toml("directions/shop/roles/buyer.toml", {"duty": "execute", "instructions": "Buy."}),
    ],
    "cards.md": CARDS,
    "checks.md": [sh("echo 'We mend taps.' > interview.txt")],
    "files.md": [sh(r"printf 'direction,title\nmain,Tile\n' > tasks.csv", "echo '# Tile' > TASK.md")],
    "journal.md": [opened("site")],
    "leads.md": [scripted(run("answer", call("submit_answer", answer="It waits for a slot.")))],
    "metrics.md": [opened("blog")],
    "roles.md": [
        sh(
            "mkdir -p .claude/agents",
            r"printf -- '---\nname: copy-editor\n---\nEdit.\n' > .claude/agents/copy-editor.md",
        )
    ],
    "routes.md": [sh("echo parts,yes > survey.csv", "echo 'We agreed.' > transcript.txt")],
    "signals.md": [sh(r"printf 'date,visitors\n2026-03-01,1250\n' > visitors.csv")],
    "tasks.md": [
        sh("echo 'Add 10%.' > brief.md", "echo item,price > prices.csv"),
        sh("holdco task add main 'Tighten faq.md' --route direct --accept && holdco run --until-idle"),
    ],
    "templates.md": [sh("echo 'Change the washer.' > notes.txt")],
}


def is_left_out(command):
    return any(re.search(pattern, command) for pattern in LEFT_OUT)


def commands_to_run(page):
    return [
        command
        for block in blocks(page)
        for command in block.commands
        if command and not is_left_out(command)
    ]


def checked_blocks(page):
    parts = [part for command in commands_to_run(page) for part in command.split(" && ")]
    assert not [part for part in parts if not HARMLESS.match(part)], "Add each to LEFT_OUT or to HARMLESS"
    return blocks(page)


def respond(body):
    if "confirm" in offered(body):  # the one call of `holdco doctor`
        return tool("confirm", code=re.search(r"code (\d+)", json.dumps(body["messages"]))[1])
    return cooperative(body)


@pytest.fixture(scope="module")
def reading(tmp_path_factory):
    with (
        MessagesServer(respond, key="your-key", record=False) as hosted,
        ChatServer(respond, key=None) as local,
    ):

        @contextmanager
        def reader(home):
            urls = {"anthropic": hosted.url, "openai": f"{local.url}/v1"}
            with Reader(home, tmp_path_factory.mktemp("scratch"), urls) as started:
                yield started

        yield reader
    assert not hosted.rejections + local.rejections


@pytest.fixture(scope="module")
def after_the_tutorial(reading, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with reading(home) as reader:
        for block in checked_blocks(ROOT / "docs/tutorial.md"):
            reader.follow(block, is_left_out)
    return home


def test_the_tutorial_ends_with_one_bet_closed_and_its_money_back(reading, after_the_tutorial):
    with reading(after_the_tutorial) as reader:
        units = json.loads(reader.type("holdco -w acme budget show --json"))
    free = next(unit["usd"]["remaining"] for unit in units if unit["name"] == "holding")
    assert 3.9 < free < 4  # 20, less 10 for main, 6 for guides, and what the research on tool-hire cost


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=name, marks=[needs_sandbox] * (name == "how-to/repository.md"))
        for page in PAGES
        if (name := name_of(page)) != "tutorial.md" and commands_to_run(page)
    ],
)
def test_the_commands_of_a_page_do_what_it_says(page, reading, request, tmp_path):
    steps = [*GIVEN.get(name_of(page), []), *checked_blocks(page)]
    if name_of(page) not in FROM_NOTHING:
        shutil.copytree(
            request.getfixturevalue("after_the_tutorial") / "acme", tmp_path / "acme", symlinks=True
        )
        steps.insert(0, sh("cd ~/acme"))
    with reading(tmp_path) as reader:
        for block in steps:
            reader.follow(block, is_left_out)


@pytest.mark.parametrize(
    ("commands", "output"),
    [
        ("holdco task show T-0001\ntrue", ""),
        ("true", "Error: …"),
        ("echo one two", "one"),
        ("echo one; echo two", "two\none"),
    ],
)
def test_a_page_that_is_wrong_is_noticed(reading, tmp_path, commands, output):
    with reading(tmp_path) as reader, pytest.raises(AssertionError, match="printed"):
        reader.follow(Block("sh", commands, output), is_left_out)


def test_no_reason_for_leaving_a_command_out_has_outlived_its_command():
    commands = [command for page in PAGES for block in blocks(page) for command in block.commands]
    assert not [pattern for pattern in LEFT_OUT if not any(re.search(pattern, each) for each in commands)]
