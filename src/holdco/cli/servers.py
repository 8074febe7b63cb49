"""`holdco server ...`"""

import click

COMMANDS: list[click.Command] = []
