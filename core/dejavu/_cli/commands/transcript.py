from __future__ import annotations

from dejavu._cli import flags
from dejavu._cli.cards import provenance
from dejavu._cli.command import Arguments, Command, Flag, number
from dejavu._cli.console import Console
from dejavu._cli.events import DIALOGUE_CHARS, OUTPUT_CHARS, render_view
from dejavu._sessions.window import Caps, transcript

_CHARACTER_FLAGS = ("max_chars", "tool_chars", "budget_chars")


def run(args: Arguments, console: Console) -> None:
    args.refuse_together("full", *_CHARACTER_FLAGS)
    caps = Caps(args["max_chars"], args["tool_chars"], args["budget_chars"], args["limit"])
    is_capped = not args.given.isdisjoint(_CHARACTER_FLAGS)
    if is_capped and not console.json:
        caps.max_chars = caps.max_chars or DIALOGUE_CHARS
        caps.tool_chars = caps.tool_chars or OUTPUT_CHARS
    view = transcript(
        console.env,
        args.only_positional("the session to read"),
        caps,
        thinking=args["thinking"],
        tools=not args["no_tools"],
        from_event=args["from_event"],
        use_index=not args["no_index"],
    )
    counts = (
        "{user} user · {assistant} assistant · {toolCalls} tool calls · {toolResults} results · {thinking} thinking"
    )
    status = " · ".join([view["source"], *provenance(view), counts.format_map(view["counts"])])
    console.result(view, lambda: render_view(console.paint, view, shorten=not (is_capped or args["full"])), status)


COMMAND = Command(
    "transcript",
    "Print a session as numbered events, with its tool calls (alias: view)",
    run,
    usage="SESSION",
    details="""SESSION is an id, the start of one, an address or a path. Events keep their numbers whatever is hidden.
    To page, pass window.nextEvent as --from-event.""",
    flags=[
        Flag("--thinking", "Include reasoning"),
        flags.NO_TOOLS,
        Flag("--full", "Shorten nothing"),
        number("--max-chars", "Cap on each prompt, reply and thought"),
        number("--tool-chars", "Cap on each tool input and output"),
        number("--budget-chars", "Cap on all of them together"),
        number("--from-event", "First event to return", minimum=0),
        number("-n --limit", "Most events to return"),
        flags.NO_INDEX,
    ],
    keys="path source project repository? home? archived? promptsOnly? counts events window?",
    jq=".events[]",
    exits="0 on success; 1 if the session cannot be read or has no events",
)
