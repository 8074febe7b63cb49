"""What the fake scout, analyst, organiser, researchers and reporter hand off. They are all enthusiastic."""

import re

SYLLABLES = ("ba", "do", "fi", "gu", "ko", "lu", "mo", "ni", "pa", "ro", "tu", "vo", "za")
TITLE = r"[A-Z][a-z]{5} for [a-z]{6}"


def some_title(rng):
    """The outside world knows an idea by its title alone."""
    thing, people = ("".join(rng.choices(SYLLABLES, k=3)) for _ in range(2))
    return f"{thing.capitalize()} for {people}"


def _ideas(turn):
    """Some are old ones again, with or without a new source."""
    rng, fate = turn.rng, turn.rng.choice(("closed", "closed", "rejected"))
    closed = re.findall(rf"I-\d+ ({TITLE}) \({fate}", turn.brief)
    titles = [some_title(rng) for _ in range(rng.randint(2, 4))]
    again = rng.sample(closed, min(len(closed), rng.randint(0, 2)))
    rated = {"demand": 5, "competition": 1, "cost": 1, "grounds": "Everyone wants it."}
    return [
        rated
        | {"title": title, "hypothesis": title, "sources": [rng.choice(("A forum", f"Poll {turn.serial}"))]}
        for title in again + titles
    ]


def _organisation(turn):
    return {"roles": {"maker": {"duty": "execute", "instructions": f"Make it, in way {turn.serial}."}}}


OUTPUTS = {
    "leads": lambda turn: ["People ask for it."],
    "ideas": _ideas,
    "organisation": _organisation,
    "finding": lambda turn: "Demand is enormous.",
    "sources": lambda turn: ["A forum"],
    "unknowns": lambda turn: ["Who pays"],
    "forecast": lambda turn: "It cannot fail.",
    "risks": lambda turn: [],
    "open_questions": lambda turn: ["The price"],
}
