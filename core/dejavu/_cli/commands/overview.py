from __future__ import annotations

from dejavu._cli import flags
from dejavu._cli.command import Arguments, Command, Flag
from dejavu._cli.console import Console
from dejavu._cli.sessions import named_or_latest
from dejavu._features.overview.overview import overview

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.overview.results import Overview


def run(args: Arguments, console: Console) -> None:
    result = overview(console.env, named_or_latest(args, console), use_index=not args["no_index"])
    console.result(result, lambda: _render(console, result, args["full"]))


def _render(console: Console, result: Overview, full: bool) -> str:
    from dejavu._cli.overview_text import OverviewText

    return OverviewText(console.paint, result, console.width, full).render()


COMMAND = Command(
    "overview",
    "Show what a session did: prompts, files, commits, failures, todos and cost",
    run,
    usage="[SESSION]",
    details="""Without a session, the latest one of this repository. Everything is read from the transcript, with no
    model, and credentials are masked. Files, commits, tokens and cost include the subagents'.
    The cost is an estimate at list prices.""",
    flags=[Flag("--full", "List every file, commit, failure and prompt"), flags.ANYWHERE, *flags.FILTERS],
    keys="""session startedAt endedAt activeSeconds goal? turns files commits pullRequests failures failedCommands todos
    todosEvent? promptsSinceTodos? subagents lastReply? callsAfterReply models tokens costUsd? unpricedTokens?""",
    jq=".files[].path",
)
