from __future__ import annotations

from dejavu._cli import flags
from dejavu._cli.command import Arguments, Command, Flag, number
from dejavu._cli.console import Console
from dejavu._features.overview.journal import DAYS, journal
from dejavu._features.overview.note import WEEK_CHARS, stand_up_note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.overview.results import Journal


def run(args: Arguments, console: Console) -> None:
    result = journal(console.env, flags.filters_from(args, console.env, local_days=not console.json))
    console.skipped(result["skippedStores"])
    if args["paths"]:
        console.paths({entry["path"]: entry for day in result["days"] for entry in day["sessions"]}.values())
    else:
        console.result(result, lambda: _render(console, result, None if args["full"] else args["budget_chars"]))


def _render(console: Console, result: Journal, week_chars: int | None) -> str:
    paint = console.paint
    if not result["days"]:
        period = f"from {result['since']} to {result['until']}" if "until" in result else f"since {result['since']}"
        last = result.get("lastActive")
        advice = f" The last was on {last}: add --until {last} for that week." if last else ""
        return paint(f"No sessions {period}.{advice}")
    console.env.redactor.document(result)
    lines = stand_up_note(result, week_chars).split("\n")
    return "\n".join(paint(line, "bold") if line.startswith(("#", "*")) else line for line in lines)


COMMAND = Command(
    "journal",
    "List what your sessions achieved and left open, as a stand-up note",
    run,
    details=f"""Without --since, it covers the {DAYS} days up to today, or up to --until. The note is Markdown with
    credentials masked, grouped by project and piece of work, and its days are local. --json goes by UTC day, and
    leaves nothing out.""",
    flags=[
        number("--budget-chars", "Size to aim at, for each project and week", WEEK_CHARS),
        Flag("--full", "Leave nothing out"),
        *flags.FILTERS,
        flags.PATHS,
    ],
    keys="since until? days lastActive? skippedStores",
    jq=".days[].sessions[].commits[].subject",
    exits="0, also for an empty period; 1 on an error",
)
