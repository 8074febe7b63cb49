"""MCP servers. `connection` needs the `mcp` extra and is slow to import."""
