from __future__ import annotations

from dejavu._base.text.amounts import plural
from dejavu._cli.command import Arguments, Command, Flag
from dejavu._cli.console import Console
from dejavu._cli.scrub_report import KEYS, WRITE_FLAGS, listed, run_scrub
from dejavu._features.scrub.plan import ScrubRequest
from dejavu._features.scrub.restore import restore
from dejavu._sessions.locate import locate_any
from dejavu._sessions.ranges import parse_ranges


def run(args: Arguments, console: Console) -> None:
    args.refuse_together("restore", "all", "drop", "pattern", "placeholder", "no_backup")
    args.refuse_together("all", "drop")
    if args.positionals and (args["all"] or "restore" in args.given):
        raise args.error(f"unexpected argument {args.positionals[0]!r}")
    if "restore" in args.given:
        _restore(args, console)
        return
    drops = parse_ranges(args["drop"])
    located = None if args["all"] else locate_any(console.env, args.only_positional("the session to scrub, or --all"))
    request = ScrubRequest(located.session if located else None, args["pattern"], drops, args["placeholder"])
    run_scrub(args, console, request, located.path if located else "")


def _restore(args: Arguments, console: Console) -> None:
    result = restore(console.env, args["restore"], args["dry_run"])
    paint = console.paint
    files = result["changedFiles"]
    heading = (
        f"{'Would restore' if result['dryRun'] else 'Restored'} {plural(len(files), 'file')} from {result['backup']}"
    )
    console.result(result, lambda: "\n".join([paint.line(heading), *listed(paint, files, "  ")]))


COMMAND = Command(
    "scrub",
    "Remove events or text from a session, or from all",
    run,
    usage="SESSION",
    details="Edits the agent's own files, after a backup. Every copy that it cannot remove is named under `remaining`. "
    "With --all, `path` and `source` are null. --restore prints only `backup`, `dryRun` and `changedFiles`.",
    flags=[
        Flag("--drop", "Blank these events, such as 4,7-9; a call takes its result along", "LIST", repeats=True),
        Flag("--pattern", "Remove each line that contains this, in any case", "TEXT", repeats=True),
        Flag("--all", "Scrub the patterns from every session; needs --yes to write"),
        *WRITE_FLAGS,
        Flag("--restore", "Undo the scrub that made this backup", "BACKUP"),
    ],
    keys=KEYS,
    jq=".remaining[].path",
    exits="0 on success, also when nothing matched or copies remain; 1 on an error",
)
