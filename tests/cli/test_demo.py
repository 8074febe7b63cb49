import json

from tests.support.holding import Holding


def test_the_demo_does_real_work_and_waits_for_the_founder(holding, tmp_path):
    folder = tmp_path / "demo"
    status = json.loads(holding.cli("demo", folder, "--headless", "--json"))
    assert status["scripted"]
    assert (status["tasks"]["done"], status["tasks"]["blocked"]) == (4, 2)

    demo = Holding(folder)
    assert len(demo.events("step_rejected")) == 1
    assert not (folder / "published").exists()
    for card in demo.cards():
        demo.cli("card", "approve", card["id"])
    demo.run()

    assert set(demo.states()) == {"done"}
    guide = demo.work("guides/tiling.md", "blog").read_text()
    assert "Total: $25" in guide
    assert (folder / "published/blog/tiling.md").read_text() == guide
    assert "dripping-tap" in demo.work("index.md", "blog").read_text()


def test_the_demo_never_writes_into_a_folder_that_is_in_use(holding):
    assert "not empty" in holding.cli("demo", holding.root, "--headless", status=1)
