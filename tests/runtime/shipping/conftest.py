import pytest

from tests.support.github import GitHub
from tests.support.holding import FILES
from tests.support.leads import writes
from tests.support.repositories import Checkout, work_on


@pytest.fixture
def checkout(tmp_path, holding):
    holding.mandate(capabilities=[*FILES, "run_command(*)", "push", "open_pr"])
    holding.script(
        writes("Tax", "tax.md", "tax\n", step=1),
        writes("Tax", "mended.md", step=2),
        writes("Tax", "again.md"),
        writes("Docs", "docs.md", "docs\n"),
    )
    return work_on(holding, Checkout(tmp_path.resolve() / "shop"))


@pytest.fixture
def remote(checkout):
    made = checkout.with_remote()
    made.git("config", "core.logAllRefUpdates", "always")
    return made


@pytest.fixture
def github(tmp_path, checkout, remote, monkeypatch):
    return GitHub(tmp_path / "bin", checkout, remote, monkeypatch)
