from __future__ import annotations

from dejavu._base.text.amounts import plural
from dejavu._base.times import local_time
from dejavu._cli import flags
from dejavu._cli.command import Arguments, Command, Flag
from dejavu._cli.console import Console
from dejavu._cli.paint import Paint
from dejavu._features.recover.printing import content_of, refuse_credentials, save, to_bytes
from dejavu._features.recover.recover import list_versions, recover
from dejavu._features.recover.results import Recovered, Versions

_BASES = {
    "write": "what the agent wrote",
    "read": "what the agent read",
    "recorded": "the text that the agent recorded",
    "backup": "the agent's own backup",
}


def run(args: Arguments, console: Console) -> None:
    env = console.env
    path = args.only_positional("the file; `dejavu recover .` names those that are gone")
    args.refuse_together("list", "at", "output", "partial", "force")
    use_index = not args["no_index"]
    if args["list"]:
        listed = list_versions(env, path, session=args["session"], use_index=use_index)
        console.skipped(listed["skippedStores"])
        status = f"{plural(len(listed['versions']), 'version')} · pass one's last column to --at"
        console.result(listed, lambda: _render(console.paint, listed), status)
        return
    result = recover(env, path, session=args["session"], at=args["at"], partial=args["partial"], use_index=use_index)
    console.skipped(result["skippedStores"])
    if args["output"] not in (None, "-"):
        file = save(env, content_of(result), args["output"], args["force"])
        about = {key: value for key, value in result.items() if key not in ("content", "partialContent")}
        console.result(about | {"file": file}, lambda: console.paint.line(file), _status(result))
        return
    refuse_credentials(env, result, console.json)
    if console.json:
        console.result(result, str, typed=())
    else:
        content = content_of(result)
        console.verbatim(to_bytes(content), lambda: console.paint(content))
        console.note(_status(result))


def _status(result: Recovered) -> str:
    basis = _BASES.get(result["basis"]) or f"commit {result.get('commit', '')[:8]}"
    edits = f", with {plural(result['edits'], 'edit')} replayed" if result["edits"] else ""
    state = "Whole" if result["whole"] else f"Not whole, since {result['missing']}"
    lines = [f"{state}: {basis}{edits} · {local_time(result['time'])} · {result['address']}"]
    if "elsewhere" in result:
        lines.append(f"The agent had it at {result['recordedPath']}")
    if "abandoned" in result:
        lines.append("That turn was rewound")
    if "lost" in result:
        lines.append(f"Then {result['lost']['missing']}, at {result['lost']['address']}")
    if "nearest" in result:
        what = "An earlier version was thrown away" if result["whole"] else "The nearest whole version"
        lines.append(f"{what}: --at '{result['nearest']['at']}'")
    return "\n".join([*lines, *(f"Mind that {doubt}" for doubt in result["doubts"])])


def _render(paint: Paint, result: Versions) -> str:
    """Each run of versions stands under its prompt."""
    lines = []
    has_copies = len({version["recordedPath"] for version in result["versions"]}) > 1
    heading = ""
    for version in result["versions"]:
        prompt = version.get("prompt") or version["session"].get("title", "")
        place = [paint.line(version["recordedPath"], "dim")] if has_copies else []
        own = " · ".join([paint.source(version["session"]["source"]), *place, paint.line(prompt, "bold")])
        if own != heading:
            lines += ["", heading := own]
        size = plural(version["lines"], "line") if "lines" in version else ""
        state = paint(f"{size:>12}", "good") if version["whole"] else paint(f"{'not whole':>12}", "warning")
        change = "rewound" if "abandoned" in version else version["change"]
        lines.append(f"  {paint(local_time(version['time']), 'dim')}  {change:<11}{state}  {paint.line(version['at'])}")
        if "missing" in version and version["change"] != "edited":
            lines.append("    " + paint.line(version["missing"], "dim"))
    return "\n".join(lines[1:])


COMMAND = Command(
    "recover",
    "Get a file back as an agent last saw or left it, or as it was at any moment",
    run,
    usage="PATH",
    details="""It replays the edits of every session on a text that an agent wrote, read or kept, or that git has. If a
    command then deleted or reverted the file, you get the text from before that. The file goes to stdout byte for byte,
    unless -o names one. A text that is not known whole is refused, with the reason and the nearest whole version.""",
    flags=[
        Flag("--list", "List its versions, newest first"),
        Flag("--session", "As this session and its subagents left it", "SESSION"),
        Flag("--at", "As it was at a time (14:30, yesterday, 2026-03-04T14:30+01:00) or an event's address", "MOMENT"),
        Flag("-o --output", "Write this file", "PATH"),
        Flag("--force", "Replace that file if it exists"),
        Flag("--partial", "Take a text that is not whole, such as one with a redacted line"),
        flags.NO_INDEX,
    ],
    keys="""path versions? whole? content? partialContent? session? event? address? at? time? recordedPath? change?
    elsewhere? prompt? abandoned? basis? commit? edits? doubts? missing? lost? nearest? file? skippedStores""",
    jq=".content",
    exits="0; 1 on an error, and if there is no whole text to print or write. --json alone then has `whole: false`",
)
