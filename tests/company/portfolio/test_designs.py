"""Organisations that a role designs, their later versions, and the seal between the levels."""

import json

import pytest

from tests.support.holding import call, run, write
from tests.support.leads import cast, errors, hand_in, runs_of
from tests.support.portfolio import LedHolding, card_of, kinds, opens

WRITER = {"duty": "execute", "instructions": "Write plainly.", "on_request": True}


def flow(**stage):
    return {"workflows": {"post": {"stages": [{"name": "draft"} | stage]}}}


DESIGN = {"roles": {"writer": WRITER}} | flow(role="writer")


def designs(design):
    return run("execute", hand_in(organisation=design), role="organiser")


def designed(holding, design, *options):
    holding.script(designs(design))
    label = holding.cli("direction", "design", "A blog", *options).strip()
    holding.run()
    return label


def test_the_lead_opens_a_direction_with_the_organisation_that_it_had_designed(holding):
    led = LedHolding(holding)
    led.does(call("design_organisation", brief="A blog"), also=[designs(DESIGN)])
    assert "not an accepted design" in led.refusals(opens("a", design="T-0001"))[0]

    led.does(opens("a", design="T-0002"))
    label = holding.add("A post", "--route", "post", to="a")
    holding.run()

    assert cast(holding, label) == ["writer:execute", "reviewer:review"]


@pytest.mark.parametrize(
    ("design", "cause"),
    [
        (flow(by="code", command="touch x"), "only the founder gives a stage a command"),
        ({"roles": {"writer": WRITER | {"model": "default"}}}, "model"),
        ({"roles": {"lax": WRITER | {"duty": "verify"}}}, "duty"),
        ({"roles": {"verifier": WRITER}}, "already a role"),
        ({"roles": {"writer": WRITER}} | flow(criterion="Fine", verifier="writer"), "writer"),
        (
            {
                "roles": {"writer": WRITER},
                "workflows": {"post": {"reviewer": "writer", "stages": [{"name": "a"}]}},
            },
            "writer",
        ),
        ({"roles": {"founder": WRITER}}, "already a role"),
        ({"roles": {"Founder": WRITER}}, "already a role"),
        ({"roles": {"../../../roles/x": WRITER}}, "cannot be a name"),
        ({"workflows": {"direct": {"stages": [{"name": "a"}]}}}, "direct"),
        ({"budget": {"usd": 50}}, "budget"),
        ({"lead": "nobody"}, "nobody"),
        ({"lead": "portfolio-lead"}, "its own roadmap"),
    ],
)
def test_a_design_cannot_smuggle_in_what_is_the_founders(holding, design, cause):
    led = LedHolding(holding)
    led.does(call("design_organisation", brief="A blog"), also=[designs(design)])

    assert cause in errors(holding, "T-0002")[0]
    assert "not an accepted design" in holding.cli(
        "direction", "open", "a", "usd=1", "--design", "T-0002", status=1
    )


def test_a_designed_check_runs_no_command_that_the_direction_may_not(holding):
    label = designed(holding, flow(checks=["true"]))
    holding.cli("direction", "open", "a", "usd=1", "--design", label, "--capability", "write_file(**)")

    task = holding.add("A post", "--route", "post", to="a")
    holding.run()

    assert holding.task(task)["state"] == "blocked"
    assert "run_command" in card_of(holding, "stuck")["facts"]


@pytest.fixture
def proposed(holding):
    """The file of a role for which a new version waits on a card."""
    old = WRITER | {"instructions": "Write at length.", "model": "default"}
    file = holding.put("directions/site/roles/writer.toml", old)
    holding.cli("direction", "propose", "site", designed(holding, DESIGN, "--for", "site"))
    return file


@pytest.mark.parametrize(
    ("verdict", "words"), [("approve", "Write plainly."), ("reject", "Write at length.")]
)
def test_an_organisation_changes_only_when_its_version_is_approved(holding, proposed, verdict, words):
    assert "Write at length." in proposed.read_text()

    holding.cli("card", verdict, card_of(holding, "version")["id"])

    assert words in proposed.read_text()
    assert 'model = "default"' in proposed.read_text()
    holding.cli("task", "add", "site", "A post", "--route", "post", status=int(verdict == "reject"))


def test_a_version_does_not_overwrite_what_the_founder_has_edited_since(holding, proposed):
    proposed.write_text(proposed.read_text().replace("at length", "in verse"))

    assert "have changed since" in holding.cli("card", "approve", card_of(holding, "version")["id"], status=1)
    assert "in verse" in proposed.read_text()
    assert not (holding.root / "directions/site/workflows").exists()


def test_the_leads_version_is_a_card_even_for_a_direction_of_its_own(holding):
    led = LedHolding(holding)
    led.does(call("design_organisation", brief="A blog"), also=[designs(DESIGN)])

    led.does(opens("a"), call("propose_version", direction="a", design="T-0002", reason="Better."))

    assert "version" in kinds(holding)
    assert not (holding.root / "directions/a/roles").exists()


def test_the_holdings_roles_see_reports_and_no_file_memory_or_conversation(holding):
    led = LedHolding(holding)
    led.tests("a")
    lesson = [{"text": "The zebra is SEALED-memory", "scope": "direction"}]
    done = call("submit_result", summary="SEALED-summary", remember=lesson)
    label = holding.add("SEALED-title", "--route", "direct", "--criterion", "SEALED-criterion", to="a")
    led.does(also=[run("execute", write("notes.md", "zebra SEALED-file"), done, task=label)])
    assert holding.work("notes.md", "a").exists()
    led.measures("a", 100)
    paths = [
        "notes.md",
        "../a/work/notes.md",
        "directions/a/work/notes.md",
        str(holding.work("notes.md", "a")),
    ]
    prying = [
        *(call("read_file", path=each) for each in paths),
        call("search_files", pattern="zebra"),
        call("search_memory", query="zebra"),
    ]

    led.decides(
        *prying,
        call("design_organisation", brief="Better", direction="a"),
        also=[run("execute", *prying, hand_in(organisation=DESIGN), role="organiser")],
    )

    above = [each["id"] for each in holding.json("task", "list") if each["direction"] == "holding"]
    seen = json.dumps([runs_of(holding, each) for each in above])
    assert "Its roles forecast: Huge." in seen
    assert "organiser" in seen
    assert "SEALED" not in seen
