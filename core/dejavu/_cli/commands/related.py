from __future__ import annotations

from dejavu._cli import cards, flags
from dejavu._cli.command import Arguments, Command, number
from dejavu._cli.console import Console
from dejavu._cli.paint import Paint
from dejavu._search.related import SESSIONS, related
from dejavu._search.results import RelatedCard
from dejavu._sessions.locate import locate


def run(args: Arguments, console: Console) -> None:
    env = console.env
    filters = flags.filters_from(args, console.env, subagents=True)
    session = locate(env, args.only_positional("the session to start from"), filters.use_index).session
    result = related(env, session, filters, args["limit"])
    console.skipped(result["skippedStores"])
    if args["paths"]:
        console.paths(result["sessions"])
    else:
        status = f"{len(result['sessions'])} of {result['total']} related sessions"
        console.result(result, lambda: _render(console.paint, result["sessions"]), status)


def _render(paint: Paint, sessions: list[RelatedCard]) -> str:
    def section(card: RelatedCard) -> str:
        why = paint.label("Related", "; ".join(card["reasons"]), "warning")
        lines = [cards.heading(paint, card), *cards.introduction(paint, card), why, *cards.whereabouts(paint, card)]
        return "\n".join(lines)

    return paint.separated([section(card) for card in sessions]) or "No related sessions."


COMMAND = Command(
    "related",
    "List a session's forks, and others with the same files or project",
    run,
    usage="SESSION",
    details="Forks and continuations come first, then sessions that touched the same files, rare ones weighing most.",
    flags=[number("-n --limit", "Sessions to return", SESSIONS), *flags.FILTERS, flags.PATHS],
    keys="sessions total skippedStores",
    jq=".sessions[].reasons",
    exits="0, also without a related session; 1 on an error",
)
