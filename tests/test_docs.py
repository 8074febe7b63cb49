import re
import runpy

import click
import pytest
from click.testing import CliRunner

from holdco.cli.main import holdco
from holdco.workspace import starters
from tests.support.manual import FENCED, PAGES, ROOT, blocks, name_of, save

GENERATOR = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))


def each_of(pages):
    return pytest.mark.parametrize("page", pages, ids=name_of)


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def examples(page):
    return [block for block in blocks(page) if block.file]


def test_the_reference_is_what_the_code_gives():
    written = (ROOT / "docs" / "reference.md").read_text("utf-8")
    assert written == GENERATOR["render"](), "Run: python docs/make_reference.py"


@each_of([page for page in PAGES if examples(page)])
def test_the_examples_of_a_page_are_valid_in_a_new_workspace(page, tmp_path):
    starters.create(tmp_path)
    for block in examples(page):
        save(tmp_path / block.file, block.text)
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
    for block in blocks(page):
        shown += re.findall(r"\bholdco ([^#>&|)\n]*)", "\n".join(block.commands))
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


def test_the_index_links_to_every_page():
    index = ROOT / "docs/README.md"
    linked = {index.parent / link for link in re.findall(r"\]\(([^)#]+)", prose(index))}
    assert not set(ROOT.glob("docs/**/*.md")) - linked - {index}
