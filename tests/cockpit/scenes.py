"""Each kind of card, raised by the rule that raises it in earnest. Replies and costs are scripted."""

from difflib import unified_diff
from io import BytesIO

from PIL import Image, ImageDraw

from holdco.amounts import Dimension
from holdco.capabilities import Capability
from holdco.company import (
    acceptance,
    authority,
    canon,
    confinement,
    corrector,
    gate,
    lateness,
    moves,
    questions,
    recovery,
    rulings,
    slots,
    tasks,
)
from holdco.company.actions import action_cards, action_records, actions
from holdco.company.budgets import exhaustion
from holdco.company.budgets.ledger import Book
from holdco.company.delegation import Part
from holdco.company.faults import Fault, FaultKind
from holdco.company.leads import conversations, roadmaps
from holdco.company.software import baselines
from holdco.company.weekly import reviews as weekly_reviews
from holdco.views.cards import open_cards
from holdco.workspace.schema import TaskOrder
from tests.cockpit import ventures
from tests.support.holding import FILES

MILESTONES = [
    roadmaps.Milestone("Ten guides", "The ten most searched repairs are covered", is_checkpoint=True),
    roadmaps.Milestone("A newsletter", "It goes out weekly to 200 readers"),
]
OLD_VOICE = "# Voice\n\nPlain words.\nNo jokes.\nPrices in dollars.\n"
NEW_VOICE = "# Voice\n\nPlain words.\nOne joke a page at most.\nPrices in dollars.\n"


def poster(sky, sun):
    image, stored = Image.new("RGB", (320, 160), sky), BytesIO()
    ImageDraw.Draw(image).ellipse((sun, 20, sun + 70, 90), "gold")
    ImageDraw.Draw(image).rectangle((0, 120, 320, 160), "seagreen")
    image.save(stored, "BMP")  # whose bytes, unlike a PNG's, do not depend on a compressor's version
    return stored.getvalue()


def diff(name, old, new):
    return "".join(unified_diff(old.splitlines(True), new.splitlines(True), f"a/{name}", f"b/{name}"))


def working(stage, title="Tiling guide", **order):
    task = stage.start(title, route="direct", **order)
    stage.reply(task, usd=0.01)
    return task


def hand_in(stage, task, changed, patch=None):
    stage.execute(task)
    stage.judge(task)
    stage.run(moves.next_move, task)
    stage.run(acceptance.ask, task, patch, changed)


def pay(stage, supplier, total):
    task = working(stage, f"Pay {supplier}")
    arguments = {"supplier": supplier, "total": total, "invoice": f"invoices/{task:03}.txt"}
    invoice = action_records.File(f"{supplier}\nDue: {total}\n".encode(), is_verified=task != 4)
    stage.run(
        actions.proceed,
        task,
        "1",
        action_records.Proposal("pay", arguments, {"invoice": invoice}, f"key {task}"),
    )


def table(stage, rows=150, rules=None):
    params = {"supplier": "string", "total": "number", "invoice": "file"}
    declared = {"description": "Pay an invoice", "params": params, "command": ["./bin/pay"]}
    stage.declare("pay", declared | {"class": "irreversible"}, rules)
    suppliers = ["Tile Depot", "Grout and Sealant Wholesale of the Northern Counties", "Saws Ltd"]
    for number in range(rows):
        pay(stage, suppliers[number % 3], 40 + number * 37 % 450 + number % 2 / 2)


def restored_table(stage):
    table(stage, 12)
    stage.run(recovery.after_restore)


def action(stage):
    stage.propose(stage.start("Tiling guide", route="direct"))


def question(stage):
    options = ["Fix It Friday", "The Toolbox"]
    asked = questions.Question(
        "What should the newsletter be called?", options, options[1], "reversible", stage.now + 86_400_000
    )
    stage.run(questions.ask, working(stage, "Name the newsletter"), "1", asked)


def manual(stage):
    asked = questions.Question("Register the domain", context="It needs your card.", is_manual=True)
    stage.run(questions.ask, working(stage, "Move the site"), "1", asked)


def stuck(stage):
    task = working(stage)
    reason = "Two prices have no source."
    stage.run(lambda tx: corrector.get_stuck(tx, tasks.get(tx, task), "failed step 1 three times", reason))


def weekly(stage):
    task = stage.start("Tiling guide", route="direct")
    stage.execute(task)
    stage.judge(task, False, "The price list that it quotes is out of date.")
    stage.act(weekly_reviews.prepare, True)


def budget(stage):
    def run_short(tx, task):
        account = Book(tx).account("tools", Dimension.USD)
        exhaustion.wait_for_budget(tx, tasks.get(tx, task), account, 250_000)

    task = stage.start("Paint calculator", "tools", route="direct")
    stage.reply(task, usd=4.9)
    stage.run(run_short, task)


def model(stage):
    fault = Fault(FaultKind.ACCOUNT, "The provider says that the account has no credit. Top it up.")
    stage.run(gate.cannot_call, working(stage), "default", fault)


def unknown_outcome(stage):
    action(stage)
    stage.run(
        lambda tx: action_cards.mark_unknown(tx, action_records.get(tx, 1), "The runtime ended while it ran.")
    )


def sandbox(stage):
    problem = ("bubblewrap is not installed.", "Install it with your package manager.")
    stage.run(confinement.allows_unconfined, working(stage), True, *problem)


def wider_authority(stage):
    wanted = Capability.parse("run_command(./bin/prices)")
    stage.run(authority.request, working(stage), "1", wanted, "The guide needs today's prices.")


def overrun(stage):
    stage.reply(working(stage), usd=0.1, charged=0.35)


def roadmap(stage):
    goal, why = "Publish guides that people return to", "Guides bring readers, and a letter keeps them."
    stage.holding.direction(title="Repair blog", goal=goal, budget={"usd": 30}, lead="lead")
    stage.desk.tidy()
    stage.run(
        lambda tx: roadmaps.propose(tx, roadmaps.lead_of(tx, "site"), "lead", goal, [], MILESTONES, why)
    )


def checkpoint(stage):
    roadmap(stage)
    stage.act(rulings.approve, 1)
    stage.run(lambda tx: roadmaps.reach(tx, roadmaps.lead_of(tx, "site"), "lead", ["Ten guides"]))


def overdue(stage):
    working(stage, deadline="1h")
    stage.wait(61)
    stage.run(lateness.escalate_overdue)


def changed_canon(stage):
    change = {"voice.md": (OLD_VOICE.encode(), NEW_VOICE.encode())}
    stage.run(
        canon.clears, working(stage, "Lighten the tone"), change, diff("voice.md", OLD_VOICE, NEW_VOICE)
    )


def accept(stage, title="Lighten the tone"):
    order = {"founder_accepts": True, "criteria": ["A beginner could follow it"]}
    task = stage.start(title, route="direct", **order)
    hand_in(stage, task, {}, diff("voice.md", OLD_VOICE, NEW_VOICE))


def pack(stage):
    for title in ("Tiling guide", "Grout guide", "Paint guide"):
        accept(stage, title)


def sample(stage):
    stage.add("Forty posters", route="direct", pilot=True)
    stage.run(slots.fill, ())
    hand_in(stage, 1, {"poster.bmp": poster("skyblue", 40)})
    stage.act(rulings.approve, stage.desk.read(open_cards)[0].id)
    stage.run(slots.fill, ())
    stage.run(moves.next_move, 1)
    stage.run(slots.fill, ())
    hand_in(stage, 2, {"poster.bmp": poster("salmon", 200)})


def promotion(stage):
    table(stage, 4, {"promotion_agreement": 0.5, "promotion_cases": 1, "promotion_days": 0})
    stage.act(rulings.approve, 4)


def base(stage):
    failure = "The check `pytest -q` failed. It ended with status 1.\nFAILED tests/test_prices.py::test_total"
    stage.run(baselines.admits, stage.start("Round the totals", "tools"), "3f9c2ab7" * 5, failure)


def conversation(stage):
    message = stage.act(conversations.send, "site", "Why is the grout guide late, and what should we do?")
    stage.run(slots.fill, ())
    stage.reply(message, usd=0.03)
    wanted = [
        ("Price the grout guide", "Give each price in guides/grout.md a source.", "Every price has a link"),
        ("Photograph the repair", "Photograph each step of guides/grout.md.", "No step lacks a picture"),
    ]
    parts = [
        Part(TaskOrder(title=title, brief=brief, criteria=[criterion], write=["guides/**"]), None, [])
        for title, brief, criterion in wanted
    ]
    answer = "It was rejected twice because two prices have no source. I would mend that, then add pictures."
    stage.run(conversations.answer, message, answer, parts)


def with_a_lead(stage):
    table(stage, 0)
    autonomy = {"executor": {"pay": {"level": "ask_lead"}}}
    grant = {"budget": {"usd": 30}, "capabilities": [*FILES, "pay"]}
    stage.holding.direction(goal="Pay on time", lead="lead", autonomy=autonomy, **grant)
    pay(stage, "Tile Depot", 40)


def crowd(stage):
    """Five shown, two waiting and one snoozed, with a pack and a manual action beside them."""
    for number in range(1, 9):
        stage.ask(f"Which title for guide {number}?", title=f"Guide {number}")
    stage.act(rulings.snooze, 1, "4h")
    manual(stage)
    pack(stage)


BY_KIND = {
    "action": action,
    "question": question,
    "stuck": stuck,
    "budget": budget,
    "model": model,
    "unknown_outcome": unknown_outcome,
    "sandbox": sandbox,
    "authority": wider_authority,
    "overrun": overrun,
    "roadmap": roadmap,
    "acceptance": accept,
    "overdue": overdue,
    "manual": manual,
    "canon": changed_canon,
    "checkpoint": checkpoint,
    "promotion": promotion,
    "base": base,
    "weekly": weekly,
} | ventures.CARDS
