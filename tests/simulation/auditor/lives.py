"""A direction's life: it takes only lawful steps, never waits unseen, and wakes the lead only with news."""

from collections import Counter, defaultdict

from tests.simulation.auditor.evidence import ENDING, top_of
from tests.simulation.auditor.queue import CLOSING

REQUESTS = ("opening", "funding", "closing", "version")
TOPICS = ("demand", "competitors", "economics")
# By event: the phases in which it may come, and the one that it leads to.
STEPS = {
    "research_begun": (("new", "wanting data"), "research"),
    "gate_reached": (("research", "gate"), "gate"),
    "too little data": (("gate",), "wanting data"),
    "no grounds": (("gate",), None),
    "grounds": (("gate",), "tested"),
    "experiment_fixed": (("tested",), None),
    "direction_expanded": (("tested",), None),
    "report_sent": (("tested", "closed"), None),
    "review_called": (("research", "gate", "tested"), None),
    **dict.fromkeys(("continue", "change", "expand"), (("tested",), None)),
    "close": (("research", "gate", "tested"), "closed"),
}


def _step(entry):
    if entry.event in ("gate_decided", "review_decided"):
        return entry.figures.get("outcome") or entry.figures["decision"]
    return entry.event


def predecessors(evidence):
    """By direction, those that were opened for an idea of the same title before it, the latest first."""
    titles = {entry.figures["idea"]: evidence.text(entry.text) for entry in evidence.events("idea_added")}
    tried, found = defaultdict(list), {}
    for direction, entry in evidence.openings.items():
        if title := titles.get(entry.settings.grant(direction).get("idea")):
            found[direction] = tried[title][::-1]
            tried[title].append(direction)
    return found


def stages_change_lawfully(evidence):
    """The founder may also decide the gate before the research has ended."""
    phases, rounds, reported = {}, Counter(), defaultdict(set)
    for direction, entry in evidence.openings.items():
        own = entry.settings.grant(direction)
        phases[direction] = "new" if own.get("research") or own.get("opened_by") else "tested"
    for entry in evidence.entries:
        direction, step = entry.unit, _step(entry)
        if entry.event == "task_done" and (title := evidence.tasks[entry.task]["title"]).startswith(
            "Research "
        ):
            reported[direction].add(title.split()[1])
        if step not in STEPS:
            continue
        (lawful, following), is_founders = STEPS[step], evidence.is_founders(entry)
        is_early = is_founders and entry.event == "gate_decided" and phases[direction] == "research"
        if phases[direction] not in lawful and not is_early:
            yield f"{entry} comes in the phase `{phases[direction]}`"
        phases[direction] = following or phases[direction]
        rounds[direction] += step == "research_begun"
        if step == "research_begun" and rounds[direction] > 1 + entry.settings.portfolio("more_research"):
            yield f"{entry} begins round {rounds[direction]} of research"
        if step == "grounds" and not is_founders and reported[direction] != set(TOPICS):
            yield f"{entry} finds grounds with reports on only {sorted(reported[direction])}"
    for row in evidence.rows("SELECT direction, stage FROM lives"):
        stored = row["stage"] if row["stage"] in ("research", "gate", "closed") else "tested"
        if stored != phases[row["direction"]]:
            yield f"the journal ends in the phase `{phases[row['direction']]}`, and the store says {row}"


def _is_leads(evidence, entry):
    return entry.unit == "holding" and entry.task and evidence.tasks[entry.task]["stage"] == "govern"


def nothing_waits_unseen(evidence):
    """Whenever the runtime is idle, a gate or a review is with the lead or has been put to the founder."""
    idle = {balance.seq for balance in evidence.records.balances if balance.is_idle}
    unseen, requests, leading, is_halted = {}, {}, set(), False
    for entry in evidence.entries:
        step, kind = _step(entry), entry.card and evidence.cards[entry.card]["kind"]
        if step in ("gate_reached", "report_sent"):
            unseen[entry.unit] = entry
        elif entry.event == "card_raised" and kind in ("funding", "closing"):
            requests[entry.card] = entry.unit
        elif entry.event in CLOSING:
            requests.pop(entry.card, None)
        elif entry.event in ("task_added", *ENDING) and _is_leads(evidence, entry):
            leading ^= {entry.task}
        elif entry.event in ("unit_paused", "unit_stopped", "unit_resumed") and entry.unit == "holding":
            is_halted = entry.event != "unit_resumed"
        is_decided = (
            step in ("too little data", "grounds", "experiment_fixed") or entry.event == "review_decided"
        )
        is_last_report = step == "report_sent" and evidence.entries[entry.seq - 2].event == "unit_closed"
        if is_decided or is_last_report or (entry.event == "card_raised" and kind in ("gate", "review")):
            unseen.pop(entry.unit, None)
        if entry.seq in idle and not (leading or is_halted):
            for direction in sorted(unseen.keys() - requests.values()):
                yield f"after {entry} the runtime is idle, and nobody is asked about {unseen.pop(direction)}"


def only_news_wakes_the_holdings_lead(evidence):
    """A renewal is news only if it frees money that the lead did not spend itself."""
    has_news = others_have_spent = False
    for entry in evidence.entries:
        if entry.event == "task_added" and _is_leads(evidence, entry):
            if not has_news:
                yield f"{entry} wakes the holding's lead, and nothing but its own doing has happened"
            has_news = False
        elif entry.event in ("call_reserved", "call_settled", "call_failed", "time_settled"):
            others_have_spent |= not _is_leads(evidence, entry)
        elif entry.event == "budget_renewed":
            if entry.unit == "holding" and entry.figures["dimension"] == "usd":
                has_news, others_have_spent = has_news or others_have_spent, False
        elif entry.actor != entry.settings.files.get("holding.toml", {}).get("lead"):
            has_news |= _is_news(evidence, entry)


def _is_news(evidence, entry):
    if entry.event in ENDING:
        return entry.unit == "holding" and evidence.tasks[entry.task]["title"].startswith("Design")
    if entry.event in ("card_raised", *CLOSING):
        return evidence.cards[entry.card]["kind"] in (
            ("roadmap",) if entry.event == "card_raised" else REQUESTS
        )
    if entry.event == "budget_set":
        return evidence.is_founders(entry)
    if entry.event in ("settings_applied", "decision_kept"):
        return entry.unit == "holding"
    if entry.event == "report_sent":
        return evidence.entries[entry.seq - 2].event != "unit_closed"
    return entry.event in ("idea_added", "gate_reached")


def nothing_is_sent_after_closing(evidence):
    """As the outside saw it. A request that was reserved for before the closing may be on its way."""
    closings = {entry.unit: entry for entry in evidence.events("unit_closing")}
    closed = {entry.unit: entry.seq for entry in evidence.events("unit_closed")}
    for work, held in evidence.outside_work:
        closing = held and closings.get(top_of(held.unit))
        if closing and (held.seq > closing.seq or work.seq >= closed.get(closing.unit, work.seq + 1)):
            yield f"the {type(work).__name__} after entry {work.seq} was sent after {closing}"
    for card in evidence.cards.values():
        if card["unit"] in closed and card["state"] == "open" and card["kind"] != "unknown_outcome":
            yield f"card {card['id']} is open, and {card['unit']} is closed"
    for direction in closed.keys() & evidence.openings.keys():
        own = evidence.entries[closed[direction] - 1].settings.grant(direction)
        if own.get("capabilities") or own.get("secrets"):
            yield f"{direction} is closed, and still holds capabilities or secrets"
