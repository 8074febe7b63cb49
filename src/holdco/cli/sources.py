"""`holdco source ...`"""

import click

COMMANDS: list[click.Command] = []
