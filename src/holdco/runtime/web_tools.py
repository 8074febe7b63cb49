"""The tools that reach the web."""

from holdco.runtime.tool import Tool

TOOLS: tuple[Tool, ...] = ()
