"""A direction whose executor places orders, on a calendar and with seeded keys. The supplier is a list."""

import json
from random import Random

from holdco.company import intake, rulings
from holdco.names import card_number
from holdco.runtime.desk import Desk
from holdco.tools.processes import Finished
from holdco.workspace.schema import TaskOrder
from tests.support.holding import call, result, run
from tests.support.runtimes import Calendar, run_with

DAY = 86_400_000
ORDER = {"params": {"supplier": "string", "total": "number"}, "command": ["true"]}


def ruling(verdict, reason="I looked."):
    return run("decide", call("submit_ruling", ruling=verdict, reason=reason))


class Shop:
    def __init__(self, holding, monkeypatch, seed=0):
        self.holding = holding
        self.calendar = Calendar(monkeypatch, "2026-03-02T09:00")
        self.orders = []
        self.unit = "site"
        self.replies = []
        self._keys = Random(seed)
        self._runs = {}
        self.mandate()
        self.direction()

    def mandate(self, action=None, **keys):
        self.holding.mandate(actions={"order": ORDER | (action or {})}, top={"timezone": "UTC"}, **keys)

    def direction(self, terms=None, **keys):
        autonomy = {"autonomy": {"executor": {"order": terms}}} if terms else {}
        self.holding.direction(capabilities=["order"], **autonomy, **keys)

    def under_a_lead(self, terms, *replies, **keys):
        self.unit, self.replies = "site/buying", replies
        self.direction(terms, teams={"buying": {"lead": "lead", "capabilities": ["order"]}}, **keys)

    def order(self, *totals, supplier="A"):
        """One task for each."""
        with Desk(self.holding.workspace) as desk:
            for total in totals:
                title = f"Order {total} from {supplier}"
                turns = (call("order", supplier=supplier, total=total), result())
                self._runs[title] = run("execute", *turns, task=title)
                desk.act(intake.add_task, self.unit, TaskOrder(title=title, route="direct"))
        self.holding.script(*self._runs.values(), *self.replies)
        self.work()

    def work(self):
        keys = self._keys
        run_with(
            self.holding,
            run_action=self._supply,
            new_key=lambda: keys.randbytes(16).hex(),
            watches_files=False,
        )

    def pass_days(self, days):
        self.calendar.now += round(days * DAY)

    def open(self, kind="action"):
        cards = self.holding.json("card", "list", "--all")
        return [card["id"] for card in cards if (card["kind"], card["state"]) == (kind, "open")]

    def decide(self, card, agrees=True):
        with Desk(self.holding.workspace) as desk:
            desk.act(rulings.approve if agrees else rulings.reject, card_number(card), together=False)

    def shown(self, card):
        return " ".join(self.holding.cli("card", "show", card).split())

    def standing(self):
        return next(each for each in self.holding.json("autonomy", "show") if each["role"] == "executor")

    async def _supply(self, argv, *, stdin, **_):
        self.orders.append(json.loads(stdin)["total"])
        return Finished(0, "Ordered.", None, 1)
