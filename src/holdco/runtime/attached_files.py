"""A task's attachments as its commands see them: read-only files, which last as long as the command."""

import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from holdco.company import attached
from holdco.company.moves import Work
from holdco.runtime.services import Services, in_thread
from holdco.tools.inbox_folder import fitted
from holdco.tools.sandbox import Command


@asynccontextmanager
async def with_attachments(services: Services, work: Work, command: Command) -> AsyncIterator[Command]:
    if not work.attachments:
        yield command
        return
    contents = await services.write(attached.files, work.task.unit, work.contract)
    texts = {f"{name}.txt": text.encode() for name, text in work.attachments.items()}
    with TemporaryDirectory(prefix="holdco-attachments-") as made:
        folder = Path(made).resolve()
        places = {
            "HOLDCO_ATTACHMENTS": await in_thread(_laid_out, folder / "files", contents),
            "HOLDCO_ATTACHMENT_TEXTS": await in_thread(_laid_out, folder / "texts", texts),
        }
        yield replace(
            command, toolchains=(*command.toolchains, folder), variables={**command.variables, **places}
        )


def _laid_out(folder: Path, contents: Mapping[str, bytes]) -> str:
    folder.mkdir()
    for name, content in contents.items():
        stem, suffix = os.path.splitext(name.replace("/", "_"))  # noqa: PTH122
        (folder / fitted(stem, suffix[:20])).write_bytes(content)
    return str(folder)
