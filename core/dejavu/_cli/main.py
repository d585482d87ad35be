"""Choosing the command, and turning whatever goes wrong into one line and an exit code."""

from __future__ import annotations

import os
import sys

from dejavu import __version__
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.text.jsontext import compact
from dejavu._cli import commands
from dejavu._cli.command import Arguments, Command, is_flag
from dejavu._cli.console import Console, enable_escapes, is_terminal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn


_LEADING_SWITCHES = ("--json", "-q", "--quiet", "--no-redact")
_MENTOR_VERBS = (["seed"], ["start"], ["chat"], ["memify"], ["forget"])
#: What similar tools call their indexing.
_INDEXING_VERBS = (["init"], ["scan"])
_HELP = ("-h", "--help")
_WITHOUT_NOTICE = ("help", "self-update")
#: These archive by themselves, or must find the archive as they left it.
_WITHOUT_ARCHIVING = ("archive", "doctor", "hook", "index", "scrub", "secrets")


def run() -> NoReturn:
    env = Environment()
    env.may_fork = True
    enable_escapes()
    code = main(sys.argv[1:], env)
    if "atexit" in sys.modules:  # Something may have clean-up to do.
        sys.exit(code)
    os._exit(code)  # Taking the interpreter apart would add a tenth to a search. Output is flushed as it is written.


def main(words: list[str], env: Environment) -> int:
    console = Console(env, plain="--no-color" in _before_separator(words))
    try:
        code = _dispatch(words, console)
        console.flush_warnings()
    except BrokenPipeError:
        return 0
    except KeyboardInterrupt:
        console.error("interrupted")
        return 1
    except Exception as error:
        if env.get("DEJAVU_TRACEBACK") and not isinstance(error, DejavuError):
            raise
        console.flush_warnings()
        console.error(_worded(error))
        return 1
    return code


def _worded(error: Exception) -> str:
    if isinstance(error, DejavuError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {reason(error)}" if error.filename else reason(error)
    # Only the kind: the message of an error that nobody foresaw could quote a transcript.
    return f"internal error ({type(error).__name__}); run with DEJAVU_TRACEBACK=1 and report what it prints"


def _dispatch(words: list[str], console: Console) -> int:
    if words in (["--version"], ["-V"]):
        console.write(__version__)
        return 0
    command, rest = _choose(words)
    if command is None or any(word in _HELP for word in _before_separator(rest)):
        from dejavu._cli.help import command_help, overview

        console.write(command_help(console.paint, command) if command else overview(console.paint))
        return 0
    if command.verbs:
        if not command.default_verb:
            raise DejavuError(f"`dejavu {command.name}` needs a verb: {', '.join(command.verbs)}")
        command = command.verbs[command.default_verb]
    args = Arguments(command, rest)
    console.configure(json=args["json"], quiet=args["quiet"], color=args["color"], no_color=args["no_color"])
    console.env.max_parallel = args["max_parallel"]
    console.env.redactor.is_on = not args["no_redact"]
    console.may_read_index = not args.get("no_index")
    if console.json:
        console.env.while_waiting = lambda: compact(None)  # It imports the encoder, which is a tenth of a search.
    if args["db"]:
        console.env.variables["DEJAVU_INDEX_PATH"] = args["db"]
    if args.positionals in _MENTOR_VERBS and rest == words:
        console.env.warn(f"this searched for a word; the mentor's verb is `dejavu mentor {args.positionals[0]}`")
    if args.positionals in _INDEXING_VERBS and rest == words:
        console.env.warn("this searched for a word; nothing needs setting up, and `dejavu index update` indexes ahead")
    assert command.run
    code = command.run(args, console) or 0
    can_tell = not (console.quiet or console.json)
    if command.name.partition(" ")[0] not in _WITHOUT_ARCHIVING and console.env.archive_wants_attention(can_tell):
        from dejavu._features.archive.automatic import start_if_due

        start_if_due(console.env, can_tell)
    if not code and _is_read_by_a_person(args) and command.name not in _WITHOUT_NOTICE:
        _tell_of_update(console)
    return code


def _is_read_by_a_person(args: Arguments) -> bool:
    return is_terminal(sys.stdout) and is_terminal(sys.stderr) and not any(map(args.get, ("json", "quiet", "paths")))


def _tell_of_update(console: Console) -> None:
    shown = list(console.env.warnings)
    feed = console.env.release_feed
    console.env.warnings[:] = shown  # A command that needs no config does not complain of it.
    if feed:
        from dejavu._features.setup.updates.notice import notice

        if line := notice(console.env):
            console.env.warn(line)


def _choose(words: list[str]) -> tuple[Command | None, list[str]]:
    """The command or verb that the words name, and its arguments. No command stands for the overview."""
    at = 0
    while at < len(words) and (words[at] in _LEADING_SWITCHES or words[at].partition("=")[0] == "--db"):
        at += 2 if words[at] == "--db" else 1
    if not words or (words[at:] and all(word in (*_HELP, "--no-color", "--color") for word in words[at:])):
        return None, []
    command = commands.load(words[at]) if at < len(words) else None
    if command is None:
        return commands.load("search"), words
    rest = words[:at] + words[at + 1 :]
    return _choose_verb(command, rest) if command.verbs else (command, rest)


def _choose_verb(command: Command, words: list[str]) -> tuple[Command, list[str]]:
    valued = {name for verb in command.verbs.values() for flag in verb.flags if flag.value for name in flag.names}
    for at, word in enumerate(_before_separator(words)):
        if not is_flag(word) and not (at and words[at - 1] in valued):
            if word not in command.verbs:
                raise DejavuError(f"unknown verb {word!r} for {command.name}: choose from {', '.join(command.verbs)}")
            return command.verbs[word], words[:at] + words[at + 1 :]
    return command, words


def _before_separator(words: list[str]) -> list[str]:
    return words[: words.index("--")] if "--" in words else words
