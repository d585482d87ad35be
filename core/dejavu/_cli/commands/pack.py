from __future__ import annotations

from dejavu._base.text.amounts import plural
from dejavu._cli import flags
from dejavu._cli.command import Arguments, Command, Flag, number
from dejavu._cli.console import Console
from dejavu._cli.paint import Paint
from dejavu._features.handoff import pack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.handoff.results import BriefPack, PackResult


def run(args: Arguments, console: Console) -> None:
    result = pack.pack(
        console.env,
        args.positionals,
        flags.filters_from(args, console.env),
        limit=args["limit"],
        budget_chars=args["budget_chars"],
        max_chars=args["max_chars"],
        context=args["context"],
        user_only=args["user"],
        exclude=args["exclude_session"],
    )
    console.skipped(result["skippedStores"])
    for session in result["skippedSessions"]:
        console.note(f"skipped {session['path']}: {session['error']}")
    if args["paths"]:
        console.paths(result["sessions"])
    elif args["brief"]:
        brief = pack.in_brief(result)
        console.result(brief, lambda: _render_brief(console.paint, brief, len(result["terms"])), compact=True)
    else:
        console.result(result, lambda: _render(console.paint, result), compact=True)


def _render_brief(paint: Paint, brief: BriefPack, terms: int) -> str:
    from dejavu._cli.cards import excerpt

    required = brief["requiredTerms"]
    sections = []
    if 0 < len(required) < terms:
        sections.append(paint.line(f"Matched subset: {' + '.join(required)}", "warning"))
    for it in brief["sessions"]:
        lines = [paint.line(" · ".join(filter(None, (it["date"], it["project"], it["title"], it["address"]))), "bold")]
        for event in it["events"]:
            lines.append(excerpt(paint, {"role": event["kind"], "event": event["index"], "text": event["text"]}, ()))
        if it["nextEvent"] is not None:
            lines.append(paint(f"More was said, from #{it['nextEvent']} on.", "dim"))
        sections.append("\n".join(lines))
    return paint.separated(sections) or "0 sessions"


def _render(paint: Paint, result: PackResult) -> str:
    from dejavu._cli.cards import heading, whereabouts
    from dejavu._cli.events import render_view

    sessions = result["sessions"]
    omitted = result["omitted"]
    required = result["requiredTerms"]
    candidates = plural(result["candidateCount"], "candidate")
    if result["excludedCount"]:
        candidates += f", {result['excludedCount']} excluded"
    spent = f"{result['usedChars']}/{result['budgetChars']} body chars"
    lines = [f"{plural(len(sessions), 'session')} · {spent} · {candidates}"]
    if required and len(required) < len(result["terms"]):
        lines.append(paint.line(f"Matched subset: {' + '.join(required)}", "warning"))
    if omitted:
        anchors = sum(entry["neighborhoods"] for entry in omitted)
        events = sum(entry["events"] for entry in omitted)
        advice = "They may revise what is shown: raise --budget-chars, or read on with `dejavu transcript`."
        lines.append(paint(f"Omitted: {anchors} match neighborhoods, {events} events. {advice}", "warning"))
    in_time = pack.in_time(sessions)
    views = ["\n".join([heading(paint, view), *whereabouts(paint, view), render_view(paint, view)]) for view in in_time]
    shown = {view["path"] for view in sessions}
    unshown = "".join(
        "\n" + paint.label("Transcript", f"{entry['path']} · --from-event {entry['nextEvent']}")
        for entry in omitted
        if entry["path"] not in shown
    )
    return "\n\n".join(filter(None, ("\n".join(lines), paint.separated(views)))) + unshown


COMMAND = Command(
    "pack",
    "Quote what the best sessions say about some terms, within a budget",
    run,
    usage="TERM…",
    details="""Sessions are ranked as by `dejavu find`, without the one that is calling. Each gives the passages in
    which the terms are densest, and its last. The text is in order of time. The compact JSON has the best
    session first.""",
    flags=[
        number("-n --limit", "Sessions to quote", pack.SESSIONS),
        number("--budget-chars", "Cap on all quoted text", pack.BUDGET_CHARS),
        number("--max-chars", "Cap on each prompt and reply", pack.MAX_CHARS),
        number("--context", "Messages on each side of a match", pack.CONTEXT, minimum=0),
        Flag("--brief", "Only each session's address, project, date, title and quotes, also in JSON"),
        Flag("--user", "A term must be in one of the user's prompts"),
        flags.EXCLUDE,
        flags.SUBAGENTS,
        *flags.FILTERS,
        flags.PATHS,
    ],
    keys="""terms requiredTerms budgetChars usedChars candidateCount excludedCount sessions skippedStores
    skippedSessions omitted""",
    jq=".sessions[].events[]",
    exits="0, also when the pack is empty or partial; 1 on an error",
)
