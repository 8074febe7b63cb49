"""Short ways to raise cards, decide them, and see what later runs were told."""

from tests.support.holding import call, result, run


def asks(title, question=None, **fields):
    """A script's entry, for the tasks whose title matches."""
    return run(
        "execute", call("ask_founder", question=question or f"{title}?", **fields), result(), task=title
    )


def add(holding, *titles, options=(), to="site"):
    return [holding.add(title, "--route", "direct", *options, to=to) for title in titles]


def add_in_turn(holding, *titles, to="site"):
    """Each runs as far as it can before the next is added, so that their cards come in this order."""
    for title in titles:
        add(holding, title, to=to)
        holding.run()


def decide(holding, *words):
    said = holding.cli("card", *words)
    holding.run()
    return said


def shown(holding, field="id"):
    return [card[field] for card in holding.cards()]


def held_back(holding, field="id"):
    return [card[field] for card in holding.json("card", "list", "--waiting")]


def briefs(holding, label):
    """The first message of each of the task's runs."""
    return [each["messages"][0][-1] for each in holding.json("task", "show", label, "--runs")["runs"]]


def criteria(holding, label):
    return holding.task(label)["criteria"]
