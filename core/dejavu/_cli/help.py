"""Help, derived from the commands' declarations."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable

from dejavu._cli import commands
from dejavu._cli.command import GLOBAL_FLAGS, Command, Flag
from dejavu._cli.paint import Paint

_WIDTH = 100
#: A command that is not named here is listed last.
GROUPS = {
    "Find": ("ui", "search", "find", "recall", "related", "mark", "memory"),
    "Understand": (
        "overview", "show", "transcript", "journal", "blame", "export", "stats", "profile", "mentor", "query",
    ),
    "Continue": ("last", "resume"),
    "Get back": ("recover", "diff", "commands", "archive"),
    "Protect": ("secrets", "scrub"),
    "For agents": ("skill", "mcp", "hook", "pack"),
    "Set up": ("doctor", "completion", "daemon", "index", "self-update", "help"),
}  # fmt: skip
#: One for each of the first five groups.
_FIRST_COMMANDS = (
    ("dejavu ui", "Browse and search every session"),
    ("dejavu overview", "See what this repository's latest session did"),
    ("dejavu resume deploy timeout --exec", "Go back into the session about these words"),
    ("dejavu recover auth.py -o auth.py", "Get a deleted file back"),
    ("dejavu secrets", "List the credentials that leaked into the history"),
)
_NAMES = (
    ("id", "The agent's own, or its first 8 or more characters"),
    ("address", "dejavu://<source>/<id>[/<part>][#event-N]; survives a move of the file"),
    ("locator", "A transcript's path, or <source>://<database>#<id>"),
)


def overview(paint: Paint) -> str:
    summaries = {command.name: command.summary for command in map(commands.load, commands.names()) if command}
    width = max(map(len, summaries))
    groups = {
        title: [(name, summaries.pop(name)) for name in names if name in summaries] for title, names in GROUPS.items()
    }
    groups["More"] = list(summaries.items())
    sections = [
        "Find, understand and resume the sessions of your coding agents.",
        _section(paint, "Usage", "  dejavu COMMAND [ARGUMENTS]\n  dejavu PHRASE…    (short for dejavu search PHRASE…)"),
        _table(paint, "Start with these five", _FIRST_COMMANDS),
        *(_table(paint, title, rows, width) for title, rows in groups.items() if rows),
        _table(paint, "Naming a session", _NAMES),
        _table(
            paint, "Flags of every command", [*map(_flag_row, GLOBAL_FLAGS), ("-V, --version", "Print the version")]
        ),
        "`dejavu help COMMAND` shows a command's flags, JSON keys and exit codes.",
    ]
    return "\n\n".join(sections)


def command_help(paint: Paint, command: Command) -> str:
    usage = f"dejavu {command.name} {'VERB' if command.verbs else command.usage}".rstrip()
    sections = [command.summary + ".", _section(paint, "Usage", f"  {usage} [FLAGS]")]
    if command.details:
        sections.append(textwrap.fill(" ".join(command.details.split()), _WIDTH))
    if command.verbs:
        rows = [
            (name, verb.summary + (" (default)" if name == command.default_verb else ""))
            for name, verb in command.verbs.items()
        ]
        sections.append(_table(paint, "Verbs", rows))
        sections.append(f"`dejavu {command.name} VERB --help` shows a verb's flags and JSON keys.")
        if not command.default_verb:
            return "\n\n".join(sections)
        command = command.verbs[command.default_verb]
    sections.append(_table(paint, "Flags", map(_flag_row, command.flags)))
    if command.keys:
        keys = textwrap.fill(", ".join(command.keys), _WIDTH, initial_indent="  ", subsequent_indent="  ")
        example = " ".join(filter(None, ("dejavu", command.name, command.usage, f"--json | jq '{command.jq}'")))
        sections.append(_section(paint, "JSON keys", f"{keys}\n  {example}"))
    sections.append(_section(paint, "Exit codes", f"  {command.exits}"))
    return "\n\n".join(sections)


def _flag_row(flag: Flag) -> tuple[str, str]:
    notes = (f" (default: {flag.default})" if flag.default is not None else "") + (
        " (repeatable)" if flag.repeats else ""
    )
    return f"{', '.join(flag.names)} {flag.value}".rstrip(), flag.help + notes


def _section(paint: Paint, title: str, body: str) -> str:
    return f"{paint(title + ':', 'bold')}\n{body}"


def _table(paint: Paint, title: str, rows: Iterable[tuple[str, str]], least_width: int = 0) -> str:
    rows = list(rows)
    width = max(least_width, *(len(name) for name, _ in rows)) + 2
    hanging = "\n" + " " * (width + 2)
    lines = (
        f"  {paint(name, 'command')}{' ' * (width - len(name))}{hanging.join(textwrap.wrap(text, _WIDTH - width - 2))}"
        for name, text in rows
    )
    return _section(paint, title, "\n".join(lines))
