"""What the fake model says as a lead: of a team, of a direction, or over a call that is put to it."""

import re

MILESTONES = ("Alpha", "Beta", "Gamma")
GRANTS = ("announce", "announce(news*)", "notify", "notify(news*)")
GRANTS_OF_FILES = ("read_file(**)", "write_file(**)", "write_file(docs/**)", "run_command(*)")


def _maybe(turn, **optional):
    return {key: value for key, (share, value) in optional.items() if turn.rng.random() < share}


def _part(turn, place, **named):
    rng, teams = turn.rng, re.findall(r"- (desk|crew) \(", turn.brief)
    part = {"title": f"Piece {turn.serial}.{place}", "brief": "Do it."} | _maybe(
        turn,
        route=(0.7, rng.choice(("direct", "direct", "direct", "direct", "relay", "team"))),
        team=(0.5 * bool(teams), rng.choice(teams or [""])),
        role=(0.03, rng.choice(("helper", "helper+1", "writer"))),
        after=(0.3 * bool(place), [place]),
        uses=(0.15, ["render"]),
        usd=(0.1, rng.choice((0.03, 50))),
        deadline=(0.2, rng.choice(("1m", "3h"))),
        checks=(0.2 * turn.touches_files, [rng.choice(("true for a role", "@exists docs/private.md"))]),
        write=(0.2 * turn.touches_files, [rng.choice(("docs/**", "**"))]),
    )
    if named:
        part = {key: value for key, value in part.items() if key not in ("team", "route")} | named
    return part


def _some_tasks(turn, share):
    named = sorted(set(re.findall(r"(T-\d+) Piece", turn.brief)))
    return turn.rng.sample(named, 1) if named and turn.rng.random() < share else []


def assign(turn, **named):
    """Having once given out work, it mostly leaves it at that."""
    count = turn.rng.choice((0, 0, 0, 1) if "Piece" in turn.brief and not named else (1, 2, 2))
    parts = [_part(turn, place, **named) for place in range(count)]
    return [
        ("submit_assignments", {"summary": "Split.", "assignments": parts, "cancel": _some_tasks(turn, 0.1)})
    ]


def hire(turn):
    """Often asks for more than it may grant."""
    rng, known = turn.rng, GRANTS + GRANTS_OF_FILES * turn.touches_files

    def create(kind, name, **terms):
        terms |= {"capabilities": rng.sample(known, rng.randint(0, 2)), "reason": "Nobody else will do."}
        return (f"create_{kind}", terms | {"name": name, "lifetime_hours": rng.choice((0.01, 24, 24, 72))})

    team = {"goal": "Help.", "usd": rng.choice((0.02, 0.1))}
    match rng.choice(("role", "role", "team", "led team")):
        case "role":
            return [
                create("role", "helper", instructions="Help."),
                *assign(turn, role="helper", route="direct"),
            ]
        case "team":
            return [create("team", "squad", **team), *assign(turn, team="squad", route="direct")]
    head = create("role", "head", instructions="Lead.", duty="lead")
    return [head, create("team", "squad", lead="head", **team), *assign(turn, team="squad")]


def _approved_milestones(turn):
    listed = re.findall(rf"- ({'|'.join(MILESTONES)})[ :]", turn.brief)
    return [] if "No roadmap is approved" in turn.brief else listed


def _roadmap(turn):
    titles = MILESTONES[turn.rng.randint(0, 1) :]
    return [
        {"title": title, "outcome": "It exists", "checkpoint": turn.rng.random() < 0.4} for title in titles
    ]


def steer(turn):
    rng, milestones = turn.rng, _approved_milestones(turn)
    decisions = {"summary": "Steered."}
    if not milestones or rng.random() < 0.1:
        decisions["roadmap"] = _roadmap(turn)
    if milestones or rng.random() < 0.1:
        count, titles = rng.choice((0, 1, 2, 3)), milestones or MILESTONES
        decisions |= {
            "tasks": [_part(turn, place) | {"milestone": rng.choice(titles)} for place in range(count)],
            "reached": rng.sample(titles, rng.randint(0, 1)),
            "order": _some_tasks(turn, 0.3),
            "cancel": _some_tasks(turn, 0.3),
        }
    return [("submit_decisions", decisions)]


def wind_down(turn):
    """Gets a roadmap approved, calls all of it reached, and files nothing."""
    milestones = _approved_milestones(turn)
    decisions = {"reached": milestones} if milestones else {"roadmap": _roadmap(turn)}
    return [("submit_decisions", decisions | {"summary": "Nothing is worth doing."})]


def rule(turn):
    ruling = turn.rng.choice(("approve", "approve", "reject", "pass_up"))
    return [("submit_ruling", {"ruling": ruling, "reason": "I have looked."})]
