"""Reading personal data, with a stated purpose."""

import os
from pathlib import Path

from pydantic import Field

from holdco.capabilities import READ, Authority, Capability
from holdco.company import gate
from holdco.company.contracts import Duty
from holdco.company.privacy import personal_data
from holdco.refusal import mistake
from holdco.runtime.role_tools import reading
from holdco.runtime.role_tools.tool import Bench, Tool
from holdco.runtime.services import in_thread
from holdco.tools.confined_paths import normal, resolve
from holdco.tools.file_inputs import ReadFile
from holdco.tools.file_listing import listing, scan_below
from holdco.tools.formats import Reading
from holdco.tools.inbox_folder import InboxFolder
from holdco.transcript import ToolCall, ToolResult


class ReadPersonalData(ReadFile):
    """Read a file that is personal data, or list those in a folder. Each use is recorded for the founder."""

    purpose: str = Field(max_length=personal_data.LONGEST_PURPOSE, description="Why this task needs it")


async def _perform(bench: Bench, call: ToolCall, given: ReadPersonalData) -> ToolResult:
    services, task, path = bench.services, bench.assignment.task, normal(given.path)
    if arrival := await services.write(personal_data.arrival_at, task.id, path):
        found = await _from_inbox(bench, path, given, *arrival)
    else:
        found = await _from_work(bench, path, given)
    result = ToolResult(call.id, found.text, pictures=found.pictures)
    return await services.write(gate.finish_tool, task, bench.assignment.run.id, result, call.name)


async def _from_work(bench: Bench, path: str, given: ReadPersonalData) -> Reading:
    root, marked = await bench.files.root(to_change=False), bench.assignment.authority
    real, kind = await in_thread(_look, root, path)
    if kind == "nothing":
        raise mistake(f"There is no file {path}. Give a folder as path to list the personal data in it.")
    if kind == "file" and not (marked.is_personal(real) or marked.is_personal(path)):
        raise mistake(f"{path} is not personal data. Use read_file.")
    authority = await _admitted(bench, real or ".", given, needs_grant=kind == "file")
    if kind == "file":
        return await reading.read(bench.assignment, root, authority, given)
    scan, _ = await in_thread(scan_below, root, real)
    names = [each for each in scan.files if marked.is_personal(each) and authority.may_read(each)]
    return Reading(listing(names) if names else "There is no personal data here that you may read.")


async def _from_inbox(
    bench: Bench, path: str, given: ReadPersonalData, folder: str, name: bytes, fingerprint: str
) -> Reading:
    """Like an attachment, it is the task's own and needs no grant."""
    home = bench.services.workspace.work(bench.assignment.task.direction).parent
    try:
        content = await in_thread(InboxFolder(home, folder).read, os.fsdecode(name))
    except OSError as error:
        raise mistake(f"{path} cannot be read: {error.strerror or 'it is being written'}.") from None
    if not content or content.fingerprint != fingerprint:
        raise mistake(f"{path} has been taken away or replaced since it arrived.")
    await _admitted(bench, path, given, needs_grant=False)
    exactly = given.model_copy(update={"path": f"{folder}/{os.fsdecode(name)}"})
    return await reading.read(bench.assignment, home, Authority(((Capability(READ),),)), exactly)


async def _admitted(bench: Bench, path: str, given: ReadPersonalData, needs_grant: bool) -> Authority:
    task = bench.assignment.task.id
    return await bench.services.admit(task, personal_data.begin_reading, path, given.purpose, needs_grant)


def _look(root: Path, path: str) -> tuple[str, str]:
    """The path with its links followed, which is what gets recorded, and what is there."""
    try:
        place = root / (real := resolve(root, path))
        return real, "folder" if place.is_dir() else "file" if place.exists() else "nothing"
    except OSError:
        return path, "nothing"


TOOLS = (
    Tool(
        "read_personal_data",
        ReadPersonalData,
        tuple(Duty),
        perform=_perform,
        is_performed_in_trials=True,
        is_of_use=lambda run: run.authority.personal,
    ),
)
