import pytest

from tests.support.measured_history import Measured


@pytest.fixture
def stage(tmp_path):
    stage = Measured(tmp_path / "acme")
    with stage.desk:
        yield stage
