"""The store, read with plain SQL, and the settings that were in force at each entry."""

import json
import sqlite3
from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

DEFAULT_RULES = {
    "wip_production": 3,
    "fix_slots": 1,
    "attempts_per_step": 3,
    "turns_per_run": 40,
    "usd_per_task": 5,
    "usd_per_day": 25,
    "concurrent_calls": 16,
    "temporaries": 6,
    "lead_backlog": 20,
    "founder_open_cards": 5,
    "founder_open_actions": 3,
    "founder_open_packs": 1,
}
DEFAULT_PORTFOLIO = {"more_research": 2}
BUILT_IN_ROLES = ("planner", "executor", "verifier", "reviewer", "lead", "researcher", "critic", "synthesist")
READING_ROLES = (
    *("portfolio-lead", "scout", "analyst", "organiser", "reporter"),
    *("demand-researcher", "competitor-researcher", "economist"),
)
TEMPORARY = "+"  # in the name of a temporary role or team
PANEL = [{"parallel": 3}, {}, {}]
SCALES = {"usd": 1_000_000, "tokens": 1, "calls": 1, "hours": 3_600_000, "agents": 1, "tasks": 1}

RESERVING = ("call_reserved", "time_reserved")
SETTLING = ("call_settled", "call_failed", "time_settled")
TAKING_A_SLOT = ("task_started", "task_resumed")
ENDING = ("task_cancelled", "task_done")
LEAVING_A_SLOT = ("task_blocked", "task_yielded", *ENDING)


@cache
def chain_of(unit):
    """The unit, and each above it."""
    parts = [] if unit == "holding" else unit.split("/")
    return ["/".join(parts[:length]) for length in range(len(parts), 0, -1)] + ["holding"]


def top_of(unit):
    return unit.split("/")[0]


@dataclass(frozen=True)
class InForce:
    files: dict
    limits: dict  # by (unit, dimension), as the journal last set them
    periods: dict  # by team, under the settings before these
    _known: dict = field(default_factory=dict, init=False)

    def with_file(self, path, data, units):
        periods = {unit: self.per(unit) for unit in units if "/" in unit}
        return replace(self, files=self.files | {path: data}, periods=periods)

    def declares(self, unit):
        """A team that is taken out of its file keeps its budget, and holds no capability."""
        if TEMPORARY in unit:
            return unit in self.temporary(unit, "teams")
        above, _, team = unit.rpartition("/")
        return not above or team in self.grant(above).get("teams", {})

    def per(self, unit):
        return (
            self.grant(unit).get("budget", {}).get("per") if self.declares(unit) else self.periods.get(unit)
        )

    @property
    def holding(self):
        return self.files["holding.toml"]

    def temporary(self, unit, table):
        return self.files.get(f"temporary/{top_of(unit)}", {}).get(table, {})

    def grant(self, unit):
        if TEMPORARY in unit:
            return self.temporary(unit, "teams").get(unit, {})
        if unit == "holding":
            return self.holding.get("mandate", {})
        table = self.files.get(f"directions/{top_of(unit)}/direction.toml", {})
        for team in unit.split("/")[1:]:
            table = table.get("teams", {}).get(team, {})
        return table

    def limit(self, unit, dimension):
        if (key := (unit, dimension)) not in self._known:
            self._known[key] = self._limit(unit, dimension)
        return self._known[key]

    def _limit(self, unit, dimension):
        if not self.declares(unit):
            return self.limits.get((unit, dimension))
        figure = self.grant(unit).get("budget", {}).get(dimension)
        return None if figure is None else round(figure * SCALES[dimension])

    def rule(self, unit, name):
        own = self.grant(top_of(unit)).get("rules", {})
        return own.get(name, self.holding.get("rules", {}).get(name, DEFAULT_RULES[name]))

    def portfolio(self, name):
        return self.holding.get("portfolio", {}).get(name, DEFAULT_PORTFOLIO[name])

    def role(self, unit, name):
        """None for a role that has been deleted."""
        if TEMPORARY in name:
            return self.temporary(unit, "roles").get(name)
        built_in = {} if name in BUILT_IN_ROLES else None
        built_in = {"capabilities": ["read_file(**)"]} if name in READING_ROLES else built_in
        own = self.files.get(f"directions/{top_of(unit)}/roles/{name}.toml")
        return own or self.files.get(f"roles/{name}.toml") or built_in


class Entry:
    def __init__(self, row):
        self.__dict__.update(row)
        self.figures = json.loads(row["figures"] or "{}")

    def __str__(self):
        return f"entry {self.seq} ({self.event}, {self.unit}, task {self.task})"


class Evidence:
    def __init__(self, root, records):
        self.root = root
        self.records = records
        self.store = sqlite3.connect(f"file:{root}/.holdco/store.db?mode=ro", uri=True)
        self.store.row_factory = sqlite3.Row
        self.artifacts = {row["hash"]: row["body"] for row in self.rows("SELECT * FROM artifacts")}
        self.tasks, self.runs, self.cards = (
            {row["id"]: row for row in self.rows(f"SELECT * FROM {table}")}
            for table in ("tasks", "runs", "cards")
        )
        self.entries = [Entry(row) for row in self.rows("SELECT * FROM journal ORDER BY seq")]
        self.by_task, self._by_events = defaultdict(list), {}
        settings, units = InForce({}, {}, {}), [entry.unit for entry in self.events("unit_opened")]
        for entry in self.entries:
            if entry.event == "settings_applied":
                settings = settings.with_file(self.text(entry.text), self.json(entry.inputs), units)
            elif entry.event == "budget_set":
                limit = {(entry.unit, entry.figures["dimension"]): entry.figures["limit"]}
                settings = replace(settings, limits=settings.limits | limit)
            entry.settings = settings
            self.by_task[entry.task].append(entry)

    def rows(self, sql):
        return [dict(row) for row in self.store.execute(sql)]

    def text(self, digest):
        return self.artifacts[digest].decode() if digest else ""

    def json(self, digest):
        return json.loads(self.artifacts[digest])

    def contract(self, task):
        return self.json(self.tasks[task]["contract"])

    def body(self, card):
        return self.json(self.cards[card]["body"])

    def wholes(self, task):
        """The task, and each that it is part of."""
        return [task, *self.wholes(self.tasks[task]["parent"])] if task else []

    def stage(self, task, number):
        """What a step asks for, in a workflow's words. Of rework and of a plan, only the store can tell."""
        route, added = self.tasks[task]["route"], self.by_task[task][0]
        written = added.settings.files.get(f"workflows/{route}.toml", {}).get("stages", [])
        if number <= len(stages := PANEL if route == "panel" else written):
            return stages[number - 1]
        stored = self._methods.get((task, number), {})
        is_verified = route == "planned" or (bool(written) and stored.get("verify", True))
        return stored | {"criterion": is_verified}

    @cached_property
    def _methods(self):
        rows = self.rows("SELECT * FROM steps")
        return {(row["task"], row["number"]): json.loads(row["stored_method"]) for row in rows}

    def events(self, *names):
        if names not in self._by_events:
            self._by_events[names] = [entry for entry in self.entries if entry.event in names]
        return self._by_events[names]

    def order_of(self, entry):
        """The founder's command or edit that left this entry, if one did."""
        return self._orders.get(entry.seq)

    def is_founders(self, entry):
        return entry.seq in self._orders

    @cached_property
    def _orders(self):
        return {seq + 1: each for each in self.records.orders for seq in range(each.before, each.after)}

    @cached_property
    def openings(self):
        """By direction, in order: the entry that first put its file in force."""
        found = {}
        for entry in self.events("settings_applied"):
            if (path := self.text(entry.text)).endswith("/direction.toml"):
                found.setdefault(path.split("/")[1], entry)
        return found

    @cached_property
    def measurements(self):
        """By direction and in order. A collector's reading counts once it is kept, as it may not be."""
        found, typed = defaultdict(list), {each.seq: each for each in self.records.measurements}
        printed = defaultdict(list)
        for each in self.records.readings:
            printed[each.direction, each.metric, each.value, each.date].append(each)
        for entry in self.events("signal_added"):
            alike = printed[entry.unit, self.text(entry.text), entry.figures["value"], entry.figures["date"]]
            if entry.seq not in typed and alike and alike[0].seq <= entry.seq:
                typed[entry.seq] = replace(alike.pop(0), seq=entry.seq, at=entry.at)
        for _, each in sorted(typed.items()):
            found[each.direction].append(each)
        return found

    def asked_by_lead(self, entry):
        """The tool calls in the last reply of the holding's lead."""
        place = bisect(self._leads_replies, entry.seq, key=lambda each: each.seq)
        return self.tool_calls(self._leads_replies[place - 1]) if place else []

    @cached_property
    def _leads_replies(self):
        return [entry for entry in self.events("call_settled") if self.runs[entry.run]["duty"] == "govern"]

    def last(self, task, event, seq):
        """The task's latest such entry, up to `seq`."""
        return next((e for e in reversed(self.by_task[task]) if e.seq <= seq and e.event == event), None)

    def tool_calls(self, settled):
        return [block for block in self.json(settled.figures["reply"])[1] if block["type"] == "tool_use"]

    def definition_of(self, action_run):
        """The last that was in force: the founder may take an action out while it starts."""
        tables = (entry.settings.holding["actions"] for entry in reversed(self.entries[: action_run.seq]))
        return next(table[action_run.name] for table in tables if action_run.name in table)

    def start_of(self, action_run):
        starts = [e for e in self.events("action_started") if e.figures["key"] == action_run.key]
        return next((entry for entry in reversed(starts) if entry.seq <= action_run.seq), None)

    @cached_property
    def settlements(self):
        return {entry.figures["reservation"]: entry for entry in self.events(*SETTLING)}

    @cached_property
    def outside_work(self):
        """Each call, command and action that the outside saw, with the reservation before it, or None."""
        records = self.records
        found = [(call, self.last(call.task, "call_reserved", call.seq)) for call in records.calls]
        found += [(run, self.last(run.task, "time_reserved", run.seq)) for run in records.commands]
        for run in records.actions:
            start = self.start_of(run)
            found.append((run, start and self.last(start.task, "time_reserved", start.seq)))
        return found
