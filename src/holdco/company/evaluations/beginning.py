"""Beginning an evaluation or a comparison. A runtime then performs its trials."""

import json
from collections.abc import Mapping, Sequence

from holdco.amounts import Dimension
from holdco.company import routes, settings
from holdco.company.evaluations import cases, proving
from holdco.company.evaluations.cases import Case
from holdco.company.evaluations.conditions import CURRENT, SetUp, freeze
from holdco.company.events import Event, record
from holdco.company.versions import proofs, rollbacks, versions
from holdco.company.versions.versions import Version
from holdco.names import HOLDING, RUNTIME, version_number
from holdco.refusal import Refusal, nearest
from holdco.store.transaction import Tx

MOST_TRIALS = 100
KINDS = ("route", "role", "model", "version")


def evaluate(tx: Tx, wanted: Sequence[str] = (), trials: int | None = None, usd: int | None = None) -> int:
    """Of the settings in force."""
    chosen, setup = chosen_by(tx, wanted), SetUp(CURRENT, settings.current(tx))
    return begin(tx, chosen, [setup], trials, usd, covers=proving.covered_by(tx, chosen))


def prove(tx: Tx, version: Version) -> Version | None:
    """Of the settings as they would be under a proposal. None if it has no cases to be tried on."""
    then = settings.current(tx).with_files(versions.files_under(tx, version.id))
    chosen, gaps = proving.needed_by(tx, version, then)
    if not chosen:
        return None
    try:
        with tx.savepoint(), tx.acting_as(RUNTIME):
            begun = begin(tx, chosen, [SetUp(version.label, then)], version=version.id, gaps=" ".join(gaps))
    except Refusal as refusal:
        return proofs.ask(tx, version, f"Its cases could not be run. {refusal.sentence}")
    return versions.update(tx, version, evaluation=begun)


def compare(
    tx: Tx,
    one: str,
    other: str,
    wanted: Sequence[str] = (),
    trials: int | None = None,
    usd: int | None = None,
) -> int:
    """`usd` is for each of the two."""
    setups = [read_setup(tx, one), read_setup(tx, other)]
    chosen = chosen_by(tx, wanted)
    if not wanted and any(each.route for each in setups):
        # A role's case is no job for a route, nor is a case of a direction that lacks the route.
        chosen = [
            case
            for case in chosen
            if not case.file.role
            if all(each.route in (None, *routes.names(each.settings, case.direction)) for each in setups)
        ]
        if not chosen:
            raise Refusal("no_cases", "No chain's case can take both routes. Name the cases to compare on.")
    return begin(tx, chosen, setups, trials, usd)


def read_setup(tx: Tx, typed: str) -> SetUp:
    """Such as `current`, `direct`, `route:team,model:small` or `version:4`."""
    parts: dict[str, str] = {}
    for part in filter(CURRENT.__ne__, (each.strip() for each in typed.split(","))):
        kind, _, value = part.rpartition(":")
        if (kind := kind or "route") not in KINDS or not value or kind in parts:
            raise Refusal(
                "bad_setup",
                f"{typed!r} is not a set-up. Write current, a route, role:NAME, model:NAME or version:ID, "
                "or several of them with commas between.",
            )
        parts[kind] = value
    then = (
        rollbacks.settings_at(tx, version_number(parts["version"]))
        if "version" in parts
        else settings.current(tx)
    )
    known = sorted({name for direction in then.directions for name in routes.names(then, direction)})
    if (route := parts.get("route")) and route not in known:
        raise Refusal("unknown_route", f"There is no route or workflow {route!r}.{nearest(route, known)}")
    return SetUp(typed.strip(), then, route, parts.get("role"), parts.get("model"))


def begin(
    tx: Tx,
    chosen: Sequence[Case],
    setups: Sequence[SetUp],
    trials: int | None = None,
    usd: int | None = None,
    version: int | None = None,
    covers: Mapping[int, list[str]] | None = None,
    gaps: str = "",
) -> int:
    now = settings.current(tx)
    rules = now.holding.rules
    trials = rules.evaluation_trials if trials is None else trials
    usd = Dimension.USD.amount(rules.evaluation_usd) if usd is None else usd
    if not 0 < trials <= MOST_TRIALS:
        raise Refusal("bad_count", f"A case has from 1 to {MOST_TRIALS} trials.")
    row = {
        "setups": tx.clean_json([each.label for each in setups]),
        "usd_limit": usd,
        "version": version,
        "covers": json.dumps(covers or {}),
        "gaps": gaps,
        "since_seq": tx.head.seq,
        "is_scripted": tx.value("SELECT scripted FROM holding"),
        "started_by": tx.actor,
        "created_at": tx.now,
    }
    evaluation = tx.insert("evaluations", row)
    frozen = [
        (place, case.direction, case.name, case.subject, case.file.pass_rate, freeze(tx, case, setup))
        for case in chosen
        for place, setup in enumerate(setups)
    ]
    # In rounds, so that a budget that runs out, or a model that drifts, treats every case and set-up alike.
    tx.run_each(
        "INSERT INTO trials (evaluation, number, setup, direction, name, subject, pass_rate, conditions)"
        " VALUES (?,?,?,?,?,?,?,?)",
        [(evaluation, number, *each) for number in range(1, trials + 1) for each in frozen],
    )
    figures = {"evaluation": evaluation, "trials": trials * len(frozen), "amount": usd * len(setups)}
    record(tx, Event.EVALUATION_BEGUN, HOLDING, figures=figures)
    tx.stirred = True
    return evaluation


def chosen_by(tx: Tx, wanted: Sequence[str]) -> list[Case]:
    now = settings.current(tx)
    return cases.select(tx.root, now, proving.open_directions(tx, now), wanted)
