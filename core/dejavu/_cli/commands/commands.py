from __future__ import annotations

from dejavu._base.paths import name_of
from dejavu._base.text.amounts import share_of
from dejavu._base.times import local_time
from dejavu._cli import flags
from dejavu._cli.command import Arguments, Command, Flag, number
from dejavu._cli.console import Console
from dejavu._features.recover.commands import LIMIT, command_line, list_commands
from dejavu._features.recover.results import RanCommand

_COMMAND_CHARS = 200


def run(args: Arguments, console: Console) -> None:
    filters = flags.filters_from(args, console.env, subagents=True)
    result = list_commands(
        console.env, args.positionals, filters, discarding=args["discards"], file=args["file"], limit=args["limit"]
    )
    console.skipped(result["skippedStores"])
    found = result["commands"]
    status = share_of(len(found), result["total"], "command") if found else ""

    def render() -> str:
        return "\n".join(_entry(console, it, args.positionals, args["full"]) for it in found) or "No commands found."

    console.result(result, render, status)


def _entry(console: Console, ran: RanCommand, terms: list[str], is_full: bool) -> str:
    paint = console.paint
    text = ran["command"] if is_full else command_line(ran, terms, _COMMAND_CHARS)
    marks = [paint("discards", "error")] * ran["discards"] + [paint("failed", "warning")] * ran["failed"]
    facts = [local_time(ran["lastRun"]), name_of(ran["project"]), *[f"{ran['times']:,} times"] * (ran["times"] > 1)]
    about = [*marks, *(paint.line(fact, "dim") for fact in (*facts, ran["address"]) if fact)]
    return f"{paint.literal(text, terms)}\n    {' · '.join(about)}"


COMMAND = Command(
    "commands",
    "List the shell commands that agents ran, and find the one that threw work away",
    run,
    usage="[TERM…]",
    details="""Each distinct command is listed once, the latest first, if it holds every term. `discards` marks one that
    throws work away, such as rm or git reset --hard, but not one that removes a temporary file or a build folder.""",
    flags=[
        Flag("--discards", "Only those that throw work away"),
        Flag("--file", "Only those that deleted, moved, reverted or rewrote this file or folder", "PATH"),
        number("-n --limit", "Most commands to list", LIMIT),
        Flag("--full", "Show long commands whole"),
        *flags.FILTERS,
    ],
    keys="commands total skippedStores",
    jq=".commands[].command",
    exits="0, also if none is found; 1 on an error",
    dashed_positionals=True,
)
