"""`holdco why` and `holdco transcript`"""

import json
from typing import Any

import click

from holdco.amounts import dollars
from holdco.cli.context import open_desk
from holdco.cli.output import json_option, print_json, say, section, usd
from holdco.names import run_label, run_number, task_label
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from holdco.text import counted, one_line
from holdco.transcript import Message, Reply, Said, ToolResult, to_data
from holdco.views.why.chains import chain, is_id
from holdco.views.why.handoffs import Artifact, handoffs, inputs
from holdco.views.why.landed import find_file, places
from holdco.views.why.links import MARKS, Chain, Link
from holdco.views.why.runs import RunRecord, run_record
from holdco.views.why.step_files import with_files
from holdco.views.why.trails import Fate, Sighting, Stop, Trail, follow

MOST_LINES = 60
WIDEST_TEXT = 160


@click.command()
@click.argument("subject", metavar="ID")
@click.option("--all", "is_whole", is_flag=True, help="Unfold every step, however long the chain.")
@click.option("--handoffs", "shows_handoffs", is_flag=True, help="Print each brief, plan and hand-off.")
@click.option("--follow", "phrase", metavar="PHRASE", help="Show where it appeared, changed or vanished.")
@json_option
def why(subject: str, is_whole: bool, shows_handoffs: bool, phrase: str | None, as_json: bool) -> None:
    """The chain from a goal to a task, card, decision, action or landed file, with its costs.

    ID is T-0001, Q-001, D-001, A-001, a run's R-0001, a journal entry's J-1, a path, or BRANCH:PATH.
    """
    if shows_handoffs and phrase is not None:
        raise click.UsageError("Give --handoffs or --follow, not both.")
    desk = open_desk()
    found = desk.read(
        chain, subject if is_id(subject) else find_file(desk.workspace, desk.read(places), subject)
    )
    if phrase is not None:
        artifacts = _artifacts(desk, found)
        _print_trail(follow(phrase, artifacts, desk.read(inputs, artifacts)), as_json)
    elif shows_handoffs:
        _print_handoffs(_artifacts(desk, found), as_json)
    elif as_json:
        links = [_link_as_data(link, found.focus) for link in found.links]
        task = found.task and task_label(found.task)
        print_json({"subject": found.subject, "task": task, "usd": usd(found.usd), "chain": links})
    else:
        _print_chain(found, is_whole)


@click.command()
@click.argument("run", metavar="RUN")
@click.option("--input", "only_input", is_flag=True, help="Leave out what was said after the brief.")
@json_option
def transcript(run: str, only_input: bool, as_json: bool) -> None:
    """A run's exact input and all that was said in it. `holdco why` lists a task's runs."""
    record = open_desk().read(run_record, run_number(run))
    later = [] if only_input else record.messages[1:]
    if as_json:
        print_json(_input_as_data(record) | ({} if only_input else {"messages": [*map(to_data, later)]}))
        return
    say(record.title, f"{', '.join(record.models)}, {counted(record.calls, 'call')}, {dollars(record.usd)}")
    say(*filter(None, [record.commit and f"From commit {record.commit}", record.caveat]))
    section("Instructions", [record.instructions])
    section("Tools", (json.dumps(tool, ensure_ascii=False) for tool in record.tools))
    section("Memories", (each.told for each in record.memories))
    section("Brief", [record.brief])
    for message in later:
        _print_message(message)


def _artifacts(desk: Desk, found: Chain) -> list[Artifact]:
    if not found.task:
        raise Refusal("no_task", f"{found.subject} belongs to no task, so it has no hand-offs.")
    return with_files(desk.workspace, desk.read(handoffs, found.task))


def _print_chain(found: Chain, is_whole: bool) -> None:
    lines = found.lines(found.keys if is_whole else found.unfolded_at_first(MOST_LINES))
    printed = []
    for depth, link, is_folded in lines:
        cost, here = dollars(link.usd) if link.usd else "", ">" if link.key == found.focus else " "
        text = one_line(link.heading, 100_000 if is_whole else WIDEST_TEXT)
        kind = f"{'  ' * depth}{'+' if is_folded else ' '}{link.kind}"
        printed.append(f"{cost:>9} {here}{kind} {MARKS[link.outcome].strip()}".rstrip() + f" {text}")
    say(*printed, f"{dollars(found.usd):>9}   in all")
    if any(line.is_folded for line in lines):
        say("", "--all unfolds the lines marked +.")
    if any(line.link.run for line in lines):
        say(*[""] * (not any(line.is_folded for line in lines)), "`holdco transcript R-…` opens a run.")


def _print_handoffs(artifacts: list[Artifact], as_json: bool) -> None:
    if as_json:
        pieces = ({piece.name: piece.text for piece in each.pieces} for each in artifacts)
        print_json([_artifact_as_data(a) | {"pieces": p} for a, p in zip(artifacts, pieces, strict=True)])
        return
    for each in artifacts:
        for piece in each.pieces:
            section(one_line(f"{each.heading}: {piece.name}"), [piece.text])


def _print_trail(trail: Trail, as_json: bool) -> None:
    if as_json:
        stops = [*map(_stop_as_data, trail.stops)]
        print_json({"phrase": trail.phrase, "finding": trail.sentence, "handoffs": stops})
        return
    say(one_line(trail.sentence, 2000), "")
    for stop in trail.stops:
        run = f" {run_label(stop.artifact.run)}" if stop.artifact.run else ""
        told = [f"{each.piece.name}: {each.quote.join(each.context)}" for each in stop.sightings]
        if stop.fate in (Fate.CHANGED, Fate.VANISHED):
            told.insert(0, stop.finding)
        if stop.fate not in (Fate.KEPT, Fate.ABSENT):
            told += stop.evidence
        say(f"{stop.fate:<9} {one_line(stop.artifact.heading)}{run}")
        say(*(f"{'':12}{one_line(each, 600)}" for each in told))


def _print_message(message: Message) -> None:
    match message:
        case Said():
            section("The runtime", [message.text])
        case Reply():
            calls = (f"{call.name} {json.dumps(call.input, ensure_ascii=False)}" for call in message.calls)
            section(f"The model ({message.stop})", [message.text, *calls])
        case ToolResult():
            pictures = (f"[a picture of {each.width} by {each.height}]" for each in message.pictures)
            section("The tool failed" if message.is_error else "The tool", [message.text, *pictures])


def _link_as_data(link: Link, focus: str | None) -> dict[str, Any]:
    return {
        "kind": link.kind,
        "id": link.label,
        "text": link.text,
        "detail": link.detail,
        "outcome": link.outcome,
        "is_subject": link.key == focus,
        "run": link.run and run_label(link.run),
        "entries": link.entries,
        "usd": usd(link.usd),
        "own_usd": usd(link.own_usd),
        "links": [_link_as_data(each, focus) for each in link.links],
    }


def _artifact_as_data(artifact: Artifact) -> dict[str, Any]:
    return {
        "entry": artifact.key,
        "kind": artifact.sort,
        "task": task_label(artifact.task),
        "title": artifact.title,
        "author": artifact.author,
        "run": artifact.run and run_label(artifact.run),
        "follows": artifact.follows,
        "is_undone": artifact.is_undone,
    }


def _stop_as_data(stop: Stop) -> dict[str, Any]:
    def as_data(sighting: Sighting) -> dict[str, Any]:
        return {"in": sighting.piece.name, "quote": sighting.quote, "is_exact": not sighting.match.distance}

    return _artifact_as_data(stop.artifact) | {
        "fate": stop.fate,
        "found": [*map(as_data, stop.sightings)],
        "was": stop.was and stop.was.quote,
        "given": None if stop.heard is None else [*map(as_data, stop.heard)],
        "remark": stop.remark,
    }


def _input_as_data(record: RunRecord) -> dict[str, Any]:
    run = record.run
    return {
        "id": record.label,
        "task": record.task.label,
        **{name: getattr(run, name) for name in ("role", "duty", "step", "attempt")},
        **{name: getattr(record, name) for name in ("models", "commit", "calls", "instructions", "tools")},
        "usd": usd(record.usd),
        "memories": [each._asdict() for each in record.memories],
        "brief": record.brief,
        "caveat": record.caveat,
    }


COMMANDS: list[click.Command] = [why, transcript]
