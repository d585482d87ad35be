from __future__ import annotations

from dejavu._base.text.amounts import plural
from dejavu._cli import flags
from dejavu._cli.command import Arguments, Command, Flag
from dejavu._cli.console import Console
from dejavu._features.export import FORMATS, export, format_of, save
from dejavu._sessions.locate import locate
from dejavu._sessions.ranges import parse_ranges


def run(args: Arguments, console: Console) -> None:
    env = console.env
    output = None if args["output"] == "-" else args["output"]
    form = args["format"] or (format_of(output) if output else "json" if console.json else None) or "md"
    session = locate(env, args.only_positional("the session to export"), not args["no_index"]).session
    document, text = export(
        env,
        session,
        form,
        thinking=args["thinking"],
        tools=not args["no_tools"],
        ranges=parse_ranges(args["events"]),
    )
    masked = document["maskedEvents"]
    masking = f"credentials masked in {plural(masked, 'event')}" if masked else "no credential detected"
    status = f"{plural(len(document['events']), 'event')} · {masking if document['redacted'] else 'not masked'}"
    about = {key: value for key, value in document.items() if key != "events"} | {"format": form}
    if output is not None:
        path = save(env, session, text, output, args["force"])
        console.result(about | {"file": path}, lambda: console.paint.line(path), status)
    else:
        console.result(document if form == "json" else about | {"text": text}, lambda: text, status)


COMMAND = Command(
    "export",
    "Write a session as Markdown, HTML or JSON, with credentials masked",
    run,
    usage="SESSION",
    details="""The document is self-contained, and goes to stdout unless -o names a file. Masking finds credentials by
    their shape, so read an export before you share it. Under --json, `file` or `text` takes the place of `events` when
    the document went to a file or has another format.""",
    flags=[
        Flag("--format", "md, html or json (default: by the file's ending, else md)", "FORMAT", choices=FORMATS),
        Flag("-o --output", "Write this file, which only you can read", "PATH"),
        Flag("--events", "Only these events, such as 30-80 or 4,7-9", "LIST", repeats=True),
        Flag("--force", "Replace that file if it exists"),
        Flag("--thinking", "Include reasoning"),
        flags.NO_TOOLS,
        flags.NO_INDEX,
    ],
    keys="""version title path source project repository? counts id address? branch? started? ended? redacted
    maskedEvents events? format? file? text? home? archived? promptsOnly? absent?""",
    jq=".events[]",
)
