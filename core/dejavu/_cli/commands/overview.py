from __future__ import annotations

from dejavu._cli import flags
from dejavu._cli.command import Arguments, Command, Flag
from dejavu._cli.console import Console
from dejavu._cli.sessions import named_or_latest, story_if_asked
from dejavu._features.overview.overview import overview

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.model import Session
    from dejavu._features.overview.results import Overview, Story


def run(args: Arguments, console: Console) -> None:
    if story := story_if_asked(args, console):
        console.result(story, lambda: _render_story(console, story, args["full"]))
        return
    session = named_or_latest(args, console)
    result = overview(console.env, session, use_index=not args["no_index"])
    console.result(result, lambda: _render(console, session, result, args["full"]))


def _render_story(console: Console, story: Story, full: bool) -> str:
    from dejavu._cli.story_text import story_text

    return story_text(console.paint, story, console.width, full)


def _render(console: Console, session: Session, result: Overview, full: bool) -> str:
    from dejavu._cli.overview_text import OverviewText
    from dejavu._sessions.locate import with_details
    from dejavu._sessions.way_back import WayBack

    offers = WayBack(console.env, with_details(session)).offers() if "resumeCommand" in result["session"] else {}
    return OverviewText(console.paint, result, console.width, full, offers).render()


COMMAND = Command(
    "overview",
    "Show what a session, branch or pull request did: prompts, files, commits and cost",
    run,
    usage="[SESSION…]",
    details="""Without a session, the latest one of this repository. Everything is read from the transcript, with no
    model, and credentials are masked. Files, commits, tokens and cost include the subagents'.
    The cost is an estimate at list prices. Several sessions, --branch or --pr give one overview of them all, whose
    JSON has `sessions` and `steps` in place of `session` and `turns`.""",
    flags=[Flag("--full", "List every file, commit, failure and prompt"), flags.ANYWHERE, *flags.FILTERS],
    keys="""session? startedAt endedAt activeSeconds? goal? turns? files commits pullRequests failures failedCommands
    todos todosEvent? promptsSinceTodos? subagents? lastReply? callsAfterReply? models tokens costUsd? unpricedTokens?
    costByKind? cacheReloads? rewoundCostUsd? title? branch? sessions? steps? skippedStores?""",
    jq=".files[].path",
)
