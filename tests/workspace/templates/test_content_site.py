"""Scripted rehearsals: the replies are fixed, and the files, checks, cards and action are real."""

from tests.support.holding import call, result, run, write
from tests.support.leads import decide, hand_in, runs_of
from tests.support.new_workspaces import initialised, rejections, send_back, waiting_card, with_publishing

PAGE = "pages/tap.md"
SOURCE = "Plumber's notes\n\nA new washer costs 40 cents and takes ten minutes to fit.\n"
FACT = {
    "claim": "A washer is cheap",
    "quote": "A new washer costs 40 cents",
    "source": "sources/taps/notes.md",
}
RIGHT = '# Mend a tap\n\nThe notes say it "takes ten minutes to fit". A washer costs 40 cents.\n'
ARTICLE = {"title": "Mend a tap", "brief": "How?", "route": "article", "milestone": "First pages"}


def draft(text, **keys):
    return run("execute", write(PAGE, text), hand_in(page=PAGE), role="writer", **keys)


SOUND_WORK = [
    run("execute", hand_in(facts=[FACT], general=[], gaps=[]), role="researcher"),
    draft(RIGHT),
    run("execute", hand_in(evidence=[FACT], unsourced=["Taps drip"]), role="fact-checker"),
    run("execute", call("publish", page=PAGE), result("See the action's record."), role="publisher"),
    run("steer", decide()),
]


def opened(holding):
    said = holding.cli("direction", "open", "blog", "--template", "content-site", "usd=5")
    holding.put("directions/blog/work/sources/taps/notes.md", SOURCE)
    holding.work("sources/photo.png", "blog").write_bytes(b"\x89PNG\0\0\0")
    assert holding.json("check")["notes"] == []
    return said


def test_from_a_goal_to_a_published_page_with_each_mistake_caught_where_it_is_made(tmp_path):
    holding = with_publishing(tmp_path / "acme")
    invented = FACT | {"quote": "A new washer is free"}
    holding.script(
        run("steer", decide(roadmap=[{"title": "First pages", "outcome": "One is live"}]), task="T-0001"),
        run("steer", decide(tasks=[ARTICLE]), task="T-0002"),
        run("steer", decide(reached=["First pages"])),
        run("execute", hand_in(facts=[invented], general=[], gaps=[]), role="researcher", attempt=1),
        draft('# Mend a tap\n\nIt "takes two minutes to fit".\n', attempt=1),
        draft(RIGHT.replace("40 cents", "4 cents"), attempt=2),
        run("execute", send_back("The source says 40 cents."), role="fact-checker", attempt=1),
        *SOUND_WORK,
    )
    assert "does not get" not in opened(holding)
    holding.run()
    holding.cli("card", "approve", waiting_card(holding, "roadmap"))
    holding.run()
    card = waiting_card(holding, "action")
    assert not (holding.root / "live.md").exists()
    holding.cli("card", "approve", card)
    holding.run()

    assert (holding.root / "live.md").read_text() == holding.work(PAGE, "blog").read_text() == RIGHT
    caught = rejections(holding, "T-0003")
    assert [author for author, _ in caught] == ["runtime", "runtime", "fact-checker"]
    assert "washer is free" in caught[0][1] and "two minutes" in caught[1][1]
    checks = [each for each in runs_of(holding, "T-0003") if each["role"] == "fact-checker"]
    assert PAGE in checks[0]["messages"][0][1] and FACT["claim"] not in checks[0]["messages"][0][1]
    (milestone,) = holding.json("roadmap", "blog")["milestones"]
    assert milestone["reached"] and [task["state"] for task in milestone["tasks"]] == ["done"]
    calls = holding.budget("blog", "calls")
    holding.run()
    assert holding.budget("blog", "calls") == calls and not holding.cards()


def test_without_a_publish_action_the_founder_does_that_stage(tmp_path):
    holding = initialised(tmp_path / "acme")
    holding.script(draft(RIGHT.replace("Mend", "Fix"), attempt=1), *SOUND_WORK)
    assert "publish: holding.toml has no such action" in opened(holding)
    label = holding.add("Mend a tap", "--route", "article", to="blog")
    holding.run()
    shown = holding.cli("card", "show", card := waiting_card(holding, "manual"))
    assert "publishing is yours" in shown and "# Fix a tap" in shown and "Taps drip" in shown
    assert "Read the page and its unsourced claims." in shown and "fit to publish?" not in shown
    holding.cli("card", "reject", card, "--note", "We say mend.")
    holding.run()
    holding.cli("card", "approve", waiting_card(holding, "manual"))
    holding.run()

    assert holding.work(PAGE, "blog").read_text() == RIGHT
    assert rejections(holding, label) == [("founder", "We say mend.")]
    assert "publisher" not in [each["role"] for each in runs_of(holding, label)]


def test_a_page_that_the_founder_holds_back_lands_unpublished(tmp_path):
    holding = with_publishing(tmp_path / "acme")
    holding.script(*SOUND_WORK)
    opened(holding)
    holding.add("Mend a tap", "--route", "article", to="blog")
    holding.run()
    holding.cli("card", "reject", waiting_card(holding, "action"))
    holding.run()
    assert holding.work(PAGE, "blog").exists() and not (holding.root / "live.md").exists()


def test_with_no_source_a_page_may_rest_on_general_knowledge_but_quote_nothing(tmp_path):
    holding = initialised(tmp_path / "acme")
    holding.script(
        run("execute", hand_in(facts=[], general=["Washers wear"], gaps=["Prices"]), role="researcher"),
        run(
            "execute",
            write("sources/mine.md", SOURCE),
            write(PAGE, RIGHT),
            hand_in(page=PAGE),
            step=2,
            attempt=1,
        ),
        draft("# Mend a tap\n\nTODO\n", attempt=2),
        draft("# Mend a tap\n\nChange the washer.\n"),
        run("execute", hand_in(evidence=[], unsourced=["Washers wear"]), role="fact-checker"),
        run("steer", decide()),
    )
    holding.cli("direction", "open", "blog", "--template", "content-site", "usd=5")
    label = holding.add("Mend a tap", "--route", "article", to="blog")
    holding.run()
    waiting_card(holding, "manual")
    (_, misquoted), (_, unfinished) = rejections(holding, label)
    assert "there is none" in misquoted and "TODO" in unfinished


def test_a_signal_that_crosses_the_target_brings_a_report(tmp_path):
    holding = initialised(tmp_path / "acme")
    report = "reports/readers.md"
    holding.script(
        run("execute", write(report, "Up.\n"), hand_in(report=report), role="analyst"), *SOUND_WORK
    )
    opened(holding)
    for readers in (120, 130):
        holding.cli("signal", "add", "blog", "weekly_readers", readers)
        holding.run()
    (task,) = [each for each in holding.json("task", "list") if each["route"] == "monitor"]
    assert task["state"] == "done" and holding.work(report, "blog").read_text() == "Up.\n"
    assert "weekly_readers: 120" in runs_of(holding, task["id"])[0]["messages"][0][1]
