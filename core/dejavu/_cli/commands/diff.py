from __future__ import annotations

from dejavu._base.text.amounts import plural
from dejavu._cli import flags
from dejavu._cli.command import Arguments, Command, Flag
from dejavu._cli.console import Console
from dejavu._cli.paint import Paint
from dejavu._cli.sessions import named_or_latest
from dejavu._features.recover.diff import net_diff
from dejavu._features.recover.printing import refuse_credentials, save, to_bytes
from dejavu._features.recover.results import NetDiff
from dejavu._sessions.ranges import parse_range

_STYLES = {"+": "good", "-": "error", "@": "tool", "d": "bold"}


def run(args: Arguments, console: Console) -> int:
    env = console.env
    result = net_diff(
        env,
        named_or_latest(args, console),
        events=None if args["events"] is None else parse_range(args["events"]),
        file=args["file"],
        reverse=args["reverse"],
        use_index=not args["no_index"],
    )
    patch = "".join(file["patch"] for file in result["files"])
    if args["output"] not in (None, "-"):
        path = save(env, patch, args["output"], args["force"])
        files = [{key: value for key, value in file.items() if key != "patch"} for file in result["files"]]
        console.result({**result, "files": files, "file": path}, lambda: console.paint.line(path))
    else:
        refuse_credentials(env, result, console.json)
        if console.json:
            console.result(result, str, typed=())
        else:
            console.verbatim(to_bytes(patch), lambda: _coloured(console.paint, patch), console.paint.enabled)
    if console.json:
        return 0
    console.note(_status(result))
    for file in result["files"]:
        if not file["whole"]:
            console.error(f"{file['path']} is left out: {file['missing']}")
    return 0 if all(file["whole"] for file in result["files"]) else 1


def _coloured(paint: Paint, patch: str) -> str:
    return "\n".join(paint(line.removesuffix("\r"), _STYLES.get(line[:1], "")) for line in patch.split("\n"))


def _status(result: NetDiff) -> str:
    files = [file for file in result["files"] if file["whole"]]
    counts = f"+{sum(file['added'] for file in files):,} −{sum(file['removed'] for file in files):,}"
    session = result["session"]
    lines = [f"{plural(len(files), 'file')} in {result['root']} · {counts} · {session.get('address', session['path'])}"]
    doubted: dict[str, list[str]] = {}
    for file in files:
        for doubt in file["doubts"]:
            doubted.setdefault(doubt, []).append(file["path"])
    lines += [f"{_some(paths)}: {doubt}" for doubt, paths in doubted.items()]
    if result["outside"]:
        lines.append(f"Not in the patch, since outside that folder: {_some(result['outside'])}")
    return "\n".join(lines)


def _some(paths: list[str]) -> str:
    return ", ".join(paths) if len(paths) <= 3 else f"{', '.join(paths[:2])} and {len(paths) - 2} more"


COMMAND = Command(
    "diff",
    "Print a session's net change as a patch, or one that undoes it",
    run,
    usage="[SESSION]",
    details="""Without a session it takes this repository's latest. `git apply` takes the patch at the top of the
    working tree. It has what the session and its subagents edited, and the files that their commands deleted or moved
    by name. A file whose change is not known whole is left out, and named.""",
    flags=[
        Flag("--events", "Only these events, such as 30-80. A prompt's number alone stands for its whole turn", "A-B"),
        Flag("--file", "Only this file", "PATH"),
        Flag("-R --reverse", "The patch that undoes the change"),
        Flag("-o --output", "Write the patch to this file", "PATH"),
        Flag("--force", "Replace that file if it exists"),
        flags.ANYWHERE,
        *flags.FILTERS,
    ],
    keys="session root files outside file?",
    jq=".files[].patch",
    exits="0; 1 on an error, and without --json if a file is left out",
)
