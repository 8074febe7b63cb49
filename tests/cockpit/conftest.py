import pytest

from holdco.cockpit import footer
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
def messages_stay(monkeypatch):
    monkeypatch.setattr(footer, "MESSAGE_SECONDS", 3600)
