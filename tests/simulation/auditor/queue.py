"""The founder's queue: kept again from the journal, it is never over a cap and never loses a card."""

from collections import Counter

from tests.simulation.auditor.evidence import top_of

URGENT = ("stuck", "budget", "model", "unknown_outcome", "sandbox", "overrun")
CAPS = {
    "manual": "founder_open_actions",
    "acceptance": "founder_open_packs",
    "checkpoint": "founder_open_packs",
}
MOVES = {
    "card_shown": "shown",
    "card_held_back": "waiting",
    "card_woken": "waiting",
    "card_snoozed": "snoozed",
}
CLOSING = ("card_approved", "card_rejected", "card_defaulted", "card_withdrawn")


def _sheet(card):
    """The rule that caps it, and what it counts as one with."""
    kind, direction = card["kind"], top_of(card["unit"])
    if kind == "weekly":
        return None, "the weekly pack"
    cap = None if kind in URGENT else CAPS.get(kind, "founder_open_cards")
    if kind == "action":
        return cap, direction, card["title"].partition("(")[0]
    return cap, direction if cap == "founder_open_packs" else card["id"]


def _join(card, sheets, places):
    """Never a sheet that is snoozed, or that has a later card."""
    while any(
        sheets[other] == sheets[card] and (place == "snoozed" or (other > card and place != "with_lead"))
        for other, place in places.items()
    ):
        sheets[card] += ("another",)


def caps_hold_and_no_card_is_lost(evidence):
    places, sheets = {}, {number: _sheet(card) for number, card in evidence.cards.items()}
    for entry, following in zip(evidence.entries, [*evidence.entries[1:], None], strict=True):
        if entry.event == "card_raised":
            if entry.figures["place"] != "with_lead":
                _join(entry.card, sheets, places)
            places[entry.card] = entry.figures["place"]
            if twins := [
                card for card in places if card != entry.card and _ask_alike(evidence, card, entry.card)
            ]:
                yield f"{entry} asks what card {twins[0]} asks already"
        elif entry.event in CLOSING:
            del places[entry.card]
        elif entry.event in MOVES:
            if places[entry.card] == "with_lead":
                _join(entry.card, sheets, places)
            alike = [
                card for card in places if sheets[card] == sheets[entry.card] and places[card] != "with_lead"
            ]
            moved = [entry.card] if places[entry.card] == "with_lead" else alike
            if entry.event == "card_shown" and places[entry.card] == "with_lead" and alike:
                places[entry.card] = places[alike[0]]
            elif entry.event == "card_woken" and not sheets[entry.card][0]:
                places[entry.card] = "shown"
            else:
                places |= dict.fromkeys(moved, MOVES[entry.event])
        if places and (not following or following.at != entry.at):
            shown = Counter(
                sheet[0] for sheet in {sheets[card] for card in places if places[card] == "shown"}
            )
            for cap in filter(None, shown):
                if shown[cap] > entry.settings.rule("holding", cap):
                    yield f"after {entry}, {shown[cap]} cards are shown, past {cap}"
            for card in (card for card in places if places[card] == "waiting"):
                if not (cap := sheets[card][0]) or shown[cap] < entry.settings.rule("holding", cap):
                    yield f"after {entry}, card {card} is held back though there is room"
    stored = {number: card["place"] for number, card in evidence.cards.items() if card["state"] == "open"}
    if differences := places.items() ^ stored.items():
        yield f"the journal and the queue differ: {sorted(differences)}"


def _ask_alike(evidence, *cards):
    rows = [evidence.cards[card] for card in cards]
    asked = {(row["kind"], top_of(row["unit"]), row["title"].lower().rstrip("?")) for row in rows}
    return len(asked) == 1 and rows[0]["kind"] == "question"


def only_the_reversible_takes_a_default(evidence):
    """Every role that waits on the card must have asked for one, and the question must not touch canon."""
    for default in evidence.events("card_defaulted"):
        card = evidence.cards[default.card]
        if card["class"] != "reversible":
            yield f"{default} is on a card of the class {card['class']}"
        for asking in (e for e in evidence.events("card_raised", "card_joined") if e.card == default.card):
            calls = evidence.tool_calls(evidence.last(asking.task, "call_settled", asking.seq))
            asked = [call["input"] for call in calls if call["name"] == "ask_founder"]
            if not any(
                each.get("class", "reversible") == "reversible" and each.get("deadline") for each in asked
            ):
                yield f"{default} answers {asking}, which allowed no default"
            if any(
                path in card["title"] for path in asking.settings.grant(top_of(asking.unit)).get("canon", [])
            ):
                yield f"{default} decides on canon"


def conditions_are_kept(evidence):
    """As a criterion of some task, as a decision that later work is told, or as a check in code."""
    criteria = {each for task in evidence.tasks for each in evidence.contract(task)["criteria"]}
    decided = {row["statement"] for row in evidence.rows("SELECT statement FROM decisions")}
    for decision in evidence.records.decisions:
        if decision.condition and not any(decision.condition in each for each in criteria | decided):
            yield f"the condition of {decision} binds nothing"
