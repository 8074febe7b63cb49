from unittest.mock import patch

import pytest
from textual.css.stylesheet import Stylesheet

from holdco.cockpit import footer, presence
from tests.cockpit.stage import Stage


@pytest.fixture
def stage(tmp_path):
    stage = Stage(tmp_path / "acme")
    with stage.desk:
        yield stage


@pytest.fixture
def morning(stage):
    return stage.busy_morning()


@pytest.fixture(autouse=True, scope="session")
def each_stylesheet_is_parsed_once():
    """Textual remembers that only within one app, and the tests open hundreds."""
    parse, parsed = Stylesheet._parse_rules, {}

    def remembering(sheet, *given, **options):
        key = (*given, *options.items(), *sheet._variables.items())
        if key not in parsed:
            parsed[key] = parse(sheet, *given, **options)
        return parsed[key]

    with patch.object(Stylesheet, "_parse_rules", remembering):
        yield


@pytest.fixture(autouse=True)
def no_timer_fires(monkeypatch):
    """Or a slow machine would lose a message, or gain a commit, in the middle of a test."""
    monkeypatch.setattr(presence, "SAVE_SECONDS", 3600)
    monkeypatch.setattr(footer, "MESSAGE_SECONDS", 3600)
