"""The cockpit and the command line are held to each other."""

import click
import pytest

from holdco.cli.main import holdco
from holdco.cockpit import keys
from holdco.cockpit.command_table import OFFERS
from holdco.cockpit.commands import Commands
from holdco.cockpit.forms.errands import ERRANDS
from holdco.cockpit.steering import MOVES

ONLY_IN_A_SHELL = {
    "init": "there is no workspace to open a cockpit on yet",
    "restore": "likewise",
    "demo": "it opens a cockpit",
    "completion": "it sets up a shell",
    "schema": "it sets up an editor, once",
    "service": "it sets up the machine, once",
}
ALWAYS_IN_VIEW = {"status": "the header", "direction list": "the portfolio"}
ONLY_IN_THE_COCKPIT = {
    "Edit the file of {direction}": "a shell has its editor",
    "Edit holding.toml": "likewise",
    "Edit your own settings and keys": "likewise",
    "Filter this pane": "it is about the screen",
    "Help": "likewise",
    "Quit": "likewise",
}
OF_A_FORM = {
    "verdicts.gate": "direction gate",
    "verdicts.go_on": "direction continue",
    "verdicts.review": "direction review",
    "money.expand": "direction expand",
    "money.move": "direction move",
    "experiments.signal": "signal add",
    "experiments.fix": "experiment add",
    "experiments.withdraw": "experiment withdraw",
    "experiments.begin": "experiment begin",
    "organising.open_new": "direction open",
    "organising.design": "direction design",
    "organising.propose": "direction propose",
    "ideas.add": "idea add",
    "ideas.reject": "idea reject",
    "ideas.scout": "idea scout",
}
OF_A_LANDED_TASK = {"task push", "task pr"}  # joining_in.py


def catalogue(group=holdco, path=()):
    for name in group.commands:
        command = group.commands[name]
        if not isinstance(command, click.Group) or command.invoke_without_command:
            yield " ".join([*path, name]), command
        if isinstance(command, click.Group):
            yield from catalogue(command, (*path, name))


def name_of(errand):
    return errand.command.partition(" --")[0]


def reached():
    return {
        *(name for offer in OFFERS for name in offer.like.split(", ") if name),
        *(name for errand in ERRANDS for name in (name_of(errand), errand.opens) if name),
        *(OF_A_FORM[move.form] for move in MOVES),
        *OF_A_LANDED_TASK,
    }


def test_every_command_is_in_the_cockpit_or_has_a_reason_not_to_be():
    assert {name for name, _ in catalogue()} - reached() == {*ONLY_IN_A_SHELL, *ALWAYS_IN_VIEW}


def test_every_entry_stands_for_a_command_or_has_a_reason_not_to():
    assert reached() - {name for name, _ in catalogue()} == set()
    assert {offer.title for offer in OFFERS if not offer.like} == {*ONLY_IN_THE_COCKPIT}


def test_every_entry_has_a_key_or_a_title_and_every_key_an_entry():
    assert [offer for offer in OFFERS if not (offer.title or keys.key_of(offer.name))] == []
    calls = [call for key in (*keys.LOOKING, *keys.ACTING) for call in key.actions.values()]
    named = {call.split("'")[1] for call in calls if call.startswith("command(")}
    assert named - {offer.name for offer in OFFERS} == {Commands.palette.__name__}


@pytest.mark.parametrize("errand", ERRANDS, ids=name_of)
def test_the_command_of_an_errand_takes_what_its_form_gives(errand, tmp_path):
    (file := tmp_path / "given.csv").touch()
    special = {"File": str(file), "Options": "", "Class": "reversible"}
    answers = {each.label: special.get(each.label, "yes" if each.choices else "1") for each in errand.asks}
    words = errand.words(confirmed := answers | {"Confirm": "1"})
    command = dict(catalogue())[name_of(errand)]
    start = len(name_of(errand).split())
    if errand.is_previewed:
        with command.make_context("it", errand.trial(confirmed)[start:]) as context:
            assert context.params.get("dry_run") or context.params["yes"] is False
    with command.make_context("it", words[start:]) as context:
        given = [value for value in context.params.values() if value not in (None, (), "", False)]
    assert len(given) >= sum(map(bool, answers.values()))
