from __future__ import annotations

import shutil
from datetime import UTC, datetime

from dejavu._cli import flags
from dejavu._cli.command import Arguments, Command, Flag, number
from dejavu._cli.console import Console
from dejavu._features.stats.results import Stats
from dejavu._features.stats.totals import METRICS, stats

_PIPED_WIDTH = 100
_WHOLE_SESSIONS = "Sessions count whole, with their other work. `dejavu overview` has what this alone cost."


def run(args: Arguments, console: Console) -> None:
    metric = "bytes" if args["by"] == "disk" else args["by"]
    if metric not in METRICS:
        raise args.error(f"--by takes one of {', '.join(METRICS)}")
    filters = flags.filters_from(args, console.env, subagents=True)
    result = stats(console.env, filters, by=metric if "by" in args.given else "cost", top=args["limit"])
    console.skipped(result["skippedStores"])
    status = _WHOLE_SESSIONS if filters.selection else ""
    console.result(result, lambda: _render(console, result, metric, args["limit"]), status)


def _render(console: Console, result: Stats, metric: str, rows: int) -> str:
    from dejavu._features.stats.charts import draw

    if not result["sources"]:
        return "No sessions to count."
    paint = console.paint
    width = shutil.get_terminal_size((_PIPED_WIDTH, 0)).columns

    def painted(text: str, style: str) -> str:
        source = style.partition("source:")[2]
        return paint.source(source, text) if source else paint(text, "good" if style == "bar" else style)

    lines = draw(result, width, datetime.fromtimestamp(console.env.clock(), UTC).date(), metric, rows)
    return "\n".join("".join(painted(*piece) for piece in line).rstrip() for line in lines)


COMMAND = Command(
    "stats",
    "Count sessions, tokens, cost and disk, and rank the sessions that used most",
    run,
    details="""Each reply's tokens count once, and what a fork copied does not count again. Days are UTC. The first run
    reads every session; later ones read only what has changed. Sessions are ranked with their subagents, by cost
    unless --by is given, and only by what they used between --since and --until.""",
    flags=[
        Flag(
            "--by",
            f"What the bars show and the sessions are ranked by: {', '.join(METRICS)}",
            "WHAT",
            default=METRICS[0],
            choices=METRICS,
        ),
        number("-n --limit", "Sessions to rank, and projects and models to draw", 10),
        *flags.FILTERS,
    ],
    keys="sessions subagents messages prompts tokens bytes costUsd? unpricedTokens? costByKind? topSessions limits "
    "sources projects models days skippedStores",
    jq=".sources[].tokens.total",
)
