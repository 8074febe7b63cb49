"""Running one of the founder's actions, with exactly the arguments and bytes that were approved."""

import json
from pathlib import Path, PurePath
from typing import Any

from holdco.company import gate, settings
from holdco.company.actions import actions
from holdco.company.actions.actions import File, Order, Proposal
from holdco.company.contracts import Doer, Step
from holdco.company.moves import Assignment
from holdco.refusal import Refusal
from holdco.runtime.role_tools.tool import Tool
from holdco.runtime.servers import server_calls
from holdco.runtime.services import Parked, Services, in_thread
from holdco.runtime.shipping import shipments
from holdco.runtime.task_files import TaskFiles
from holdco.tools.files import read_bytes
from holdco.tools.folder_scan import erase
from holdco.tools.processes import inherited_variables
from holdco.transcript import ToolResult
from holdco.workspace.action_schema import Action, Shipping
from holdco.workspace.server_schema import ServerTool

LARGEST_FILE_BYTES = 20_000_000


async def call_action(
    services: Services,
    files: TaskFiles,
    assignment: Assignment,
    tool: Tool,
    call_id: str,
    arguments: dict[str, Any],
) -> ToolResult:
    proposal = None
    while True:
        stage = await services.admit(assignment.task.id, actions.proceed, call_id, proposal)
        if isinstance(stage, ToolResult):
            return stage
        if stage is None and isinstance(await _declared(services, tool.name), Shipping):
            proposal = await shipments.for_role(services, files, assignment.task.id, tool.name, arguments)
        elif stage is None:
            proposal = await _propose(services, files, assignment, tool, arguments)
        elif stand_in := services.ports.stand_in:
            await services.write(actions.finish, stage, *stand_in.action(tool.name, stage.arguments), 0)
        elif stage.branch_of:
            await shipments.send(services, files.repository, stage)
        elif isinstance(stage.action, ServerTool):
            await server_calls.send(services, assignment.task.direction, stage, stage.action)
            proposal = None  # if the tool has changed, the call is proposed anew, with a key of its own
        else:
            await _run(services, assignment, stage)


async def _declared(services: Services, name: str) -> Action | None:
    return (await services.write(settings.current)).holding.actions.get(name)


def copies_folder(services: Services) -> Path:
    return services.workspace.state / "action-files"


async def _propose(
    services: Services, files: TaskFiles, assignment: Assignment, tool: Tool, arguments: dict[str, Any]
) -> Proposal:
    arguments, copies = dict(arguments), {}
    for name in tool.file_params or ():
        root = await files.root(to_change=False)
        authority = await services.admit(assignment.task.id, gate.authority_now)
        path, content = await in_thread(read_bytes, root, authority, arguments[name], LARGEST_FILE_BYTES)
        if services.vault.found_in(content):
            raise Refusal("not_permitted", f"{path} holds a secret, so it cannot be handed to an action.")
        # Without a verifier, a finished step is not yet a verified one.
        trusted = (
            files.accepted
            if all(map(_was_verified, assignment.steps[: assignment.task.step - 1]))
            else files.base
        )
        is_verified = content == await in_thread(files.repository.read, trusted or "", path)
        arguments[name], copies[name] = path, File(content, is_verified)
    return Proposal(tool.name, arguments, copies, services.ports.new_key())


def _was_verified(step: Step) -> bool:
    return step.method.verify or step.method.by != Doer.ROLE or step.method.parallel > 1


async def _run(services: Services, assignment: Assignment, order: Order) -> None:
    task, folder = assignment.task, copies_folder(services) / str(order.record.id)
    try:
        environment = await in_thread(_environment, services, task.direction, order)
        arguments = order.arguments | await in_thread(_write_copies, folder, order)
        finished = await services.ports.run_action(
            order.action.command,
            cwd=services.workspace.root,
            env=environment,
            stdin=json.dumps(arguments).encode(),
            timeout_seconds=order.action.timeout_seconds,
            mask=services.vault,
            on_output=services.show_live(task.id),
        )
    except (Refusal, OSError) as error:
        await services.write(actions.could_not_start, order, f"{order.record.name} did not start. {error}")
        raise Parked from None
    else:
        ended = "" if finished.exit_code is not None else finished.limit or "It was ended by a signal."
        output = f"{ended}\n{finished.output}".strip()
        await services.write(actions.finish, order, finished.exit_code, output, finished.milliseconds)
    finally:
        services.live.pop(task.id, None)
        services.announce_change()
        erase([folder])


def _environment(services: Services, direction: str, order: Order) -> dict[str, str]:
    if unbound := [name for name in order.action.secrets if name not in order.secrets]:
        raise Refusal(
            "unbound_secret", f"Bind {unbound[0]} under [secrets] in the direction.toml of {direction}."
        )
    return {
        **inherited_variables(),
        **{name: services.vault.reveal(name, secret) for name, secret in order.secrets.items()},
        "HOLDCO_DIRECTION": direction,
        "HOLDCO_IDEMPOTENCY_KEY": order.record.idempotency_key,
    }


def _write_copies(folder: Path, order: Order) -> dict[str, str]:
    erase([folder])
    paths = {}
    for name, content in order.files.items():
        copy = folder / name / PurePath(order.arguments[name]).name
        copy.parent.mkdir(parents=True)
        copy.write_bytes(content)
        copy.chmod(0o400)
        paths[name] = str(copy)
    return paths
