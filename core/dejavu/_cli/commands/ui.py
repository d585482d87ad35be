from __future__ import annotations

import sys

from dejavu._cli.command import Command, Flag
from dejavu._cli.console import is_terminal
from dejavu._errors import DejavuError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._cli.arguments import Arguments
    from dejavu._cli.console import Console


def run(args: Arguments, console: Console) -> int:
    query = " ".join(args.positionals)
    if not (is_terminal(sys.stdin) and is_terminal(sys.stdout)):
        raise DejavuError("the browser needs a terminal; add --json to get its results without one")

    from _dejavu_ui.launch import launch

    return launch(console.env, query, args["demo"])


COMMAND = Command(
    "ui",
    "Browse, search, read and resume sessions in the terminal",
    run,
    usage="[QUERY…]",
    flags=[Flag("--demo", "Open an invented history instead of yours")],
    dashed_positionals=True,
)
