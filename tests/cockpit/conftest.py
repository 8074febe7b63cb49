import pytest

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


@pytest.fixture(autouse=True)
def no_timer_fires(monkeypatch):
    """Or a slow machine would lose a message, or gain a commit, in the middle of a test."""
    monkeypatch.setattr(presence, "SAVE_SECONDS", 3600)
    monkeypatch.setattr(footer, "MESSAGE_SECONDS", 3600)
