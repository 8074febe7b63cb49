import re
import runpy
import tomllib
from pathlib import Path

import click
import pytest
import tomlkit
from click.testing import CliRunner

from holdco.cli.main import holdco
from holdco.workspace import starters

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
GENERATOR = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))


def each_of(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def examples(page):
    """Each TOML block whose first line is a comment that names a workspace file."""
    return [
        (named[1], text)
        for language, text in FENCED.findall(page.read_text("utf-8"))
        if language == "toml" and (named := re.match(r"# (\S+\.toml)\n", text))
    ]


def overlaid(under, over):
    return under | {
        key: overlaid(under[key], value) if isinstance(under.get(key), dict) else value
        for key, value in over.items()
    }


def test_the_reference_is_what_the_code_gives():
    written = (ROOT / "docs" / "reference.md").read_text("utf-8")
    assert written == GENERATOR["render"](), "Run: python docs/make_reference.py"


@each_of([page for page in PAGES if examples(page)])
def test_the_examples_of_a_page_are_valid_in_a_new_workspace(page, tmp_path):
    starters.create(tmp_path)
    for name, text in examples(page):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        before = tomllib.loads(file.read_text("utf-8")) if file.exists() else {}
        file.write_text(tomlkit.dumps(overlaid(before, tomllib.loads(text))), "utf-8")
    result = CliRunner().invoke(holdco, ["-w", str(tmp_path), "check"])
    assert result.exit_code == 0, result.output


@each_of(PAGES)
def test_every_relative_link_leads_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page)):
        path, _, fragment = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists():
            broken.append(link)
        elif fragment:
            headings = re.findall(r"^#+ (.*)", prose(target), re.MULTILINE)
            broken += [] if fragment in map(GENERATOR["anchor"], headings) else [link]
    assert not broken


@each_of(PAGES)
def test_every_command_and_option_that_is_shown_exists(page):
    shown = re.findall(r"`holdco ([^`]+)`", prose(page))
    for language, text in FENCED.findall(page.read_text("utf-8")):
        if language == "sh":
            shown += re.findall(r"\bholdco ([^#>&|\n]*)", text.replace("\\\n", " "))
    for line in shown:
        words, command = re.sub(r"^-w \S+|\"[^\"]*\"|'[^']*'", "", line).split(), holdco
        while words and isinstance(command, click.Group) and words[0].isalpha() and words[0].islower():
            assert words[0] in command.commands, line
            command = command.commands[words.pop(0)]
        known = {
            "--help",
            *(name for parameter in command.params for name in parameter.opts + parameter.secondary_opts),
        }
        assert {word for word in words if word.startswith("--")} <= known, line


@each_of(PAGES)
def test_every_test_that_is_named_exists(page):
    assert not [path for path in re.findall(r"`(tests/[\w/.]*)`", prose(page)) if not (ROOT / path).exists()]


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert not [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme]
