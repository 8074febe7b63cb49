"""The feature that gives a holding a lead, and what its founder does about ideas, experiments and money."""

from holdco.amounts import Dimension
from holdco.company import follow_ups, halting, opening, rulings, units
from holdco.company.opening import Opening
from holdco.company.portfolio import evidence, experiments, funding, ideas, verdicts, watch
from holdco.company.portfolio.experiments import Terms
from holdco.company.portfolio.ideas import Case
from tests.simulation import findings, market
from tests.simulation.governors import METRIC
from tests.simulation.organisations import private_word


def appoint_a_lead(rng, organisation):
    holding = organisation.holding
    holding["lead"] = "portfolio-lead"
    holding["mandate"] |= {"goals": ["Find a business"], "live_directions": rng.choice((3, 5, 8))}
    holding["collectors"] = {"counter": market.COLLECTOR}
    holding["portfolio"] = {"more_research": rng.randint(0, 2), "review_days": rng.choice((1, 7, 30))}
    holding["mandate"]["budget"] = {
        key: each if key == "per" else each * 4 for key, each in holding["mandate"]["budget"].items()
    }


def live(founder):
    rows = founder.desk.store.connection.execute("SELECT direction FROM lives WHERE stage != 'closed'")
    return [name for (name,) in rows]


def _any(founder):
    return founder.rng.choice(live(founder) or ["blog"])


def _usd(founder):
    return Dimension.USD.amount(founder.rng.choice((0.05, 0.5, 3)))


def add_idea(founder):
    title = findings.some_title(founder.rng)
    founder.command(ideas.add, title, Case(title, sources=["A friend"]))


def open_direction(founder):
    title, limits = findings.some_title(founder.rng), {Dimension.USD: _usd(founder)}
    wanted = Opening(
        f"own-{founder.head()}",
        limits,
        capabilities=[],
        hypothesis=title,
        stop_when=["missed_experiments > 0"],
        research=founder.rng.random() < 0.5,
    )
    if founder.rng.random() < 0.25:
        founder.die_during(opening.open_direction, wanted)
    else:
        founder.command(opening.open_direction, wanted, may_amend=True)


def add_experiment(founder):
    rng = founder.rng
    reward, by = rng.choice((None, _usd(founder))), rng.choice(("2m", "1d", "14d"))
    terms = Terms(METRIC, rng.choice((1, 30, 200)), by, reward, "By hand", rng.random() < 0.2)
    founder.command(verdicts.add_experiment, _any(founder), terms)


def meddle_with_an_experiment(founder):
    if founder.rng.random() < 0.3:
        founder.command(verdicts.withdraw_experiment, _any(founder), "A whim")
    elif waiting := founder.desk.store.write(evidence.where, "state = 'running' AND began_at IS NULL"):
        founder.command(experiments.begin_window, founder.rng.choice(waiting).direction)


def measure(founder):
    for direction in live(founder):
        if founder.rng.random() < 0.6:
            market.measure(founder, direction)


def expand(founder):
    founder.command(verdicts.expand, _any(founder), _usd(founder), may_amend=True)


def move_money(founder):
    ends = (founder.rng.choice((_any(founder), _any(founder), "holding")) for _ in range(2))
    founder.command(funding.move, *ends, _usd(founder), "A whim", may_amend=True)


def override_budget(founder):
    balance = founder.units()[direction := _any(founder)].budget[Dimension.USD] if live(founder) else None
    if balance:
        founder.set_budget(direction, "usd", balance.spent + balance.reserved + _usd(founder))


def call_review(founder):
    founder.command(watch.call_review, _any(founder), "I want to know")


def give_work(founder):
    """With a word that must stay inside the direction."""
    word = private_word(direction := _any(founder))
    founder.records.private_words[direction] = word
    if founder.rng.random() < 0.5:
        founder.add_task(direction, route="direct", brief=f"It is {word}.")
    else:
        founder.command(follow_ups.decide, direction, f"Keep to what is {word}.", "A whim")


def pause(founder):
    founder.command(units.pause, _any(founder))


def close(founder):
    if founder.rng.random() < 0.25:
        founder.die_during(halting.close, _any(founder))
    else:
        founder.close(_any(founder))


def die_approving(founder):
    if cards := [
        card for card in founder.cards() if card.kind in ("opening", "version", "closing", "funding")
    ]:
        founder.die_during(rulings.approve, founder.rng.choice(cards).id)


def stop_scouting(founder):
    founder.put_files_back()
    founder.edit("holding.toml", ("portfolio", "scouting"), "never")


WHIMS = {
    add_idea: 4,
    open_direction: 1,
    add_experiment: 3,
    meddle_with_an_experiment: 2,
    expand: 2,
    move_money: 3,
    override_budget: 2,
    call_review: 2,
    give_work: 5,
    pause: 1,
    close: 1,
    die_approving: 2,
}
