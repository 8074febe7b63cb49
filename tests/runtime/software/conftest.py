import pytest

from tests.support.repositories import Checkout, work_on


@pytest.fixture
def checkout(tmp_path, holding):
    """The founder's repository, which `site` works on."""
    return work_on(holding, Checkout(tmp_path.resolve() / "shop"))
