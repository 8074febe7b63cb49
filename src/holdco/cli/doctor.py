"""`holdco doctor`"""

from collections.abc import Iterator
from dataclasses import replace

import click

from holdco.cli.context import open_desk
from holdco.cli.output import json_option, print_json, say
from holdco.refusal import Refusal
from holdco.runtime.checkups.findings import Finding, Health
from holdco.text import counted


@click.command()
@click.option("--no-call", is_flag=True, help="Call no model, and so spend nothing.")
@json_option
def doctor(no_call: bool, as_json: bool) -> None:
    """Check git, the sandbox, keys, prices, models and servers, and say how to mend each.

    Each model in use gets one tiny call, paid from the budget. Exits 1 if any check fails.
    """
    found = []
    for each in _findings(may_call=not no_call):
        found.append(each)
        if not as_json:
            heading = f"{each.health:<8} {each.check:<14} "
            lines = [*each.finding.splitlines(), *([f"-> {each.remedy}"] if each.remedy else [])]
            say(heading + ("\n" + " " * len(heading)).join(lines))
    failed = [each.check for each in found if each.health is Health.FAILED]
    if as_json:
        checks = [
            {"check": each.check, "status": each.health, "finding": each.finding, "remedy": each.remedy}
            for each in found
        ]
        print_json({"ok": not failed, "checks": checks})
    if failed:
        raise Refusal(
            "unwell", f"{counted(len(failed), 'check')} failed: {', '.join(dict.fromkeys(failed))}."
        )
    if not as_json:
        say("", "No check failed.")


def _findings(may_call: bool) -> Iterator[Finding]:
    from holdco.runtime.checkups.doctor import MEND_FILES, diagnose

    try:
        desk = open_desk(warn=False)
    except Refusal as refusal:
        if refusal.code != "invalid_settings":
            raise
        yield Finding.failure("workspace", refusal.sentence, MEND_FILES)
        return
    for each in diagnose(desk, may_call):
        yield replace(each, finding=desk.vault(each.finding), remedy=desk.vault(each.remedy))


COMMANDS = [doctor]
