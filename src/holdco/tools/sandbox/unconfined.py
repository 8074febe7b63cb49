"""Commands with no sandbox, for a founder who has chosen so."""

import os
from collections.abc import Callable
from typing import ClassVar

from holdco.tools.processes import Finished, Mask
from holdco.tools.sandbox.launch import environment, home_in, launch, scratch
from holdco.tools.sandbox.port import Command


class Unconfined:
    """Keeps the limits and a clean environment, but hides no file and blocks no network."""

    has_one_path: ClassVar[bool] = False

    async def run(
        self, command: Command, mask: Mask, on_output: Callable[[str], None] | None = None
    ) -> Finished:
        async with scratch("home", "tmp") as root:
            env = environment(
                command,
                command.folder,
                os.environ.get("PATH", os.defpath),
                home_in(command, root),
                root / "tmp",
            )
            return await launch([], env, command, mask, on_output)
