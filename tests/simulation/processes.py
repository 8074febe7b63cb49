"""Fake commands, actions and collectors, which write down what they were given and what they did."""

import asyncio
import json

from holdco.tools.processes import Finished
from holdco.tools.sandbox import NoSandbox
from tests.simulation import market
from tests.simulation.action_command import as_received
from tests.simulation.auditor.records import ActionRun, CommandRun


class Processes:
    def __init__(self, world):
        self._world, self._rng = world, world.rng("processes")

    async def find_sandbox(self, hidden):
        is_missing = self._world.goes_wrong(self._rng, 2)
        return NoSandbox("There is no sandbox.", "Install one.") if is_missing else self

    async def run(self, command, mask, on_output=None):
        """Knows `touch`, and obeys no write scope: undoing that is the runtime's job."""
        world, task = self._world, command.folder.parent.name
        with world.doing(world.records.commands, CommandRun, task=int(task[2:]), shell=command.shell) as run:
            program, _, path = command.shell.partition(";")[0].partition(" ")
            if program == "touch":
                (command.folder / path).parent.mkdir(exist_ok=True)
                (command.folder / path).write_text(f"{task} touched this.\n")
            milliseconds, limit = await self._take_time(command.seconds)
            if not limit:
                run.exit_code = int(program == "false" or world.goes_wrong(self._rng, 2))
        return Finished(run.exit_code, "Some output.", limit, milliseconds)

    async def run_action(self, argv, *, env, stdin, timeout_seconds, **_):
        """Prints its secret unmasked, which leaves the masking to the store."""
        world = self._world
        if world.goes_wrong(self._rng, 0.5):
            raise FileNotFoundError(2, "No such file or directory", argv[0])
        if "HOLDCO_METRIC" in env:
            milliseconds, limit = await self._take_time(timeout_seconds)
            printed = "" if limit else market.collect(world.founder, self._rng, env["HOLDCO_DIRECTION"])
            return Finished(None if limit else 0, printed, limit, milliseconds)
        received = as_received(argv[-1], json.loads(stdin), env)
        with world.doing(world.records.actions, ActionRun, **received) as run:
            fails = world.goes_wrong(self._rng)
            await asyncio.sleep(0.2)
            run.took_effect = not fails
            milliseconds, limit = await self._take_time(timeout_seconds - 0.2)
        return Finished(None if limit else int(fails), f"Used {env.get('TOKEN')}.", limit, milliseconds + 200)

    async def _take_time(self, most_seconds):
        wanted = 10**6 if self._world.goes_wrong(self._rng) else self._rng.choice((0.01, 0.5, 5))
        await asyncio.sleep(seconds := min(wanted, most_seconds))
        return round(seconds * 1000), "It ran out of time." if wanted > most_seconds else None
