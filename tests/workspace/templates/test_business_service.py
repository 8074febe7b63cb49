"""Scripted rehearsals: the replies are fixed, and the files, checks, triggers, cards and actions are real."""

import json
import sys
from datetime import date, timedelta

import pytest

from tests.support.holding import FILES, Holding, call, result, run, write
from tests.support.leads import (
    assign,
    briefs,
    cast,
    decide,
    errors,
    filed,
    finish,
    hand_in,
    landed,
    leads,
    part,
    roadmap,
    settle,
    writes,
)
from tests.support.new_workspaces import PRICED, initialised, rejections, send_back, waiting_card
from tests.support.portfolio import INQUIRIES, LED, experiment, gate, governs, opens

OFFER = "# Late invoices, chased\n\nWe chase your late invoices for $40 a month.\n"
PAGE, MESSAGE, STUDY = "marketing/page.md", "sales/buyer.md", "research/invoices.md"
CONTACT = "Buyer,A print shop,buyer@example.com,Asked for a price,"
RECORD = "import sys; open('outside.jsonl', 'a').write(sys.stdin.read().strip() + '\\n')"
LAUNCH = [
    filed("The offer", team="sales", route="offer"),
    filed("The page", team="marketing", route="campaign", after=[1]),
]


def message(text="Your invoices\n\nIt is $40 a month.\n", line=CONTACT, **keys):
    recipient = [{"address": line.split(",")[2], "quote": line}]
    handed = hand_in(message=MESSAGE, recipient=recipient)
    return run("execute", write(MESSAGE, text), handed, role="salesperson", **keys)


def study(text, *before, **keys):
    return run(
        "execute", *before, write(STUDY, text), hand_in(study=STUDY), role="customer-researcher", **keys
    )


def page(text="# Get paid\n\n$40 a month. [Your questions](faq.md)\n", **keys):
    return run("execute", write(PAGE, text), hand_in(page=PAGE, place="The site"), role="marketer", **keys)


SOUND_WORK = [
    writes("The offer", "offer.md", OFFER),
    page(),
    message(),
    study('One of one says "I chase invoices every Friday".\n'),
    *leads("Mend the form", assign(part("The form"))),
    writes("The form", "product/form.py"),
    run("steer", decide()),
]


def with_actions(root):
    root.mkdir()
    holding, command = Holding(root), [sys.executable, "-c", RECORD]
    actions = {
        "publish": {"params": {"page": "file"}, "command": command, "class": "publication"},
        "send_message": {"params": {"to": "string", "message": "file"}, "command": command},
    }
    holding.mandate(model=PRICED, actions=actions)
    holding.direction("main", capabilities=FILES)
    return holding


def opened(holding, offer=True):
    holding.cli("direction", "open", "chaser", "--template", "business-service", "usd=5")
    contacts = holding.work("customers/contacts.csv", "chaser")
    contacts.write_text(f"{contacts.read_text()}{CONTACT}\n")
    holding.put("directions/chaser/work/customers/call.md", "I chase invoices every Friday.\n")
    if offer:
        holding.put("directions/chaser/work/offer.md", OFFER)
    assert holding.json("check")["notes"] == []


def approve(holding, kind):
    waiting_card(holding, kind)
    settle(holding)


def enquiries_fall(holding):
    for ago, value in ((21, 20), (14, 22), (7, 19), (1, 8)):
        day = date.today() - timedelta(days=ago)
        holding.cli("signal", "add", "chaser", "weekly_enquiries", value, "--date", day)
    holding.run()
    (task,) = [each for each in holding.json("task", "list") if each["title"].startswith("Explain a drift")]
    return task["id"]


def test_from_a_goal_to_an_offer_that_the_founder_approves_and_publishes_by_hand(tmp_path):
    holding = initialised(tmp_path / "acme")
    holding.script(
        run("steer", roadmap("Launch"), task="T-0001"),
        run("steer", decide(tasks=LAUNCH), task="T-0002"),
        page('# Get paid\n\n"It saved my shop", says a customer.\n', attempt=1),
        page("# Get paid\n\nWrite to [your address].\n", attempt=2),
        *SOUND_WORK,
    )
    opened(holding, offer=False)
    holding.run()
    approve(holding, "roadmap")
    assert "offer.md" not in landed(holding, "chaser")
    approve(holding, "canon")
    assert "publishing is yours" in holding.cli("card", "show", waiting_card(holding, "manual"))
    settle(holding)

    assert landed(holding, "chaser")["offer.md"] == OFFER and "$40" in landed(holding, "chaser")[PAGE]
    (_, invented), (_, unfinished) = rejections(holding, "T-0004")
    assert "saved my shop" in invented and "[your address]" in unfinished
    assert set(holding.states()) == {"done"} and not holding.cards()


def test_a_message_goes_only_to_a_listed_contact_after_its_check_and_the_founders_approval(tmp_path):
    holding = with_actions(tmp_path / "acme")
    sends = call("send_message", to="buyer@example.com", message=MESSAGE)
    holding.script(
        message(line="Stranger,A bank,stranger@example.com,Looks rich,", attempt=1),
        message("Your invoices\n\nIt is free.\n", attempt=2),
        run("execute", sends, send_back("offer.md says $40."), role="claims-checker", attempt=1),
        run("execute", sends, result(), role="sender"),
        *SOUND_WORK,
    )
    opened(holding)
    label = holding.add("Answer the print shop", "--route", "outreach", to="chaser/sales")
    holding.run()
    assert [author for author, _ in rejections(holding, label)] == ["runtime", "claims-checker"]
    assert any("send_message" in each for each in errors(holding, label))
    assert not (holding.root / "outside.jsonl").exists()
    approve(holding, "action")

    (sent,) = map(json.loads, (holding.root / "outside.jsonl").read_text().splitlines())
    assert sent["to"] == "buyer@example.com" and "$40" in landed(holding, "chaser")[MESSAGE]


def test_no_role_can_make_up_a_customer_or_their_words(tmp_path):
    holding = initialised(tmp_path / "acme")
    forgery = write("customers/mine.md", "I would pay anything.\n")
    holding.script(
        study('They say "I would pay anything".\n', forgery, attempt=1),
        run("execute", forgery, result(), task="Anything"),
        *SOUND_WORK,
    )
    opened(holding)
    label = holding.add("Who chases invoices?", "--route", "customer-study", to="chaser/research")
    plain = holding.add("Anything", "--route", "direct", to="chaser")
    holding.run()
    ((_, caught),) = rejections(holding, label)
    assert "pay anything" in caught and "every Friday" in landed(holding, "chaser")[STUDY]
    assert all("outside your grant" in errors(holding, each)[0] for each in (label, plain))
    assert "customers/mine.md" not in landed(holding, "chaser")


@pytest.mark.parametrize(
    ("response", "file", "cards"),
    [
        ({"title": "Mend the form", "brief": "It fails.", "team": "engineering"}, "product/form.py", []),
        (part("Ask why", team="research", route="customer-study"), STUDY, []),
        (part("A new page", team="marketing", route="campaign"), PAGE, ["manual"]),
        (part("Follow up", team="sales", route="outreach"), MESSAGE, ["manual"]),
        (part("The offer", team="sales", route="offer"), "offer.md", ["canon"]),
    ],
)
def test_the_analyst_gives_a_drift_to_a_team_with_no_word_from_the_founder(tmp_path, response, file, cards):
    holding = initialised(tmp_path / "acme")
    holding.script(*leads("Explain a drift*", assign(response)), *SOUND_WORK)
    opened(holding, offer=False)
    holding.put("directions/chaser/work/offer.md", "# An older offer\n")
    before = landed(holding, "chaser")
    label = enquiries_fall(holding)
    for kind in cards:
        approve(holding, kind)

    told = briefs(holding, "lead", label)[0]
    assert "from a median of 20" in told and "history.csv" in told and "weekly_enquiries: 8" in told
    assert cast(holding, label)[0] == "metrics-analyst:lead"
    assert landed(holding, "chaser")[file] != before.get(file)
    assert holding.budget(f"chaser/{response['team']}")["spent"] > 0
    assert set(holding.states()) == {"done"} and not holding.cards()


def test_a_drift_that_the_analyst_finds_to_be_noise_costs_no_team_anything(tmp_path):
    holding = initialised(tmp_path / "acme")
    holding.script(run("lead", finish("A holiday week.")), *SOUND_WORK)
    opened(holding)
    assert holding.task(enquiries_fall(holding))["state"] == "done"
    teams = ("research", "marketing", "sales", "engineering")
    assert [holding.budget(f"chaser/{team}")["spent"] for team in teams] == [0] * 4


def test_the_holdings_lead_takes_it_from_research_to_a_met_experiment_on_five_dollars(tmp_path):
    holding = initialised(tmp_path / "acme")
    holding.mandate(model=PRICED, top=LED | {"portfolio": {"scouting": "never"}}, goals=["Serve small firms"])
    holding.cli("idea", "add", "Invoice chasing", "--hypothesis", "Print shops pay to have invoices chased")
    test = experiment(metric="weekly_enquiries", at_least=5, from_publication=True)
    holding.script(
        governs(opens("chaser", template="business-service"), task="T-0001"),
        governs(gate("chaser", experiment=test), task="T-0005"),
        run("steer", roadmap("Launch"), task="T-0006"),
        governs(call("decide_roadmap", direction="chaser", approved=True, reason="Small."), task="T-0007"),
        run("steer", decide(tasks=LAUNCH), task="T-0008"),
        governs(),
        *INQUIRIES,
        *SOUND_WORK,
    )
    holding.run()
    asked = []
    while cards := holding.cards():
        asked.append(cards[0]["kind"])
        holding.cli("card", "approve", cards[0]["id"])
        holding.run()
    assert sorted(asked) == ["canon", "manual", "manual"]  # the offer, measuring, and publishing
    assert PAGE in landed(holding, "chaser") and set(holding.states()) == {"done"}

    holding.cli("signal", "add", "chaser", "weekly_enquiries", 6)
    assert "is met" in holding.cli("direction", "show", "chaser")
    assert holding.budget("chaser")["limit"] == 5
