"""A scripted rehearsal: the replies are fixed, and the files and checks are real."""

import pytest

from tests.support.holding import run, write
from tests.support.leads import hand_in, runs_of
from tests.support.new_workspaces import initialised, rejections, send_back, with_publishing

PATH = "estimates/shop.md"
ESTIMATE = """\
About 14 hours.

| Piece | Low | Likely | High |
|---|---|---|---|
| Basket | 4 | 6 | 9 |
| Payment | 4.5 | 8 | 20 |
| **Total** | 8.5 | 14 | 29 |
"""


def estimate(text, likely, **keys):
    totals = hand_in(estimate=PATH, low_hours=8.5, likely_hours=likely, high_hours=29)
    return run("execute", write(PATH, text), totals, role="estimator", **keys)


@pytest.mark.parametrize("workspace", [initialised, with_publishing])
def test_context_and_difficulties_reach_an_estimate_whose_sums_agree(tmp_path, workspace):
    holding = workspace(tmp_path / "acme")
    difficulty = {"difficulty": "No payment account", "evidence": "notes.md", "effect": "A wait"}
    holding.script(
        run("execute", hand_in(context="There is no site"), role="researcher", attempt=1),
        run("execute", hand_in(context="A static site exists"), role="researcher"),
        run("execute", send_back("There is a site."), role="critic", attempt=1),
        run("execute", hand_in(difficulties=[difficulty]), role="critic"),
        estimate(ESTIMATE.replace("| 14 |", "| 12 |"), 12, attempt=1),
        estimate(ESTIMATE, 10, attempt=2),
        estimate(ESTIMATE, 14),
    )
    label = holding.add("Add a shop", "--route", "estimate", to="main")
    holding.run()

    task, runs = holding.task(label), runs_of(holding, label)
    assert (task["state"], task["outputs"]["likely_hours"]) == ("done", 14)
    assert holding.work(PATH, "main").read_text() == ESTIMATE
    assert [author for author, _ in rejections(holding, label)] == ["critic", "runtime", "runtime"]
    assert [each["role"] for each in runs[-5:]] == [*["estimator"] * 3, "verifier", "reviewer"]
    assert (
        "A static site exists" in runs[-3]["messages"][0][1]
        and "No payment account" in runs[-3]["messages"][0][1]
    )
    assert "There is no site" not in runs[-3]["messages"][0][1]
