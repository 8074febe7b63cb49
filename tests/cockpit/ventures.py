"""Ideas and directions at each stage of their life, by the real rules. Replies and costs are scripted."""

from holdco.amounts import Dimension
from holdco.company import moves, opening, progress, slots
from holdco.company.contracts import Handoff
from holdco.company.opening import Opening
from holdco.company.portfolio import designs, founding, funding, ideas, inquiries, verdicts, versions, watch
from holdco.company.portfolio.experiments import Terms
from holdco.company.signals import signals

DAY_MINUTES = 24 * 60
LEAD = "portfolio-lead"
FINDINGS = {
    "demand": "Three tenant forums ask for this every week.",
    "competitors": "Two sites cover it, both behind a paywall.",
    "economics": "A guide costs about $2 to make.",
}
DESIGN = {"roles": {"tiler": {"duty": "execute", "instructions": "Write as a tiler would."}}}


def usd(amount):
    return Dimension.USD.amount(amount)


def as_lead(stage, rule, *arguments):
    def act(tx):
        with tx.acting_as(LEAD):
            return rule(tx, *arguments)

    return stage.run(act)


def look(stage):
    stage.run(watch.look, False)


def finish(stage, task, **outputs):
    stage.run(slots.fill, ())
    stage.reply(task, usd=0.3)
    stage.run(progress.submit_result, task, Handoff("Done, with sources.", outputs), None)
    stage.judge(task)
    assert stage.run(moves.next_move, task) is None


def idea(stage, title="Repair guides", hypothesis="Tenants return to short guides", ratings=(4, 2, 1)):
    case = ideas.Case(hypothesis, *ratings, "Forums ask for it.", [f"A survey on {title.lower()}"])
    return stage.act(ideas.add, title, case).id


def at_the_gate(stage, name="guides", *case):
    terms = {"deadline": "30d", "stop_when": ["usd_spent > 8"], "goal": "Find out", "research": True}
    wanted = Opening(name, {Dimension.USD: usd(10)}, idea=idea(stage, *case), **terms)
    stage.act(opening.open_direction, wanted)
    for topic, finding in FINDINGS.items():
        (task,) = stage.act(inquiries.unfinished, name, topic)
        finish(stage, task.id, finding=finding, sources=["A forum thread"], unknowns=["Who pays"])
    look(stage)


def measuring(stage, name="site", values=(90, 210, 330, 520, 640), metric="readers", target=1000):
    stage.act(verdicts.add_experiment, name, Terms(metric, target, "14d", usd(10), "sample-file"))
    for value in values:
        stage.wait(DAY_MINUTES)
        stage.act(signals.add, name, metric, value, None, "sample-file")


def met(stage):
    measuring(stage, values=(400, 1040))
    stage.desk.tidy()
    look(stage)


def designed(stage, direction="site"):
    task = stage.act(designs.commission, "Add a tiler", direction)
    finish(stage, task, organisation=DESIGN)
    return task


def spread(stage):
    """guides is at the gate, site is testing, tools has met its target, and diary is closed."""
    stage.ship("Mend the broken link", usd=4.2)
    stage.ship("Paint calculator", "tools", usd=3.1)
    at_the_gate(stage, "diary", "Plant diary", "Gardeners pay for watering reminders", (2, 5, 3))
    stage.act(verdicts.find_no_grounds, "diary", "Free apps do it.")
    measuring(stage, "tools", (), "signups", 50)
    measuring(stage)
    stage.act(signals.add, "tools", "signups", 61)
    at_the_gate(stage)
    idea(stage, "Bike routes", "Commuters share quiet cycling maps", (3, 3, 2))
    stage.act(
        ideas.reject, idea(stage, "Crypto tips", "Traders buy a letter", (5, 5, 1)), "Outside the mandate"
    )
    stage.desk.tidy()
    look(stage)
    return stage


def opening_card(stage):
    terms = {"goal": "Find out whether tenants return", "deadline": "30d", "stop_when": ["usd_spent > 30"]}
    wanted = Opening("guides", {Dimension.USD: usd(40)}, idea=idea(stage), **terms)
    as_lead(stage, founding.open_for_role, wanted, "It has the best ratings.")


def funding_card(stage):
    as_lead(stage, funding.move, "site", "holding", usd(12), "It spends too slowly to need it.")


def closing_card(stage):
    stage.ship("Paint calculator", "tools", usd=3.1)
    as_lead(stage, verdicts.close, "tools", "No one has used it.")


def version_card(stage):
    as_lead(stage, versions.propose, "site", designed(stage), "Its guides lack a trade's voice.")


CARDS = {
    "opening": opening_card,
    "funding": funding_card,
    "closing": closing_card,
    "version": version_card,
    "gate": at_the_gate,
    "review": met,
}
