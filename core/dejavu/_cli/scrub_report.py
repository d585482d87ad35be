"""A scrub's report as text, for `scrub` and `secrets --scrub`."""

from __future__ import annotations

from dejavu._base.text.amounts import plural
from dejavu._base.text.quoting import shell_word
from dejavu._cli.command import Arguments, Flag
from dejavu._cli.console import Console
from dejavu._cli.paint import Paint
from dejavu._features.scrub.plan import ScrubRequest
from dejavu._features.scrub.report import STILL_IN_MEMORY, by_reason, marks_line, scrub
from dejavu._features.scrub.results import ScrubReport

WRITE_FLAGS = (
    Flag("--placeholder", "What takes the place of a text that is removed whole", "TEXT", default="[redacted]"),
    Flag("--dry-run", "Report what would change, and write nothing"),
    Flag("--no-backup", "Keep no copy of the old text; the scrub cannot be undone"),
    Flag("--yes", "Write, where every session is scrubbed"),
)
KEYS = "path source dryRun backup droppedEvents patternLines changedRecords changedFiles removedMarks remaining"
_LISTED = 20


def run_scrub(args: Arguments, console: Console, request: ScrubRequest, path: str = "") -> None:
    unconfirmed = request.session is None and not args["yes"]
    result = scrub(console.env, request, path, args["dry_run"] or unconfirmed, not args["no_backup"])
    console.result(result, lambda: _rendered(console.paint, result, bool(request.patterns)))
    if unconfirmed and not args["dry_run"]:
        console.note("Nothing was written. Add --yes to scrub every session.")
    elif result["changedFiles"] and not result["dryRun"] and not console.json:
        console.note(STILL_IN_MEMORY)


def _rendered(paint: Paint, result: ScrubReport, has_patterns: bool) -> str:
    files = result["changedFiles"]
    is_dry = result["dryRun"]
    where = f"{result['source']} transcript {result['path']}" if result["path"] else plural(len(files), "file")
    lines = [
        paint.line(f"{'Would change' if is_dry else 'Changed'} {plural(result['changedRecords'], 'record')} in {where}")
    ]
    if result["droppedEvents"]:
        lines.append(paint.label("Redacted events", ", ".join(f"#{number}" for number in result["droppedEvents"])))
    if has_patterns:
        lines.append(paint.label("Pattern lines removed", str(result["patternLines"])))
    if result["removedMarks"]:
        lines.append(paint.line(marks_line(result["removedMarks"], not is_dry), "warning"))
    if result["backup"]:
        lines.append(paint.label("Backup", result["backup"]))
        lines.append(paint.label("Undo", f"dejavu scrub --restore {shell_word(result['backup'])}"))
    if len(files) > 1 or (files and not result["path"]):
        lines += ["", paint("Files:", "bold"), *listed(paint, files, "  ")]
    if result["remaining"]:
        lines += ["", paint(f"The text {'would remain' if is_dry else 'remains'} in:", "warning")]
    for why, paths in by_reason((left["path"], left["reason"]) for left in result["remaining"]).items():
        lines += [*listed(paint, paths, "  "), paint.line(f"    ↳ {why}", "dim")]
    return "\n".join(lines)


def listed(paint: Paint, paths: list[str], margin: str) -> list[str]:
    lines = [margin + paint.line(path) for path in paths[:_LISTED]]
    if len(paths) > _LISTED:
        lines.append(paint(f"{margin}and {len(paths) - _LISTED:,} more; --json lists them all", "dim"))
    return lines
