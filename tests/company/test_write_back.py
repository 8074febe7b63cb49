import pytest

from holdco.amounts import Dimension
from holdco.company import edits
from holdco.company.budgets import grants
from holdco.runtime.desk import Desk


class Crash(BaseException):
    pass


def crash(tx):
    raise Crash


def test_a_change_reaches_its_file_only_after_it_has_committed(holding):
    """Or a crash would leave it in the file, to be taken for the founder's own edit."""
    file = holding.root / "directions/site/direction.toml"
    before = file.read_text()
    group = [
        lambda tx: grants.set_budget(tx, "site", {Dimension.USD: 25_000_000}),
        lambda tx: edits.synchronise(tx, holding.workspace),
    ]
    with Desk(holding.workspace) as desk:
        desk.tidy()
        with pytest.raises(Crash):
            desk.store.commit([*group, crash])
        assert file.read_text() == before

        committed = desk.store.commit(group)
        assert not any(isinstance(each, Exception) for each in committed.outcomes)
        assert committed.stirred
        desk.tidy()
    assert "usd = 25" in file.read_text()
