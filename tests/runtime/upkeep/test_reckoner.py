from holdco.runtime.upkeep import reckoner, refresher
from holdco.views.metrics.deriving import standing
from holdco.views.metrics.report import figures
from tests.cockpit.stage import Stage
from tests.support.holding import eventually


def test_the_runtime_counts_a_long_stretch_of_the_journal_before_anybody_asks(tmp_path, monkeypatch):
    monkeypatch.setattr(reckoner, "MOST_UNCOUNTED_ENTRIES", 5)
    monkeypatch.setattr(refresher, "GATHER_SECONDS", 0.01)
    stage = Stage(tmp_path / "acme")
    with stage.desk as desk:
        stage.ship("Guide", usd=0.4)  # and .12 for its review
        at_work = refresher.Refresher(desk.workspace, str)
        at_work.start()
        try:
            at_work.note_change(is_busy=False)
            eventually(lambda: (now := desk.read(standing)).counted_seq == now.head.seq)
        finally:
            at_work.close(cut=True)
        assert desk.read(figures)["cost"].value == 0.52
