from __future__ import annotations

import sys
from contextlib import nullcontext

from dejavu._base.errors import DejavuError
from dejavu._cli.command import Arguments, Command, Flag, number
from dejavu._cli.console import Console, is_terminal


def run(args: Arguments, console: Console) -> int:
    query = " ".join(args.positionals)
    if args["json"]:
        _print_results(args, console, query)
        return 0
    if not (is_terminal(sys.stdin) and is_terminal(sys.stdout)):
        raise DejavuError("the browser needs a terminal; add --json to get its results without one")
    if args["no_color"]:
        console.env.variables["NO_COLOR"] = "1"

    from _dejavu_ui.launch import launch

    return launch(console.env, query, args["demo"], args["newest"])


def _print_results(args: Arguments, console: Console, query: str) -> None:
    # The browser shares this module, and its first paint should not wait for these.
    from dejavu._features.browser.report import browse
    from dejavu._features.setup.demo import demo_environment

    with demo_environment(console.env) if args["demo"] else nullcontext(console.env) as env:
        result = browse(env, query, args["limit"], args["newest"])
    console.skipped(result["skippedStores"])
    console.result(result, str)


COMMAND = Command(
    "ui",
    "Browse, search, read and resume sessions in the terminal",
    run,
    usage="[QUERY…]",
    details="""Words must all occur in a session, "quoted words" are a phrase, and -word excludes. Filters: source:,
    project:, branch:, pr:, since:, until:, file:, tag:, is:running, is:unfinished, in:commands, in:output and more.
    F1 lists them all, and the keys. With --json no screen opens, and the results for the query are printed.""",
    flags=[
        Flag("--demo", "Open an invented history instead of yours"),
        Flag("--newest", "Put the newest session first, not the best match"),
        number("-n --limit", "Rows to return with --json", 50),
    ],
    keys="query correctedQuery? count total hits facets commandMatches problems skippedStores",
    jq=".hits[].path",
    exits="0, also without a hit; 1 on an error; after a resume, the agent's own",
    dashed_positionals=True,
)
