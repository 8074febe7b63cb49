"""The scenarios: a random one for each seed, and a small one to crash at every commit in turn."""

from functools import partial
from random import Random

from holdco.company import recovery
from tests.simulation import leads, organisations, roles, staffing, whims
from tests.simulation.crashes import RandomCrashes
from tests.simulation.generosity import Stall, oblige, see_it_through
from tests.simulation.world import Scenario

HOUR = 3_600_000
QUIET_SECONDS = 310  # longer than any back-off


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


def of_seed(seed, is_seen_through=True):
    rng, (fad, route) = Random(f"{seed} scenario"), THEMES[seed % len(THEMES)]
    return Scenario(
        seed,
        organisations.draw(rng, fad is roles.write, staffing.FEATURES),  # real git is slow
        partial(_restless, route=route, is_seen_through=is_seen_through),
        partial(roles.erratic, fad=fad),
        RandomCrashes(Random(f"{seed} crashes"), rng.choice((0, 0.05, 0.15, 0.3))),
        fault_rate=rng.choice((0, 0.03, 0.08, 0.2)),
    )


def small(crashes, touches_files):
    return Scenario(0, organisations.plain(touches_files), _one_task, roles.thorough, crashes)


def _restless(world, route, is_seen_through):
    rng, founder = world.rng("story"), world.founder
    for _ in range(rng.randint(2, 4)):
        founder.add_task(founder.organisation.directions[0], route=route)
    for _ in range(rng.randint(0, 3)):
        whims.add_task(founder)
    world.is_hasty = True
    for _ in range(rng.randint(25, 80)):
        yield rng.choice((0, 0.003, 0.2, 1, 3, 8, 20, 70))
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
        yield from _to_the_end(world)


def _one_task(world):
    world.founder.add_task("blog", checks=["true"] * world.scenario.organisation.touches_files)
    yield from _to_the_end(world)


def _to_the_end(world):
    """A renewed budget may be news to a lead, twice. After that, time alone causes no call."""
    has_lead = world.founder.desk.store.connection.execute("SELECT 1 FROM leads").fetchone()
    for _ in range(3 if has_lead else 1):
        for hours in see_it_through(world.founder):
            world.sleep(hours * HOUR)
            yield from _until_quiet(world)
        calls = len(world.records.calls)
        world.sleep(40 * 24 * HOUR)
        yield from _until_quiet(world)
    if len(world.records.calls) > calls:
        raise Stall("an idle holding made a call")


def _until_quiet(world):
    head = None
    while head != (head := world.head()):
        yield QUIET_SECONDS


def _sleep(world):
    world.sleep(world.rng("story").choice((2, 24, 24, 24 * 7, 24 * 31)) * HOUR)


def _quit(world):
    if world.runtime:
        world.runtime.end(cut=world.rng("story").random() < 0.5)


def _shut_down(world):
    if world.runtime:
        world.founder.command(recovery.ask_for_shutdown)


_ACCIDENTS = (_sleep, _sleep, _sleep, _quit, _shut_down, lambda world: world.crash())
