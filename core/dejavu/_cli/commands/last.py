from __future__ import annotations

from dejavu._base.model import ASSISTANT, USER
from dejavu._base.text.amounts import plural
from dejavu._base.text.quoting import shell_word
from dejavu._base.text.units import head
from dejavu._cli import flags
from dejavu._cli.command import Arguments, Command, Flag, number
from dejavu._cli.console import Console
from dejavu._cli.paint import Paint
from dejavu._features.handoff import last
from dejavu._features.handoff.choice import SessionRequest
from dejavu._features.handoff.work_state import sections_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.handoff.results import LastCard, LastResult, TextMatch, WorkState
    from dejavu._sessions.results import View

_WHAT_TO_TRY = (
    "It looks in this repository, and never picks the session that asks. Try --anywhere, fewer words or filters, "
    "or `dejavu recall` with a question."
)
_REQUEST_CHARS = 500
_EARLIER_EVENTS = 20


def run(args: Arguments, console: Console) -> int:
    env = console.env
    filters = flags.filters_from(args, console.env)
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


def _render(paint: Paint, result: LastResult) -> str:
    sessions = result["sessions"]
    if not sessions:
        return "No matching sessions.\n" + paint(_WHAT_TO_TRY, "dim")
    sections = [paint(_how_picked(result["textMatch"]), "warning")] if "textMatch" in result else []
    sections.append(paint.separated([_card(paint, card) for card in sessions]))
    if "tail" in result:
        sections.append(_standing(paint, result["standing"]))
        turns = _turns(paint, result["tail"])
        if result["tailStart"]:
            caps = f"--max-chars {last.MAX_CHARS} --budget-chars {last.BUDGET_CHARS}"
            start = max(0, result["tailStart"] - _EARLIER_EVENTS)
            name = shell_word(sessions[0].get("address") or sessions[0]["path"])
            command = f"dejavu transcript {name} --no-tools {caps} --from-event {start}"
            turns += "\n" + paint.label("Earlier turns", command)
        sections += [paint("Where it left off:", "bold"), turns]
    elif len(sessions) < result["total"]:
        sections.append(paint(f"{len(sessions)} of {result['total']} matching sessions.", "dim"))
    return "\n\n".join(filter(None, sections))


def _standing(paint: Paint, standing: WorkState) -> str:
    lines = []
    for heading, entries in sections_of(standing).items():
        if len(entries) == 1:
            lines.append(paint.label(heading, entries[0]))
        else:
            lines += [paint(f"{heading}:", "dim"), *(f"  {paint.line(entry)}" for entry in entries)]
    return "\n".join(lines)


def _turns(paint: Paint, tail: View) -> str:
    """Without tool calls, a reply that only announces one says nothing."""
    from dejavu._cli.events import render_view

    events = tail["events"]
    following = [*(event["kind"] for event in events[1:]), USER]
    kept = [
        event for event, then in zip(events, following, strict=False) if (event["kind"], then) != (ASSISTANT, ASSISTANT)
    ]
    if len(kept) == len(events) or any(event["kind"] not in (USER, ASSISTANT) for event in events):
        return render_view(paint, tail)
    note = f"Left out: {plural(len(events) - len(kept), 'reply', 'replies')} between tool calls. --tools shows both."
    return render_view(paint, {**tail, "events": kept}) + "\n" + paint(note, "dim")


def _how_picked(match: TextMatch) -> str:
    lines = f"its replies hold {match['matched']} of {match['lines']} lines"
    if match["pasted"]:
        return f"Picked by pasted text: {lines}; -p or --anywhere picks by recency"
    return f"Picked by text: {lines}"


def _card(paint: Paint, card: LastCard) -> str:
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
    keys="sessions total excludedCount standing? tail? tailStart? skippedStores textMatch?",
    jq=".sessions[].path",
    exits="0 on success; 1 if no session matches, or on an error",
)
