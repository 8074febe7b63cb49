import pytest

from tests.support.web import Network


@pytest.fixture(autouse=True)
def network(monkeypatch):
    with Network(monkeypatch) as made:
        yield made


@pytest.fixture
def site(network):
    return network.site()
