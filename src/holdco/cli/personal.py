"""`holdco personal ...`"""

import click

COMMANDS: list[click.Command] = []
