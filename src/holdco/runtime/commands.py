"""Running a command for a task: what it may reach, and what is kept of its output."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from holdco.capabilities import READ, WRITE, Authority, Capability
from holdco.company import outputs
from holdco.company.privacy import personal_data
from holdco.company.settings import Settings
from holdco.names import HOLDING
from holdco.runtime.services import Services, in_thread
from holdco.tools.environment import Environment
from holdco.tools.file_listing import hidden_paths
from holdco.tools.processes import Finished
from holdco.tools.sandbox import Command, Shell
from holdco.workspace.secrets import file_of

# Each names the authorities to trust, where a proxy has one of its own.
CERTIFICATES = (
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "PIP_CERT",
    "NODE_EXTRA_CA_CERTS",
    "GIT_SSL_CAINFO",
)


def command_for(
    services: Services,
    now: Settings,
    direction: str,
    shell: str,
    folder: Path,
    milliseconds: int,
    hidden: Sequence[str] = (),
    environment: Environment | None = None,
) -> Command:
    rules = now.rules(direction)
    command = Command(
        shell, folder, tuple(hidden), milliseconds / 1000, rules.command_memory_mb, rules.command_processes
    )
    if direction == HOLDING:
        return command
    sandbox = now.direction(direction).sandbox
    command = replace(
        command,
        toolchains=tuple(file_of(services.workspace.root, each) for each in sandbox.toolchains),
        variables=sandbox.env,
        ports=tuple(sandbox.ports),
    )
    if sandbox.network:
        command = with_network(command)
    if not environment:
        return command
    return replace(
        command,
        setup_folder=environment.folder,
        made=environment.made,
        scratch=environment.scratch(sandbox.caches),
        programs=environment.programs,
    )


def with_network(command: Command) -> Command:
    """As this machine reaches it. A proxy with a password is left out, since roles can print it."""
    names = [name for each in ("http_proxy", "https_proxy", "no_proxy") for name in (each, each.upper())]
    proxies = {name: value for name in names if (value := os.environ.get(name)) and "@" not in value}
    named = {name: Path(os.environ.get(name, "")).resolve() for name in CERTIFICATES}
    bundles = {name: file for name, file in named.items() if file.is_file()}
    return replace(
        command,
        has_network=True,
        toolchains=(*command.toolchains, *sorted(set(bundles.values()))),
        variables=proxies | {name: str(file) for name, file in bundles.items()} | dict(command.variables),
    )


async def run_for(
    services: Services, task: int, shell: Shell, command: Command, instead: str | None = None
) -> Finished:
    """Output that has been cut ends with where to find the whole of it. With `instead`, none is kept."""
    if personal := await services.write(personal_data.globs_for, task):
        # From the founder's commands too, since those may run a role's code.
        all_else = Authority(((Capability(READ), Capability(WRITE)),), personal=personal)
        hidden = await in_thread(hidden_paths, command.folder, all_else)
        made = tuple(path for path in command.made if not all_else.is_personal(path))
        command = replace(command, hidden=(*command.hidden, *hidden), made=made)
    try:
        finished = await shell.run(command, services.vault, services.show_live(task))
    finally:
        services.live.pop(task, None)
    if instead:
        return replace(finished, output=instead, whole_output=None)
    if not finished.whole_output:
        return finished
    number = await services.write(outputs.keep, task, finished.whole_output)
    told = f"\n[The whole is kept as output {number}, for read_output or `holdco task output {number}`.]"
    return replace(finished, output=finished.output + told, whole_output=None)


def report(finished: Finished) -> str:
    ending = finished.limit or ("Ended by a signal." if finished.exit_code is None else "")
    return f"{ending or f'Exit status {finished.exit_code}.'}\n{finished.output}".strip()
