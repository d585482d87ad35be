"""Times a warm search over MCP beside the `search` command, on the history that the environment names."""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import mcp

RUNS = 15
DEJAVU = str(Path(sys.executable).with_name("dejavu"))


os.environ["DEJAVU_NO_AUTO_ARCHIVE"] = "1"


async def main(phrase):
    pairs = []
    async with mcp.Client(mcp.StdioServerParameters(command=DEJAVU, args=["mcp"], env=dict(os.environ))) as client:
        for _ in range(1 + RUNS):
            started = time.perf_counter()
            answer = await client.call_tool("search_history", {"phrase": phrase, "limit": 10})
            served = time.perf_counter()
            output = subprocess.check_output([DEJAVU, "search", "--json", "--", phrase])
            pairs.append((served - started, time.perf_counter() - served))
            ours, theirs = (
                [it["path"] for it in json.loads(text)["matches"]] for text in (answer.content[0].text, output)
            )
            if not ours or ours != theirs:
                raise SystemExit("MCP search: wrong result")
    mcp_ms, command_ms = (statistics.median(times) * 1000 for times in zip(*pairs[1:], strict=True))
    print(f"| Warm MCP search | {mcp_ms:,.0f} ms | dejavu {command_ms:,.0f} ms | {mcp_ms / command_ms:.2f} |")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
