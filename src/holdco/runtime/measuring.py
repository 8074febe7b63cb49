"""Running one collector for one direction. Whatever goes wrong is a problem, never a value."""

import asyncio
import json
import math
import re
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from holdco.company.signals.collecting import Reading
from holdco.refusal import Refusal
from holdco.tools.processes import Finished, inherited_variables, run_process
from holdco.workspace.collector_schema import PLACEHOLDER, Collector
from holdco.workspace.secrets import Vault

_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_DAY = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})(?:[T ].*)?")


class _Unmeasured(Exception):
    pass


async def measure(
    collector: Collector,
    direction: str,
    root: Path,
    vault: Vault,
    run: Callable[..., Awaitable[Finished]] = run_process,
) -> Reading:
    try:
        secrets = {
            name: await asyncio.to_thread(vault.reveal, name, secret)
            for name, secret in collector.secrets.items()
        }
        if collector.url:
            return await _ask(collector, secrets | {"direction": direction, "metric": collector.metric})
        inherited = inherited_variables()
        finished = await run(
            collector.command,
            cwd=root,
            env=inherited | secrets | {"HOLDCO_DIRECTION": direction, "HOLDCO_METRIC": collector.metric},
            stdin=b"",
            timeout_seconds=collector.timeout_seconds,
            mask=vault,
        )
        return _printed(finished)
    except (_Unmeasured, Refusal) as error:
        return Reading(problem=vault(str(error)))
    except OSError as error:
        return Reading(problem=vault(f"It did not start: {error}"))


def _printed(finished: Finished) -> Reading:
    output = finished.output.strip()
    if finished.exit_code is None:
        raise _Unmeasured(finished.limit or "It was ended by a signal.")
    if finished.exit_code:
        last = output.rpartition("\n")[2] or "it printed nothing"
        raise _Unmeasured(f"It exited with status {finished.exit_code}: {last}")
    match output.split():
        case []:
            return Reading()
        case [number] if _NUMBER.fullmatch(number):
            return Reading(_finite(number))
        case [number, day] if _NUMBER.fullmatch(number) and (found := _DAY.fullmatch(day)):
            return Reading(_finite(number), found[1])
        case [day, number] if _NUMBER.fullmatch(number) and (found := _DAY.fullmatch(day)):
            return Reading(_finite(number), found[1])
    raise _Unmeasured(
        f"It must print only a number, such as 1250.5, and perhaps its date. It printed: {output}"
    )


async def _ask(collector: Collector, values: Mapping[str, str]) -> Reading:
    from holdco.tools.json_request import NoAnswer, request_json

    quoted = {name: quote(value, safe="", errors="surrogateescape") for name, value in values.items()}
    method = collector.method or ("GET" if collector.body is None else "POST")
    url, headers = _filled(collector.url, quoted), _filled(collector.headers, values)
    try:
        async with asyncio.timeout(collector.timeout_seconds):
            answer = await request_json(method, url, headers, _filled(collector.body, values))
    except TimeoutError:
        raise _Unmeasured(f"No answer came within {collector.timeout_seconds:g} s.") from None
    except NoAnswer as error:
        raise _Unmeasured(str(error)) from None
    if (value := _at(answer, collector.value or "")) is None:
        return Reading()
    if not (isinstance(value, int | float | str) and _NUMBER.fullmatch(number := str(value).strip())):
        raise _Unmeasured(f"{collector.value} is not a number in the answer: {json.dumps(value)}")
    if not collector.date:
        return Reading(_finite(number))
    if not (found := _DAY.fullmatch(str(day := _at(answer, collector.date)))):
        raise _Unmeasured(
            f"{collector.date} is not a date such as 2030-01-31 in the answer: {json.dumps(day)}"
        )
    return Reading(_finite(number), found[1])


def _filled(template: Any, values: Mapping[str, str]) -> Any:
    if isinstance(template, dict):
        return {key: _filled(each, values) for key, each in template.items()}
    if isinstance(template, list):
        return [_filled(each, values) for each in template]
    if isinstance(template, str):
        return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), template)
    return template


def _at(answer: Any, path: str) -> Any:
    """None for a null or an empty list on the way, which is how a service says that it has no data."""
    here = answer
    for step in re.findall(r"[^.\[\]]+", path.removeprefix("$.")):
        if here is None or here == []:
            return None
        if isinstance(here, dict) and step in here:
            here = here[step]
        elif (
            isinstance(here, list)
            and re.fullmatch(r"-?[0-9]{1,9}", step)
            and -len(here) <= int(step) < len(here)
        ):
            here = here[int(step)]
        else:
            raise _Unmeasured(f"The answer has no {step!r} on the way to {path}. It has: {json.dumps(here)}")
    return here


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise _Unmeasured(f"The value is too large: {number}")
    return value
