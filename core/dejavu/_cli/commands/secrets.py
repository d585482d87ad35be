from __future__ import annotations

from dejavu._base.text.amounts import plural
from dejavu._cli import flags
from dejavu._cli.command import Arguments, Command, Flag
from dejavu._cli.console import Console
from dejavu._cli.paint import Paint
from dejavu._cli.scrub_report import WRITE_FLAGS, run_scrub
from dejavu._features.scrub.plan import ScrubRequest
from dejavu._features.secrets.findings import find_in_history
from dejavu._features.secrets.results import ReportedSecret

_LOCATIONS_SHOWN = 4


def run(args: Arguments, console: Console) -> None:
    args.refuse_together("scrub", "source", "project", "branch", "pr", "since", "until", "paths")
    if not args["scrub"] and (stray := next((flag for flag in WRITE_FLAGS if flag.key in args.given), None)):
        raise args.error(f"{stray.names[0]} needs --scrub")
    found = find_in_history(console.env, flags.filters_from(args, console.env, subagents=True))
    console.skipped(found.skipped)
    if args["scrub"]:
        patterns = [pattern for name in args["scrub"] for pattern in found.named(name).patterns]
        run_scrub(args, console, ScrubRequest(patterns=patterns, placeholder=args["placeholder"]))
        return
    result = found.as_json()
    paint = console.paint
    findings = result["findings"]
    if args["paths"]:
        console.paths(
            {location["path"]: location for finding in findings for location in finding["locations"]}.values()
        )
        return
    status = f"{plural(len(findings), 'secret')} in {plural(found.files, 'file')} scanned"
    hint = " · remove one with `dejavu secrets --scrub FINGERPRINT`" if findings else ""
    console.result(
        result,
        lambda: "\n\n".join(_rendered(paint, finding) for finding in findings) or "No secrets found.",
        status + hint,
    )


def _rendered(paint: Paint, finding: ReportedSecret) -> str:
    locations = finding["locations"]
    lines = [
        f"{paint(finding['fingerprint'], 'bold')}  {paint(finding['kind'], 'warning')}  "
        f"{paint.line(finding['preview'])}  {paint(plural(len(locations), 'place'), 'dim')}"
    ]
    for place in locations[:_LOCATIONS_SHOWN]:
        name = place.get("address", place["path"]) + (f"#event-{place['event']}" if "event" in place else "")
        project = place.get("repository") or place.get("project")
        about = " · ".join(filter(None, (project, place.get("timestamp", "")[:10], place.get("kind"))))
        lines += [
            f"  {paint.source(place['source'])} {paint.line(name)} {paint.line(about, 'dim')}".rstrip(),
            f"    {paint.literal(place['context'], [finding['preview']])}",
        ]
    if len(locations) > _LOCATIONS_SHOWN:
        lines.append(paint(f"  and {len(locations) - _LOCATIONS_SHOWN:,} more; --json lists them all", "dim"))
    return "\n".join(lines)


COMMAND = Command(
    "secrets",
    "Find credentials that leaked into the history",
    run,
    details="Findings are grouped by value and masked. With --scrub it prints what `scrub --all` prints.",
    flags=[
        flags.SOURCE,
        flags.PROJECT,
        flags.BRANCH,
        flags.PR,
        flags.SINCE,
        flags.UNTIL,
        flags.PATHS,
        Flag("--scrub", "Remove this finding from every session; needs --yes to write", "FINGERPRINT", repeats=True),
        *WRITE_FLAGS,
    ],
    keys="findings scannedFiles skippedStores",
    jq=".findings[].fingerprint",
    exits="0 on success, whether or not anything is found; 1 on an error",
)
