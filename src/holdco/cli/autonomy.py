"""`holdco autonomy ...`"""

from typing import TYPE_CHECKING, Any

import click

from holdco.cli.context import open_desk
from holdco.cli.output import json_option, print_json, print_table, say

if TYPE_CHECKING:
    from holdco.company.autonomy.standings import Standing


@click.group()
def autonomy() -> None:
    """Which actions each role may take without you."""


@autonomy.command()
@click.argument("direction", required=False)
@json_option
def show(direction: str | None, as_json: bool) -> None:
    """Each role's level for each action, its limits, and how often you have agreed with it."""
    from holdco.company.autonomy import autonomy_settings

    found = open_desk().act(autonomy_settings.look_over, direction)
    if as_json:
        print_json([*map(_as_data, found)])
        return
    rows = (
        (
            *each.post,
            f"{each.level} ({each.source})",
            each.limits,
            "; ".join(filter(None, (each.agreement, each.prospect))),
        )
        for each in found
    )
    header = ("direction", "role", "action or step", "level", "limits", "agreed")
    print_table(header, rows, "No role holds an action.")


@autonomy.command("set")
@click.argument("direction")
@click.argument("role")
@click.argument("action")
@click.argument("level", required=False, type=click.Choice(["act", "notify", "ask_lead", "ask_founder"]))
@click.option(
    "--when", multiple=True, metavar="CONDITION", help="Such as 'total < 500'. Replaces the old ones."
)
@click.option("--per-day", type=click.IntRange(0), help="The most calls in a day that run without you.")
@click.option("--no-limits", is_flag=True, help="Drop the conditions and the daily limit that it had.")
@click.option("--shadow/--no-shadow", default=None, help="Whether it can earn a promotion.")
def set_autonomy(
    direction: str,
    role: str,
    action: str,
    level: str | None,
    when: tuple[str, ...],
    per_day: int | None,
    no_limits: bool,
    shadow: bool | None,
) -> None:
    """Set a level, or its limits. What you leave out stays. A level replaces one that was earned."""
    from holdco.company.autonomy import autonomy_settings
    from holdco.company.autonomy.levels import Post

    given = {"level": level, "when": list(when) or None, "per_day": per_day, "shadow": shadow}
    changes: dict[str, Any] = {"when": None, "per_day": None} if no_limits else {}
    changes |= {key: value for key, value in given.items() if value is not None}
    if not changes:
        raise click.UsageError("Give a level, or an option to change.")
    _confirm(open_desk().act(autonomy_settings.set_terms, Post(direction, role, action), changes))


@autonomy.command()
@click.argument("direction")
@click.argument("role")
@click.argument("action")
def revoke(direction: str, role: str, action: str) -> None:
    """Make it ask you again, whether its level was set or earned. Its record restarts."""
    from holdco.company.autonomy import autonomy_settings
    from holdco.company.autonomy.levels import Post

    _confirm(open_desk().act(autonomy_settings.revoke, Post(direction, role, action)))


def _confirm(standing: "Standing") -> None:
    say(*standing.sentences)


def _as_data(standing: "Standing") -> dict[str, Any]:
    from holdco.company.autonomy.track_records import AGREED, lower_bound

    track = standing.track
    return standing.post._asdict() | {
        "level": standing.level,
        "source": standing.source,
        "can_earn": bool(track) and not standing.post.is_step,
        "when": standing.terms.when,
        "per_day": standing.terms.per_day,
        "record": track
        and {
            "cases": len(track.verdicts),
            "agreed": track.verdicts.count(AGREED),
            "lower_bound": lower_bound(track.verdicts),
            "lacks": standing.lacks,
        },
    }


COMMANDS = [autonomy]
