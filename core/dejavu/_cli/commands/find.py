from __future__ import annotations

from dejavu._cli import flags
from dejavu._cli.command import Arguments, Command, Flag, number
from dejavu._cli.console import Console
from dejavu._cli.paint import Paint
from dejavu._search.find import find

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._search.results import FindResult

_WIDER = "`dejavu recall` looks more widely."


def run(args: Arguments, console: Console) -> None:
    filters = flags.filters_from(args, console.env)
    file = args["file"]
    result = find(console.env, args.positionals, filters, limit=args["limit"], user_only=args["user"], file=file)
    console.skipped(result["skippedStores"])
    if args["paths"]:
        console.paths(result["hits"])
    else:
        timings = [
            f"{source} {ms}ms" for source, ms in {**result["storeTimings"], "total": result["elapsedMs"]}.items()
        ]
        typed = [" ".join(args.positionals)]
        console.result(result, lambda: _render(console.paint, result, file), " · ".join(timings), typed=typed)


def _render(paint: Paint, result: FindResult, file: str | None) -> str:
    from dejavu._base.text.amounts import plural, share_of
    from dejavu._cli.cards import hit_card

    terms = result["terms"]
    required = result["requiredTerms"]
    hits = result["hits"]
    files = [f"file {file}"] if file else []
    if not hits:
        hint = (
            f"Terms are matched literally in prompts and replies. {_WIDER}\n"
            "`dejavu search --in commands,output` looks at tools."
        )
        return paint(f"No sessions found for: {', '.join(terms + files)}.\n") + paint(hint, "dim")
    sections = []
    for hit in hits:
        counts = (f"{term}×{sum(count.values())}(u{count['user']})" for term, count in hit["termCounts"].items())
        calls = plural(hit["fileCalls"], "call") + " on the file" if "fileCalls" in hit else ""
        sections.append(hit_card(paint, hit, terms, " ".join(counts), calls))
    relaxed = f"No session has every term: only {len(required)} of {len(terms)} terms matched. {_WIDER}\n\n"
    found = (
        f"Found {share_of(len(hits), result['total'], 'session')} for {' + '.join((required or terms) + files)}:\n\n"
    )
    return paint(relaxed if len(required) < len(terms) else "", "warning") + paint(found) + paint.separated(sections)


COMMAND = Command(
    "find",
    "Find a session by a few words that were all said in it",
    run,
    usage="TERM…",
    details="""Each argument is one literal term, and the terms may lie in different messages. Sessions that are most
    about them come first. If no session has them all, those that have the most are returned.""",
    flags=[
        number("-n --limit", "Sessions to return", 5),
        Flag("--user", "A term must be in one of the user's prompts"),
        Flag("--file", "Only sessions whose tools read or changed this file; terms become optional", "PATH"),
        flags.SUBAGENTS,
        *flags.FILTERS,
        flags.PATHS,
    ],
    keys="terms requiredTerms sources hits total truncated skippedStores elapsedMs storeTimings",
    jq=".hits[].path",
    exits="0, also without a hit; 1 on an error",
)
