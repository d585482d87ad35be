from __future__ import annotations

from dejavu._cli import flags
from dejavu._cli.command import Command, Flag, number
from dejavu._features.handoff import last
from dejavu._features.handoff.choice import SessionRequest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.model import Json
    from dejavu._cli.arguments import Arguments
    from dejavu._cli.console import Console
    from dejavu._cli.paint import Paint

_REQUEST_CHARS = 500
_EARLIER_EVENTS = 20


def run(args: Arguments, console: Console) -> int:
    env, filters = console.env, flags.filters_from(args, console.env)
    request = SessionRequest(
        env, args.positionals, filters, anywhere=args["anywhere"], said=args["said"], exclude=args["exclude_session"]
    )
    if args["list"] or args["paths"]:
        result = last.list_last(env, request, args["limit"] if args["list"] else 1)
    else:
        tail = last.Tail(args["turns"], args["budget_chars"], args["max_chars"], args["tool_chars"], args["tools"])
        result = last.last(env, request, tail)
    console.skipped(result["skippedStores"])
    if args["paths"]:
        console.paths(result["sessions"])
    else:
        console.result(result, lambda: _render(console.paint, result))
    return 0 if result["sessions"] else 1


def _render(paint: Paint, result: Json) -> str:
    from dejavu._base.text.quoting import quoted_text
    from dejavu._cli.events import render_view

    sessions = result["sessions"]
    if not sessions:
        return "No matching sessions."
    sections = [paint(_how_picked(result["textMatch"]), "warning")] if "textMatch" in result else []
    sections.append(paint.separated([_card(paint, card) for card in sessions]))
    if "tail" in result:
        turns = render_view(paint, result["tail"])
        if result["tailStart"]:
            caps = f"--max-chars {last.MAX_CHARS} --budget-chars {last.BUDGET_CHARS}"
            start = max(0, result["tailStart"] - _EARLIER_EVENTS)
            command = f"dejavu transcript {quoted_text(sessions[0]['path'])} --no-tools {caps} --from-event {start}"
            turns += "\n" + paint.label("Earlier turns", command)
        sections += [paint("Where it left off:", "bold"), turns]
    elif len(sessions) < result["total"]:
        sections.append(paint(f"{len(sessions)} of {result['total']} matching sessions.", "dim"))
    return "\n\n".join(sections)


def _how_picked(match: Json) -> str:
    lines = f"its replies hold {match['matched']} of {match['lines']} lines"
    if match["pasted"]:
        return f"Picked by pasted text: {lines}; -p or --anywhere picks by recency"
    return f"Picked by text: {lines}"


def _card(paint: Paint, card: Json) -> str:
    from dejavu._base.text.units import head
    from dejavu._cli import cards

    request = [paint.label("Last request", head(card["lastRequest"], _REQUEST_CHARS))] if "lastRequest" in card else []
    return "\n".join(
        [cards.heading(paint, card), *cards.introduction(paint, card), *request, *cards.whereabouts(paint, card)]
    )


COMMAND = Command(
    "last",
    "Show where the latest session of this repository, or another, left off",
    run,
    usage="[SESSION | TERM…]",
    details="""With terms, the best match in this repository is picked, or failing that the best anywhere. Run by an
    agent, it leaves out that agent's own session, and prefers the session that wrote any text pasted into it.""",
    flags=[
        flags.ANYWHERE,
        Flag("--said", "Pick the session whose replies hold this text", "TEXT"),
        Flag("--list", "Print only cards"),
        number("-n --limit", "Cards under --list", last.LISTED),
        number("--turns", "Most events in the tail", last.TURNS),
        number("--budget-chars", "Cap on the whole tail", last.BUDGET_CHARS),
        number("--max-chars", "Cap on each prompt and reply", last.MAX_CHARS),
        Flag("--tools", "Include tool calls and results"),
        number("--tool-chars", "Cap on each of those", last.TOOL_CHARS),
        flags.EXCLUDE,
        flags.SUBAGENTS,
        *flags.FILTERS,
        flags.PATHS,
    ],
    keys="sessions total excludedCount tail? tailStart? skippedStores textMatch?",
    jq=".sessions[].path",
    exits="0 on success; 1 if no session matches, or on an error",
)
