"""The features that let a drawn organisation run itself: leads, workflows, triggers and autonomy."""

from tests.simulation.organisations import place_of, plain, some_capabilities

LEVELS = ("act", "notify", "ask_lead", "ask_lead", "ask_founder")
NO_GOSSIP = "text not in [" + ", ".join(f'"gossip from T-{task}"' for task in range(1, 30)) + "]"


def table_of(organisation, unit):
    path, keys = place_of(unit)
    table = organisation.files[path]
    for key in keys:
        table = table[key]
    return table


def _leads(rng, organisation):
    chief = {"duty": "lead", "instructions": "Lead."}
    if rng.random() < 0.5:
        chief["grants"] = some_capabilities(rng, organisation, 0.7)
    organisation.files["roles/chief.toml"] = chief
    organisation.files["roles/inspector.toml"] = {
        "duty": "review",
        "instructions": "Doubt.",
        "on_request": True,
    }
    for unit in organisation.units:
        table = table_of(organisation, unit)
        if rng.random() < (0.6 if "/" in unit else 0.35):
            table["lead"] = rng.choice(("lead", "chief"))
        if rng.random() < 0.15:
            table["qa"] = "inspector"
    organisation.holding["rules"] |= {
        "temporaries": rng.choice((1, 3, 6)),
        "lead_backlog": rng.choice((2, 4)),
        "lead_wakes_per_day": rng.choice((2, 12)),
    }


def _workflow(rng, organisation):
    """Checks and commands need git, so only an organisation that touches files has them."""
    draft = {"name": "draft", "outputs": {"text": "string"}}
    back = {"return_to": "draft", "most_returns": rng.randint(0, 2)}
    later = [
        {"name": "survey", "parallel": 2, "outputs": {"view": "string"}},
        {"name": "edit", "criterion": "It reads well"} | back,
        {"name": "sign", "by": "founder", "instructions": "Good?", "manual": rng.random() < 0.4}
        | rng.choice(({}, back, back)),
    ]
    if rng.random() < 0.5:
        draft["criterion"] = "It is there"
    later = rng.sample(later, rng.randint(1, 3))
    if organisation.touches_files:
        draft["checks"] = rng.choice(([], ["@matches output:text good"]))
        code = rng.choice(({"command": "true stage"}, {"checks": ["@matches output:text good", "true"]}))
        gate = {"name": "gate", "by": "code"} | code | rng.choice(({}, back))
        later.insert(rng.randint(0, later[0]["name"] != "edit"), gate)  # an edit cannot mend the text
    whole = rng.choice(({}, {"return_to": "draft"}))
    organisation.files["workflows/relay.toml"] = whole | {"stages": [draft, *later]}


def _triggers(rng, organisation):
    causes = {
        "hourly": {"schedule": rng.choice(("*/5 * * * *", "0 * * * *"))},
        "sequel": {"task_done": rng.choice(("Make*", "*"))},
        "echo": {"task_done": "Sequel*"},
    }
    for name in organisation.directions:
        table_of(organisation, name)["triggers"] = {
            trigger: cause | {"task": {"title": trigger.capitalize(), "route": "direct"}}
            for trigger, cause in causes.items()
            if rng.random() < 0.15
        }


def _queue(rng, organisation):
    organisation.holding["resources"] = {"render": rng.choice((1, 1, 2))}
    organisation.holding["rules"] |= {
        "founder_open_cards": rng.choice((1, 1, 2, 5)),
        "founder_open_actions": rng.choice((1, 3)),
    }
    for name in organisation.directions if organisation.touches_files else ():
        table_of(organisation, name)["canon"] = rng.choice(
            ([], ["docs/shared.md"], ["docs/T-*"], ["docs/T-*"])
        )


def some_autonomy(rng):
    limits = {"when": [NO_GOSSIP], "per_day": rng.randint(0, 2)}
    return {"level": rng.choice(LEVELS)} | {key: limits[key] for key in limits if rng.random() < 0.3}


def _autonomy(rng, organisation):
    organisation.holding["rules"] |= {
        "promotion_agreement": 0.5,
        "promotion_cases": 1,
        "promotion_days": 0,
        "sample_share": 0.3,
        "lead_decision_minutes": rng.choice((1, 30)),
    }
    for name in organisation.directions:
        levels = {action: some_autonomy(rng) for action in ("announce", "notify") if rng.random() < 0.4}
        table_of(organisation, name)["autonomy"] = {"executor": levels}


def _plenty(rng, organisation):
    """Short of money, few tasks would get far before the faults and the founder's whims have ended."""
    if rng.random() < (0.8 if organisation.touches_files else 0.5):
        for unit in ("holding", *organisation.units):
            table = table_of(organisation, unit)
            if organisation.touches_files and "/" not in unit:
                table["capabilities"] = plain(True).holding["mandate"]["capabilities"]
            table["budget"] = {
                key: each if key == "per" else each * 20 for key, each in table["budget"].items()
            }
        for table in (
            organisation.holding,
            *(table_of(organisation, each) for each in organisation.directions),
        ):
            table["rules"] = {key: each for key, each in table["rules"].items() if not key.startswith("usd")}


FEATURES = (_plenty, _leads, _workflow, _triggers, _queue, _autonomy)
