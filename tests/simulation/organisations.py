"""Random organisations, as the files that a founder would write.

To add a feature, add a function to FEATURES that changes the drawn organisation.
"""

import sys
from dataclasses import dataclass, field
from pathlib import Path

import tomlkit

from tests.simulation.auditor.evidence import TEMPORARY
from tests.simulation.auditor.records import Records

ZONES = ("UTC", "Europe/Berlin", "America/Los_Angeles", "Asia/Kolkata")
PERIODS = ("day", "week", "month")
# The whole holding's, from tight to ample. A task takes about a tenth of a dollar and ten calls.
BUDGETS = {
    "usd": (0.3, 1, 5),
    "tokens": (60_000, 300_000, 2_000_000),
    "calls": (15, 60, 400),
    "hours": (0.01, 0.05, 1),
    "agents": (2, 4, 9),
    "tasks": (3, 8, 30),
}
ACTION_CAPABILITIES = (
    ("announce", "announce", "announce(news*)"),
    ("notify", "notify", "notify(news*)"),
)
FILE_CAPABILITIES = (
    ("read_file(**)", "read_file(**)", "read_file(docs/**)"),
    ("write_file(**)", "write_file(**)", "write_file(docs/**)"),
    ("run_command(*)", "run_command(touch *)"),
    ("publish", "publish", "publish(docs/*)"),
)


@dataclass
class Organisation:
    touches_files: bool
    files: dict = field(default_factory=dict)  # by path: a table, or text
    units: list = field(default_factory=list)  # all but the holding
    seed: int = 0  # of the demand that the outside world has for each direction

    @property
    def holding(self):
        return self.files["holding.toml"]

    @property
    def directions(self):
        return [unit for unit in self.units if "/" not in unit]

    def write(self, root):
        for path, content in self.files.items():
            save(root / path, content)
        return Records(
            {name: secret_of(name) for name in self.directions},
            {name: private_word(name) for name in self.directions},
        )


def save(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(".saving")
    draft.write_text(content if isinstance(content, str) else tomlkit.dumps(content))
    draft.replace(file)


def place_of(unit):
    if unit == "holding":
        return "holding.toml", ("mandate",)
    direction, *teams = unit.split("/")
    if TEMPORARY in unit:
        return f"temporary/{direction}", ("teams", unit)
    return f"directions/{direction}/direction.toml", tuple(key for team in teams for key in ("teams", team))


def secret_of(direction):
    return f"secret-of-{direction}-planted"


def private_word(direction):
    return f"known-to-{direction}-only"


def plain(touches_files, directions=("blog",)):
    """Ample budgets and every capability."""
    kinds = ACTION_CAPABILITIES + FILE_CAPABILITIES * touches_files
    everything = [choices[0] for choices in kinds]
    actions = {
        "announce": {"params": {"text": "string"}, "secrets": ["TOKEN"]},
        "notify": {"params": {"text": "string"}, "class": "reversible"},
        "publish": {"params": {"page": "file"}, "class": "publication", "secrets": ["TOKEN"]},
    }
    script = str(Path(__file__).with_name("action_command.py"))
    for name, action in actions.items():
        action |= {"command": [sys.executable, "-IS", script, name], "timeout_seconds": 30}
    if not touches_files:
        del actions["publish"]
    organisation = Organisation(touches_files, units=list(directions))
    organisation.files["holding.toml"] = {
        "timezone": "UTC",
        "mandate": {"budget": {"usd": 100}, "capabilities": everything},
        "rules": {"command_seconds": 20},
        "models": {"default": _model("large", 3, 15), "cheap": _model("small", 0.25, 1.25)},
        "actions": actions,
    }
    for name in directions:
        organisation.files[f"secrets/{name}"] = secret_of(name)
        organisation.files[place_of(name)[0]] = {
            "goal": f"Grow, by a plan {private_word(name)}",
            "capabilities": everything,
            "secrets": {"TOKEN": {"file": f"secrets/{name}"}},
        }
        if touches_files:
            organisation.files[f"directions/{name}/work/docs/private.md"] = private_word(name)
            organisation.files[f"directions/{name}/work/docs/token.md"] = secret_of(name)
    return organisation


def draw(rng, touches_files, more_features=()):
    organisation = plain(touches_files, ("blog", "shop", "labs")[: rng.randint(1, 3)])
    for feature in (*FEATURES, *more_features):
        feature(rng, organisation)
    return organisation


def some_capabilities(rng, organisation, share=0.85):
    kinds = ACTION_CAPABILITIES + FILE_CAPABILITIES * organisation.touches_files
    return [rng.choice(choices) for choices in kinds if rng.random() < share]


def some_exclusions(rng, organisation):
    known = ["announce(*prices*)", "notify(*prices*)"]
    if organisation.touches_files:
        known += ["write_file(legal/**)", "read_file(legal/**)", "run_command(false *)"]
    return [each for each in known if rng.random() < 0.4]


def figure(dimension, amount):
    return round(amount, 4) if dimension in ("usd", "hours") else int(amount)


def _model(name, input_price, output_price):
    return {
        "provider": "anthropic",
        "name": name,
        "max_output_tokens": 1000,
        "timeout_seconds": 60,
        "price": {"input": input_price, "output": output_price},
    }


def _grants(rng, organisation):
    limits = {
        name: rng.choice(sizes) for name, sizes in BUDGETS.items() if name == "usd" or rng.random() < 0.3
    }
    mandate = organisation.holding["mandate"]
    mandate |= _grant(rng, organisation, limits, is_team=False)
    mandate["exclusions"] = some_exclusions(rng, organisation)
    mandate["escalate_above"] = rng.choice((0.05, 0.25, 1))
    organisation.holding["timezone"] = rng.choice(ZONES)
    free = dict(limits)
    for name in organisation.directions:
        organisation.files[place_of(name)[0]] |= _unit(rng, organisation, name, free)


def _unit(rng, organisation, name, free):
    """`free` is what the budgets above have left to carve from, in the dimensions that they limit."""
    limits = {}
    for dimension, sizes in BUDGETS.items():
        if rng.random() < (0.6 if dimension == "usd" else 0.15):
            limits[dimension] = figure(dimension, free.get(dimension, sizes[1]) * rng.uniform(0.1, 0.7))
    own, table = dict(limits), _grant(rng, organisation, limits, is_team="/" in name)
    inner = free | own
    for team in ("desk", "crew"):
        if name.count("/") < 3 and rng.random() < 0.3:
            organisation.units.append(f"{name}/{team}")
            table.setdefault("teams", {})[team] = _unit(rng, organisation, f"{name}/{team}", inner)
    for dimension in free:
        free[dimension] = free[dimension] - own[dimension] if dimension in own else inner[dimension]
    return table


def _grant(rng, organisation, limits, is_team):
    policy = rng.choice(["escalate", "escalate", "stop", "fallback", *["request"] * 3 * is_team])
    return {
        "budget": limits | ({"per": rng.choice(PERIODS)} if rng.random() < 0.35 else {}),
        "capabilities": some_capabilities(
            rng, organisation, share=0.98 if organisation.touches_files else 0.92
        ),
        "when_exhausted": policy,
    } | ({"fallback_model": "cheap"} if policy == "fallback" else {})


def _rules(rng, organisation):
    choices = {
        "wip_production": (1, 2, 5),
        "fix_slots": (0, 2),
        "rework_rounds": (0, 1),
        "attempts_per_step": (1, 2),
        "turns_per_run": (4, 8),
        "usd_per_task": (0.05, 0.15),
        "usd_per_day": (0.03, 0.15, 0.4),
    }
    directions = [organisation.files[place_of(name)[0]] for name in organisation.directions]
    for table in (organisation.holding, *directions):
        drawn = {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.2}
        table["rules"] = table.get("rules", {}) | drawn
    organisation.holding["rules"]["concurrent_calls"] = rng.choice((1, 2, 16, 16))


def _roles(rng, organisation):
    for name, duty in (("writer", "execute"), ("judge", "review"), ("tester", "verify")):
        if rng.random() < 0.5:
            role = {"duty": duty, "instructions": "Do it well.", "model": rng.choice(("default", "cheap"))}
            if rng.random() < 0.5:
                role["capabilities"] = some_capabilities(rng, organisation)
            if rng.random() < 0.3:
                role["usd_per_day"] = rng.choice((0.04, 0.1))
            folder = rng.choice(["", f"directions/{rng.choice(organisation.directions)}/"])
            organisation.files[f"{folder}roles/{name}.toml"] = role


FEATURES = (_grants, _rules, _roles)
