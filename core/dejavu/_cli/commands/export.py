from __future__ import annotations

from dejavu._base.errors import DejavuError
from dejavu._base.git_names import request_at
from dejavu._base.text import jsontext
from dejavu._base.text.amounts import plural
from dejavu._cli import flags
from dejavu._cli.command import Arguments, Command, Flag
from dejavu._cli.console import Console
from dejavu._cli.sessions import story_if_asked
from dejavu._features.export import FORMATS, export, format_of, save
from dejavu._features.overview.results import Story
from dejavu._index.remembered import learn_credentials
from dejavu._sessions.locate import locate
from dejavu._sessions.output import write_private
from dejavu._sessions.ranges import parse_ranges

_FOR_ONE_SESSION = {"events", "thinking", "no_tools"}
_FOR_SEVERAL = {"source", "project", "home", "since", "until", "anywhere"}


def run(args: Arguments, console: Console) -> None:
    env = console.env
    output = None if args["output"] == "-" else args["output"]
    form = args["format"] or (format_of(output) if output else "json" if console.json else None) or "md"
    if form == "html" or args.given & _FOR_ONE_SESSION:
        _refuse_several(args)
    if story := story_if_asked(args, console):
        _export_story(console, story, form, output, args["force"])
        return
    if stray := sorted(args.given & _FOR_SEVERAL):
        raise args.error(f"--{stray[0]} narrows only --branch or --pr")
    session = locate(env, args.only_positional("the session to export"), not args["no_index"]).session
    document, text = export(
        env,
        session,
        form,
        thinking=args["thinking"],
        tools=not args["no_tools"],
        ranges=parse_ranges(args["events"]),
        use_index=not args["no_index"],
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


def _refuse_several(args: Arguments) -> None:
    if args.positionals[1:] or args.given & {"branch", "pr"} or any(map(request_at, args.positionals)):
        raise args.error("HTML, --events, --thinking and --no-tools are for one session; several give md or json")


def _export_story(console: Console, story: Story, form: str, output: str | None, overwrite: bool) -> None:
    from dejavu._features.overview.draft import draft

    env = console.env
    if form not in FORMATS:
        raise DejavuError(f"cannot export several sessions as {form!r}: choose md or json")
    if console.may_read_index:
        learn_credentials(env)
    env.redactor.document(story)
    text = draft(story) if form == "md" else jsontext.for_terminal(jsontext.indented(story))
    status = f"{plural(len(story['sessions']), 'session')} · read it before you share it"
    about = {"title": story["title"], "sessions": story["sessions"], "redacted": env.redactor.is_on, "format": form}
    if output is not None:
        path = write_private(env, output, text, overwrite, *(session["path"] for session in story["sessions"]))
        console.result(about | {"file": path}, lambda: console.paint.line(path), status)
    else:
        console.result(story if form == "json" else about | {"text": text}, lambda: text, status)


COMMAND = Command(
    "export",
    "Write a session as Markdown, HTML or JSON, with credentials masked",
    run,
    usage="SESSION…",
    details="""The document is self-contained, and goes to stdout unless -o names a file. Masking finds credentials by
    their shape, so read an export before you share it. Under --json, `file` or `text` takes the place of `events` when
    the document went to a file or has another format. Several sessions, --branch or --pr give their overview instead,
    as Markdown from which to start a pull request's description, or as the JSON of `dejavu overview`.""",
    flags=[
        Flag("--format", "md, html or json (default: by the file's ending, else md)", "FORMAT", choices=FORMATS),
        Flag("-o --output", "Write this file, which only you can read", "PATH"),
        Flag("--events", "Only these events, such as 30-80 or 4,7-9", "LIST", repeats=True),
        Flag("--force", "Replace that file if it exists"),
        Flag("--thinking", "Include reasoning"),
        flags.NO_TOOLS,
        flags.ANYWHERE,
        *flags.FILTERS,
    ],
    keys="""version title path source project repository? counts id address? branch? started? ended? redacted
    maskedEvents events? format? file? text? home? archived? promptsOnly? absent?""",
    jq=".events[]",
)
