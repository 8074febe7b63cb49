"""Script entries for the holding's own roles, and a holding that they lead."""

import signal
import subprocess
import sys

from tests.support.holding import call, run
from tests.support.leads import hand_in

LED = {"lead": "portfolio-lead"}
IDEAS = {
    "Repair guides": "Tenants return to short guides on mending things",
    "Tile calculator": "Tilers sign up for a waste estimator",
    "Plant diary": "Gardeners pay for watering reminders",
    "Bike routes": "Commuters share quiet cycling maps",
}


def idea(title, **keys):
    ratings = {"demand": 3, "competition": 2, "cost": 1, "grounds": "Forums ask for it."}
    case = {"hypothesis": IDEAS.get(title, title), "sources": [f"A survey on {title}"]}
    return {"title": title} | ratings | case | keys


def scouts(*ideas, **keys):
    return (
        run("execute", hand_in(leads=["A lead"]), role="scout", **keys),
        run("execute", hand_in(ideas=list(ideas)), role="analyst", **keys),
    )


def governs(*turns, **keys):
    return run("govern", *turns, call("submit_summary", summary="Decided."), **keys)


def opens(name, idea="I-001", usd=5, **keys):
    terms = {"title": name, "goal": f"Test {name}", "deadline": "30d", "stop_when": ["usd_spent > 900"]}
    return call("open_direction", name=name, idea=idea, usd=usd, **{"reason": "Worth a test."} | terms | keys)


def experiment(**keys):
    return {"metric": "readers", "at_least": 100, "by": "14d", "expand_usd": 10} | keys


def gate(direction, outcome="grounds", **keys):
    usual = {"experiment": experiment()} if outcome == "grounds" else {}
    return call("decide_gate", direction=direction, outcome=outcome, reason="By the reports.", **usual | keys)


def review(direction, decision, **keys):
    return call("decide_review", direction=direction, decision=decision, reason="By the signals.", **keys)


INQUIRIES = [
    run(
        "execute",
        hand_in(finding="People ask.", sources=["A forum"], unknowns=["Who pays"]),
        task="Research *",
    ),
    run("execute", hand_in(forecast="Huge.", risks=["None"], open_questions=["Price"]), role="reporter"),
]


class LedHolding:
    """A holding with a scripted lead, no directions, and the four IDEAS from the founder."""

    def __init__(self, holding, **mandate):
        self.holding = holding
        (holding.root / "directions/site/direction.toml").unlink()
        top = LED | {"portfolio": {"scouting": "never"}} | mandate.pop("top", {})
        holding.mandate(top=top, goals=["Find a business"], **mandate)
        for title, hypothesis in IDEAS.items():
            holding.cli("idea", "add", title, "--hypothesis", hypothesis, "--source", "A survey")

    def decides(self, *turns, also=()):
        """Wake the lead for exactly these calls. Returns each (text, is_error) that it was told."""
        holding = self.holding
        label = f"T-{len(holding.json('task', 'list')) + 1:04}"
        holding.cli("note", "holding", f"Decide, in {label}.")
        self._script(turns, also, [label])
        holding.run()
        return holding.tool_results(label)

    def _script(self, turns, also, labels):
        self.holding.script(*also, *(governs(*turns, task=each) for each in labels), governs(), *INQUIRIES)

    def stage(self, name):
        return self.holding.json("direction", "show", name)["stage"]

    def refusals(self, *turns, also=()):
        """What the lead is told of each call: its refusal, or None if it was taken."""
        told = self.decides(*turns, also=also)[: len(turns)]
        assert len(told) == len(turns)
        return [text if is_error else None for text, is_error in told]

    def does(self, *turns, also=()):
        assert self.refusals(*turns, also=also) == [None] * len(turns)

    def tests(self, name, idea="I-001", usd=5, **terms):
        """Open it, and take it through the gate to an experiment."""
        self.does(opens(name, idea, usd))
        self.does(gate(name, experiment=experiment(**terms)))

    def measures(self, name, value, *options, metric="readers"):
        self.holding.cli("signal", "add", name, metric, value, *options)
        self.holding.run()

    def limits(self, *names):
        return [self.holding.budget(name)["limit"] for name in names]


def moves(source, target, usd):
    return call("move_money", source=source, target=target, usd=usd, reason="It is better spent there.")


def card_of(holding, kind):
    (card,) = [each for each in holding.cards() if each["kind"] == kind]
    return holding.json("card", "show", card["id"])


def kinds(holding):
    return sorted(each["kind"] for each in holding.cards())


def outcomes(holding):
    return [each["state"] for each in sorted(holding.json("experiment", "list"), key=lambda each: each["id"])]


KILLED_BEFORE = """
import os, signal, sys
from pkgutil import resolve_name
from holdco.cli.main import holdco
module, name = sys.argv.pop(1).split(":")
setattr(resolve_name(module), name, lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL))
holdco()
"""


def killed_before(function, holding, *words):
    """Run a command in a process that dies where it would call `module:function`."""
    ended = subprocess.run([sys.executable, "-c", KILLED_BEFORE, function, "-w", holding.root, *words])
    assert ended.returncode == -signal.SIGKILL
