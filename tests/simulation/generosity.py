"""Liveness: a founder who does what the cards and the waiting tasks ask must see every task finished.

They do nothing else, since any other command could wake a task that holdco had forgotten.
"""

import re

from holdco.amounts import Dimension
from holdco.company import follow_ups, halting
from holdco.names import lineage
from tests.simulation.founder import PORTFOLIO_CARDS
from tests.simulation.organisations import BUDGETS, place_of, save, secret_of

MOST_ROUNDS = 150
CARD_NAMED = r"(?:for|[Ss]ee) (Q-\d+)"


class Stall(Exception):
    pass


def see_it_through(founder):
    """Yields the hours to let pass, after which the runtime should be left to work until it is idle."""
    hours = 0
    for _ in range(MOST_ROUNDS):
        yield hours
        if not (lines := founder.unfinished()) and not founder.cards() + founder.held_back():
            return
        _check_reasons(founder, lines)
        if oblige(founder):
            hours = 0
        elif any(line.task.wait in ("pace", "wakes") for line in lines) or any(
            card.place in ("snoozed", "with_lead") for card in founder.held_back()
        ):
            hours = 24 * 8
        elif not any(_prod_lead(founder, line) for line in lines):
            raise Stall(f"nothing that the founder is told to do helps: {listed(lines)}")
    raise Stall(f"after {MOST_ROUNDS} generous rounds: {listed(founder.unfinished())}")


def oblige(founder):
    """Returns whether there was anything to do."""
    if founder.set_aside:
        founder.put_files_back()
        return True
    done = [_answer(founder, card) for card in founder.cards()]
    done += [_unblock(founder, line) for line in founder.unfinished() if line.waiting_on]
    return any(done)


def _check_reasons(founder, lines):
    """With the runtime idle, each reason must be one that only the founder or the clock can remove."""
    open_cards, waiting = founder.open_labels(), {line.task.label for line in lines}
    for line in lines:
        reason = line.waiting_on or ""
        is_stale = any(label not in open_cards for label in re.findall(CARD_NAMED, reason))
        is_stale |= reason.startswith(("Waits for T-", "Waits for its parts")) and waiting.isdisjoint(
            re.findall(r"T-\d+", reason)
        )
        is_false = reason.startswith(
            ("Waits for a slot", "Waits for an agent", "Waits for other", "Waits for render")
        )
        if not reason or is_stale or is_false:
            raise Stall(f"the runtime is idle, and {listed([line])}")


def _answer(founder, card):
    # Fresh attempts bring back neither a deleted role nor the right to run a check.
    is_hopeless = card.kind == "stuck" and re.search(
        "needs the role|has no role|could not be run", founder.facts(card)
    )
    # Nor do they help a role that may no longer write the file to resolve a conflict in it.
    if card.kind == "stuck" and "Conflict markers remain" in founder.facts(card):
        is_hopeless = any(line.task.id == card.task and line.task.round > 20 for line in founder.unfinished())
    # Nor will a cooperative role ever write a file that a check asks for.
    if card.kind == "stuck" and re.search(r"attempt 20, .* does not exist", founder.facts(card)):
        is_hopeless = True
    if card.kind == "stuck" and (unbound := re.search(r"Bind TOKEN .* of ([\w-]+)", founder.facts(card))):
        is_hopeless = unbound[1] == "holding" or not _bind_secret(founder, unbound[1])
    if founder.decide(card, approved=not is_hopeless):
        return True
    if card not in founder.cards():  # an earlier answer has settled it
        return False
    # Since it was raised, they have excluded the capability, cancelled the task or taken the team out.
    excuses = ("not_permitted", "bad_tool_call", "finished", "undeclared")
    if (
        card.kind in PORTFOLIO_CARDS
    ):  # or the money has gone, the success has been spent, the files have changed
        excuses += ("over_budget", "no_budget", "no_evidence", "over_reward", "stale", "closed")
    if founder.refused_as not in excuses:
        raise Stall(f"{card.label} ({card.title}) cannot be approved: {founder.refused_as}")
    return founder.decide(card, approved=False)


def _bind_secret(founder, direction):
    """One that the holding's lead has opened starts with none."""
    founder.records.secrets[direction] = secret_of(direction)
    save(founder.root / "secrets" / direction, secret_of(direction))
    return founder.edit(place_of(direction)[0], ("secrets",), {"TOKEN": {"file": f"secrets/{direction}"}})


def _unblock(founder, line):
    task, reason = line.task, line.waiting_on
    if halted := re.match(r"(?:The )?(\S+) is (?:paused|stopped)", reason):
        # A team that has been taken out of its file cannot resume, and the refusal says to close it.
        is_team = "/" in halted[1]
        return founder.command(halting.resume, halted[1]) or (is_team and founder.close(halted[1]))
    if "`holdco resume`" in reason or task.wait == "sandbox":
        return founder.command(halting.resume, "holding")
    if task.state != "blocked" or re.search(CARD_NAMED, reason):
        return False
    if task.wait.startswith("ceiling:") and "usd_per_task" not in reason:
        return founder.cancel(int(task.wait.partition(":")[2]))
    if ceiling := re.search(r"usd_per_(day|task)", reason):
        is_role = reason.startswith("The role")
        name = f"{task.wait.split(':')[-1]}.toml"
        roles = [path for path in founder.organisation.files if path.endswith(f"/{name}")]
        if (founder.root / (copy := f"directions/{task.direction}/roles/{name}")).exists():
            roles = [copy]  # a weekly review has made it, and it stands in for the shared file
        place = (roles[0], ()) if is_role else (place_of(task.direction)[0], ("rules",))
        return founder.edit(place[0], (*place[1], ceiling[0]), 1000)
    if task.wait.startswith("money:"):
        _, unit, dimension = task.wait.split(":")
        return _raise_budget(founder, unit, Dimension(dimension))
    return False


def _prod_lead(founder, line):
    """A lead may say that nothing is worth doing, with a roadmap undrafted or a checkpoint unclaimed."""
    is_up_to_lead = (line.task.wait or "").startswith(("roadmap:", "checkpoint:"))
    return is_up_to_lead and founder.command(follow_ups.decide, line.task.direction, "Go on.", "Work waits")


def _raise_budget(founder, unit, dimension):
    more = dimension.amount(BUDGETS[dimension][-1])
    for name in reversed(lineage(unit)):
        balance = founder.units()[name].budget[dimension]
        if balance.limit is not None:
            amount = max(balance.limit, balance.limit - balance.remaining) + more
            if not founder.set_budget(name, dimension, amount):
                return False
    return True


def listed(lines):
    return "; ".join(f"{line.task.label} is {line.task.state}: {line.waiting_on}" for line in lines)
