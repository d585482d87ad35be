from __future__ import annotations

from dejavu._base.text.amounts import plural
from dejavu._cli import flags
from dejavu._cli.cards import hit_card
from dejavu._cli.command import Arguments, Command, Flag, number
from dejavu._cli.console import Console
from dejavu._cli.paint import Paint
from dejavu._features.recall.recall import (
    DEFAULT_CANDIDATES,
    DEFAULT_LIMIT,
    DEFAULT_MODEL,
    DEFAULT_THRESHOLD,
    LOCAL,
    recall,
)
from dejavu._features.recall.results import RecallResult


def run(args: Arguments, console: Console) -> None:
    args.refuse_together("local", "model")
    try:
        threshold = float(args["threshold"])
    except ValueError:
        raise args.error(f"--threshold needs a number from 0 to 1, not {args['threshold']!r}") from None
    result = recall(
        console.env,
        " ".join(args.positionals),
        flags.filters_from(args, console.env),
        keywords=args["keyword"],
        limit=args["limit"],
        candidates=args["candidates"],
        threshold=threshold,
        model=LOCAL if args["local"] else args["model"],
        semantic=not args["no_semantic"],
    )
    console.skipped(result["skippedStores"])
    if args["paths"]:
        console.paths(result["hits"])
        return
    cost = [] if result["model"] == LOCAL else [f"{result['inputTokens']} input tokens", f"${result['costUsd']:.4f}"]
    status = [plural(result["candidates"], "candidate"), *cost, result["model"], f"total {result['elapsedMs']}ms"]
    console.result(result, lambda: _render(console.paint, result), " · ".join(status))


def _render(paint: Paint, result: RecallResult) -> str:
    hits = result["hits"]
    rated = plural(result["candidates"], "candidate")
    if not result["candidates"]:
        return paint(f"No candidates: no session mentions any of {', '.join(result['keywords'])}.")
    if not hits:
        return paint(f"None of {rated} reached the threshold of {result['threshold']:g}. Try --threshold 0, or -k.")
    cards = [hit_card(paint, hit, hit["keywords"], f"relevance {hit['relevance']:.2f}") for hit in hits]
    return paint(f'Recalled {plural(len(hits), "session")} for "{result["query"]}":\n\n') + paint.separated(cards)


COMMAND = Command(
    "recall",
    "Find a session by a question or description, when you forget its words",
    run,
    usage="DESCRIPTION…",
    details="""Not every word has to match. Sessions are ranked on this machine, unless there is a TypeSafe key
    (TYPESAFE_API_KEY, or `omp login typesafe`): then excerpts are sent to the Jev model, with secrets masked.""",
    flags=[
        Flag("--local", "Rank on this machine even if there is a key"),
        Flag("-k --keyword", "Also look for this literal term", "TERM", repeats=True),
        number("-n --limit", "Sessions to return", DEFAULT_LIMIT),
        number("--candidates", "Sessions to rate", DEFAULT_CANDIDATES),
        Flag("--threshold", "Lowest relevance to keep, from 0 to 1", "P", default=DEFAULT_THRESHOLD),
        Flag("--model", "TypeSafe's model", "ID", default=DEFAULT_MODEL),
        Flag("--no-semantic", "Rank by words alone, even after `index embed`"),
        flags.SUBAGENTS,
        *flags.FILTERS,
        flags.PATHS,
    ],
    keys="query keywords model threshold candidates hits inputTokens costUsd skippedStores elapsedMs",
    jq=".hits[].path",
    exits="0, also without a hit; 1 on an error",
)
