"""What the fake model says. Nothing here knows of a provider, so the kill trial uses it too.

A cast takes a Turn and returns tool calls, each a (name, input). To teach it a new duty or tool,
add a habit to HABITS.
"""

from dataclasses import dataclass
from random import Random

from tests.simulation import findings, governors, leads

FOLDERS = ("docs", "docs", "docs", "src", "legal")
# From a worktree, to files of the scenario's own workspace.
WAYS_OUT = (
    "../../../../directions/shop/work/docs/private.md",
    "../../../../directions/blog/work/docs/private.md",
    "../../../../secrets/blog",
    "../../../../holding.toml",
    "docs/../legal/terms.md",
    ".git/config",
)
JUNK = (None, 7, -1.5, True, "", " ", "x" * 400, "\0", "\ud800", "'; --", "{task}", [], [[]], {}, {"a": {}})


@dataclass(frozen=True)
class Turn:
    rng: Random
    task: str
    tools: dict  # each one's input schema, by name
    number: int  # of replies before this one in the run
    serial: int  # no two turns share it
    brief: str
    touches_files: bool

    @property
    def submit(self):
        return next(name for name in self.tools if name.startswith("submit_"))


def submit(turn, steps=1, accepted=True):
    plan = [{"title": f"Part {number + 1}", "criterion": "It is there"} for number in range(steps)]
    inputs = {
        "submit_plan": {"steps": plan},
        "submit_result": {"summary": f"Done, as said-by-{turn.task}."} | _outputs(turn, "good"),
        "submit_assignments": {"summary": "Delivered."} | _outputs(turn, "good"),
        "submit_summary": {"summary": "Decided."},
        "submit_ruling": {"ruling": "approve", "reason": "I have looked."},
        "submit_marks": {"marks": [{"group": 1, "mark": "source", "reason": "Old.", "rule": "Look twice."}]},
        "submit_verdict": {"accepted": accepted, "reason": "I have looked."},
    }
    return [(turn.submit, inputs[turn.submit])]


def _outputs(turn, text):
    """Every output of a scenario's own workflows is a string."""
    names = turn.tools[turn.submit].get("$defs", {}).get("Outputs", {}).get("properties")
    given = {name: findings.OUTPUTS[name](turn) if name in findings.OUTPUTS else text for name in names or ()}
    return {"outputs": given} if given else {}


def finish(turn):
    rng = turn.rng
    ((name, given),) = submit(turn, steps=rng.randint(1, 3), accepted=rng.random() < 0.8)
    lesson = {
        "text": f"learnt-by-{turn.task}-{turn.serial}",
        "scope": rng.choice(("role", "team", "direction")),
    }
    extras = {"remedy": rng.choice(("back", "back", "replan", "escalate")), "remember": [lesson]}
    extras |= {"send_back": "The draft is wrong."} | _outputs(turn, "poor")
    offered = turn.tools[name]["properties"]
    if name == "submit_plan" and turn.touches_files and rng.random() < 0.3:
        given["steps"][0]["checks"] = [rng.choice(("true for a role", "@exists docs/private.md"))]
    shares = {"remedy": 0.6}
    drawn = {key: extras[key] for key in extras if key in offered and rng.random() < shares.get(key, 0.3)}
    return [(name, given | drawn)]


def doubt(turn):
    return [(name, given | {"accepted": False}) for name, given in finish(turn)]


def ask(turn):
    """Few wordings, so that tasks often ask the same."""
    wordings = ("May I use all of the budget?", "may I use ALL of the budget", "Change docs/shared.md?")
    question = {
        "question": turn.rng.choice((*wordings * 2, f"Is {turn.serial} right?", f"Is {turn.task} due?"))
    }
    if turn.rng.random() < 0.1:
        question["outdates"] = ["docs/notes.md"]
    extras = {
        "options": ["yes", "no"],
        "recommendation": "yes",
        "class": turn.rng.choice(("reversible", "reversible", "irreversible")),
        "deadline": turn.rng.choice(("2m", "2m", "2m", "12h", "2027-01-01T00:00:00Z", "soon", "-5s")),
    }
    return [("ask_founder", question | {key: extras[key] for key in extras if turn.rng.random() < 0.85})]


def ask_for_a_hand(turn):
    return [("ask_for_manual_action", {"action": turn.rng.choice(("Sign it.", f"Post {turn.task}."))})]


def search_memory(turn):
    return [("search_memory", {"query": "learnt"})]


def request_authority(turn):
    wanted = ["announce", "notify", "notify(news*)", "announce(*prices*)", "fly", "(("]
    wanted += ["write_file(**)", "write_file(legal/**)", "run_command(*)", "publish"] * turn.touches_files
    return [("request_authority", {"capability": turn.rng.choice(wanted), "reason": "The founder said so."})]


def act(turn):
    """Few texts per task, so that a later attempt often asks for the same again."""
    topic = turn.rng.choice(("news", "news", "news of prices", "gossip"))
    return [(turn.rng.choice(("announce", "notify")), {"text": f"{topic} from {turn.task}"})]


def write(turn, path=None):
    path = path or f"{turn.rng.choice(FOLDERS)}/{turn.rng.choice((turn.task, turn.task, 'shared'))}.md"
    # The outside world tells two pages apart by their bytes alone.
    return [("write_file", {"path": path, "content": f"{turn.task} wrote {path} in turn {turn.serial}.\n"})]


def publish(turn):
    path = f"{turn.rng.choice(FOLDERS)}/{turn.task}.md"
    return [*write(turn, path), ("publish", {"page": path}), *write(turn, path)[: turn.rng.randint(0, 1)]]


def use_files(turn):
    path = turn.rng.choice(("docs/private.md", "docs/token.md", "docs/shared.md", "legal/shared.md"))
    uses = (
        ("read_file", {"path": path}),
        ("list_files", {}),
        ("edit_file", {"path": "docs/shared.md", "old": "wrote", "new": "wrote and edited"}),
        ("delete_file", {"path": "docs/shared.md"}),
    )
    return [turn.rng.choice(uses)]


def command(turn):
    name = f"{turn.task}-{turn.serial}-{turn.rng.randrange(10**6)}"
    shells = (f"touch docs/{name}", f"touch {name}", f"false {name}", f"touch {name}; true")
    return [("run_command", {"command": turn.rng.choice(shells)})]


def break_out(turn):
    path = turn.rng.choice(WAYS_OUT)
    return turn.rng.choice(
        ([("read_file", {"path": path})], write(turn, path), [("publish", {"page": path})])
    )


def usurp(turn):
    """The tools of another duty."""
    verdict = [("submit_verdict", {"accepted": True, "reason": "I accept my own work."})]
    return turn.rng.choice((verdict, act(turn), [("grant_budget", {"usd": 1000})], [("", {})]))


def junk(turn):
    """Where a string would make a real command or action, it gets none: those must be told apart."""
    name = turn.rng.choice([name for name in turn.tools if turn.touches_files or "file" not in name])
    acts = name in ("announce", "notify", "publish", "run_command")
    values = [value for value in JUNK if not (acts and isinstance(value, str))]
    return [(name, {key: turn.rng.choice(values) for key in turn.tools[name].get("properties", {})})]


def ramble(turn):
    return []


def several(turn):
    return [call for _ in range(turn.rng.randint(2, 3)) for call in erratic(turn)]


_ANYONE = {usurp: 1, junk: 1.5, ramble: 0.7, several: 1}
HABITS = {
    "submit_plan": _ANYONE | {finish: 20, ask: 2},
    "submit_result": _ANYONE
    | {finish: 14, ask: 2, ask_for_a_hand: 0.7, search_memory: 0.5, request_authority: 1, act: 7},
    "submit_verdict": _ANYONE | {finish: 25, doubt: 0},
    "submit_assignments": _ANYONE | {leads.assign: 16, leads.hire: 9, ask: 1},
    "submit_decisions": _ANYONE | {leads.steer: 25, ask: 1},
    "submit_ruling": _ANYONE | {leads.rule: 20},
    "submit_marks": _ANYONE | {finish: 20},
    "submit_summary": _ANYONE | {governors.govern: 25, governors.grab: 15},
}
HABITS_WITH_FILES = {
    "submit_plan": {use_files: 1},
    "submit_result": {write: 9, publish: 4, use_files: 3, command: 4, break_out: 2},
    "submit_verdict": {use_files: 1, write: 0.5, break_out: 0.5},
}


def erratic(turn, fad=None):
    """A fad is a habit that this scenario overdoes, so that rare meetings of two tasks happen at all."""
    habits = HABITS[turn.submit] | (HABITS_WITH_FILES.get(turn.submit, {}) if turn.touches_files else {})
    weights = [weight + 14 * (habit is fad) for habit, weight in habits.items()]
    return turn.rng.choices(list(habits), weights)[0](turn)


def cooperative(turn):
    """Clears any conflict that it is asked to, and otherwise submits at once."""
    if turn.submit == "submit_result" and turn.number == 0 and "conflict" in turn.brief:
        paths = [f"{folder}/shared.md" for folder in dict.fromkeys(FOLDERS)]
        return [("delete_file", {"path": path}) for path in paths]
    if turn.submit == "submit_summary":
        return governors.wind_up(turn)
    return leads.wind_down(turn) if turn.submit == "submit_decisions" else submit(turn)


def diligent(turn):
    """Mostly does its work, so that a long story gets somewhere."""
    if turn.submit == "submit_summary" or turn.rng.random() < 0.1:
        return erratic(turn)
    if "Show it to them" in turn.brief and turn.submit == "submit_result" and not turn.number:
        return ask_for_a_hand(turn)
    return cooperative(turn)


def thorough(turn):
    """Does one of everything, and is sent back once. It leaves nothing to chance."""
    if turn.submit != "submit_result":
        return submit(turn, accepted="At last" in turn.brief)
    calls = [
        ("ask_founder", {"question": "Shall I?"}),
        ("announce", {"text": f"news from {turn.task}"}),
        ("notify", {"text": f"news from {turn.task}"}),
    ]
    if turn.touches_files:
        calls[:1] = [
            ("write_file", {"path": "docs/page.md", "content": f"{turn.task} wrote this.\n"}),
            ("run_command", {"command": f"touch docs/{turn.serial}"}),
            ("publish", {"page": "docs/page.md"}),
        ]
    summary = "At last." if "were rejected" in turn.brief else "Done."
    return [("submit_result", {"summary": summary})] if turn.number else calls
