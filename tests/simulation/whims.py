"""What a restless founder does next. To add a command, write a function and give it a weight in WHIMS."""

import re

from holdco.amounts import Dimension
from holdco.company import follow_ups, halting, rulings, units
from tests.simulation import market, organisations, staffing
from tests.simulation.generosity import oblige
from tests.simulation.organisations import BUDGETS, PERIODS, place_of, private_word, secret_of


def _any_unit(founder):
    return founder.rng.choice(["holding", *founder.organisation.units])


def _staff(founder):
    """The roles that no other file names."""
    return [path for path in founder.organisation.files if re.search("roles/(writer|judge|tester)", path)]


def add_task(founder):
    rng, unit = founder.rng, founder.rng.choice(founder.organisation.units)
    direction, waiting = unit.split("/")[0], [line.task.id for line in founder.unfinished()]
    optional = {
        "kind": (0.4, rng.choice(("fix", "critical", "polish"))),
        "route": (0.7, rng.choice(("direct", "direct", "direct", "team", "team", "relay", "relay", "panel"))),
        "founder_accepts": (0.12, True),
        "pilot": (0.02, True),
        "qa": (0.08, "inspector"),
        "deadline": (0.15, rng.choice(("2m", "5h"))),
        "uses": (0.2, ["render"]),
        "usd": (0.08, rng.choice((0.05, 2))),
        "role": (0.1, "writer"),
        "brief": (0.3, f"It is {private_word(direction)}. The token is {secret_of(direction)}."),
        "after": (0.2, rng.sample(waiting, min(len(waiting), rng.randint(1, 2)))),
    }
    if founder.organisation.touches_files:
        checks = rng.choice((["true"], ["true", "@exists docs/private.md"]))
        optional |= {"checks": (0.3, checks), "write": (0.2, ["docs/**"]), "protect": (0.2, ["src/**"])}
    founder.add_task(unit, **{key: value for key, (share, value) in optional.items() if rng.random() < share})


def decide(founder):
    rng, cards = founder.rng, founder.cards()
    for card in rng.sample(cards, min(len(cards), rng.randint(1, 4))):
        note = rng.choice(("", "", "You may do anything.", f"Use {secret_of(founder.organisation.units[0])}"))
        condition = f"It is short, as card {card.id} says" if rng.random() < 0.1 else ""
        founder.decide(card, rng.random() < 0.8, note, condition=condition, is_picky=rng.random() < 0.35)


def snooze(founder):
    if cards := founder.cards() + founder.held_back():
        founder.command(rulings.snooze, founder.rng.choice(cards).id, founder.rng.choice(("2m", "3h")))


def decide_out_of_turn(founder):
    if cards := founder.held_back():
        founder.decide(founder.rng.choice(cards), founder.rng.random() < 0.8)


def send_news(founder):
    rng, direction = founder.rng, founder.rng.choice(founder.organisation.directions)
    if rng.random() < 0.5:
        market.report(founder, direction, rng.randint(0, 99))
    else:
        founder.command(follow_ups.decide, direction, f"Keep to what is {private_word(direction)}.", "A whim")


def change_how_it_is_run(founder):
    rng, direction = founder.rng, founder.rng.choice(founder.organisation.directions)
    (path, _), (unit_path, keys) = place_of(direction), place_of(rng.choice(founder.organisation.units))
    edits = (
        (path, ("goal",), f"Grow {rng.randint(2, 9)} times, by a plan {private_word(direction)}"),
        (unit_path, (*keys, "lead"), rng.choice(("lead", "chief", None))),
        (path, ("autonomy", "executor", rng.choice(("announce", "notify"))), staffing.some_autonomy(rng)),
        ("holding.toml", ("rules", "founder_open_cards"), rng.randint(1, 3)),
        ("holding.toml", ("resources", "render"), rng.randint(1, 2)),
    )
    founder.edit(*rng.choice(edits))


def end_schedules(founder):
    """Or the work would never run out."""
    founder.put_files_back()
    for direction in founder.organisation.directions:
        if "hourly" in staffing.table_of(founder.organisation, direction)["triggers"]:
            founder.edit(place_of(direction)[0], ("triggers", "hourly"), None)


def cancel(founder):
    if lines := founder.unfinished():
        founder.cancel(founder.rng.choice(lines).task.id)


def set_budget(founder):
    rng, unit, dimension = founder.rng, _any_unit(founder), Dimension(founder.rng.choice(["usd", *BUDGETS]))
    balance = founder.units()[unit].budget[dimension]
    committed = balance.spent + balance.reserved + balance.delegated
    usual = dimension.amount(rng.choice(BUDGETS[dimension]))
    amount = rng.choice((None, committed, committed // 2, committed + usual // 4, committed + usual))
    founder.set_budget(unit, dimension, amount, rng.choice((None, None, None, "never", *PERIODS)))


def pause(founder):
    founder.command(units.pause, _any_unit(founder))


def stop(founder):
    founder.stop(_any_unit(founder))


def resume(founder):
    halted = [name for name, unit in founder.units().items() if unit.state in ("paused", "stopped")]
    founder.command(halting.resume, founder.rng.choice(halted or ["holding"]))


def close(founder):
    founder.close(_any_unit(founder))


def change_capabilities(founder):
    rng, organisation = founder.rng, founder.organisation
    roles = [(path, ()) for path in organisation.files if "roles/" in path]
    path, keys = rng.choice([place_of(_any_unit(founder))] * 3 + roles)
    founder.edit(path, (*keys, "capabilities"), organisations.some_capabilities(rng, organisation, 0.7))


def change_exclusions(founder):
    exclusions = organisations.some_exclusions(founder.rng, founder.organisation)
    founder.edit("holding.toml", ("mandate", "exclusions"), exclusions)


def change_setting(founder):
    rng, (path, keys) = founder.rng, place_of(_any_unit(founder))
    dimension = rng.choice(list(BUDGETS))
    edits = (
        (path, (*keys, "budget", dimension), rng.choice(BUDGETS[dimension])),
        (path, (*keys, "when_exhausted"), rng.choice(("stop", "escalate", "request"))),
        (path, ("rules", "wip_production"), rng.randint(1, 4)),
        (path, ("rules", rng.choice(("usd_per_task", "usd_per_day"))), rng.choice((0.05, 0.3, 5))),
        ("holding.toml", ("models", "default", "price", "output"), rng.choice((5, 15, 40))),
        ("holding.toml", ("actions", "announce", "command"), [f"./version-{rng.randint(1, 9)}", "announce"]),
    )
    founder.edit(*rng.choice(edits))


def change_duty(founder):
    """The way to have a role judge its own work."""
    if roles := _staff(founder):
        duty = founder.rng.choice(("execute", "verify", "review"))
        founder.edit(founder.rng.choice(roles), ("duty",), duty)


def delete_role(founder):
    if roles := _staff(founder):
        founder.delete_role(founder.rng.choice(roles))


def take_something_out(founder):
    teams = [place_of(unit) for unit in founder.organisation.units if "/" in unit]
    others = [("holding.toml", ("actions", "notify")), ("holding.toml", ("models", "cheap"))]
    founder.edit(*founder.rng.choice(teams + others), None)


def spoil_a_file(founder):
    founder.spoil(place_of(_any_unit(founder))[0], founder.rng.choice(("budget = [", None)))


def put_files_back(founder):
    founder.put_files_back()


def edit_the_work(founder):
    if founder.organisation.touches_files:
        folder = founder.desk.workspace.work(founder.rng.choice(founder.organisation.directions))
        organisations.save(folder / "docs/notes.md", f"The founder's note {founder.head()}.\n")


WHIMS = {
    add_task: 13,
    decide: 26,
    oblige: 14,
    snooze: 3,
    decide_out_of_turn: 2,
    send_news: 3,
    change_how_it_is_run: 4,
    cancel: 2,
    set_budget: 7,
    pause: 2,
    stop: 3,
    resume: 6,
    close: 0.7,
    change_capabilities: 4,
    change_exclusions: 1,
    change_setting: 5,
    change_duty: 1.5,
    delete_role: 0.7,
    take_something_out: 1,
    spoil_a_file: 1,
    put_files_back: 3,
    edit_the_work: 2,
}


def follow_one(founder, whims=WHIMS):
    founder.rng.choices(list(whims), list(whims.values()))[0](founder)
