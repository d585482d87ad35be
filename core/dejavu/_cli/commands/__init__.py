"""One module for each command, named after it, with `-` as `_`. Each defines `COMMAND`."""

from __future__ import annotations

import os

from dejavu._cli.command import Command

ALIASES = {"view": "transcript"}


def names() -> list[str]:
    files = os.listdir(os.path.dirname(__file__))
    return sorted(name[:-3].replace("_", "-") for name in files if name.endswith(".py") and name[0] != "_")


def load(name: str) -> Command | None:
    name = ALIASES.get(name, name)
    if name not in names():
        return None
    command: Command = __import__(f"{__name__}.{name.replace('-', '_')}", fromlist=["COMMAND"]).COMMAND
    return command
