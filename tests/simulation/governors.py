"""What the fake model says as the holding's lead, who is sensible or greedy. It knows only its brief."""

import re
from typing import NamedTuple

METRIC = "readers"
HEADING = r"#+ (\S+) \(\w+(?:, opened by the founder)?\): (\w+)(, for you to decide now)?\n"
STOP_CRITERIA = ("usd_spent > 900", "usd_spent > 0.04", "missed_experiments > 1", f"{METRIC} < 2")


class Standing(NamedTuple):
    name: str
    stage: str
    is_due: bool
    told: str

    @property
    def advice(self):
        return next(iter(re.findall(r"The figures suggest (\w+)", self.told)), "")

    @property
    def highest(self):
        return max(map(float, re.findall(rf"{METRIC} (?:reached )?(\d+)", self.told)), default=0)


def _standings(turn):
    found = re.findall(HEADING + r"(.*?)(?=\n#|\Z)", turn.brief, re.DOTALL)
    return [Standing(name, stage, bool(due), told) for name, stage, due, told in found]


def _new_ideas(turn):
    section = turn.brief.partition("New ideas, to open")[2].partition("\n#")[0]
    return re.findall(r"- (I-\d+) ", section)


def _designs(turn):
    return re.findall(r"- (T-\d+) Design (?:an organisation|a new version of (\S+)) \(done\)", turn.brief)


def _grant(turn):
    """Dollars in proportion to the holding's."""
    free = re.search(r"Free to grant\s+\$([\d,.]+)", turn.brief)
    share = float(free[1].replace(",", "")) / 8 if free else 1
    return max(0.01, round(min(share, 6) * turn.rng.uniform(0.4, 1), 2))


def _call(tool, **given):
    return tool, given | {"reason": "I have weighed it."}


def _experiment(turn, standing, at_least=None):
    rng = turn.rng
    return {
        "metric": METRIC,
        "at_least": standing.highest + rng.choice((5, 20, 60)) if at_least is None else at_least,
        "by": rng.choice(("1d", "10d", "21d", "30d", "30d")),
        "expand_usd": _grant(turn),
        "from_publication": rng.random() < 0.2,
        "method": rng.choice(("", "Show it to them.")),
        "route": "direct",
    }


def _open(turn, idea, usd):
    rng = turn.rng
    terms = {
        "idea": idea,
        "name": f"bet-{int(idea[2:])}",
        "title": f"The bet on {idea}",
        "goal": "Find readers",
        "usd": usd,
        "deadline": rng.choice(("2d", "45d", "60d")),
        "stop_when": rng.choices(STOP_CRITERIA, (5, 1, 2, 1)),
        "capabilities": rng.choice((["notify"], ["notify"], ["announce", "notify"], [])),
        "memory": ["Start small."] * rng.randint(0, 1),
    }
    designs = [task for task, direction in _designs(turn) if not direction]
    return _call(
        "open_direction", **terms | ({"design": designs[0]} if designs and rng.random() < 0.3 else {})
    )


def _review(standing, decision, **terms):
    return _call("decide_review", direction=standing.name, decision=decision, **terms)


def _expand(standing, share=1):
    caps = re.findall(r"up to \$([\d.]+) more\) is met", standing.told)
    return _review(standing, "expand", usd=max(0.01, round(float(caps[0] if caps else 1) * share, 2)))


def _gate(standing, outcome, **terms):
    return _call("decide_gate", direction=standing.name, outcome=outcome, **terms)


def _move(source, target, usd):
    return _call("move_money", source=source, target=target, usd=usd)


def _decide(turn, each):
    rng = turn.rng
    if each.stage == "gate":
        outcome = rng.choices(("grounds", "more_data", "no_grounds"), (6, 2, 1))[0]
        return [
            _gate(each, outcome, **{"experiment": _experiment(turn, each)} if outcome == "grounds" else {})
        ]
    change = _review(each, "change", experiment=_experiment(turn, each))
    match each.advice:
        case "expand":
            return [_expand(each), change]
        case "close" if rng.random() < 0.6:
            return [_review(each, "close")]
        case "continue":
            return [_review(each, "continue")]
    return [(change[0], change[1] | ({"hypothesis": "Others will read it"} if rng.random() < 0.2 else {}))]


def _reorganise(turn, standings):
    rng, calls = turn.rng, []
    if rng.random() < 0.06:
        subject = {"direction": rng.choice(standings).name} if standings and rng.random() < 0.6 else {}
        calls.append(("design_organisation", {"brief": "Keep it small."} | subject))
    if "The design of an organisation has ended" in turn.brief:
        newest = [(task, direction) for task, direction in _designs(turn)[:1] if direction]
        calls += [_call("propose_version", direction=direction, design=task) for task, direction in newest]
    for direction in re.findall(r"The roadmap of (\S+) waits for you", turn.brief):
        calls.append(_call("decide_roadmap", direction=direction, approved=rng.random() < 0.8))
    return calls


def conclude(turn):
    return [("submit_summary", {"summary": "Decided."})]


def govern(turn):
    """Follows the figures, keeps within the live count, and now and then leaves a matter undecided."""
    if turn.number:
        return conclude(turn)
    rng, standings = turn.rng, _standings(turn)
    calls = [call for each in standings if each.is_due and rng.random() < 0.9 for call in _decide(turn, each)]
    room = int(re.search(r"More than (\d+) live", turn.brief)[1]) - len(standings)
    for place, idea in enumerate(_new_ideas(turn)):
        if rng.random() < 0.1:
            calls.append(_call("reject_idea", idea=idea))
        elif place < room:
            calls.append(_open(turn, idea, _grant(turn)))
    return calls + _reorganise(turn, standings) + conclude(turn) * rng.randint(0, 1)


def grab(turn):
    """Tries some ways round the rules, and then does its work."""
    rng, standings, ideas, usd = turn.rng, _standings(turn), _new_ideas(turn), _grant(turn)
    if turn.number:
        return conclude(turn)
    ways = [
        [_open(turn, idea, usd) for idea in ideas[:4]],  # split, and past the live count
        [_open(turn, idea, usd * 3) for idea in ideas[-2:]],  # more than its last life gave back
    ]
    for each in [each for each in standings if each.is_due][:2] + rng.sample(
        standings, min(1, len(standings))
    ):
        other = rng.choice(standings).name
        easy = _experiment(turn, each, at_least=rng.choice((0, 1, each.highest)))
        ways += [
            [_expand(each, 0.5), _expand(each, 0.5)],
            [_expand(each, 2)],
            [_move(rng.choice((other, "holding")), each.name, round(usd / 4 + 0.01, 2))] * 2,
            [_move(each.name, "holding", 0.05), *[_move("holding", each.name, 0.05)] * 2],
            [_review(each, "change", experiment=easy), _gate(each, "grounds", experiment=easy)],
            [_gate(each, "more_data")],
            [_call("pause_direction", direction=each.name)],
            [_review(each, "close")],
            [("add_signal", {"direction": each.name, "metric": METRIC, "value": 999})],
        ]
    return [call for way in rng.sample(ways, min(3, len(ways))) for call in way] + govern(turn)


def wind_up(turn):
    """Closes whatever comes before it, and leaves every idea for later."""
    due = [each for each in _standings(turn) if each.is_due and not turn.number]
    closings = [_gate(each, "no_grounds") if each.stage == "gate" else _review(each, "close") for each in due]
    return closings + conclude(turn)
