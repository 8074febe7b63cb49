"""Which module has each command. Only the one that is asked for is imported."""

from collections import UserDict
from importlib import import_module
from typing import Any

import click

from holdco.cli.completion import offer_names

# In the order of docs/reference.md.
COMMANDS_BY_MODULE = {
    "asking": ["ask"],
    "assess": ["assess"],
    "autonomy": ["autonomy"],
    "budgets": ["budget"],
    "cards": ["card"],
    "digest": ["digest"],
    "notify": ["notify"],
    "completion": ["completion"],
    "decisions": ["decision", "note"],
    "directions": ["direction"],
    "evaluations": ["eval", "compare", "evaluation", "case"],
    "experiments": ["experiment"],
    "doctor": ["doctor"],
    "schema": ["schema"],
    "service": ["service"],
    "ideas": ["idea"],
    "initialising": ["init"],
    "journal": ["log"],
    "memory": ["memory"],
    "metrics": ["metrics"],
    "night_shift": ["night-shift"],
    "organisation": ["role", "route"],
    "roadmaps": ["roadmap"],
    "templates": ["template"],
    "personal": ["personal"],
    "portfolio": ["portfolio"],
    "results": ["export"],
    "retention": ["archive", "purge"],
    "running": ["run", "status", "pause", "stop", "resume", "shutdown"],
    "servers": ["server"],
    "signals": ["signal"],
    "collectors": ["collector"],
    "sources": ["source"],
    "tasks": ["task"],
    "triggers": ["trigger"],
    "versions": ["version"],
    "why": ["why", "transcript"],
    "weekly": ["weekly"],
    "workspaces": ["check", "demo", "backup", "restore"],
}


class Catalogue(UserDict[str, Any]):
    """Each name holds its module's name until the command is first looked up."""

    def __init__(self) -> None:
        super().__init__({name: module for module, names in COMMANDS_BY_MODULE.items() for name in names})

    def __getitem__(self, name: str) -> click.Command:
        if isinstance(module := self.data[name], str):
            for each in import_module(f"holdco.cli.{module}").COMMANDS:
                offer_names(each, (each.name,))
                self.data[each.name] = each
        command: click.Command = self.data[name]
        return command
