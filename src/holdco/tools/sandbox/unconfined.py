"""Commands with no sandbox, for a founder who has chosen so."""

import os
from collections.abc import Callable
from typing import ClassVar

from holdco.tools.processes import Finished, Mask
from holdco.tools.sandbox.launch import environment, home_in, launch, scratch, write_aliases
from holdco.tools.sandbox.port import Command
from holdco.tools.sandbox.reach import founders_python


class Unconfined:
    """Keeps the limits and a clean environment, but hides no file and blocks no network."""

    has_one_path: ClassVar[bool] = False

    async def run(
        self, command: Command, mask: Mask, on_output: Callable[[str], None] | None = None
    ) -> Finished:
        async with scratch("home", "tmp", "bin") as root:
            write_aliases(root / "bin", founders_python())
            search_path = f"{os.environ.get('PATH', os.defpath)}:{root / 'bin'}"
            env = environment(command, command.folder, search_path, home_in(command, root), root / "tmp")
            return await launch([], env, command, mask, on_output)
