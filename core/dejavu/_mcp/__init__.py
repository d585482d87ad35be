"""The MCP server: a few read-only tools over the same calls as the commands."""
