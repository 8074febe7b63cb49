"""200 tasks over 5 directions, judged from the journal by code that shares nothing with the dispatcher."""

import random
from collections import Counter

from holdco.company.intake import add_task
from holdco.runtime.desk import Desk
from holdco.workspace.schema import TaskOrder
from tests.support.holding import SCRIPTED, call, reject, run

KINDS = ["critical", "fix", "feature", "polish"]
SLOTS = {"a": (3, 2), "b": (1, 1), "c": (4, 2), "d": (2, 2), "e": (5, 4)}  # all, and those open to features
RESOURCES = {"render": 1, "gpu": 2}
CALLS = 6
# The dispatcher looks as soon as a slot frees, but calls that are in flight meanwhile may end first.
MOST_CALLS_BEFORE_A_LOOK = 3 * CALLS


class Audit:
    def __init__(self):
        self.tasks, self.queued, self.at_work, self.started = {}, set(), set(), set()
        self.calls, self.peaks = 0, Counter()

    def can_start(self, label):
        task = self.tasks[label]
        slots, for_features = SLOTS[task["direction"]]
        beside = [self.tasks[each] for each in self.at_work]
        own = [each["kind"] for each in beside if each["direction"] == task["direction"]]
        return (
            len(own) < slots + (task["kind"] == "critical")
            and (task["kind"] in KINDS[:2] or sum(kind in KINDS[2:] for kind in own) < for_features)
            and all(sum(name in each["uses"] for each in beside) < RESOURCES[name] for name in task["uses"])
        )

    def next_to_start(self):
        def place(label):
            return -1 if label in self.started else KINDS.index(self.tasks[label]["kind"]), label

        return min(filter(self.can_start, self.queued), key=place, default=None)

    def read(self, entry):
        label = entry["task"]
        match entry["event"]:
            case "task_added":
                self.tasks[label] = {"direction": entry["grant"], "uses": [], **entry["figures"]}
                self.queued.add(label)
            case "task_uses":
                self.tasks[label]["uses"] = entry["text"].split()
            case "task_started" | "task_resumed":
                assert label == self.next_to_start(), f"entry {entry['seq']} is over a limit or out of turn"
                self.queued.remove(label)
                self.at_work.add(label)
                self.started.add(label)
            case "task_blocked" | "task_done":
                self.at_work.discard(label)
                self.queued.discard(label)
            case "task_woken" | "task_yielded":
                self.at_work.discard(label)
                self.queued.add(label)
            case "call_reserved":
                assert label in self.at_work
                self.calls += 1
            case "call_settled":
                self.calls -= 1
        used = Counter({"calls": self.calls})
        for each in self.at_work:
            used.update([self.tasks[each]["direction"], *self.tasks[each]["uses"]])
        self.peaks |= used


def fill_the_queue(tx):
    chance = random.Random(4)
    for number in range(200):
        order = TaskOrder(
            title=chance.choices(["Plain", "Corrected", "Asking"], [8, 1, 1])[0],
            kind=chance.choice([*KINDS, "feature"]),
            route=chance.choice(["planned", "direct"]),
            uses=[name for name in RESOURCES if chance.random() < 0.15],
        )
        after = [chance.randint(1, number)] if number and chance.random() < 0.15 else []
        add_task(tx, chance.choice(list(SLOTS)), order, after)


def test_no_limit_is_exceeded_and_no_slot_stands_free_while_a_task_could_take_it(holding):
    holding.mandate(
        model=SCRIPTED | {"pace_seconds": 0.002},
        rules={"concurrent_calls": CALLS},
        top={"resources": RESOURCES},
    )
    for name, (slots, for_features) in SLOTS.items():
        holding.direction(name, rules={"wip_production": slots, "fix_slots": slots - for_features})
    holding.script(
        run("verify", reject(), task="Corrected", attempt=1),
        run(
            "execute",
            call("ask_founder", question="Go on?"),
            call("submit_result", summary="Done"),
            task="Asking",
        ),
    )
    with Desk(holding.workspace) as desk:
        desk.act(fill_the_queue)
    idle_after = set()
    for _ in range(20):
        holding.run()
        idle_after.add(holding.json("log", "-n", 1)[0]["seq"])
        if not (cards := holding.cards()):
            break
        for card in cards:
            holding.cli("card", "approve", card["id"])

    audit, journal, calls_while_free = Audit(), holding.json("log"), 0
    starts = ("task_started", "task_resumed")
    for entry, following in zip(journal, [*journal[1:], None], strict=True):
        audit.read(entry)
        ends_a_look = entry["event"] in starts and following["event"] not in starts
        if ends_a_look or entry["seq"] in idle_after:
            assert not audit.next_to_start(), f"a slot was left free after entry {entry['seq']}"
            calls_while_free = 0
        elif entry["event"] == "call_settled" and audit.next_to_start():
            calls_while_free += 1
            assert calls_while_free <= MOST_CALLS_BEFORE_A_LOOK, f"a slot stood free at entry {entry['seq']}"

    events = Counter(entry["event"] for entry in journal)
    assert events["task_done"] == 200
    assert events["task_resumed"] and events["step_rejected"]
    # Every limit was reached, so each was put to the test. A critical defect takes one slot more.
    assert audit.peaks == {
        "calls": CALLS,
        **RESOURCES,
        **{name: most + 1 for name, (most, _) in SLOTS.items()},
    }
