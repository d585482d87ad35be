from __future__ import annotations

from dejavu._base.text.amounts import plural
from dejavu._cli import flags
from dejavu._cli.cards import provenance
from dejavu._cli.command import Arguments, Command, Flag, number
from dejavu._cli.console import Console
from dejavu._sessions.results import ShownMessage
from dejavu._sessions.show import DEFAULT_MAX_CHARS, NEIGHBOURS, show


def run(args: Arguments, console: Console) -> None:
    args.refuse_together("full", "max_chars")
    result = show(
        console.env,
        args.only_positional("the session to show"),
        max_chars=None if args["full"] else args["max_chars"],
        around=args["around"],
        context=args["context"],
        tools=not args["no_tools"],
        use_index=not args["no_index"],
    )
    paint = console.paint
    terms = [args["around"]] if args["around"] else []
    messages = (
        f"{paint(_label(message), message['role'])}\n{paint.prose(message['text'], terms)}"
        for message in result["messages"]
    )
    status = " · ".join([result["source"], *provenance(result), plural(result["messageCount"], "message")])
    console.result(result, lambda: "\n\n".join(messages), status)


def _label(message: ShownMessage) -> str:
    return f"[{message['role']} #{message['event']}]" if "event" in message else f"[{message['role']}]"


COMMAND = Command(
    "show",
    "Print a session's messages",
    run,
    usage="SESSION",
    details="""SESSION is an id, the start of one, an address or a path. With #event-N after it, the messages around
    that event are shown. A tool call is one line. Reasoning and tool output are left out.""",
    flags=[
        number("--max-chars", "Shorten each message to this", DEFAULT_MAX_CHARS),
        Flag("--full", "Shorten nothing"),
        Flag("--around", "Only messages or tool input that contain this, and their neighbours", "TERM"),
        number("--context", "Messages on each side of a match or of #event-N", NEIGHBOURS, minimum=0),
        flags.NO_TOOLS,
        flags.NO_INDEX,
    ],
    keys="path source home? archived? promptsOnly? messageCount messages",
    jq=".messages[].text",
    exits="0 on success; 1 if the session cannot be read or has no such message",
)
