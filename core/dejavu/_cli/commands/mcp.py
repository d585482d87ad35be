from __future__ import annotations

import sys

from dejavu._base.errors import DejavuError
from dejavu._cli.command import Arguments, Command
from dejavu._cli.console import Console, is_terminal


def run(args: Arguments, console: Console) -> None:
    try:
        from dejavu._mcp.server import serve
    except ImportError as error:
        if (error.name or "").partition(".")[0] not in ("mcp", "pydantic"):
            raise
        from dejavu._services.installation import adding_extra

        raise DejavuError(f"the MCP server needs the extra `mcp`. Run: {adding_extra('mcp')}") from error
    if is_terminal(sys.stdin):
        console.note("Waiting for an MCP client on stdin. Register `dejavu mcp` with your agent; Ctrl+D stops.")
    serve(console.env)


COMMAND = Command(
    "mcp",
    "Serve your history to an agent over MCP, read-only",
    run,
    details="""An agent starts this and talks to it on stdio. Register it with, for example,
    `claude mcp add --scope user dejavu -- dejavu mcp`. It needs the `mcp` extra.""",
    exits="0 when the client disconnects; 1 on an error",
)
