"""Reading personal data, with a stated purpose."""

from holdco.runtime.tool import Tool

TOOLS: tuple[Tool, ...] = ()
