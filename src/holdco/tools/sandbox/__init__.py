"""Where roles' commands and the founder's checks run."""

from holdco.tools.sandbox.port import Command, NoSandbox, Shell
from holdco.tools.sandbox.probe import find_sandbox
from holdco.tools.sandbox.unconfined import Unconfined

__all__ = ["Command", "NoSandbox", "Shell", "Unconfined", "find_sandbox"]
