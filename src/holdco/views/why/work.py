"""One task as links: its grant, then each step with its runs, tool calls, results, checks and approvals."""

import json
from collections import Counter

from holdco.amounts import dollars
from holdco.company.contracts import STEP_STAGES, Duty, Stage
from holdco.names import PURGED, action_label, run_label
from holdco.text import counted
from holdco.views.journal import ENTRIES_QUERY, Entry
from holdco.views.reading import Reader, artifact
from holdco.views.why.histories import History
from holdco.views.why.links import Kind, Link, Outcome, walk
from holdco.views.why.origins import card_link

PASSED, FAILED, OPEN = Outcome.PASSED, Outcome.FAILED, Outcome.OPEN

_TASK_OUTCOMES = {"done": PASSED, "cancelled": FAILED}
_ACTION_OUTCOMES = {"done": PASSED, "failed": FAILED, "rejected": FAILED, "void": None}
# What a judge found.
_VERDICTS = {
    "step_accepted": ("accepted it", PASSED),
    "task_accepted": ("accepted the task", PASSED),
    "step_rejected": ("rejected it", FAILED),
    "task_returned": ("returned the task", FAILED),
}
_RESULTS = ("step_submitted", "task_planned", "task_delegated", "direction_steered", "lead_answered")
# The others that get a link, with their own sentence. Any other kind of entry is a note.
_AS_WORDED: dict[str, tuple[Kind, Outcome | None]] = {
    "checks_passed": (Kind.CHECK, PASSED),
    "lead_ruled": (Kind.RESULT, None),
    "page_fetched": (Kind.TOOL, None),
    "web_searched": (Kind.TOOL, None),
    "run_failed": (Kind.RESULT, FAILED),
    "call_failed": (Kind.NOTE, FAILED),
    "task_done": (Kind.LANDING, PASSED),
    "task_cancelled": (Kind.NOTE, FAILED),
}
# Bookkeeping, and what the top of the chain has told already.
_UNTOLD = {
    *("call_settled", "task_added", "task_started", "task_resumed", "task_blocked", "task_yielded"),
    *("task_landing", "task_uses", "worktree_opened", "trigger_fired"),
}


async def task_link(reader: Reader, past: History) -> Link:
    """Every cost of the task and its parts is in exactly one link beneath it."""
    task, contract = past.task, past.contract
    criteria = (f"Accepted when: {each}" for each in contract.criteria)
    detail = "\n".join(filter(None, (task.waiting_on, contract.brief.strip(), *criteria)))
    text = f"{task.title} ({task.route}, {task.state})"
    link = Link(task.label, Kind.TASK, text, detail, task.label, _TASK_OUTCOMES.get(task.state, OPEN))
    link.links.append(await _grant(reader, past))
    actions = await reader.rows("SELECT id, state FROM actions WHERE task = ?", task.id)
    tree = _Tree(past, link, dict(actions), await _tools(reader, past))
    parts = [(part.first_seq, await task_link(reader, part)) for part in past.parts]
    for entry in past.entries:
        while parts and parts[0][0] < entry.seq:
            tree.unplaced.append(parts.pop(0)[1])
        tree.take(entry)
    tree.unplaced += [part for _, part in parts]
    tree.finish()
    return link


async def _grant(reader: Reader, past: History) -> Link:
    task, contract = past.task, past.contract
    started = past.entry("task_started")
    rows = await reader.rows(
        f"{ENTRIES_QUERY} WHERE event = 'authority_set' AND unit = ? AND seq < ? ORDER BY seq DESC LIMIT 1",
        *(task.unit, started.seq if started else 2**62),
    )
    set_by = [*map(Entry._make, rows)]
    limits = {
        "Set by": set_by and set_by[0].actor,
        "The task's own limit": contract.usd_limit is not None and dollars(contract.usd_limit),
        "Only these paths may change": ", ".join(contract.write),
        "These may not": ", ".join(contract.protect),
    }
    return Link(
        f"grant:{task.id}",
        Kind.GRANT,
        f"{task.unit}: {set_by[0].told if set_by else 'nothing'}",
        "\n".join(f"{name}: {value}" for name, value in limits.items() if value),
        entries=[each.seq for each in set_by],
    )


async def _tools(reader: Reader, past: History) -> dict[str | None, str]:
    """The names of those that each setup offered."""
    offered: dict[str | None, str] = {}
    for setup in {run.setup for run in past.runs.values() if run.setup}:
        if (stored := await artifact(reader, past.task.unit, setup)) != PURGED.encode():
            offered[setup] = ", ".join(tool["name"] for tool in json.loads(stored).get("tools", ()))
    return offered


class _Tree:
    """Takes a task's entries in order, and hangs each one where it belongs."""

    def __init__(
        self, past: History, root: Link, actions: dict[int, str], tools: dict[str | None, str]
    ) -> None:
        self.unplaced: list[Link] = []  # parts and cards, which go with whatever happens next
        self._past, self._root, self._action_states, self._tools = past, root, actions, tools
        self._steps: dict[int, Link] = {}
        self._by_label: dict[str, Link] = {}
        self._last_step = 0

    def take(self, entry: Entry) -> None:
        run = self._run(entry)
        (run or self._root).own_usd += entry.cost or 0
        if entry.event in _UNTOLD:
            (run or self._root).entries.append(entry.seq)
        elif entry.card and entry.event.startswith("card_"):
            self._card(entry.card).entries.append(entry.seq)
        elif number := entry.figures.get("action_id"):
            self._action(entry, number, run)
        elif run and run.kind is Kind.CHECK and entry.event in _VERDICTS:
            run.text, run.outcome = _verdict(entry)
            run.entries.append(entry.seq)
        else:
            (run or self._place(self._step_of(entry))).links.append(_entry_link(entry))
            if entry.event == "task_replanning":
                self._give_up_from(entry.figures["step"])

    def finish(self) -> None:
        task = self._past.task
        if self.unplaced:
            self._place(task.step if task.stage in STEP_STAGES else 0)
        for number in () if task.finished_at else sorted(self._past.steps):
            self._step(number)
        for number, link in self._steps.items():
            step = self._past.steps.get(number)
            if step and (step.done or number <= task.step):
                link.outcome = PASSED if step.done else FAILED if task.finished_at else OPEN
            link.detail = f"It passes when: {step.criterion}" if step and step.criterion else ""
            link.text = f"{number}. {step.title if step else PURGED}{_in_brief(link)}"

    def _place(self, step: int) -> Link:
        place = self._step(step) if step else self._root
        place.links += self.unplaced
        self.unplaced, self._last_step = [], step
        return place

    def _step(self, number: int) -> Link:
        if number not in self._steps:
            key = f"step:{self._past.task.id}:{number}:{len(self._root.links)}"
            self._steps[number] = Link(key, Kind.STEP, "")
            self._root.links.append(self._steps[number])
        return self._steps[number]

    def _step_of(self, entry: Entry) -> int:
        if entry.event in ("step_submitted", "step_rejected"):
            return int(entry.figures.get("step", 0))
        is_within = entry.event == "steps_undone" or entry.figures.get("stage") == Stage.TEST
        return self._last_step if is_within else 0

    def _give_up_from(self, first: int) -> None:
        for number in [each for each in self._steps if each >= first]:
            link = self._steps.pop(number)
            link.text, link.outcome = f"{number}. Of a plan that was given up{_in_brief(link)}", FAILED

    def _run(self, entry: Entry) -> Link | None:
        if not (run := self._past.runs.get(entry.run or 0)):
            return None
        if (label := run_label(run.id)) not in self._by_label:
            kind = Kind.CHECK if run.duty in (Duty.VERIFY, Duty.REVIEW) else Kind.ROLE
            text = f"{run.role}: {run.duty}" + f", attempt {run.attempt}" * (run.attempt > 1)
            tools = self._tools.get(run.setup)
            detail = f"Model: {json.loads(run.versions).get('model')}" + f"\nTools: {tools}" * bool(tools)
            self._by_label[label] = Link(label, kind, text, detail, label, run=run.id)
            self._place(run.step).links.append(self._by_label[label])
        return self._by_label[label]

    def _card(self, number: int) -> Link:
        card = self._past.cards[number]
        if card.label not in self._by_label:
            link = self._by_label[card.label] = card_link(card)
            link.key = f"{self._past.task.label}:{card.label}"  # tasks may share a card
            kind, _, named = card.topic.partition(":")
            action = kind == "action" and named.isdecimal() and self._by_label.get(action_label(int(named)))
            (action.links if action else self.unplaced).append(link)
        return self._by_label[card.label]

    def _action(self, entry: Entry, number: int, run: Link | None) -> None:
        if link := self._by_label.get(label := action_label(number)):
            link.links.append(_entry_link(entry))
            return
        state = self._action_states.get(number, "unknown")
        level = entry.figures.get("level")
        link = self._by_label[label] = Link(
            *(label, Kind.ACTION, f"{state}: {entry.told}"),
            f"Class: {entry.figures.get('class')}\nAutonomy: {level}" if level else "",
            *(label, _ACTION_OUTCOMES.get(state, OPEN), entry.run),
            entries=[entry.seq],
        )
        (run or self._place(0)).links.append(link)


def _entry_link(entry: Entry) -> Link:
    kind, outcome = _AS_WORDED.get(entry.event, (Kind.NOTE, None))
    if entry.event in _VERDICTS:
        kind, (text, outcome) = Kind.CHECK, _verdict(entry)
    elif entry.event in _RESULTS:
        kind, text = Kind.RESULT, entry.told if entry.run else f"{entry.actor}: {entry.told}"
    elif entry.event in ("tool_used", "tool_refused"):
        kind, text, outcome = Kind.TOOL, entry.told, FAILED if entry.event == "tool_refused" else None
    elif entry.event == "action_done":
        kind, text = Kind.RESULT, entry.told or entry.sentence
    else:
        text = entry.sentence
    return Link(f"entry:{entry.seq}", kind, text, outcome=outcome, run=entry.run, entries=[entry.seq])


def _verdict(entry: Entry) -> tuple[str, Outcome]:
    found, outcome = _VERDICTS[entry.event]
    return f"{entry.actor} {found}: {entry.told}", outcome


def _in_brief(step: Link) -> str:
    """What a folded step still says of itself."""
    own = [*walk([each for each in step.links if each.kind is not Kind.TASK])]
    kinds = Counter(each.kind for each in own)
    rejected = sum(each.kind is Kind.CHECK and each.outcome is FAILED for each in own)
    parts = sum(each.kind is Kind.TASK for each in step.links)
    roles = dict.fromkeys(each.text.partition(":")[0] for each in own if each.kind is Kind.ROLE)
    counts = {
        "rejection": rejected,
        "part": parts,
        "action": kinds[Kind.ACTION],
        "tool call": kinds[Kind.TOOL],
    }
    told = [*roles, *(counted(count, noun) for noun, count in counts.items() if count)]
    return f" ({', '.join(told)})" if told else ""
