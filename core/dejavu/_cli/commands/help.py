from __future__ import annotations

from dejavu._base.errors import DejavuError
from dejavu._cli import commands
from dejavu._cli.command import Arguments, Command
from dejavu._cli.console import Console
from dejavu._cli.help import command_help, overview


def run(args: Arguments, console: Console) -> None:
    paint = Console(console.env, plain=args["no_color"]).paint  # --color does not apply to help.
    if not args.positionals:
        console.write(overview(paint))
        return
    command = commands.load(args.positionals[0])
    for verb in args.positionals[1:]:
        command = command.verbs.get(verb) if command else None
    if command is None:
        raise DejavuError(f"there is no command {' '.join(args.positionals)!r}; `dejavu help` lists them")
    console.write(command_help(paint, command))


COMMAND = Command("help", "Show this list, or a command's flags", run, usage="[COMMAND [VERB]]")
