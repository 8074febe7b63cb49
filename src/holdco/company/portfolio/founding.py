"""The holding opens a direction for one idea: by itself within the mandate, and else on a card."""

from dataclasses import asdict, replace

from holdco.amounts import Dimension, dollars
from holdco.capabilities import Capability, held_within, parse_all
from holdco.company import authority, cards, opening, precedents, settings
from holdco.company.cards import Body, Card, Kind
from holdco.company.opening import Opening
from holdco.company.portfolio import designs, ideas, lives, reports, thresholds
from holdco.company.portfolio.ideas import Idea
from holdco.names import FOUNDER, HOLDING, task_label
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.workspace.write_back import patched


def open_for_role(tx: Tx, wanted: Opening, reason: str) -> str:
    assert wanted.idea
    idea, usd = ideas.get_new(tx, wanted.idea), wanted.limits[Dimension.USD] or 0
    thresholds.require_not_asked(tx, idea.topic)
    ideas.require_no_other(tx, idea, wanted.title or "", wanted.goal or "")
    _require_no_expansion(tx, idea, usd)
    wanted = replace(wanted, per="never", research=True, opened_by=tx.actor)
    new_kinds, held = _beyond_mandate(tx, wanted.capabilities or []), opening.rehearse(tx, wanted)
    _require_grantable(tx, [*held, *new_kinds])
    concerns = [*thresholds.on_money(tx, usd), *thresholds.on_one_more(tx)]
    concerns += [f"{each} is not in the mandate, which would be amended." for each in new_kinds]
    if not concerns:
        opening.open_direction(tx, wanted)
        return f"Opened {wanted.name} with {dollars(usd)}. It does its research, and then comes to the gate."
    body = Body(
        facts="\n".join(_facts(idea, wanted, [*held, *new_kinds])),
        question=f"Open {wanted.name} with {dollars(usd)}?",
        if_approved="It opens exactly as shown, and begins its research.",
        if_rejected=f"{idea.label} is rejected, with your note as the reason.",
        files=_designed_files(tx, wanted),
        terms={"opening": asdict(wanted), "new_kinds": new_kinds},
    )
    return thresholds.ask(tx, Kind.OPENING, HOLDING, idea.topic, body, reason, concerns, usd)


def open_as_approved(tx: Tx, card: Card) -> None:
    terms = cards.body_of(tx, card).terms
    limits = {Dimension(name): limit for name, limit in terms["opening"]["limits"].items()}
    wanted = Opening(**terms["opening"] | {"limits": limits})
    for capability in terms["new_kinds"]:
        authority.grant(tx, capability, [HOLDING])
    opening.open_direction(tx, wanted)
    lives.update(tx, lives.get(tx, wanted.name), unapproved=0)
    if card.condition:  # it is for the new direction, and not for the whole holding
        precedents.keep(
            tx, wanted.name, f"Opened on this condition: {card.condition}", card.title, FOUNDER, card.id
        )


def _require_no_expansion(tx: Tx, idea: Idea, usd: int) -> None:
    for direction in ideas.predecessors(tx, idea)[:1]:
        report = reports.latest(tx, direction)
        if not report or (returned := report.usd_returned) is None:
            raise Refusal("not_permitted", f"{direction}, which tried this before, is still closing.")
        if usd > returned:
            raise Refusal(
                "not_permitted",
                f"{direction} has tried this before, and gave back {dollars(returned)}. More than that would "
                "be an expansion, which only a met experiment pays for.",
            )


def _beyond_mandate(tx: Tx, capabilities: list[str]) -> list[str]:
    now = settings.current(tx)
    for each in parse_all(capabilities):
        authority.check_grantable(now, each)
    held = parse_all(now.holding.mandate.capabilities)
    return [str(each) for each in parse_all(capabilities) if not held_within(held, each)]


def _require_grantable(tx: Tx, capabilities: list[str]) -> None:
    may_grant = settings.current(tx).role_for(HOLDING, tx.actor).file.grants
    for each in capabilities if may_grant is not None else []:
        if not held_within(parse_all(may_grant or []), Capability.parse(each)):
            raise Refusal("not_permitted", f"You may not grant {each}.")


def _facts(idea: Idea, wanted: Opening, capabilities: list[str]) -> list[str]:
    built = (
        f"designed in {task_label(wanted.design)}" if wanted.design else wanted.template or "built-in roles"
    )
    return [
        f"{idea.label}: {idea.title} ({idea.case.ratings or 'not rated'})",
        f"Hypothesis: {wanted.hypothesis or idea.case.hypothesis or idea.title}",
        f"Goal: {wanted.goal}",
        f"Organisation: {built}",
        f"It may use: {', '.join(capabilities) or 'nothing'}",
        f"Deadline: {wanted.deadline}. It stops when {' or '.join(wanted.stop_when)}",
        *(f"It remembers: {each}" for each in wanted.memory),
        *(f"Source: {each}" for each in idea.case.sources),
    ]


def _designed_files(tx: Tx, wanted: Opening) -> dict[str, str]:
    files = designs.files_of(tx, wanted.name, *designs.accepted(tx, wanted.design)) if wanted.design else {}
    return {path.split("/", 2)[2]: tx.put_text(HOLDING, patched("", data)) for path, data in files.items()}
