"""MCP servers: keeping them running, offering their tools, and calling them."""
