"""Skips tests that need a sandbox, on a machine where the probe finds none."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from holdco.tools.sandbox import NoSandbox, find_sandbox

# On a thread, so that the importer's event loop is left as it is.
with ThreadPoolExecutor(1) as _pool:
    _found = _pool.submit(asyncio.run, find_sandbox([])).result()

needs_sandbox = pytest.mark.skipif(
    isinstance(_found, NoSandbox),
    reason=f"{_found.reason} {_found.remedy}" if isinstance(_found, NoSandbox) else "",
)
