"""The founder's hands: commands through a Desk and edits to files, each written down for the auditor."""

import re
import tomllib
from collections import Counter
from functools import partial
from hashlib import sha256

from holdco.amounts import Dimension
from holdco.company import halting, intake, rulings, units
from holdco.company.budgets import grants
from holdco.refusal import Refusal
from holdco.views.cards import all_cards, card_detail, held_back, open_cards
from holdco.views.portfolio import all_units, warnings
from holdco.views.tasks import UNFINISHED, task_lines
from holdco.workspace.schema import TaskOrder
from tests.simulation.auditor.records import Balance, Decision, Order
from tests.simulation.organisations import place_of, save

PORTFOLIO_CARDS = ("opening", "funding", "closing", "version", "gate", "review")


class Killed(Exception):
    pass


class Founder:
    def __init__(self, desk, organisation, records, rng):
        self.desk, self.organisation, self.records, self.rng = desk, organisation, records, rng
        self.root = desk.workspace.root
        self.set_aside = {}  # the text of each file that is broken or missing for now
        self.refused_as, self.counts = None, Counter()
        self.look_outside = lambda: None  # brings the records of actions up to date
        self.is_winding_up = False  # they close whatever comes before them
        records.orders.append(Order(0, self.head(), may_amend=True))

    def head(self):
        return self.desk.store.connection.execute("SELECT head_seq FROM holding").fetchone()[0]

    def note_balance(self):
        (row,) = self.desk.store.connection.execute(
            "SELECT head_seq, cap - spent - reserved - delegated, idle_at_seq IS head_seq"
            " FROM holding, budgets WHERE unit = 'holding' AND dimension = 'usd'"
        )
        if self.records.balances[-1:] != [balance := Balance(*row)]:
            self.records.balances.append(balance)

    def cards(self):
        return self.desk.read(open_cards)

    def held_back(self):
        return self.desk.read(held_back)

    def open_labels(self):
        return {card.label for card in self.desk.read(all_cards) if card.state == "open"}

    def facts(self, card):
        return self.desk.read(card_detail, card.id).body.facts

    def units(self):
        return {unit.name: unit for unit in self.desk.read(all_units)}

    def unfinished(self):
        return self.desk.read(task_lines, None, UNFINISHED)

    def command(self, rule, *arguments, **expected):
        """Returns whether it was accepted. Now and then it dies before it can write the files back."""
        self.desk.tidy()
        self.desk.learn_secrets()
        before = self.head()
        try:
            (self.desk.store.write if self.rng.random() < 0.1 else self.desk.act)(rule, *arguments)
        except Refusal as refusal:
            self.refused_as = refusal.code
            return False
        self.records.orders.append(Order(before, self.head(), **expected))
        self.note_balance()
        return True

    def die_during(self, rule, *arguments):
        """The command is killed just before its commit. What it has done to files is then taken up."""

        def killed(tx):
            rule(tx, *arguments)
            raise Killed

        self.desk.tidy()
        try:
            self.desk.store.write(killed)
        except Refusal:
            return
        except Killed:
            self.counts["commands killed"] += 1
        self._take_up_files()

    def _take_up_files(self):
        before = self.head()
        self.desk.tidy()
        self.records.orders.append(Order(before, self.head(), may_amend=True))
        self.note_balance()

    def add_task(self, unit, after=(), **fields):
        return self.command(intake.add_task, unit, TaskOrder(title="Make something", **fields), after)

    def cancel(self, task):
        return self.command(halting.cancel, task, entry=("task_cancelled", task))

    def stop(self, unit):
        is_news = self.units()[unit].state != "stopped"
        return self.command(units.stop, unit, entry=("unit_stopped", unit) if is_news else None)

    def close(self, unit):
        return self.command(halting.close, unit, entry=("unit_closing", unit))

    def set_budget(self, unit, dimension, amount, per=None):
        path, keys = place_of(unit)
        dimension = Dimension(dimension)
        setting = (path, (*keys, "budget", dimension.value), amount and amount / dimension.scale)
        return self.command(
            grants.set_budget, unit, {dimension: amount}, per, may_amend=True, setting=setting
        )

    def decide(self, card, approved, note="", option=None, condition="", is_picky=False):
        """Of an unknown outcome, the founder looks at the outside world and tells the truth.

        A picky one leaves a row of a table out, or corrects one.
        """
        detail = self.desk.read(card_detail, card.id)
        if card.kind == "unknown_outcome":
            self.look_outside()
            key = re.search(r"idempotency key is (\S+)", detail.body.facts)[1]
            happened = any(run.key == key and run.took_effect for run in self.records.actions)
            option = "happened" if happened else "rerun"
        if card.kind in ("gate", "review"):
            options = [*detail.body.options, *detail.body.options.keys() & {"expand", "grounds"}]
            closing = "no_grounds" if card.kind == "gate" else "close"
            option = closing if self.is_winding_up else self.rng.choice(options)
        rows = {row.card.id: row for row in detail.rows or [detail]}
        left_out = self.rng.sample(list(rows), 1) if is_picky and len(rows) > 1 else []
        rows = {number: row for number, row in rows.items() if number not in left_out}
        corrected = {
            number: {"text": f"news as corrected on card {number}"}
            for number, row in rows.items()
            if is_picky
            and approved
            and "text" in row.body.terms.get("arguments", {})
            and self.rng.random() < 0.5
        }
        seq, option, condition = self.head(), option if approved else None, condition if approved else ""
        terms = {"option": option, "condition": condition, "corrected": corrected} if approved else {}
        rule = partial(rulings.approve if approved else rulings.reject, leave_out=left_out, **terms)
        may_amend = approved and card.kind in (
            "budget",
            "authority",
            "sandbox",
            "promotion",
            "weekly",
            *PORTFOLIO_CARDS,
        )
        if not self.command(rule, card.id, note, may_amend=may_amend):
            return False
        if card.kind == "version":
            self._take_up_files()
        self.counts.update({"tables decided": len(detail.rows) > 1, "rows left out": len(left_out)})
        for number, row in rows.items():
            shown = row.body.question if card.kind == "action" else row.body.facts
            if number in corrected:
                shown = f'{shown.partition("(")[0]}(text="{corrected[number]["text"]}")'
            files = [sha256(content).hexdigest() for content in row.files.values()]
            self.records.decisions.append(
                Decision(seq, number, card.kind, approved, option, shown, files, condition)
            )
        return True

    def edit(self, path, keys, value):
        """None removes the key. An edit that holdco turns down is undone."""
        if path in self.set_aside:
            return False
        self.desk.tidy()
        before, text = self.head(), (self.root / path).read_text()
        data = table = tomllib.loads(text)
        warned = set(self.desk.read(warnings))
        for key in keys[:-1]:
            table = table.setdefault(key, {})
        table[keys[-1]] = value
        if value is None:
            del table[keys[-1]]
        save(self.root / path, data)
        self.desk.tidy()
        if is_refused := bool(set(self.desk.read(warnings)) - warned):
            save(self.root / path, text)
            self.desk.tidy()
        setting = None if is_refused else (path, keys, value)
        self.records.orders.append(Order(before, self.head(), may_amend=True, setting=setting))
        return not is_refused

    def delete_role(self, path):
        self.desk.tidy()
        before = self.head()
        (self.root / path).unlink()
        del self.organisation.files[path]
        self.desk.tidy()
        self.records.orders.append(Order(before, self.head(), may_amend=True, setting=(path, (), None)))

    def spoil(self, path, text):
        """Breaks a file, or with no text removes it."""
        if path not in self.set_aside:
            self.desk.tidy()
            self.set_aside[path] = (self.root / path).read_text()
            save(self.root / path, text) if text else (self.root / path).unlink()
            self.desk.tidy()

    def put_files_back(self):
        while self.set_aside:
            path, text = self.set_aside.popitem()
            save(self.root / path, text)
        self.desk.tidy()
