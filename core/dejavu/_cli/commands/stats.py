from __future__ import annotations

import shutil
from datetime import UTC, datetime

from dejavu._cli import flags
from dejavu._cli.command import Arguments, Command, Flag, number
from dejavu._cli.console import Console
from dejavu._features.stats.results import Stats
from dejavu._features.stats.totals import METRICS, stats

_PIPED_WIDTH = 100


def run(args: Arguments, console: Console) -> None:
    if args["by"] not in METRICS:
        raise args.error(f"--by takes one of {', '.join(METRICS)}")
    result = stats(console.env, flags.filters_from(args, console.env, subagents=True))
    console.skipped(result["skippedStores"])
    console.result(result, lambda: _render(console, result, args["by"], args["limit"]))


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
    "Count sessions, messages, tokens and disk by source, project and day",
    run,
    details="""Each reply's tokens count once, and what a fork copied does not count again. Days are UTC. The first run
    reads every session; later ones read only what has changed.""",
    flags=[
        Flag("--by", f"What the bars show: {', '.join(METRICS)}", "WHAT", default=METRICS[0], choices=METRICS),
        number("-n --limit", "Projects and models to draw; the JSON has all", 10),
        *flags.FILTERS,
    ],
    keys="sessions subagents messages prompts tokens bytes costUsd? unpricedTokens? sources projects models days "
    "skippedStores",
    jq=".sources[].tokens.total",
)
