from __future__ import annotations

from dejavu._cli import blame_text, flags
from dejavu._cli.command import Arguments, Command, Flag
from dejavu._cli.console import Console
from dejavu._features.blame.commit import blame_commit
from dejavu._features.blame.lines import blame_file, parse_target


def run(args: Arguments, console: Console) -> None:
    args.refuse_together("commit", "rev")
    if args["commit"] is None:
        _run_on_file(args, console)
    elif args.positionals:
        raise args.error("--commit takes no path; for a file as it was in a commit, use --rev")
    else:
        _run_on_commit(args, console)


def _run_on_file(args: Arguments, console: Console) -> None:
    path, start, end = parse_target(console.env, args.only_positional("a file, or --commit"))
    result = blame_file(console.env, path, start, end, rev=args["rev"], use_index=not args["no_index"])
    console.skipped(result["skippedStores"])
    if args["paths"]:
        console.paths({run["session"]["path"]: run["session"] for run in result["ranges"] if "session" in run}.values())
        return
    render = blame_text.whole_file if start is None else blame_text.some_lines
    console.result(result, lambda: render(console.paint, result), blame_text.status(result))


def _run_on_commit(args: Arguments, console: Console) -> None:
    result = blame_commit(console.env, args["commit"], use_index=not args["no_index"])
    console.skipped(result["skippedStores"])
    if args["paths"]:
        console.paths(result["sessions"])
    else:
        console.result(result, lambda: blame_text.commit(console.paint, result))


COMMAND = Command(
    "blame",
    "Find the conversation that wrote a line of code or made a commit",
    run,
    usage="[PATH[:LINE[-LINE]]]",
    details="""For lines, it gives the session, the prompt that asked for them, what the agent said, and the evidence.
A whole file is listed with its sessions in the margin. A line that no session's edit explains gets no author.""",
    flags=[
        Flag("--rev", "Read the file as it was in this commit", "REV"),
        Flag("--commit", "List the sessions behind this commit, the likeliest first", "REV"),
        flags.NO_INDEX,
        flags.PATHS,
    ],
    keys="path? ranges? commit? subject? lines? sessions? skippedStores",
    jq=".ranges[].text",
    exits="0, also if no session is found; 1 on an error",
    dashed_positionals=True,
)
