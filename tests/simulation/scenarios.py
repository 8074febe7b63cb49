"""The scenarios: a random one for each seed, and a small one to crash at every commit in turn."""

from dataclasses import replace
from functools import partial
from random import Random

from holdco.company import recovery
from tests.simulation import leads, market, organisations, roles, staffing, ventures, whims
from tests.simulation.crashes import RandomCrashes
from tests.simulation.generosity import Stall, oblige, see_it_through
from tests.simulation.world import Scenario, World

HOUR = 3_600_000
QUIET_SECONDS = 310  # longer than any back-off
DELICATE = {"unit_opened", "unit_closing", "unit_closed", "direction_expanded", "money_moved"}


# By a seed's last digit: the habit that its roles overdo, and the route of its first tasks.
THEMES = (
    (roles.write, "relay"),
    (roles.ask, "direct"),
    (roles.act, "direct"),
    (leads.hire, "team"),
    (roles.doubt, "planned"),
    (roles.doubt, "relay"),
    (roles.act, "planned"),
    (leads.hire, "team"),
    (None, "panel"),
    (None, "direct"),
)


def is_led(seed):
    """The holding has a lead in one theme, and in every fourth round of the others."""
    return seed % len(THEMES) == 9 or seed // len(THEMES) % 4 == 3


def of_seed(seed, is_seen_through=True):
    rng, (fad, route) = Random(f"{seed} scenario"), THEMES[seed % len(THEMES)]
    features = (*staffing.FEATURES, *[ventures.appoint_a_lead] * is_led(seed))
    organisation = organisations.draw(rng, fad is roles.write, features)  # real git is slow
    return Scenario(
        seed,
        replace(organisation, seed=seed),
        partial(_restless, route=route, is_seen_through=is_seen_through),
        partial(roles.erratic, fad=fad),
        RandomCrashes(Random(f"{seed} crashes"), rng.choice((0, 0.05, 0.15, 0.3))),
        fault_rate=rng.choice((0, 0.03, 0.08, 0.2)),
    )


def year(seed, days, directions, is_seen_through=True):
    organisation = replace(organisations.plain(False), seed=seed)
    organisation.files["directions/blog/direction.toml"]["budget"] = {"usd": 10}
    organisation.holding["mandate"] |= {
        "budget": {"usd": 50 * directions},
        "goals": ["Find a business"],
        "escalate_above": 0.1,
        "live_directions": directions,
    }
    organisation.holding["rules"] |= {"founder_open_cards": 10, "founder_open_actions": 10}
    organisation.files["holding.toml"] |= {
        "timezone": Random(f"{seed} scenario").choice(organisations.ZONES),
        "lead": "portfolio-lead",
        "collectors": {"counter": market.COLLECTOR},
        "portfolio": {"scouting": "0 7 * * mon,thu", "more_research": 1},
    }
    crashes = RandomCrashes(Random(f"{seed} crashes"), 0.1, DELICATE)
    story = partial(_day_by_day, days=days, directions=directions, is_seen_through=is_seen_through)
    return Scenario(
        seed, organisation, story, roles.diligent, crashes, 0.01, 10_000 + 100 * days * directions
    )


def small(crashes, touches_files):
    return Scenario(0, organisations.plain(touches_files), _one_task, roles.thorough, crashes)


def _restless(world, route, is_seen_through):
    rng, founder = world.rng("story"), world.founder
    for _ in range(rng.randint(2, 4)):
        founder.add_task(founder.organisation.directions[0], route=route)
    for _ in range(rng.randint(0, 3)):
        whims.add_task(founder)
    world.is_hasty, has_lead = True, "lead" in founder.organisation.holding
    for _ in range(rng.randint(25, 80)):
        yield rng.choice((0, 0.003, 0.2, 1, 3, 8, 20, 70))
        if has_lead and rng.random() < 0.4:
            whims.follow_one(founder, ventures.WHIMS | {ventures.measure: 12})
        if rng.random() < 0.88:
            whims.follow_one(founder)
        else:
            rng.choice(_ACCIDENTS)(world)
    for _ in range(rng.randint(2, 12)):  # so that tasks also reach their last stages amid faults and crashes
        whims.decide(founder)
        oblige(founder)
        yield 150
    world.calm_down()
    if is_seen_through:
        whims.end_schedules(founder)
        if has_lead:
            ventures.stop_scouting(founder)
        yield from _to_the_end(world)


def _day_by_day(world, days, directions, is_seen_through):
    """The machine is awake twice a day, until its work is done. The founder comes at any moment of that."""
    rng, founder, live = world.rng("story"), world.founder, []
    for _ in range(directions):
        ventures.add_idea(founder)
    for _ in range(days):
        midnight = world.clock() + 24 * HOUR
        for hours in (rng.uniform(1, 20), None):
            for _ in range(rng.randint(0, 2)):
                yield rng.choice((0.003, 1, 5, 12))
                whims.follow_one(founder, ventures.WHIMS | {whims.decide: 12, whims.snooze: 1})
            if rng.random() < 0.4:
                oblige(founder)
            if rng.random() < 0.15:
                ventures.measure(founder)
            if rng.random() < 0.03:
                rng.choice((_quit, _shut_down, World.crash))(world)
            yield from _until_quiet(world, 30)
            world.sleep(round(hours * HOUR) if hours else max(0, midnight - world.clock()))
        live.append(len(ventures.live(founder)))
    world.counts.update({"days": days, "direction-days": sum(live)})
    world.calm_down()
    if is_seen_through:
        ventures.stop_scouting(founder)
        yield from _to_the_end(world)


def _one_task(world):
    world.founder.add_task("blog", checks=["true"] * world.scenario.organisation.touches_files)
    yield from _to_the_end(world)


def _to_the_end(world):
    """A renewed budget may be news to a lead, twice, each bet comes to a review, and so does the last week.

    After that, time alone causes no call.
    """
    has_lead = world.founder.desk.store.connection.execute("SELECT 1 FROM leads").fetchone()
    for _ in range(6 if "lead" in world.scenario.organisation.holding else 4 if has_lead else 2):
        for hours in see_it_through(world.founder):
            world.sleep(hours * HOUR)
            yield from _until_quiet(world)
        calls = len(world.records.calls)
        world.sleep(40 * 24 * HOUR)
        yield from _until_quiet(world)
    if len(world.records.calls) > calls:
        raise Stall("an idle holding made a call")


def _until_quiet(world, seconds=QUIET_SECONDS):
    head = None
    while head != (head := world.head()):
        yield seconds


def _sleep(world):
    world.sleep(world.rng("story").choice((2, 24, 24, 24 * 7, 24 * 31)) * HOUR)


def _quit(world):
    if world.runtime:
        world.runtime.end(cut=world.rng("story").random() < 0.5)


def _shut_down(world):
    if world.runtime:
        world.founder.command(recovery.ask_for_shutdown)


_ACCIDENTS = (_sleep, _sleep, _sleep, _quit, _shut_down, lambda world: world.crash())
